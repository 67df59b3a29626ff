import json

import pytest

pytestmark = [pytest.mark.needs("go"), pytest.mark.slow]

PRICE = "price/price.go"


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new).encode()})


def test_a_changed_signature_is_found_in_its_importers_and_their_tests(shop):
    edit(shop, PRICE, "gross int", "gross, rate int")
    assert shop.check("--fast", "--only", "compile").located == [("cart/cart.go", 6, "arity")]

    shop.git("restore", ".")
    edit(shop, "cart/cart.go", "Total", "Sum")
    assert shop.check("--fast", "--only", "compile").located == [("cart/cart_test.go", 7, "undefined")]


def test_faults_that_the_compiler_never_sees_are_located_and_nothing_is_written(shop):
    shop.write({"cmd/main.go": "package main\n"})
    assert shop.check("--only", "compile").located == [("cmd/main.go", 1, "link")]
    shop.write({"cmd/main.go": "package main\n\nfunc main() {}\n"})
    assert shop.check("--only", "compile").code == 0
    assert shop.git("status", "--porcelain", "-uall") == "?? cmd/main.go"

    shop.write({"price/loop.go": 'package price\n\nimport _ "example.com/shop/cart"\n'})
    assert {rule for *_, rule in shop.check("--only", "compile").located} == {"import-cycle"}

    shop.write({"price/loop.go": 'package price\n\nimport _ "example.com/absent"\n'})
    checked = shop.check("--only", "compile", env={"GOFLAGS": "-mod=mod"})
    assert checked.located == [("price/loop.go", 3, "import")]

    shop.write({"price/loop.go": None})
    edit(shop, "go.mod", "go 1.21\n", "go 1.21\n\nrequire example.com/absent v1.0.0\n")
    shop.write({"price/loop.go": 'package price\n\nimport _ "example.com/absent"\n'})
    assert [rule for *_, rule in shop.check("--only", "compile").located] == ["stale-lock"]
    assert not (shop.root / "go.sum").exists()

    edit(shop, "go.mod", "require", "requires")
    assert shop.check("--only", "compile").located == [("go.mod", 5, "manifest")]

    shop.write({"go.mod": "module example.com/shop\n\ngo 1.999\n"})
    assert "downloads none" in shop.check("--only", "compile").result("compile")["reason"]


def test_unused_code_waits_only_after_an_agents_edit(shop):
    edit(shop, PRICE, "package price\n", 'package price\n\nimport "fmt"\n')
    event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "cwd": str(shop.root), "session_id": "s"}
    payload = json.dumps({**event, "tool_input": {"file_path": str(shop.root / PRICE)}})
    assert shop.narness("check", "--fast", stdin=payload).returncode == 0
    assert shop.check("--fast").located == [(PRICE, 3, "unused-import")]


def test_a_file_for_another_system_is_compiled_for_it(shop):
    shop.write({"price/price_plan9.go": "package price\n\nvar x int = nothing\n"})
    checked = shop.check("--fast", "--only", "compile")
    assert checked.located == [("price/price_plan9.go", 3, "undefined")]
    assert "GOOS=plan9" in checked.findings[0]["why"]

    shop.write({"price/price_plan9.go": None, "price/doc.go": "package price\n"}).commit()
    edit(shop, PRICE, "package", "//go:build plan9\n\npackage")
    assert shop.check("--fast", "--only", "compile").located == [("cart/cart.go", 6, "undefined")]


@pytest.mark.parametrize(
    "link",
    [
        {"go.work": "go 1.21\n\nuse (\n\t./app // the program\n\t./lib\n)\n"},
        {"app/go.mod": "module a.com/app\ngo 1.21\nrequire a.com/lib v0.0.0\nreplace a.com/lib => ../lib\n"},
    ],
    ids=["workspace", "replace"],
)
def test_a_module_is_checked_when_one_that_it_uses_changes(repo, link):
    modules = {f"{name}/go.mod": f"module a.com/{name}\n\ngo 1.21\n" for name in ("app", "lib", "other")}
    sources = {
        "app/app.go": 'package app\n\nimport "a.com/lib"\n\nvar X = lib.One\n',
        "lib/lib.go": "package lib\n\nconst One = 1\n",
        "lib/testdata/go.mod": "broken",
        "other/other.go": "package other\n",
    }
    repo.commit({**modules, **sources, **link})
    edit(repo, "lib/lib.go", "One", "Two")
    checked = repo.check("--only", "compile")
    assert checked.located == [("app/app.go", 5, "undefined")]
    assert {each["project"] for each in checked.results("compile")} == {"app", "lib"}
    assert repo.check("--all", "--only", "compile", "other").code == 0


def test_go_vet_reports_only_the_new_finding(shop):
    shop.commit({"tax/old.go": "package tax\n\nfunc old(x int) {\n\tx = x\n}\n"})
    shop.write({"tax/new.go": "package tax\n\nfunc new(y int) {\n\ty = y\n}\n"})
    checked = shop.check("--only", "lint")
    assert checked.located == [("tax/new.go", 4, "assign")]
    assert checked.findings[0]["fix"].startswith("remove")
    assert "`go tool vet help assign`" in checked.findings[0]["fix"]
    assert (checked.result("lint")["tool"], checked.result("lint")["existing"]) == ("go-vet", 1)


@pytest.mark.needs("golangci-lint")
def test_golangci_lint_reports_everything_new_and_writes_nothing(repo):
    settings = """
        version: "2"
        linters: {default: none, enable: [misspell]}
        issues: {fix: true, max-same-issues: 1}
        output: {formats: {text: {path: lint.txt}}}
    """
    old = "package a\n\n// It will recieve.\nconst Old = 1\n"
    repo.commit({".golangci.yml": settings, "m/go.mod": "module a.com/a\n\ngo 1.21\n", "m/old.go": old})
    new = "package a\n\n// We recieve one.\nconst A = 1\n\n// We recieve two.\nconst B = 2\n"
    repo.write({"m/new.go": new})
    checked = repo.check("--only", "lint")
    assert checked.located == [("m/new.go", 3, "misspell"), ("m/new.go", 6, "misspell")]
    assert checked.result("lint")["existing"] == 1
    assert (repo.read("m/new.go"), repo.git("status", "--porcelain")) == (new, "?? m/new.go")


@pytest.mark.needs("golangci-lint")
def test_settings_for_the_other_golangci_lint_get_a_way_out(shop):
    shop.write({".golangci.yml": "output: {formats: [{format: tab}]}\n"})
    checked = shop.check("--all", "--only", "lint")
    assert checked.code == 0
    assert "run `golangci-lint migrate`" in checked.result("lint")["reason"]
    assert "run `golangci-lint migrate`" in checked.report["unchecked"][0]["reason"]
    done = shop.narness("doctor")
    assert done.returncode == 1
    assert ".golangci.yml is for golangci-lint 1" in done.stdout + done.stderr


def test_the_workflow_installs_the_linter_that_a_nested_module_names(repo):
    repo.commit(
        {"m/go.mod": "module a.com/a\n", "m/a.go": "package a\n", "m/.golangci.yml": 'version: "2"\n'}
    )
    assert repo.narness("init", "--yes", "--agent", "claude", "--no-git-hooks").returncode == 0
    assert "go install github.com/golangci/golangci-lint/v2/" in repo.read(".github/workflows/narness.yml")
