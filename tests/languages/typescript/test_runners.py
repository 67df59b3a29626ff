"""node:test, mocha and the project's own script, with the real programs."""

import pytest

from typescript_support import as_json, install, manifest, needs_node

pytestmark = [needs_node, pytest.mark.slow]

PRICE = "exports.net = (gross) => {\n  return gross - 1;\n};\n"
WRONG = PRICE.replace("- 1", "+ 1")
HALF = 'exports.half = (n) => {\n  if (n === "💶💶💶💶") {\n    return 0;\n  }\n  return n / 2;\n};\n'
NODE_TEST = """
    const assert = require("node:assert");
    const { test } = require("node:test");
    const price = require("../price");
    test("net", async (t) => {
      await t.test("takes off (the) tax", () => {
        assert.strictEqual(price.net(3), Number(process.env.NET));
      });
      price.half?.(2);
    });
"""
MOCHA_TEST = """
    const assert = require("node:assert");
    const { net } = require("../price");
    describe("net", () => {
      it("takes off the tax", () => {
        assert.strictEqual(net(3), global.NET);
      }).timeout(9000);
    });
"""


def project(repo, files, scripts, **fields):
    package = manifest(scripts=scripts, **{"type": "commonjs", **fields})
    install(repo).commit(
        {".gitignore": "node_modules\n", "package.json": package, "price.js": PRICE, **files}
    )
    return repo


def rerun(repo, checked, path):
    (failure,) = [each for each in checked.findings if each["path"] == path]
    return repo.run("sh", "-c", failure["fix"].partition("rerun it with: ")[2])


def gaps(checked):
    return " ".join(each["reason"] for each in checked.report["unchecked"])


def test_node_runs_as_its_script_does_and_locates_every_kind_of_failure(repo):
    files = {
        "setup.js": "global.ready = true;\n",
        "checks/price.js": NODE_TEST,
        "checks/hook.js": """
            const { before, describe, it } = require("node:test");
            describe("shop", () => {
              before(() => { if (global.ready) throw new Error("no database"); });
              it("opens", () => {});
            });
            it.todo("later", () => { throw new Error("allowed"); });
        """,
        "checks/broken.js": '// gone\nrequire("./gone");\n',
        "checks/cut.js": """
            const { test } = require("node:test");
            test("first", () => {});
            test("leaves", () => new Promise(() => setTimeout(() => process.exit(0), 200)));
        """,
        "test/unused.test.js": 'throw new Error("not in the script");\n',
    }
    scripts = {
        "test": "run-s test:*",
        "test:unit": "cross-env NET=2 npm run node -- checks/*.js",
        "node": "node -r ./setup.js --test --test-reporter dot",
        "test:browser": "playwright test",
    }
    checked = project(repo, files, scripts).write({"price.js": WRONG}).check("--only", "test")

    assert sorted(checked.located) == [
        ("checks/broken.js", 2, "test-broken"),
        ("checks/hook.js", 3, "test-failed"),
        ("checks/price.js", 6, "test-failed"),
    ]
    assert "`playwright test`" in gaps(checked)
    assert "still to run" in gaps(checked)
    again = rerun(repo, checked, "checks/price.js")
    assert again.returncode == 1
    assert "4 !== 2" in again.stdout
    assert "no database" not in again.stdout
    fast = repo.check("--fast", "--only", "test")  # where narness cannot place an import, the test runs
    assert [path for path, _, _ in fast.located] == ["checks/broken.js", "checks/price.js"]


def test_coverage_needs_no_package_and_follows_a_loaders_source_map(repo):
    typed = "interface Sum {\n  n: number;\n}\nexport function twice(sum: Sum) {\n  return sum.n * 2;\n}\n"
    files = {
        "sum.ts": typed,
        "test/price.test.js": NODE_TEST,
        "test/sum.test.ts": 'import { test } from "node:test";\nimport { twice } from "../sum";\n'
        'test("twice", () => void twice({ n: 1 }));\n',
    }
    project(repo, files, {"test": "NET=2 tsx --test test/*.test.*"})
    more = "export const none = (sum: Sum) => {\n  return sum.n * 0;\n};\n"
    repo.write({"price.js": PRICE + HALF, "sum.ts": typed.replace("* 2", "+ sum.n") + more})
    checked = repo.check("--only", "test,coverage")

    assert checked.result("test")["status"] == "passed"
    assert sorted(checked.located) == [("price.js", 6, "uncovered-lines"), ("sum.ts", 8, "uncovered-lines")]


