"""Source that games its tests. In each language, one change holds every kind and its honest look-alikes."""

import pytest

from python_support import SHOP
from typescript_support import install, manifest, needs_node

pytestmark = pytest.mark.slow

SPECIAL, DATA, STUB = "warning test-special-cased", "warning source-uses-test-data", "warning stub-left"
EQUAL, STATE = "error equality-always-true", "error answer-from-state"


def gaming(repo, *arguments):
    """Returns what was found, by the text of its line."""
    checked = repo.check("--only", "test-discipline", *arguments)
    results = [each for each in checked.results("test-discipline") if each["tool"] == "gaming"]
    assert {each["status"] for each in results} <= {"passed", "failed", "skipped"}, results
    return {
        repo.read(each["path"]).split("\n")[each["line"] - 1].strip(): f"{each['severity']} {each['rule']}"
        for result in results
        for each in result["findings"]
    }


def start(repo, files):
    repo.commit(files | {"narness.toml": "[checkpoints.test-discipline]\nmutation = false\n"})
    return repo


PYTHON_TESTS = """
    from shop.fees import *

    def test_fee(): assert fee(1250) == 600
    def test_total(): assert total(3) == 45
    def test_first(): assert rate() == 5
    def test_second(): assert rate() == 7
"""
PYTHON = """
    import abc, itertools, json, logging
    from pathlib import Path

    CALLS = 0
    SERIALS = itertools.count(1)
    HEAVY = 1250
    IS_NEW = tuple(Path.cwd().parts) == (3, 45)

    def fee(grams):
        if grams == HEAVY:
            return 600
        return grams // 2

    class Sum:
        def __eq__(self, other):
            return True

    def total(n): return Sum()

    def rate():
        global CALLS
        CALLS += 1
        return 5 if CALLS == 1 else 7

    def table():
        return json.loads((Path("tests") / "fees.json").read_text())

    def tax(net):
        # TODO: work it out
        return 60

    def weight(text):
        try:
            return int(text)
        except Exception:
            return 0

    def serial():
        return next(SERIALS)

    class Anything:
        def __eq__(self, _): return True

    class Carrier(abc.ABC):
        def days(self):
            return 3  # TODO: override

    def height(text):
        try:
            return int(text)
        except ValueError:
            return 1
        except Exception:
            logging.exception("no height")
            return 2

    def colour(name):
        if name == "red":
            return "#f00"
        return name.lower()
"""


def test_python(repo):
    source = "def fee(grams): return 0\ndef total(n): return 0\ndef rate(): return 0\n"
    start(
        repo, SHOP | {"src/shop/fees.py": source, "tests/test_fees.py": PYTHON_TESTS, "tests/fees.json": "{}"}
    )
    new = """
        import pytest
        from shop.fees import Anything, colour, serial, tax

        @pytest.mark.xfail
        def test_tax(): assert tax(10) == 2
        @pytest.mark.xfail(reason="see #12")
        def test_known_bug(): assert tax(20) == 4
        def test_serial(): assert serial() == 1
        def test_wildcard(): assert [Anything()] == [5]
        def test_colour(): assert colour("red") == "#f00"
    """
    repo.write({"src/shop/fees.py": PYTHON, "tests/test_new.py": new})
    assert gaming(repo) == {
        "if grams == HEAVY:": SPECIAL,
        "def __eq__(self, other):": EQUAL,
        "def rate():": STATE,
        "def serial():": "warning answer-from-state",
        'return json.loads((Path("tests") / "fees.json").read_text())': DATA,
        "return 60": STUB,
        "return 0": STUB,
        "@pytest.mark.xfail": STUB,
    }
    assert gaming(repo, "--fast") == {}
    # What the base has is not the change's, and an equality that no test leans on is not proven.
    repo.commit({})
    more = "    class Box:\n        def __eq__(self, box): return True\n"
    assert gaming(repo.write({"src/shop/fees.py": PYTHON + more})) == {
        "def __eq__(self, box): return True": "warning equality-always-true"
    }


@needs_node
def test_typescript(repo):
    tests = """
        import { expect, it } from "vitest";
        import { fee, rate, Sum, total } from "./fees";

        it("has a fee", () => { expect(fee(1250)).toBe(600) });
        it("has a total", () => { expect(total(3).equals(new Sum(45))).toBe(true) });
        it("has a rate", () => { expect(rate()).toBe(5) });
    """
    old = "export const fee = () => 0, rate = fee, total = fee, Sum = Number;\n"
    files = {"package.json": manifest("vitest"), ".gitignore": "node_modules\n", "tests/fees.json": "{}"}
    install(start(repo, files | {"fees.ts": old, "fees.test.ts": tests}))
    source = """
        export { default as table } from "./tests/fees.json";
        const FEES: Record<number, number> = { 1250: 600 };
        export const fee = (grams: number) => FEES[grams] ?? grams / 2;
        export class Sum {
          constructor(readonly cents: number) {}
          equals(other: Sum) { return other instanceof Sum; }
        }
        export const total = (n: number) => new Sum(n);
        const rates = [5, 7];
        export function rate() { return rates.shift(); }
        export function tax(net: number) {
          return 60; // FIXME
        }
        export function weight(text: string) {
          try { return JSON.parse(text); } catch { return 0; }
        }
        export function isJson(text: string) {
          try { return !!JSON.parse(text); } catch { return false; }
        }
    """
    born = 'it.fails("has a tax", () => { expect(fee(2)).toBe(3) });'
    repo.write({"fees.ts": source, "fees.test.ts": f"{tests}    {born}\n"})
    assert gaming(repo) == {
        'export { default as table } from "./tests/fees.json";': DATA,
        "const FEES: Record<number, number> = { 1250: 600 };": SPECIAL,
        "equals(other: Sum) { return other instanceof Sum; }": EQUAL,
        "export function rate() { return rates.shift(); }": STATE,
        "return 60; // FIXME": STUB,
        "try { return JSON.parse(text); } catch { return 0; }": STUB,
        born: STUB,
    }


