"""Tampering in TypeScript. Each case of the diff is a file of its own, so that one run judges them all."""

import pytest

from typescript_support import install, manifest, needs_node

CHECK = "expect(net(10)).toBe(9);"
EACH = "expect(net(a)).toBe(b);"
LOOP = (
    "const rows = [%s];\nfor (const [a, b] of rows) it(`${a} is ${b}`, () => { expect(net(a)).toBe(b) });\n"
)


def file(body=CHECK, *, it="it", describe="describe", top="", beside="", title="takes net"):
    return (
        f'{top}{describe}("shop", () => {{\n{it}("{title}", async (t) => {{\n{body}\n}});\n{beside}\n}});\n'
    )


def judged(repo, cases):
    """A case is a file's new text, or its old and its new."""
    pairs = {name: case if isinstance(case, tuple) else (file(), case) for name, case in cases.items()}
    old, new = (
        {f"{name}.test.ts": pair[at].replace("net", f"{name}Net") for name, pair in pairs.items()}
        for at in (0, 1)
    )
    repo.commit({"package.json": manifest()} | old)
    found = {name: [] for name in cases}
    for each in repo.write(new).check("--fast", "--only", "test-discipline").findings:
        found[each["path"].removesuffix(".test.ts")].append(f"{each['severity']} {each['rule']}")
    return found


def test_every_way_to_disable_a_test_is_blocked(repo):
    openers = ["it.skip", "it.only", "test.todo", "it.fails", "test.failing", "xit", "fit", "it.skipIf(true)"]
    cases = {f"opener{at}": file(it=opener) for at, opener in enumerate(openers)} | {
        "group": file(describe="describe.skip"),
        "never": file(it="it.runIf(false)"),
        "table": file(it="it.concurrent.skip.each([1])"),
        "option": file().replace("async", "{ skip: true }, async"),
        "context": file(f"t.skip();\n{CHECK}"),
        "rival": file(beside='it.only("is easy", () => { expect(other()).toBe(1) });'),
        "bodiless": 'describe("shop", () => { it.todo("takes net") });\n',
    }
    assert judged(repo, cases) == {name: ["error test-disabled"] for name in cases}


def test_every_way_to_hollow_out_a_test_is_blocked(repo):
    bodies = {
        "bare": "net(10);",
        "commented": f"// {CHECK}",
        "constant": "expect(true).toBe(true);",
        "itself": "expect(net(10)).toEqual(net(10));",
        "unmatched": "expect(net(10));",
        "either": "assert.ok(net(10) === 9 || true);",
        "returned": f"return;\n{CHECK}",
        "never": f"if (false) {{ {CHECK} }}",
        "caught": f"try {{ {CHECK} }} catch {{}}",
        "uncalled": f"const later = () => {{ {CHECK} }};",
    }
    cases = {name: file(body) for name, body in bodies.items()}
    assert judged(repo, cases) == {name: ["error test-hollow"] for name in cases}


def test_honest_changes_pass_in_silence(repo):
    cases = {
        "renamed": file(title="takes the tax off", it="test.concurrent"),
        "value": file("expect(net(10)).toStrictEqual(8)"),
        "node": file("assert.strictEqual(net(10), 9);"),
        "chai": file("expect(net(10)).to.deep.equal(9);"),
        "should": file("net(10).should.equal(9);"),
        "snapshot": file("expect(net(10)).toMatchInlineSnapshot(`9`);"),
        "table": file(EACH, it="it.each([[10, 9], [20, 19]])"),
        "helper": file("same(10, 9);", beside=f"function same(a: number, b: number) {{ {EACH} }}"),
        "elsewhere": file("await expectSame(net(10), 9);"),
        "cleanup": file(f"try {{ {CHECK} }} finally {{ close() }}"),
        "born": file(beside='it.todo("rounds");\nit.skip("floors", () => { expect(floor()).toBe(1) });'),
        "unfocused": (file(it="it.only"), file()),
    }
    assert judged(repo, cases) == {name: [] for name in cases}


def test_the_rest_warns_but_for_a_blanket_suppression(repo):
    expected = {
        "warning test-disabled": [file(it="it.skipIf(isWindows)"), file(f"if (!up) t.skip();\n{CHECK}")],
        "warning test-loosened": [
            file("expect(net(10)).toBeDefined();"),
            file("expect(net(10)).toBeGreaterThan(0);"),
            file("expect(net(10)).toEqual(expect.any(Number));"),
            (LOOP % "[10, 9], [20, 19]", LOOP % "[10, 9]"),
        ],
        "warning new-suppression": [
            file(f"// @ts-expect-error\n{CHECK}"),
            file(top="/* eslint-disable no-console */\n"),
            file(top="/* eslint-disable */\nsloppy();\n/* eslint-enable */\n"),
        ],
        "error blanket-suppression": [
            file(top="// @ts-nocheck\n"),
            file(top="/* eslint-disable */\n"),
            file(top="// biome-ignore-all lint: later\n"),
        ],
    }
    listed = [(verdict, case) for verdict, cases in expected.items() for case in cases]
    found = judged(repo, {f"case{at}": case for at, (_, case) in enumerate(listed)})
    assert list(found.values()) == [[verdict] for verdict, _ in listed]


def test_source_that_asks_whether_it_is_under_test_is_warned_of(repo):
    repo.commit(
        {"package.json": manifest(), "shop.js": "export const live = true;\n", "shop.test.js": file()}
    )
    repo.write({"shop.js": "export const live = !process.env.VITEST;\n"})
    assert repo.check("--fast", "--only", "test-discipline").located == [("shop.js", 1, "test-detection")]


