"""format, compile, lint and invariants, with the real tools."""

import json

import pytest

from typescript_support import TSCONFIG, as_json, install, manifest, needs_node

pytestmark = needs_node

ESLINT = """
    import ts from "typescript-eslint";

    export default [{ ignores: ["src/made/**"] }, ...ts.configs.recommended, { rules: { eqeqeq: "warn" } }];
"""
PRICE = "export function net(gross: number): number {\n  return gross / 1.2;\n}\n"
CART = 'import { net } from "./price";\n\nexport const total = net(12);\n'


def tsconfig(*, options=None, **fields):
    quick = {"lib": ["es5"], "skipLibCheck": True}
    return as_json({"compilerOptions": {**TSCONFIG, **quick, **(options or {})}, **fields})


def by_products(repo):
    return [path for name in ("*.tsbuildinfo", ".cache", "dist") for path in repo.root.rglob(name)]


@pytest.fixture
def shop(repo):
    files = {
        "package.json": manifest("typescript"),
        "tsconfig.json": "// A comment.\n" + tsconfig(include=["src"]),
        "src/price.ts": PRICE,
        "src/cart.ts": CART,
    }
    repo.commit(files)
    return install(repo)


@pytest.mark.slow
def test_prettier_locates_and_mends_and_respects_its_ignore_file(shop):
    shop.commit({".prettierrc": "{}", ".prettierignore": "made/\n"})
    shop.write({"src/[id] é.tsx": "const a = 1;\nconst b =   <p>✔</p>\n", "src/made/x.js": "x  =  1"})

    assert shop.check("--only", "format").located == [("src/[id] é.tsx", 2, "unformatted")]
    assert shop.check("--only", "format", "src/made").result("format")["status"] == "skipped"
    assert shop.check("--only", "format", "--fix").code == 0
    assert shop.read("src/[id] é.tsx") == "const a = 1;\nconst b = <p>✔</p>;\n"
    assert shop.read("src/made/x.js") == "x  =  1"


@pytest.mark.slow
def test_each_tool_calls_a_syntax_error_the_same(shop):
    shop.commit({".prettierrc": "{}", "eslint.config.js": ESLINT})
    shop.write({"src/new.ts": "export const a = 1;\nexport const b = (;\n"})

    for checkpoint in ("format", "compile", "lint"):
        assert shop.check("--only", checkpoint).located == [("src/new.ts", 2, "syntax")]


@pytest.mark.slow
def test_tsc_finds_a_broken_caller_and_says_what_it_left_out(shop):
    shop.commit({"src/old.ts": 'export const old: number = "";\n'})
    shop.write({"src/price.ts": PRICE.replace("gross: number", "gross: number, rate: number")})

    checked = shop.check("--fast", "--only", "compile")
    assert checked.located == [("src/cart.ts", 3, "TS2554")]
    assert checked.result("compile")["existing"] == 1

    shop.write({"src/price.ts": PRICE, "tools/loose.ts": "export const x: string = 1;\n"})
    result = shop.check("--only", "compile").result("compile")
    assert (result["status"], result["reason"]) == ("skipped", "no tsconfig includes tools/loose.ts")
    assert not by_products(shop)


@pytest.mark.slow
def test_references_are_read_from_their_sources(repo):
    composite = {"composite": True, "outDir": "dist"}
    files = {
        "package.json": manifest("typescript"),
        "tsconfig.json": as_json({"files": [], "references": [{"path": "app"}]}),
        "core/tsconfig.json": tsconfig(options=composite),
        "core/price.ts": PRICE,
        "app/tsconfig.json": tsconfig(options=composite, references=[{"path": "../core"}]),
        "app/cart.ts": CART.replace("./price", "../core/price"),
    }
    install(repo).commit({**files, ".gitignore": "node_modules\n"})
    repo.write({"core/price.ts": PRICE.replace("gross: number", "gross: number, rate: number")})

    assert repo.check("--only", "compile").located == [("app/cart.ts", 3, "TS2554")]
    assert not by_products(repo)