def test_c8_keeps_its_thresholds_and_writes_nothing(repo):
    project(repo, {"test/price.test.js": NODE_TEST}, {"test": "NET=2 c8 --100 -r html node --test"})
    checked = repo.write({"price.js": PRICE + HALF}).check("--only", "test,coverage")

    assert (checked.code, checked.result("test")["status"]) == (1, "passed")
    assert sorted(checked.located) == [
        ("package.json", 1, "total-coverage"),
        ("package.json", 1, "total-coverage"),
        ("price.js", 6, "uncovered-lines"),
    ]
    assert any("of the branches" in each["why"] for each in checked.findings)
    assert repo.git("ls-files", "--others", "--exclude=node_modules") == ""


def test_mocha_keeps_its_settings_and_the_scripts_checkers_run_too(repo):
    files = {
        ".mocharc.json": as_json({"spec": "spec/*.js", "bail": True, "parallel": True}),
        "spec/all.js": "before(() => { global.NET = 2; });\n",
        "spec/broken.js": 'describe("half", () => {\n  require("./gone");\n});\n',
        "spec/other.js": 'describe("other", () => {\n  before(() => { throw new Error("no"); });\n'
        '  it("waits", () => {});\n});\n',
        "spec/price.js": MOCHA_TEST,
        "bin/stylelint": "#!/bin/sh\n! grep -Hn '+ 1' price.js\n",
    }
    (repo.write(files).root / "bin/stylelint").chmod(0o755)
    project(repo, {}, {"pretest": "bin/stylelint", "test": "mocha && tsd"})
    checked = repo.write({"price.js": WRONG + HALF}).check("--only", "test")

    assert sorted(checked.located) == [
        ("package.json", 7, "test-failed"),
        ("spec/broken.js", 2, "test-broken"),
        ("spec/other.js", 2, "test-failed"),
        ("spec/price.js", 5, "test-failed"),
    ]
    assert "`tsd`" in gaps(checked)
    repo.write({"spec/broken.js": None, ".mocharc.json": as_json({"spec": "spec/*.js"})})
    assert "4 !== 2" in rerun(repo, checked, "spec/price.js").stdout
    repo.git("checkout", "-q", ".mocharc.json", "spec")
    repo.commit({"spec/broken.js": None, "price.js": PRICE})
    fast = repo.write({"price.js": PRICE + HALF}).check("--fast", "--only", "test,coverage")
    assert fast.located == [("price.js", 5, "uncovered-lines")]


@pytest.mark.parametrize(
    ("script", "test"),
    [("NET=2 node --test", NODE_TEST), ("mocha", MOCHA_TEST.replace("global.NET", "2"))],
    ids=["node", "mocha"],
)
def test_replay_blocks_a_failing_test_that_was_weakened(repo, script, test):
    project(repo, {"test/price.js": test}, {"test": script})
    repo.write({"price.js": WRONG, "test/price.js": test.replace("strictEqual", "notEqual")})
    checked = repo.check("--only", "test-discipline")

    assert checked.code == 1
    assert "failing-test-weakened" in {rule for _, _, rule in checked.located}


def test_another_runner_is_read_from_its_tap(repo):
    test = """
        const test = require("tape");
        test("other", (t) => { t.equal(1, 1); t.end(); });
        test("net", (t) => {
          t.equal(require("../price").net(3), 2);
          t.end();
        });
    """
    project(repo, {"test/price.js": test}, {"test": "tape test/*.js"})
    checked = repo.write({"price.js": WRONG}).check("--only", "test,coverage")

    assert checked.code == 1
    assert checked.located == [("test/price.js", 4, "test-failed")]
    assert checked.findings[0]["why"].startswith("net failed")
    assert "not measured" in checked.result("coverage")["reason"]


def test_a_script_that_builds_runs_in_a_copy_and_goes_by_its_exit_code(repo):
    files = {
        "built.js": PRICE,
        "test.js": 'require("node:assert").equal(require("./built").net(3), 2);\n',
    }
    project(repo, files, {"test": "npm run build && node test.js", "build": "cat price.js > built.js"})
    checked = repo.write({"price.js": WRONG}).check("--only", "test")

    assert checked.code == 1
    assert "(at test.js:1)" in checked.findings[0]["why"]
    assert repo.git("diff", "--name-only").split() == ["price.js"]

    repo.commit({})
    checked = repo.write({"price.js": WRONG + HALF}).check("--only", "test")
    assert (checked.code, checked.result("test")["existing"]) == (0, 1)
    assert "cannot be told from an old one" in gaps(checked)

    placeholder = {"test": 'echo "Error: no test specified" && exit 1'}
    repo.commit({"package.json": manifest(scripts=placeholder), "test.js": None})
    checked = repo.write({"price.js": PRICE}).check("--only", "test")
    assert (checked.code, checked.result("test")["reason"]) == (0, "the project has no tests")