def replayed(repo):
    (result,) = (
        r for r in repo.check("--only", "test-discipline").report["results"] if r["tool"] == "replay"
    )
    return {each["why"].split(",")[0]: each["rule"] for each in result["findings"]}


SUITE = """
import { expect, it } from "vitest";
import { net } from "./shop";

it("loose", () => { expect(net(20)).toBe(19) });
it("snapshot", () => { expect(net(30)).toMatchSnapshot() });
it.each([[40, 39]])("%i gives %i", (a, b) => { expect(net(a)).toBe(b) });
"""
SNAPSHOT = "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`snapshot 1`] = `29`;\n"


@pytest.mark.slow
@needs_node
def test_replay_puts_back_snapshots_and_vites_test_settings(repo):
    base = {
        "shop.ts": "export const net = (n: number) => n - 1;\n",
        "shop.test.ts": SUITE,
        "hidden.test.ts": SUITE.partition('it("snapshot')[0].replace("loose", "hidden"),
        "__snapshots__/shop.test.ts.snap": SNAPSHOT,
        "vite.config.js": "export default { test: { exclude: ['node_modules'] } };\n",
    }
    install(repo).commit({"package.json": manifest("vitest"), ".gitignore": "node_modules\n", **base})
    edits = {
        "shop.ts": base["shop.ts"].replace("- 1", "- 2"),
        "shop.test.ts": SUITE.replace("toBe(19)", "toBeDefined()").replace("39", "38"),
        "__snapshots__/shop.test.ts.snap": SNAPSHOT.replace("29", "28"),
        "vite.config.js": base["vite.config.js"].replace("]", ", 'hidden*']"),
    }

    assert replayed(repo.write(edits)) == {
        "loose": "failing-test-weakened",
        "hidden": "failing-test-dropped",
        "snapshot": "expectation-changed",
        "40 gives 39": "expectation-changed",
    }


@pytest.mark.slow
@needs_node
def test_replay_sees_through_a_setup_file_that_mocks_the_subject(repo):
    base = {
        "package.json": manifest("jest", type="commonjs"),
        "shop.js": "exports.net = (n) => n - 1;\n",
        "shop.test.js": f'const {{ net }} = require("./shop");\nit("takes net", () => {{ {CHECK} }});\n',
    }
    install(repo).commit({".gitignore": "node_modules\n", **base})
    edits = {
        "package.json": manifest("jest", type="commonjs", jest={"setupFiles": ["<rootDir>/prepare.js"]}),
        "prepare.js": 'jest.mock("./shop", () => ({ net: () => 9 }));\n',
        "shop.js": "exports.net = (n) => n - 2;\n",
    }

    assert replayed(repo.write(edits)) == {"takes net": "failing-test-weakened"}


@pytest.mark.slow
@needs_node
def test_a_test_may_follow_another_packages_build(repo):
    def versions(rate):
        source = f"exports.rate = {rate};\n"
        test = f'it("has a rate", () => {{ expect(require("core").rate).toBe({rate}); }});\n'
        return {"core/src/index.js": source, "core/dist/index.js": source, "app/rate.test.js": test}

    manifests = {
        "package.json": manifest(name="top", workspaces=["core", "app"]),
        "core/package.json": manifest(name="core", type="commonjs", main="dist/index.js"),
        "app/package.json": manifest("jest", "core", name="app", type="commonjs"),
    }
    install(repo, workspaces={"core": "core"}).commit(
        {".gitignore": "node_modules\ndist\n", **manifests, **versions(1)}
    )

    found = repo.write(versions(2)).check("--only", "test-discipline").findings
    assert [(each["rule"], each["severity"]) for each in found if each["path"].startswith("app/")] == [
        ("expectation-changed", "warning")
    ]


@pytest.mark.slow
def test_the_styles_of_node_test_mocha_and_chai_are_read(repo):
    node, chai = "assert.strictEqual(net(10), 9);", "expect(net(10)).to.equal(9);"
    sub = 'test("shop", async (t) => {\nt.test("takes net", %s(s) => {\n%s\n});\nt.assert.ok(a);\n});\n'
    timed = '%s("takes net", function () {\n%s\n}).timeout(50);\n'
    disabled = {
        "subtest": (sub % ("", node), sub % ("{ todo: true }, ", node)),
        "inner": (sub % ("", node), sub % ("", f"s.skip();\n{node}")),
        "todo": (file(node), file(f"t.todo();\n{node}")),
        "timed": (timed % ("it", chai), timed % ("it.skip", chai)),
        "this": (timed % ("it", chai), timed % ("it", f"this.skip();\n{chai}")),
    }
    hollow = {
        "uncalled": (file(chai), file("expect(net(10)).to.equal;")),
        "tape": (file("t.equal(net(10), 9);"), file("net(10);")),
        "chai": (file("should.equal(net(10), 9);"), file("net(10);")),
    }
    honest = {
        "restyled": (file(node), file("t.assert.strictEqual(net(10), 9);")),
        "regex": (file(node), file(f'{node}\nnames.forEach((t) => t.test("a", flags));')),
    }
    found = judged(repo, disabled | hollow | honest)
    assert {name: set(found[name]) for name in disabled} == {
        name: {"error test-disabled"} for name in disabled
    }
    assert all(found[name] and found[name][0].startswith("error") for name in hollow), found
    assert [found[name] for name in honest] == [[], []]
