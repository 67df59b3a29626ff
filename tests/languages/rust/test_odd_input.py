"""Mangled sources, manifests and tool output give findings or an error, never a crash or a pass."""

import random
import re

import pytest

SOURCE = """
#![cfg_attr(all(test, not(unix)), allow(dead_code))]
#[path = "other.rs"]
mod named;
pub fn net(p: *const u8) -> u8 { Some(unsafe { *p }).expect("é") }
#[cfg(test)]
mod tests {
    macro_rules! t { ($t:ident, $a:expr) => { #[test] fn $t() { assert_eq!(net($a), 8); } }; }
    t!(low, 1);
    #[test]
    #[should_panic(expected = "no")]
    fn high() -> Result<(), u8> {
        if cfg!(any()) { return Ok(()); }
        assert!(net(1)? > 2 && a.is_ok()); panic!()
    }
}
"""
KEYS = (
    *("package", "package.name", "package.edition", "package.workspace", "package.build", "lib", "test"),
    *("lints", "lints.clippy", "lints.clippy.panic", "target", "target.a", "patch", "dependencies.a.path"),
    *("workspace", "workspace.members", "workspace.exclude"),
)
VALUES = ("1", '""', '"../.."', '["[", 2]', "{ workspace = true }", "[{ path = 1 }]")


def mangled(text, chance):
    pieces = re.findall(r"\w+|.", text, re.S)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.randint(0, 3)] = chance.choices(pieces, k=chance.randint(0, 2))
    return "".join(pieces[: chance.choice([None, None, chance.randrange(len(pieces))])])


def errors(checked):
    return [result["reason"] for result in checked.report["results"] if result["status"] == "error"]


@pytest.mark.slow
def test_mangled_source_is_read(crate):
    chance, paths = random.Random(1), [f"src/file{number}.rs" for number in range(60)]
    crate.commit(dict.fromkeys(paths, SOURCE))
    crate.write({path: mangled(SOURCE, chance) for path in paths})
    checked = crate.check("--fast", "--only", "invariants,test-discipline")
    assert checked.findings
    assert errors(checked) == []


@pytest.mark.slow
def test_a_manifest_of_the_wrong_shape_hides_no_source(repo):
    manifests = [f"{key} = {value}\n" for key in KEYS for value in VALUES]
    for number, manifest in enumerate(manifests):
        repo.write({f"{number}/Cargo.toml": manifest, f"{number}/src/lib.rs": "fn f() { todo!() }\n"})
    checked = repo.check("--all", "--only", "invariants")
    assert errors(checked) == []
    assert len(checked.findings) == len(manifests)