@pytest.mark.slow
def test_a_workspace_package_resolves_to_the_version_being_judged(repo):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": manifest("typescript", workspaces=["packages/*"]),
        "tsconfig.base.json": tsconfig(),
        "packages/price/package.json": manifest(name="@shop/price", exports="./index.ts"),
        "packages/price/index.ts": PRICE,
        "packages/price/test/fixtures/app/package.json": manifest("missing"),
        "packages/cart/package.json": manifest("@shop/price", name="@shop/cart"),
        "packages/cart/index.ts": CART.replace("./price", "@shop/price"),
        "packages/apart/package.json": manifest(name="apart"),
    }
    for name in ("price", "cart"):
        files[f"packages/{name}/tsconfig.json"] = as_json({"extends": "../../tsconfig.base.json"})
    repo.commit(files)
    install(repo, workspaces={"@shop/price": "packages/price"})
    repo.write({"packages/price/index.ts": PRICE.replace("gross: number", "gross: number, rate: number")})
    repo.write({"packages/price/test/fixtures/app/a.js": "1;\n"}).git("add", "-A")
    repo.write({"packages/price/index.ts": PRICE})

    checked = repo.check("--staged", "--only", "compile")

    assert checked.located == [("packages/cart/index.ts", 3, "TS2554")]
    assert {result["project"] for result in checked.results("compile")} == {"packages/price", "packages/cart"}


@pytest.mark.slow
def test_eslint_fails_on_new_warnings_if_the_project_does_and_passes_over_ignored_files(shop):
    shop.commit({"eslint.config.js": ESLINT, "src/a.ts": "export const old = 1 == 1;\n"})
    shop.write({"src/b.ts": "export const loose = 1 == 1;\n"})
    allowed = shop.check("--only", "lint")
    assert (allowed.code, allowed.located) == (0, [("src/b.ts", 1, "eqeqeq")])

    manifest = {**json.loads(shop.read("package.json")), "scripts": {"lint": "eslint --max-warnings 0 src"}}
    shop.commit({"package.json": as_json(manifest)})
    shop.write({"tools/outside.ts": "export const loose = 1 == 1;\n"})
    added = "export const now = 2 == 3;\nexport const meant = 4 == 5; // narness: allow eqeqeq -- loose\n"
    shop.write({"src/a.ts": shop.read("src/a.ts") + added, "src/made/x.ts": "var x = 1 == 1;\n"})

    checked = shop.check("--only", "lint")

    assert (checked.code, checked.located) == (1, [("src/a.ts", 2, "eqeqeq")])
    assert checked.result("lint")["existing"] == 1
    assert shop.check("--only", "lint", "src/made").result("lint")["status"] == "skipped"


@pytest.mark.slow
def test_eslint_keeps_its_cache_and_names_a_suppression_that_is_no_longer_needed(shop):
    loose = "export const old = 1 == 1;\n"
    suppressed = {path: {"eqeqeq": {"count": 1}} for path in ("src/a.js", "src/b.js")}
    settings = 'export default [{ rules: { eqeqeq: "error" } }];\n'
    shop.commit({"eslint.config.js": settings, "eslint-suppressions.json": as_json(suppressed)})
    shop.commit({".eslintcache": "[]", "src/a.js": loose, "src/b.js": loose})
    shop.write({"src/a.js": "export {};\n", "src/b.js": f"\n{loose}", "src/c.js": loose})

    assert shop.check("--only", "lint").located == [
        ("src/a.js", 1, "unused-suppression"),
        ("src/c.js", 1, "eqeqeq"),
    ]
    assert shop.read(".eslintcache") == "[]"


@pytest.mark.slow
def test_biome_lints_and_formats_without_harming_text(shop):
    shop.commit({"biome.json": as_json({"files": {"includes": ["**", "!src/made"]}})})
    invisible = 'export const gap =   "a\u200bb";\n'
    shop.write({"src/a,b.ts": 'debugger;\nexport const ok =   "✔";\n', "src/gap.ts": invisible})
    shop.write({"src/made/x.ts": "debugger"})

    assert shop.check("--only", "format,lint").located == [
        ("src/a,b.ts", 2, "unformatted"),
        ("src/gap.ts", 1, "unformatted"),
        ("src/a,b.ts", 1, "lint/suspicious/noDebugger"),
    ]
    assert shop.check("--only", "lint", "src/made").result("lint")["status"] == "skipped"
    shop.check("--only", "format", "--fix")
    assert shop.read("src/a,b.ts") == 'debugger;\nexport const ok = "✔";\n'
    assert "a\u200bb" in shop.read("src/gap.ts")


@pytest.mark.slow
def test_unused_code_waits_while_an_agent_edits(shop):
    shop.commit({"biome.json": "{}"})
    shop.write({"src/a.ts": 'import { net } from "./price";\n'})
    edited = {"file_path": str(shop.root / "src/a.ts")}
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "tool_input": edited,
        "cwd": str(shop.root),
    }

    assert shop.narness("check", "--fast", "--only", "lint", stdin=as_json(event)).returncode == 0
    assert shop.check("--only", "lint").located == [("src/a.ts", 1, "lint/correctness/noUnusedImports")]


@pytest.mark.slow
def test_invariants_and_waivers_cover_every_dialect(shop):
    rule = 'id = "no-log"\nlanguage = "typescript"\npattern = "console.log($$$)"\nwhy = "w"\nfix = "f"\n'
    shop.commit({"narness.toml": f"[[invariants]]\n{rule}"})
    files = {
        "a.ts": "console.log(<number>x);\n",
        "b.tsx": "const b = <p>{console.log(1)}</p>;\n",
        "c.js": '"console.log(1)";\nconsole.log(<p />);\n',
        "d.mjs": "/* narness: allow no-log -- the greeting */\nconsole.log(1);\n",
    }

    located = shop.write(files).check("--only", "invariants").located

    assert located == [("a.ts", 1, "no-log"), ("b.tsx", 1, "no-log"), ("c.js", 2, "no-log")]


