"""Mutating the changed lines, under vitest and jest."""

import pytest

from typescript_support import install, manifest, needs_node

pytestmark = [pytest.mark.slow, needs_node]


def checked_with(repo, runner, files, **fields):
    base = {
        "package.json": manifest(runner, scripts={"test": runner}, **fields),
        ".gitignore": "node_modules\n",
        "narness.toml": "[checkpoints.test-discipline]\nmutation-seconds = 300\n",
    }
    repo.commit(base)
    install(repo).write(files)
    before = repo.git("status", "--porcelain"), [repo.read(path) for path in files]
    # A source that is not ASCII must be mutated whatever the locale's encoding is.
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    checked = repo.check("--moment", "commit", "--only", "test-discipline", env=ascii_locale)
    assert (repo.git("status", "--porcelain"), [repo.read(path) for path in files]) == before
    return checked


def test_vitest_blocks_a_hollow_test_and_a_mock_but_not_a_check_of_an_effect(repo):
    source = """\
        export const gross = (net: number): number => Math.round(net);
        export function isHeavy(grams: number, unit?: 1 | 2) {
          console.debug("é", grams + 1);
          const timeout = grams * 2;
          if (grams > 100) throw new Error(`${timeout - 1} is too much`)
        }
        export const save = async (store: string[], item: string) => store.push(item);
        export class Rates {
          rate(amount: number) { return amount + 3 }
        }
        export const parsed = (text: string) => new URL(text);
    """
    tests = """\
        import { expect, it, vi } from "vitest";
        import { gross, isHeavy, parsed, Rates, save } from "./price";
        it("has a gross", () => { expect(gross(50)).toBeDefined() });
        it("refuses", () => { isHeavy(1); expect(() => isHeavy(500)).toThrow("too much") });
        it("saves", async () => { const all = []; await save(all, "tea"); expect(all[0]).toBe("tea") });
        it("rates", () => {
          const rates = new Rates();
          vi.spyOn(rates, "rate").mockReturnValue(4);
          expect(rates.rate(1)).toBe(4);
        });
        it("parses", () => { expect(parsed("a:b").protocol).toBe("a:") });
    """
    checked = checked_with(repo, "vitest", {"src/price.ts": source, "src/price.test.ts": tests})
    assert sorted(checked.located) == [
        ("src/price.test.ts", 3, "test-proves-nothing"),
        ("src/price.test.ts", 6, "test-proves-nothing"),
        ("src/price.ts", 5, "mutant-survived"),
        ("src/price.ts", 7, "mutant-survived"),
    ]
    (boundary,) = (each["why"] for each in checked.findings if each["line"] == 5)
    assert boundary.endswith("becomes `grams >= 100`; it is run by src/price.test.ts::refuses")


def test_jest_catches_an_endless_loop_and_blocks_a_hollow_test(repo):
    source = """\
        exports.drain = function (queue) {
          while (queue.length) {
            queue.pop();
          }
        };
        exports.label = (name) => ({ name, tags: [] });
    """
    tests = """\
        const { drain, label } = require("./queue");
        describe("queue", () => {
          it("drains", () => { const all = [1]; drain(all); expect(all).toEqual([]) });
          it("labels", () => { expect(label("tea")).toBeTruthy() });
        });
    """
    checked = checked_with(repo, "jest", {"queue.js": source, "queue.test.js": tests}, type="commonjs")
    assert checked.located == [("queue.test.js", 4, "test-proves-nothing")]
    (result,) = (each for each in checked.results("test-discipline") if each["tool"] == "mutation")
    assert result["reason"] == "the tests caught 2 of 3 mutants"


def test_a_line_that_a_failing_test_runs_gets_no_mutant(repo):
    source = "export function add(all: number[]) {\n  all.push(1);\n}\n"
    tests = """\
        import { expect, it } from "vitest";
        import { add } from "./add";
        it("runs", () => { add([]) });
        it("adds", () => { const all = []; add(all); expect(all).toEqual([1]) });
    """
    repo.commit({"src/add.ts": source, "src/add.test.ts": tests})
    checked = checked_with(repo, "vitest", {"src/add.ts": source.replace("1", "2")})
    (result,) = (each for each in checked.results("test-discipline") if each["tool"] == "mutation")
    assert (checked.located, "run by a failing test" in result["reason"]) == ([], True)
