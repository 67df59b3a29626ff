import shlex

import pytest

pytestmark = [pytest.mark.needs("go"), pytest.mark.slow]

TEST = 'package {}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {{\n\t{}\n}}\n'


def test_failures_panics_exits_and_build_errors_are_each_located(shop):
    crash = 't.Run("sub", func(t *testing.T) {\n\t\tAt(1)\n\t})'
    shop.write(
        {
            "price/price.go": shop.read("price/price.go").replace("- 1", "- 2").encode(),
            "crash/crash.go": "package crash\n\nfunc At(i int) int { return []int{}[i] }\n",
            "crash/crash_test.go": TEST.format("crash", crash),
            "quit/quit_test.go": TEST.format("quit", "os.Exit(3)").replace("\n\nfunc", '\nimport "os"\nfunc'),
            "tax/tax_test.go": TEST.format("tax", "missing()"),
        }
    )
    checked = shop.check("--only", "test")
    assert sorted(checked.located) == [
        ("cart/cart_test.go", 8, "test-failed"),
        ("crash/crash_test.go", 7, "test-failed"),
        ("quit/quit_test.go", 5, "test-failed"),
        ("tax/tax_test.go", 6, "test-broken"),
    ]
    cart, crashed, ended, _ = sorted(checked.findings, key=lambda each: each["path"])
    assert "TestTotal::one_item" in cart["why"] and "got 1, want 2" in cart["why"]
    assert "index out of range" in crashed["why"] and "at crash/crash.go:3" in crashed["why"]
    assert "ended before" in ended["why"]
    assert "got 1, want 2" in shop.run(*shlex.split(cart["fix"].partition("with: ")[2])).stdout


def test_a_long_complaint_keeps_its_first_and_last_lines_whole(shop):
    loop = 'for i := 0; i < 400; i++ {\n\t\tt.Errorf("case %d is wrong", i/2)\n\t}\n\tpanic("gave up")'
    shop.write({"tax/tax_test.go": TEST.format("tax", loop)})
    (finding,) = shop.check("--fast", "--only", "test").findings
    lines = finding["why"].split("\n")
    assert lines[0].endswith("failed: tax_test.go:7: case 0 is wrong")
    assert lines[6] == "... 188 more lines"
    assert lines[12] == "tax_test.go:7: case 199 is wrong"
    assert lines[13].startswith("panic: gave up")


def test_a_timeout_names_the_test_that_hung(shop):
    shop.commit({"narness.toml": '[languages.go]\ntest-args = ["-timeout=200ms"]\n'})
    shop.write({"tax/tax_test.go": TEST.format("tax", "select {}")})
    checked = shop.check("--fast", "--only", "test")
    assert checked.located == [("tax/tax_test.go", 6, "test-failed")]
    assert "timed out" in checked.findings[0]["why"]


def test_tiers_follow_build_tags(shop):
    shop.write({"cart/db_test.go": "//go:build integration\n\n" + TEST.format("cart", 't.Fatal("no db")')})
    assert shop.check("--only", "test", "--tier", "unit").result("test")["status"] == "passed"
    checked = shop.check("--only", "test", "--tier", "integration")
    assert checked.located == [("cart/db_test.go", 8, "test-failed")]
    assert "-tags=integration" in checked.findings[0]["fix"]


@pytest.mark.parametrize("form", [(), ("--fast",)])
def test_coverage_counts_the_tests_of_other_packages(shop, form):
    shop.commit({"narness.toml": "[checkpoints.coverage]\nchanged = 100\n"})
    select = "\tc := make(chan int, 1)\n\tselect {\n\tcase c <- 1:\n\t\tgoto end\n\t}\nend:\n"
    branch = f"\tif gross < 0 {{\n\t\treturn 0\n\t}}\n{select}\treturn"
    shop.write(
        {
            "price/price.go": shop.read("price/price.go").replace("\treturn", branch).encode(),
            "tax/of.go": "package tax\n\nfunc Of(x int) int {\n\treturn x\n}\n",
            "tax/of_plan9.go": "package tax\n\nfunc other() int {\n\treturn 1\n}\n",
        }
    )
    checked = shop.check(*form, "--only", "test,coverage")
    assert checked.located == [("price/price.go", 5, "uncovered-lines"), ("tax/of.go", 4, "uncovered-lines")]
    assert checked.result("test")["status"] == "passed"


def test_tests_that_a_clean_exit_kept_from_running_are_named(shop):
    leaving = TEST.format("tax", "t.Fail()").replace("\n\nfunc", '\nimport "os"\nfunc')
    shop.write({"tax/tax_test.go": leaving + "func init() { os.Exit(0) }\n"})

    assert "none of the tests in tax:" in shop.narness("check", "--only", "test").stderr
    assert "none of the tests in tax:" in shop.check("--fast", "--only", "test").result("test")["reason"]


def test_a_module_of_examples_needs_neither_tests_nor_coverage(shop):
    program = 'package main\n\nfunc main() {\n\tprintln("hello")\n}\n'
    modules = {f"{name}/go.mod": f"module example.com/{name}\n\ngo 1.21\n" for name in ("examples", "store")}
    shop.commit({**modules, "narness.toml": "[checkpoints.coverage]\nchanged = 80\n"})
    shop.write({"examples/main.go": program, "store/main.go": program})
    checked = shop.check("--only", "test-discipline,coverage")

    assert {path for path, _, _ in checked.located} == {"store/main.go"}


def test_a_module_that_cannot_be_fetched_is_an_error_and_no_broken_test(shop):
    shop.write(
        {
            "go.work": "go 1.21\n\nuse .\n",
            "go.mod": shop.read("go.mod") + "\nrequire example.com/absent v1.0.0\n",
            "cart/more_test.go": 'package cart\n\nimport _ "example.com/absent"\n',
        }
    )
    result = shop.check("--only", "test").result("test")

    assert result["status"] == "error" and "could not fetch" in result["reason"]


def test_a_module_without_tests_has_none_to_break(shop):
    shop.commit({"tool/go.mod": "module example.com/tool\n\nnonsense\n"})
    shop.write({"tool/main.go": "package main\n\nfunc main() {}\n"})

    assert shop.check("--only", "test").located == []
