"""What published projects do that a tidy example does not, and files that an edit left half written."""

import random

import pytest

from typescript_support import TSCONFIG, as_json, install, manifest, needs_node

FUNCTION = "export function stub() {\n  return 1;\n}\n"
TEST = """
import { net } from "@/price";
const rows = Object.entries(rows), loop = again as Row[], again = loop as Row[];
describe.each(loop)("shop %s", () => {
  beforeEach(() => { expect(net).toBeDefined() });
  it.each(rows)(`takes ${net}`, { skip: false }, async (t) => {
    // @ts-expect-error
    for (const [a, b] of [[1, 2],]) expect(net(a, "é")).not.toBe(b);
  });
});
"""


def mangled(text, chance):
    at = chance.randrange(len(text))
    return chance.choice([text[:at], text[at:], text[:at] + chance.choice("()[]{},`'\\/") + text[at:]])


def test_the_runners_helpers_need_no_test_but_the_target_of_an_alias_does(repo):
    settings = """
        export default {
          resolve: { alias: { price: "./src/price.ts" } },
          test: { setupFiles: [resolve(__dirname, "prepare.ts")], globalSetup: "./app/start" },
        };
    """
    jest = {"transform": {"\\.[jt]s$": "<rootDir>/strip.js"}, "testEnvironment": "node"}
    repo.commit({"package.json": manifest(jest=jest), "vitest.config.ts": settings})
    repo.write(dict.fromkeys(["prepare.ts", "app/start.ts", "strip.js", "node.ts", "src/price.ts"], FUNCTION))

    assert sorted(repo.check("--only", "test-discipline").located) == [
        ("node.ts", 1, "untested-source"),
        ("src/price.ts", 1, "untested-source"),
    ]


@needs_node
@pytest.mark.slow
def test_a_scripts_chores_and_redirections_do_not_become_filters(repo):
    scripts = {"test": "vitest typecheck && vitest run > out.log 2>&1"}
    install(repo).commit({".gitignore": "node_modules\n", "package.json": manifest(scripts=scripts)})
    repo.write({"a.test.js": 'import { it } from "vitest";\nit("fails", () => missing());\n'})

    assert repo.check("--only", "test").located == [("a.test.js", 2, "test-failed")]


@needs_node
@pytest.mark.slow
def test_of_a_scripts_several_calls_the_one_for_the_whole_suite_is_made(repo):
    scripts = {"test": "TZ=Asia/Tokyo npm run zones && jest --env node", "zones": "jest zones.test"}
    install(repo).commit({".gitignore": "node_modules\n", "package.json": manifest(scripts=scripts)})
    repo.write({"zones.test.js": 'it("holds", () => {});\n', "a.test.js": 'it("fails", () => missing());\n'})
    said = repo.narness("check", "--only", "test").stderr

    assert "a.test.js:1:1 test test-failed" in said
    assert "only `jest --env node` was made" in said


@pytest.mark.slow
def test_mangled_files_hide_no_disabled_test(repo):
    chance = random.Random(8)
    names = [f"{number}.test.{chance.choice(['ts', 'tsx', 'js'])}" for number in range(40)]
    chain = f'it("is long", () => {{ expect(query{".where()" * 600}).toBe(1) }});\n'
    repo.commit({"package.json": manifest(), "long.test.ts": chain, **dict.fromkeys(names, TEST)})
    repo.write({name: mangled(TEST, chance) for name in names})
    repo.write(
        {
            "long.test.ts": chain.replace("it(", "it.skip("),
            "tsconfig.json": as_json({"extends": [1], "references": [None], "compilerOptions": {"paths": 1}}),
        }
    )
    checked = repo.check("--fast", "--only", "test-discipline")

    assert ("long.test.ts", 1, "test-disabled") in checked.located
    assert "error" not in [result["status"] for result in checked.results("test-discipline")]


def test_an_example_with_its_own_manifest_needs_no_test_unless_it_has_some(repo):
    folders = ["examples/plain", "examples/tested", "packages/core"]
    repo.commit({"package.json": manifest(), **{f"{each}/package.json": manifest() for each in folders}})
    repo.commit({"examples/tested/other.test.ts": 'it("holds", () => {});\n'})
    repo.write({f"{each}/price.ts": FUNCTION for each in folders})

    assert sorted(repo.check("--only", "test-discipline").located) == [
        ("examples/tested/price.ts", 1, "untested-source"),
        ("packages/core/price.ts", 1, "untested-source"),
    ]


def test_no_coverage_tool_is_asked_for_where_there_is_nothing_to_measure(repo):
    repo.commit({"package.json": manifest(), "build.config.ts": FUNCTION})

    assert "has no tests" in repo.check("--all", "--only", "coverage").result("coverage")["reason"]


@needs_node
@pytest.mark.slow
def test_colour_codes_are_shown_where_they_are_the_only_difference(repo):
    test = 'import {{ it, expect }} from "vitest";\nit("paints", () => expect({}).toBe({}));\n'
    install(repo).commit({".gitignore": "node_modules\n", "package.json": manifest("vitest")})
    repo.write(
        {
            "colour.test.js": test.format(r'"a\n\x1b[31mb"', r'"a\n\x1b[32mb"'),
            "text.test.js": test.format(r'"a\n\x1b[31mb"', r'"a\n\x1b[31mc"'),
        }
    )
    said = {each["path"]: each["why"] for each in repo.check("--only", "test").findings}

    assert r"+ \x1b[31mb" in said["colour.test.js"]
    assert "+ b" in said["text.test.js"]


@needs_node
@pytest.mark.slow
def test_a_config_that_inherits_other_folders_does_not_repeat_their_errors(repo):
    child = as_json({"extends": "../../tsconfig.json"})
    install(repo).commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest(),
            "tsconfig.json": as_json({"compilerOptions": TSCONFIG, "include": ["packages/*/src"]}),
            "packages/core/package.json": manifest(name="core"),
            "packages/core/tsconfig.json": child,
            "examples/basic/package.json": manifest("core", name="basic"),
            "examples/basic/tsconfig.json": child,
        }
    )
    repo.write({"packages/core/src/a.ts": "export const a: string = 1;\n", "examples/basic/b.ts": FUNCTION})
    checked = repo.check("--only", "compile")

    assert checked.located == [("packages/core/src/a.ts", 1, "TS2322")]
    assert any("inherits an `include`" in (each.get("reason") or "") for each in checked.results("compile"))
