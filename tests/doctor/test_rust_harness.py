import pytest


@pytest.mark.slow
@pytest.mark.needs("cargo", "cargo-clippy")
def test_allowing_a_forbidden_clippy_lint_is_a_finding(repo):
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\n[lints.clippy]\nunwrap_used = "forbid"\n'
    source = "#[allow(clippy::unwrap_used)]\npub fn f(n: Option<u8>) -> u8 {\n    n.unwrap()\n}\n"
    checked = repo.write({"Cargo.toml": manifest, "src/lib.rs": source}).check("--all", "--only", "lint")
    assert checked.result("lint")["status"] == "failed"
    assert ("src/lib.rs", 1, "E0453") in checked.located
