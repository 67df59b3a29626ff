"""Mangled sources and manifests give findings or an error, never a crash or a pass."""

import os
import random
import shutil

import pytest

from support import mangled_text

pytestmark = pytest.mark.slow

SOURCE = """
//go:build linux || !ignore
package p

import (
	"fmt" /* é */
	other "a.com/a/other"
)

//go:embed "a b.txt" all:rates
var rates, x = other.F[int](), 1

func (s *Suite[T]) TestA() { s.Require().Equal(1, f()) } //nolint:all
func TestMain(m *testing.M) { os.Exit(m.Run()) }
func check(t testing.TB, got int) { assert.Len(t, got, 2); require.True(t, got > 1 && ok) }
func TestB(t *testing.T) {
	var rows = []struct{ in int }{{1}, {2}}
	for _, row := range rows {
		t.Run("one item", func(t *testing.T) {
			if diff := cmp.Diff(1, f(row.in)); diff != "" { t.Fatal(diff) } else { t.Skip() }
			switch { case x > 1: t.Error() }
			check(t, 1)
		})
	}
}
func ExampleF() {
	fmt.Println(1)
	// Output: 1
}
"""
MANIFEST = """
module "a.com/a" // é
require (
	b.com/b v1.0.0 // indirect
)
replace b.com/b v1.0.0 => ../1
replace (
	c.com/c => `/nowhere`
)
"""


def errors(checked):
    return [result["reason"] for result in checked.report["results"] if result["status"] == "error"]


def test_mangled_source_is_read(shop):
    chance = random.Random(1)
    paths = [f"p{number}/a{kind}.go" for number in range(30) for kind in ("", "_test")]
    shop.commit(dict.fromkeys(paths, SOURCE))
    shop.write({path: mangled_text(SOURCE, chance) for path in paths})
    checked = shop.check("--fast", "--only", "test-discipline")
    assert checked.findings
    assert errors(checked) == []


def test_a_mangled_manifest_hides_no_source(repo):
    chance, modules = random.Random(2), range(30)
    rule = '[[invariants]]\nid = "a"\nlanguage = "go"\npattern = "panic($A)"\nwhy = "w"\nfix = "f"\n'
    uses = "".join(f"\t./{number}\n" for number in modules)
    repo.commit({"narness.toml": rule, "go.work": mangled_text(f"use (\n{uses})\n", chance)})
    for number in modules:
        source = "package a\n\nfunc f() { panic(1) }\n"
        repo.write({f"{number}/go.mod": mangled_text(MANIFEST, chance), f"{number}/a.go": source})
    checked = repo.check("--only", "invariants")
    assert errors(checked) == []
    assert len(checked.findings) == len(modules)


@pytest.mark.needs("go")
def test_a_report_that_is_cut_short_is_no_pass(shop, tmp_path, monkeypatch):
    go = tmp_path / "bin/go"
    go.parent.mkdir()
    go.write_text(
        f"""#!/bin/sh\n[ "$1" = vet ] && exec printf '{{\\n\\t"a": {{'\nexec {shutil.which("go")} "$@"\n"""
    )
    go.chmod(0o755)
    monkeypatch.setenv("PATH", str(go.parent), prepend=os.pathsep)
    assert "cut short" in shop.check("--only", "lint").result("lint")["reason"]
