"""test, coverage and untested-source, with the real vitest and jest."""

import pytest

from typescript_support import as_json, install, manifest, needs_node

pytestmark = needs_node

PRICE = """
    export function net(gross: number): number {
      return gross - 1;
    }
"""
PRICE_TEST = """
    import { describe, expect, it } from "vitest";
    import { net } from "../src/price.js";

    describe("net", () => {
      it("takes off (the) tax", () => {
        expect(net(3)).toBe(2);
      });
    });
"""
EMPTY_TEST = 'test("runs", () => {});\n'


def project(repo, files, *tools, **fields):
    install(repo).commit(
        {".gitignore": "node_modules\n", "package.json": manifest(*tools, **fields), **files}
    )
    return repo


def litter(repo):
    strays = [entry.name for entry in (repo.root / "node_modules").iterdir() if not entry.is_symlink()]
    return strays + repo.git("ls-files", "--others", "--exclude=node_modules").split()


def plan(repo, files):
    done = repo.write(files).narness("check", "--fast", "--only", "test", "--plan")
    repo.git("checkout", "-q", ".")
    return done.stdout + done.stderr


@pytest.mark.slow
def test_vitest_locates_every_kind_of_failure_and_writes_nothing(repo):
    files = {
        "vitest.config.js": "export default { test: { bail: 1, update: true, globals: true, watch: true } };",
        "src/price.ts": PRICE,
        "test/price.test.ts": PRICE_TEST,
        "test/broken.test.ts": '// gone\nimport "../src/gone";\n',
        "test/more.test.ts": """
            it.only("snapshot", () => expect(1).toMatchSnapshot());
            it.only("leaks", async () => {
              Promise.reject(new Error("lost"));
              await new Promise((done) => setTimeout(done, 5));
            });
            it("is skipped", () => expect(1).toBe(2));
        """,
    }
    project(repo, files, "vitest", scripts={"test": "vitest --watch --bail 1"})
    checked = repo.write({"src/price.ts": PRICE.replace("- 1", "+ 1")}).check("--only", "test")

    assert sorted(checked.located) == [
        ("test/broken.test.ts", 2, "test-broken"),
        ("test/more.test.ts", 1, "test-failed"),
        ("test/more.test.ts", 3, "test-failed"),
        ("test/price.test.ts", 6, "test-failed"),
    ]
    (failure,) = [each for each in checked.findings if each["path"] == "test/price.test.ts"]
    assert "net::takes off (the) tax" in failure["why"]
    assert "expected: 2\nactual: 4" in failure["why"]
    assert litter(repo) == []
    rerun = repo.run("sh", "-c", failure["fix"].partition("rerun it with: ")[2], env={"NO_COLOR": "1"})
    assert "1 failed (1)" in rerun.stdout


@pytest.mark.slow
def test_vitest_coverage_has_the_projects_threshold_and_counts_missing_files(repo):
    settings = """
        export default {
          test: { coverage: { include: ["src/price.ts"], thresholds: { lines: 99, autoUpdate: true } } },
        };
    """
    project(
        repo,
        {"vitest.config.js": settings, "src/price.ts": PRICE, "test/price.test.ts": PRICE_TEST},
        "vitest",
    )
    repo.write(
        {
            "src/price.ts": PRICE + "    export function half(n: number) {\n      return n / 2;\n    }\n",
            "src/tax.ts": "export function tax() {\n  return 1;\n}\n",
            "src/types.ts": "export interface Price {\n  net: number;\n}\n",
        }
    )
    checked = repo.check("--only", "test,coverage,test-discipline")

    assert checked.result("test")["status"] == "passed"
    assert sorted(checked.located) == [
        ("package.json", 1, "total-coverage"),
        ("src/price.ts", 5, "uncovered-lines"),
        ("src/tax.ts", 1, "untested-source"),
        ("src/tax.ts", 2, "uncovered-lines"),
    ]
    assert litter(repo) == ["src/tax.ts", "src/types.ts"]


@pytest.mark.slow
def test_jest_runs_as_its_script_does_and_shares_the_run_with_coverage(repo):
    source = "exports.net = (gross) => {\n  return gross - 1;\n};\n"
    files = {
        "price.js": source,
        "price.test.js": """
            const { net } = require("./price");
            describe("net", () => {
              test("takes off the tax", () => {
                expect(net(3)).toBe(Number(process.env.NET));
              });
            });
        """,
        "e2e/broken.test.js": '// gone\nrequire("./gone");\n',
        "e2e/snapshot.test.js": 'test("snapshot", () => expect(1).toMatchSnapshot());\n',
    }
    settings = {"bail": 1, "collectCoverage": True, "coverageThreshold": {"global": {"lines": 99}}}
    scripts = {"test": "npm run unit", "unit": "NET=2 jest --watchAll -u"}
    project(repo, files, "jest", type="commonjs", jest=settings, scripts=scripts)

    repo.write({"price.js": source + "exports.half = (n) => {\n  return n / 2;\n};\n"})
    unit = repo.check("--only", "test,coverage", "--tier", "unit")
    assert unit.result("test")["status"] == "passed"
    assert sorted(unit.located) == [("package.json", 1, "total-coverage"), ("price.js", 5, "uncovered-lines")]

    whole = repo.write({"price.js": source.replace("- 1", "+ 1")}).check("--only", "test")
    assert sorted(whole.located) == [
        ("e2e/broken.test.js", 2, "test-broken"),
        ("e2e/snapshot.test.js", 1, "test-failed"),
        ("price.test.js", 4, "test-failed"),
    ]
    assert any("Expected: 2\nReceived: 4" in each["why"] for each in whole.findings)
    assert litter(repo) == []