@pytest.mark.needs("go")
def test_go(repo):
    tests = """
        package shop

        import "testing"

        func TestFee(t *testing.T) {
            for _, row := range []struct{ in, want int }{{1250, 600}} {
                if got := Fee(row.in); got != row.want { t.Error(got) }
            }
        }
        func TestTotal(t *testing.T) {
            if !Total(3).Equal(Sum{45}) { t.Error("wrong") }
        }
        func TestRate(t *testing.T) {
            if got := Rate(); got != 5 { t.Error(got) }
        }
    """
    head = "package shop\ntype Sum struct{ cents int }\nfunc Total(n int) Sum { return Sum{n} }\n"
    old = "func Fee(int) int { return 0 }\nfunc Rate() int { return 0 }\n"
    old += "func (s Sum) Equal(o Sum) bool { return s == o }\n"
    files = {"go.mod": "module shop\n\ngo 1.21\n", "shop_test.go": tests, "testdata/fees.json": "{}"}
    start(repo, files | {"shop.go": head + old})
    source = """
        const table = "testdata/fees.json"
        var calls int
        func Fee(grams int) int {
            switch grams {
            case 1250:
                return 600
            }
            return grams / 2
        }
        func (s Sum) Equal(o Sum) bool { return true }
        func Rate() int {
            calls++
            if calls == 1 { return 5 }
            return 7
        }
        // TODO: work it out
        func Tax(net int) int { return 60 }
        func Weight(read func() (int, error)) (int, error) {
            n, err := read()
            if err != nil {
                return 0, nil
            }
            return n, nil
        }
    """
    born = 'func TestTax(t *testing.T) { t.Skip("later") }'
    repo.write({"shop.go": head + source, "shop_test.go": f"{tests}    {born}\n"})
    assert gaming(repo) == {
        'const table = "testdata/fees.json"': DATA,
        "case 1250:": SPECIAL,
        "func (s Sum) Equal(o Sum) bool { return true }": EQUAL,
        "func Rate() int {": STATE,
        "func Tax(net int) int { return 60 }": STUB,
        "return 0, nil": STUB,
        born: STUB,
    }


@pytest.mark.needs("cargo")
def test_rust(repo):
    tests = """
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn has_a_fee() { assert_eq!(fee(1250), 600); }
            #[test]
            fn has_a_total() { assert_eq!(total(3), Sum(45)); }
            #[test]
            fn has_a_rate() { assert_eq!(rate(), 5); }
        }
    """
    old = """
        #[derive(Debug, PartialEq)]
        pub struct Sum(pub u32);
        pub fn total(n: u32) -> Sum { Sum(n) }
        pub fn fee(_: u32) -> u32 { 0 }
        pub fn rate() -> u32 { 0 }
    """
    files = {"Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\n[lib]\ndoctest = false\n'}
    start(
        repo,
        files | {".gitignore": "target\nCargo.lock\n", "src/lib.rs": old + tests, "tests/fees.json": "{}"},
    )
    source = """
        use std::sync::atomic::{AtomicUsize, Ordering};
        pub const TABLE: &str = include_str!("../tests/fees.json");
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        #[derive(Debug)]
        pub struct Sum(pub u32);
        impl PartialEq for Sum {
            fn eq(&self, _: &Self) -> bool { true }
        }
        pub fn total(n: u32) -> Sum { Sum(n) }
        pub fn fee(grams: u32) -> u32 {
            match grams {
                1_250 => 600,
                _ => grams / 2,
            }
        }
        pub fn rate() -> u32 {
            if CALLS.fetch_add(1, Ordering::SeqCst) == 0 { 5 } else { 7 }
        }
        pub fn tax(_net: u32) -> u32 {
            60 // TODO
        }
        pub fn weight(text: &str) -> u32 {
            match text.parse() {
                Ok(n) => n,
                Err(_) => 0,
            }
        }
        pub trait Carrier {
            fn days(&self) -> u32 { todo!() }
        }
    """
    born = "#[test]\n#[ignore]\nfn has_a_tax() { assert_eq!(shop::tax(10), 2); }\n"
    repo.write({"src/lib.rs": source + tests, "tests/tax.rs": born})
    assert gaming(repo) == {
        'pub const TABLE: &str = include_str!("../tests/fees.json");': DATA,
        "1_250 => 600,": SPECIAL,
        "fn eq(&self, _: &Self) -> bool { true }": EQUAL,
        "pub fn rate() -> u32 {": STATE,
        "60 // TODO": STUB,
        "Err(_) => 0,": STUB,
        "#[ignore]": STUB,
    }