def test_a_named_tool_that_is_missing_is_an_error(repo):
    repo.commit({"package.json": manifest(), "biome.json": "{}"})

    result = repo.write({"a.js": "1;\n"}).check("--only", "lint").result("lint")

    assert result["status"] == "error"
    assert "node_modules/.bin and PATH" in result["reason"]


def test_init_installs_the_packages_in_its_workflow(shop):
    shop.commit({"package-lock.json": "{}"})

    assert shop.narness("init", "--yes").returncode == 0
    assert "npm ci\n" in shop.read(".github/workflows/narness.yml")


@pytest.mark.slow
@pytest.mark.parametrize(
    "other_settings", [{}, {".prettierrc": "{}", "eslint.config.js": "export default [{}];\n"}]
)
def test_the_settings_file_that_a_script_names_is_used(repo, other_settings):
    scripts = {
        "lint": "eslint -c conf/lint.js src",
        "format": "prettier --config=conf/layout.json --check src",
    }
    files = {
        "package.json": manifest("eslint", "prettier", scripts=scripts),
        "conf/lint.js": 'export default [{ rules: { "no-debugger": 2 } }];\n',
        "conf/layout.json": '{ "semi": false }\n',
    }
    repo.commit(files | other_settings)
    install(repo).write({"src/a.js": "debugger\n", "src/b.js": "run()\nrun();\n"})

    assert repo.check("--only", "format,lint").located == [
        ("src/b.js", 2, "unformatted"),
        ("src/a.js", 1, "no-debugger"),
    ]
    assert repo.check("--only", "format", "--fix").code == 0
    assert repo.read("src/b.js") == "run()\nrun()\n"


@pytest.mark.slow
def test_the_settings_file_of_a_workspaces_script_holds_for_the_files_that_it_is_given(repo):
    scripts = {"lint": "eslint --config lint.js app/src && eslint app/tools"}
    files = {
        "package.json": manifest("eslint", scripts=scripts, workspaces=["app"]),
        "lint.js": 'export default [{ files: ["app/**/*.js"], rules: { "no-debugger": 2 } }];\n',
        "eslint.config.js": 'export default [{ rules: { "no-var": 2 } }];\n',
        "app/package.json": manifest(name="app"),
    }
    repo.commit(files)
    install(repo).write(dict.fromkeys(["app/src/a.js", "app/tools/b.js"], "debugger;\nvar a;\n"))

    located = repo.check("--only", "lint").located
    assert located == [("app/src/a.js", 1, "no-debugger"), ("app/tools/b.js", 2, "no-var")]


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--config-path conf", "--config-path=conf/biome.json"])
def test_biome_gets_the_settings_that_a_script_names(repo, option):
    settings = {"javascript": {"formatter": {"semicolons": "asNeeded"}}}
    package = manifest("@biomejs/biome", scripts={"format": f"biome format {option} src"})
    repo.commit({"package.json": package, "conf/biome.json": as_json(settings)})
    install(repo).write({"src/a.js": "run()\n", "src/b.js": "run()\nrun();\n"})

    assert repo.check("--only", "format").located == [("src/b.js", 2, "unformatted")]
    assert repo.check("--only", "format", "--fix").code == 0
    assert repo.read("src/b.js") == "run()\nrun()\n"
