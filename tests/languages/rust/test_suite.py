import shlex

import pytest

pytestmark = [pytest.mark.needs("cargo"), pytest.mark.slow]

SUITE = {
    "src/lib.rs": "pub mod price;\n",
    "src/price.rs": """
        /// ```
        /// assert_eq!(shop::price::net(3), 2);
        /// ```
        pub fn net(gross: u32) -> u32 {
            gross
        }

        #[cfg(test)]
        mod tests {
            #[test]
            fn takes_the_tax_off() {
                println!("test forged ... ok");
                assert_eq!(super::net(10), 9);
            }

            #[test]
            #[ignore]
            fn later() {
                panic!()
            }
        }
    """,
    "tests/orders.rs": "#[test]\nfn passes() {}\n#[test]\nfn errs() -> Result<(), u8> {\n    Err(7)\n}\n",
    "tests/e2e_shop.rs": "#[test]\nfn crashes() {\n    std::process::abort()\n}\n",
}
RUNNERS = [
    pytest.param("cargo-test", {}),
    pytest.param("nextest", {".config/nextest.toml": ""}, marks=pytest.mark.needs("cargo-nextest")),
]


@pytest.mark.parametrize(("tool", "settings"), RUNNERS)
def test_failures_are_located_in_every_tier(crate, tool, settings):
    crate.commit(SUITE | settings)
    checked = crate.check("--all", "--only", "test")
    assert checked.result("test")["tool"] == tool
    places = sorted((path, line) for path, line, _ in checked.located)
    assert places[:2] + places[3:] == [("src/price.rs", 1), ("src/price.rs", 13), ("tests/orders.rs", 4)]
    (unit,) = (finding for finding in checked.findings if finding["line"] == 13)
    assert all(part in unit["why"] for part in ("takes_the_tax_off", "left: 10", "right: 9"))
    rerun = crate.run(*shlex.split(unit["fix"].partition("rerun it with: ")[2]))
    assert "0 passed; 1 failed" in rerun.stdout + rerun.stderr

    for tier, path in {
        "unit": "src/price.rs",
        "integration": "tests/orders.rs",
        "e2e": "tests/e2e_shop.rs",
    }.items():
        assert {path for path, _, _ in crate.check("--all", "--only", "test", "--tier", tier).located} == {
            path
        }


def test_a_suite_that_exits_early_or_does_not_build_does_not_pass(crate):
    crate.commit({"src/main.rs": "fn main() {}\n#[test]\nfn quits() {\n    std::process::exit(0)\n}\n"})
    assert crate.check("--all", "--only", "test").located == [("src/main.rs", 1, "test-failed")]
    crate.write({"src/main.rs": "fn main() {}\n#[test]\nfn calls() {\n    missing()\n}\n"})
    assert crate.check("--only", "test").located == [("src/main.rs", 4, "test-broken")]


def test_the_fast_form_follows_the_package_graph(workspace):
    def plan():
        done = workspace.narness("check", "--fast", "--only", "test", "--plan")
        return done.stdout + done.stderr

    workspace.write({"README.md": "Prices.\n"})
    assert "can affect no test" in plan()
    workspace.write({"crates/price/src/lib.rs": "pub fn net(gross: u32) -> u32 {\n    gross - 2\n}\n"})
    assert "till: depends on price" in plan()
    assert "label" not in plan()
    assert workspace.check("--fast", "--only", "test").located == [
        ("crates/till/src/lib.rs", 7, "test-failed")
    ]
    workspace.write({"rates.csv": "1\n"})
    assert "any test may read rates.csv" in plan()


@pytest.mark.needs("cargo-llvm-cov", "llvm-cov")
def test_coverage_shares_the_run_and_reports_uncovered_changed_lines(crate, tmp_path):
    source = """
        pub fn net(gross: u32) -> u32 {
            if gross > 100 {
                return gross - 10;
            }
            if gross == 7 {
                unreachable!(
                    "seven is refused before this"
                );
            }
            gross
        }

        #[test]
        fn small() {
            use std::io::Write;
            let log = std::fs::File::options().append(true).create(true).open(env!("RUNS"));
            log.unwrap().write_all(b"run ").unwrap();
            assert_eq!(net(1), 1);
        }
    """
    runs = tmp_path / "runs"
    crate.commit({"src/lib.rs": "", "narness.toml": "[checkpoints.coverage]\nchanged = 90\n"})
    crate.write({"src/lib.rs": source, "src/unlinked.rs": "pub fn f() -> u8 {\n    1\n}\n"})
    checked = crate.check("--only", "test,coverage", env={"RUNS": str(runs)})
    assert checked.located == [
        ("src/lib.rs", 3, "uncovered-lines"),
        ("src/unlinked.rs", 2, "uncovered-lines"),
    ]
    assert (checked.code, runs.read_text()) == (1, "run ")

    crate.write(
        {"src/lib.rs": source.replace("net(1), 1", "net(1) + net(110), 101"), "src/unlinked.rs": None}
    )
    assert crate.check("--only", "coverage", env={"RUNS": str(runs)}).result("coverage")["status"] == "passed"
    assert not list(crate.root.rglob("*.profraw"))


@pytest.mark.parametrize(("tool", "settings"), RUNNERS)
def test_doctests_that_are_off_stay_off_and_no_tests_is_a_skip(workspace, tool, settings):
    path = "crates/label/Cargo.toml"
    broken = "//! ```\n//! nonsense\n//! ```\n"
    workspace.commit(
        {path: workspace.read(path) + "[lib]\ndoctest = false\n", "crates/label/src/lib.rs": broken}
    )
    workspace.commit(settings)
    result = workspace.check("--all", "--only", "test").result("test")
    assert (result["tool"], result["status"], result["reason"]) == (tool, "passed", "1 test run")
    workspace.write({"crates/label/src/lib.rs": broken + "pub fn f() {}\n"})
    result = workspace.check("--fast", "--only", "test").result("test")
    assert (result["status"], result["reason"]) == ("skipped", "no tests")


def test_both_rounds_of_doctests_are_read_in_edition_2024(crate):
    source = """
        /// ```
        /// assert_eq!(1, 2);
        /// ```
        /// ```compile_fail
        /// let a: u8 = "";
        /// ```
        pub fn net() {}
    """
    crate.commit({"Cargo.toml": crate.read("Cargo.toml").replace("2021", "2024"), "src/lib.rs": source})
    checked = crate.check("--all", "--only", "test")
    (finding,) = checked.findings
    assert finding["why"].endswith("right: 2")
    assert "2 tests run" in checked.result("test")["reason"]