@pytest.mark.slow
def test_a_run_without_a_report_is_an_error(repo):
    project(repo, {"vitest.config.js": 'throw new Error("bad settings");', "a.test.js": EMPTY_TEST}, "vitest")
    result = repo.check("--only", "test").result("test")
    assert result["status"] == "error"
    assert "wrote no report" in result["reason"]
    assert "bad settings" in result["reason"]


@pytest.mark.slow
def test_what_cannot_run_is_a_stated_skip(repo):
    project(repo, {"a.test.js": EMPTY_TEST}, "vitest")
    (repo.root / "node_modules/@vitest").unlink()
    result = repo.check("--only", "coverage").result("coverage")
    assert result["status"] == "skipped"
    assert "npm install --save-dev @vitest/coverage-v8" in result["reason"]

    checked = repo.write({"package.json": manifest(scripts={"test": "karma start"})}).check(
        "--only", "test,coverage"
    )
    assert [checked.result(name)["status"] for name in ("test", "coverage")] == ["skipped", "skipped"]
    assert "runs `karma start`" in checked.result("test")["reason"]
    assert "not measured" in checked.result("coverage")["reason"]


@pytest.mark.slow
def test_affected_tests_follow_imports_and_widen_where_they_cannot(repo):
    imports = {
        "relative": 'import { net } from "../src/price.js";',
        "folder": 'const shop = require("../src");',
        "alias": 'import { net } from "@/price";',
        "self": 'import { net } from "shop";',
        "dynamic": "await import(`../src/${name}.js`);",
        "component": 'import Tag from "../src/Tag.vue";',
        "unknown": 'import "~/anything";',
        "command": 'import { spawn } from "node:child_process";',
        "other": 'import fs from "fs";\nimport { it } from "vitest";\nimport "../src/other";',
    }
    files = {
        **{f"test/{name}.test.ts": f"{line}\n{EMPTY_TEST}" for name, line in imports.items()},
        "tsconfig.json": as_json({"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}),
        "vitest.config.ts": 'export default { test: { setupFiles: ["./prepare.ts"] } };',
        "prepare.ts": 'import "./src/clock";',
        "src/Tag.vue": '<script setup>\nimport { net } from "~/price"\n</script>',
        "src/index.ts": 'export * from "./price";',
        "src/price.ts": PRICE,
        **dict.fromkeys(["src/other.ts", "src/clock.ts", "src/rates.json", "README.md"], ""),
    }
    project(repo, files, "vitest", main="dist/index.js")

    chosen = plan(repo, {"src/price.ts": None})
    assert "relative.test.ts: depends on src/price.ts, which changed" in chosen
    assert "alias.test.ts: depends on src/price.ts, which changed" in chosen
    assert "folder.test.ts: depends on src/price.ts (through src/index.ts)" in chosen
    assert "self.test.ts: depends on src/price.ts (through src/index.ts)" in chosen
    assert "component.test.ts: depends on src/price.ts (through src/Tag.vue)" in chosen
    assert "dynamic.test.ts: imports dynamically" in chosen
    assert "unknown.test.ts: imports ~/anything, which narness cannot place" in chosen
    assert "command.test.ts: starts subprocesses" in chosen
    assert "other.test.ts" not in chosen
    assert "whole suite: the runner's settings name prepare.ts" in plan(repo, {"src/clock.ts": "tick();"})
    assert "whole suite: src/rates.json is not code" in plan(repo, {"src/rates.json": "{}"})
    assert "can affect no test" in plan(repo, {"README.md": "Shop"})


@pytest.mark.slow
def test_a_package_without_a_script_is_tested_from_its_workspace(repo):
    files = {
        "vitest.config.js": 'export default { test: { projects: ["packages/*"] } };',
        "packages/a/package.json": manifest(name="a"),
        "packages/a/src/price.ts": PRICE,
        "packages/a/test/price.test.ts": PRICE_TEST,
        "packages/ab/package.json": manifest(name="ab"),
        "packages/ab/untouched.test.ts": 'throw new Error("not run");',
    }
    project(repo, files, "vitest", workspaces=["packages/*"], scripts={"test": "vitest"})
    repo.write({"packages/a/src/price.ts": PRICE.replace("- 1", "+ 1")})
    checked = repo.check("--only", "test,coverage")

    assert checked.located == [("packages/a/test/price.test.ts", 6, "test-failed")]
    assert "with: node_modules/.bin/vitest run packages/a/test/price.test.ts" in checked.findings[0]["fix"]
    assert checked.result("coverage")["status"] == "passed"


@pytest.mark.slow
def test_a_difference_keeps_the_few_equal_lines_that_show_a_move(repo):
    test = 'import { expect, it } from "vitest";\nit("a", () => expect([3, 4, 1]).toEqual([1, 3, 4]));\n'
    project(repo, {}, "vitest", scripts={"test": "vitest"})
    (failure,) = repo.write({"test/order.test.ts": test}).check("--only", "test").findings
    assert "- Expected\n+ Received\n-   1,\n    3,\n    4,\n+   1," in failure["why"]


@pytest.mark.slow
def test_a_scripts_formatter_and_compiler_are_left_to_their_own_checkpoints(repo):
    test = 'import { expect, it } from "vitest";\nit("a", () => expect(1 + 1).toBe(2));\n'
    project(repo, {}, "vitest", scripts={"test": "oxfmt --check . && tsgo --noEmit && vitest run"})
    checked = repo.write({"test/sum.test.ts": test}).check("--only", "test")
    assert (checked.result("test")["status"], checked.report["unchecked"]) == ("passed", [])
