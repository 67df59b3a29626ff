"""Go is built, tested and formatted with the tags and formatters that the project itself uses."""

import json

import pytest

pytestmark = [pytest.mark.needs("go"), pytest.mark.slow]

WORKFLOW = "jobs:\n  test:\n    steps:\n      - run: {}\n"


def gaps(checked):
    return {each["path"]: each["reason"] for each in checked.report["unchecked"]}


def test_the_tags_and_variables_of_the_everyday_command_are_used(shop):
    makefile = (
        "TAGS = sqlite json1\ntest:\n\tSHOP_MODE=it UPDATE_GOLDEN=1 go test -tags '$(TAGS)' ./...\n"
        "slow:\n\tgo test -tags integration ./...\nbench:\n\tgo test -bench . ./...\n"
    )
    test = """
        //go:build {}

        package tax

        import ("os"; "testing")

        func Test{}(t *testing.T) {{ t.Fatal(os.ExpandEnv("mode $SHOP_MODE$UPDATE_GOLDEN.")) }}
    """
    shop.commit({"Makefile": makefile})
    shop.write(
        {
            "tax/db_test.go": test.format("sqlite && json1", "Db"),
            "tax/far_test.go": test.format("integration", "Far"),
        }
    )
    checked = shop.check("--fast", "--only", "test")
    assert checked.located == [("tax/db_test.go", 7, "test-failed")]
    assert "mode it." in checked.findings[0]["why"]
    assert "SHOP_MODE=it go test -tags=sqlite,json1 " in checked.findings[0]["fix"]
    assert list(gaps(checked)) == ["tax/far_test.go"]


def test_each_excluded_file_is_compiled_for_a_target_that_includes_it(shop):
    old = 'package tax\n\nvar Old int = "old"\n'
    shop.commit({"tax/old_windows.go": old})
    shop.write(
        {
            "tax/old_windows.go": old + "var New int = missing\n",
            "tax/it.go": "//go:build (integration || e2e) && !js\n\npackage tax\n\nvar It string = Rate\n",
            "tax/fine.go": "//go:build !linux && unix\n\npackage tax\n\nvar Fine = Rate\n",
            "tax/gen.go": "//go:build ignore\n\npackage main\n",
            "native/c_freebsd.go": 'package native\n\nimport "C"\n',
        }
    )
    checked = shop.check("--fast", "--only", "compile")
    assert checked.located == [("tax/it.go", 5, "type"), ("tax/old_windows.go", 4, "undefined")]
    assert checked.result("compile")["existing"] == 1
    assert sorted(gaps(checked)) == ["native/c_freebsd.go", "tax/gen.go"]


def test_a_doubtful_finding_of_vet_blocks_only_where_the_project_runs_vet(shop):
    dead = {"tax/dead.go": "package tax\n\nfunc F() int {\n\treturn 1\n\treturn 2\n}\n"}
    checked = shop.write(dead).check("--fast", "--only", "lint")
    assert (checked.code, checked.located) == (0, [("tax/dead.go", 5, "unreachable")])
    shop.write({".github/workflows/ci.yml": WORKFLOW.format("go vet ./...")})
    assert shop.check("--fast", "--only", "lint").code == 1


@pytest.mark.needs("golangci-lint")
def test_the_formatters_that_golangci_lint_names_check_and_mend(shop):
    settings = """
        version: "2"
        formatters: {enable: [gofumpt, goimports], exclusions: {paths: [legacy]}}
    """
    loose = "package tax\n\nfunc {}() int {{\n\n\treturn 1\n}}\n"
    shop.commit({".golangci.yml": settings})
    shop.write({"tax/new.go": loose.format("New"), "tax/legacy.go": loose.format("Legacy")})
    assert shop.check("--only", "format").located == [("tax/new.go", 4, "unformatted")]
    assert shop.check("--only", "format", "--fix").code == 0
    assert shop.read("tax/new.go") == "package tax\n\nfunc New() int {\n\treturn 1\n}\n"
    assert shop.read("tax/legacy.go") == loose.format("Legacy")

    event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "cwd": str(shop.root), "session_id": "s"}
    payload = json.dumps({**event, "tool_input": {"file_path": str(shop.root / "tax/tax.go")}})
    for imports, kept in (("", "{\n\treturn"), ('import "fmt"\n\n', 'import "fmt"')):
        shop.write({"tax/tax.go": loose.format("Of").replace("func", f"{imports}func")})
        shop.narness("hook", "--host", "claude", stdin=payload)
        assert kept in shop.read("tax/tax.go")
