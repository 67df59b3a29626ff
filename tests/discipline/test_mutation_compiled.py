"""Mutating the changed lines in Go and Rust."""

import pytest

pytestmark = pytest.mark.slow

PATIENT = {"narness.toml": "[checkpoints.test-discipline]\nmutation-seconds = 300\n"}
GO = """
    package shop

    import (
        "log"
        "strconv"
    )

    func Gross(net int) int { return net * 2 }

    func Band(text string) (price int, err error) {
        weight, err := strconv.Atoi(text)
        if err != nil {
            return 0, err
        }
        log.Println("é", weight+1)
        if weight > 10 {
            return weight, nil
        } else if weight == 0 {
            price = weight + 4
        }
        return
    }

    func Push(all *[]int) int { return add(all) }
"""
GO_TESTS = """
    package shop

    import "testing"

    func TestGross(t *testing.T) {
        if Gross(50) == 0 {
            t.Error("nothing")
        }
    }

    func TestBand(t *testing.T) {
        t.Run("heavy", func(t *testing.T) {
            if got, _ := Band("20"); got != 20 {
                t.Error(got)
            }
        })
    }

    func TestPush(t *testing.T) {
        var all []int
        if Push(&all); len(all) != 1 {
            t.Error(all)
        }
    }
"""
RUST = """
    #![no_std]
    #![deny(warnings)]

    pub fn gross(net: u32) -> Option<u32> { net.checked_mul(2) }

    pub fn band(weight: u32) -> u32 {
        match weight {
            0 => weight + 4,
            _ if weight > 10 => weight,
            _ => 7,
        }
    }

    pub fn refuse(why: &str) -> bool { panic!("{}", why) }

    pub const fn fixed(n: u8) -> u8 { n + 1 }

    #[cfg(test)]
    mod tests {
        fn heavy() -> u32 { 10 + 10 }
        #[test]
        fn gross() { assert!(super::gross(50).is_some()); }
        #[test]
        fn band() { assert!(super::band(heavy()) == 20, "wrong price"); }
        #[test]
        #[should_panic(expected = "no")]
        fn refuse() { super::refuse(if super::fixed(1) == 2 { "no" } else { "" }); }
    }
"""


def mutated(repo, files):
    before = repo.write(files).git("status", "--porcelain"), [repo.read(path) for path in files]
    checked = repo.check("--moment", "commit", "--only", "test-discipline")
    assert (repo.git("status", "--porcelain"), [repo.read(path) for path in files]) == before
    (result,) = (each for each in checked.results("test-discipline") if each["tool"] == "mutation")
    return checked, result["reason"]


@pytest.mark.needs("go")
def test_go_blocks_a_hollow_test_but_not_one_that_checks_an_effect(repo):
    old = "package shop\n\nfunc add(all *[]int) int { *all = append(*all, 1); return 1 }\n"
    repo.commit({**PATIENT, "go.mod": "module example.com/shop\n\ngo 1.16\n", "add.go": old})
    checked, reason = mutated(repo, {"shop.go": GO, "shop_test.go": GO_TESTS})
    assert reason == "the tests caught 1 of 4 mutants"
    assert checked.located == [
        ("shop.go", 16, "mutant-survived"),
        ("shop.go", 24, "mutant-survived"),
        ("shop_test.go", 5, "test-proves-nothing"),
    ]
    assert checked.findings[0]["why"] == (
        "no test notices if `weight > 10` becomes `weight >= 10`; "
        "it is run by example.com/shop::TestBand and example.com/shop::TestBand::heavy"
    )


@pytest.mark.needs("go")
def test_a_line_that_a_failing_test_runs_gets_no_mutant(repo):
    source = "package shop\n\nfunc add(all *[]int) {\n\t*all = append(*all, 1)\n}\n"
    tests = """
        package shop

        import "testing"

        func TestRuns(t *testing.T) { add(&[]int{}) }

        func TestAdds(t *testing.T) {
            var all []int
            if add(&all); all[0] != 1 {
                t.Fatal(all)
            }
        }
    """
    repo.commit(
        {**PATIENT, "go.mod": "module example.com/shop\n\ngo 1.16\n", "add.go": source, "add_test.go": tests}
    )
    checked, reason = mutated(repo, {"add.go": source.replace("1", "2")})
    assert (checked.located, "run by a failing test" in reason) == ([], True)


@pytest.mark.needs("cargo")
def test_rust_blocks_a_hollow_test_but_not_one_that_expects_a_panic(repo):
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.commit({**PATIENT, "Cargo.toml": manifest, "src/lib.rs": "", ".gitignore": "target\nCargo.lock\n"})
    checked, reason = mutated(repo, {"src/lib.rs": RUST})
    assert reason == "the tests caught 2 of 4 mutants"
    assert checked.located == [
        ("src/lib.rs", 9, "mutant-survived"),
        ("src/lib.rs", 21, "test-proves-nothing"),
    ]
    assert checked.findings[0]["why"].endswith("becomes `weight >= 10`; it is run by shop::tests::band")
