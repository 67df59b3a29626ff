"""vitest and jest run only the test files that used what has changed, and give the same verdicts."""

import re

import pytest

from typescript_support import install, manifest, needs_node

pytestmark = [needs_node, pytest.mark.slow]

PRICE = """
    function rate() {
      return 1;
    }
    function net(gross) {
      return gross - rate();
    }
    const label = (price) => {
      if (price < 0) {
        return "free";
      }
      return `${price} EUR`;
    };
    class Cart {
      items = [];
      get total() {
        return 3;
      }
    }
"""
TESTS = {
    "net": "expect(shop.net(3)).toBe(2)",
    "label": 'expect(shop.label(3)).toBe("3 EUR")',
    "cart": "expect(new shop.Cart().total).toBe(3)",
    "reads": 'expect(require("fs").readFileSync("src/price.js", "utf8")).toContain("gross")',
    "starts": 'require("child_process").execSync("true")',
}


class Shop:
    """A project whose tests all import one barrel, and log their names when they run."""

    def __init__(self, repo, runner, log):
        self.repo, self.log, is_module = repo, log, runner == "vitest"
        self.head = (
            'import * as shop from "../src/index.js";' if is_module else 'const shop = require("../src");'
        )
        files = {
            ".gitignore": "node_modules\n",
            "package.json": manifest(
                runner,
                type="module" if is_module else "commonjs",
                scripts={"test": "vitest --globals" if is_module else "jest"},
            ),
            "src/index.js": 'export * from "./price.js";'
            if is_module
            else 'module.exports = require("./price");',
            "src/price.js": PRICE
            + ("    export " if is_module else "    module.exports = ")
            + "{ net, label, Cart };\n",
        }
        install(repo).write(files)
        for name in ("net", "label", "cart"):
            self.write_test(name, TESTS[name])
        repo.commit()

    def write_test(self, name, body):
        logs = f'require("fs").appendFileSync("{self.log}", "{name} ")'
        self.repo.write(
            {f"test/{name}.test.js": f'{self.head}\ntest("{name}", () => {{ {logs}; {body}; }});\n'}
        )

    def edit(self, old, new):
        source = self.repo.read("src/price.js")
        assert old in source
        self.repo.write({"src/price.js": source.replace(old, new)})

    def stop(self, *args, only="test,coverage"):
        self.log.write_text("")
        self.checked = self.repo.check("--moment", "commit", "--only", only, *args)
        return sorted(set(self.log.read_text().split()))

    def plan(self):
        done = self.repo.narness("check", "--fast", "--only", "test", "--plan")
        return dict(re.findall(r"test/(\w+)\.test\.js: (.*)", done.stdout + done.stderr))

    @property
    def coverage(self):
        return self.checked.result("coverage")["reason"], self.checked.located


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_stop_runs_the_files_that_used_the_change_and_coverage_is_the_same(repo, tmp_path, runner):
    shop = Shop(repo, runner, tmp_path / "ran")
    shop.edit('"free"', '"gratis"')
    shop.edit("return `${price} EUR`", 'return price + " EUR"')
    assert shop.stop() == ["cart", "label", "net"]

    # The measure of a file is made anew when it changes, by every test that runs a changed function.
    shop.edit("return 1;", "const one = 1;\n  if (!one) {\n    return 0;\n  }\n  return one;")
    assert shop.plan() == {"net": "runs `rate` in src/price.js, which changed"}
    assert shop.stop() == ["label", "net"]
    recorded = shop.coverage
    assert [rule for *_, rule in shop.checked.located] == ["uncovered-lines"]

    # Otherwise it is kept, and a test that did not add to it before can add to it.
    shop.write_test("cart", "expect(3).toBe(new shop.Cart().total)")
    assert (shop.stop(), shop.coverage) == (["cart"], recorded)
    assert (len(shop.stop("--no-cache")), shop.coverage) == (3, recorded)

    shop.edit("return 3", "return 4")
    assert shop.stop(only="test") == ["cart"]
    assert [rule for *_, rule in shop.checked.located] == ["test-failed"]
    assert shop.plan() == {"cart": "failed last time"}


def test_what_the_probe_cannot_follow_widens_the_selection(repo, tmp_path):
    shop = Shop(repo, "vitest", tmp_path / "ran")
    for name in ("reads", "starts"):
        shop.write_test(name, TESTS[name].replace('"child_process"', '"child_" + "process"'))
    shop.write_test("quotes", 'expect(String(shop.net)).toContain("gross")')
    shop.write_test("late", "")
    late = "beforeAll(() => () => expect(shop.net(3)).toBe(2));\n"
    repo.commit({"test/late.test.js": repo.read("test/late.test.js") + late})
    assert len(shop.stop(only="test")) == 7

    def plan_after(old, new):
        shop.edit(old, new)
        planned = shop.plan()
        repo.git("checkout", "-q", ".")
        return planned

    planned = plan_after("gross - rate()", "gross - 1")
    assert planned.keys() == {"net", "late", "reads", "starts", "quotes"}
    assert planned["reads"] == "reads src/price.js, which changed"
    assert len(plan_after("class Cart", "export function tax() {}\nclass Cart")) < 7
    assert "changed outside the bodies" in plan_after("class Cart", "globalThis.a = 1;\nclass Cart")["label"]

    repo.commit({"vitest.config.js": "export default { test: { isolate: false } };"})
    shop.stop(only="test")
    assert len(plan_after("gross - rate()", "gross - 1")) == 7
