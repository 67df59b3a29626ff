"""What cargo builds again, as told by the build scripts that it runs."""

import pytest

from support import Repo

pytestmark = [pytest.mark.needs("cargo", "cargo-clippy", "cargo-llvm-cov"), pytest.mark.slow]

MANIFEST = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
SOURCE = """
    pub fn net(gross: u32) -> u32 {{
        return gross - {};
    }}

    #[test]
    fn nets() {{
        assert_eq!(net(10), 9);
    }}
"""
# It says in a log where it is built, and watches what build scripts often do.
BUILD_SCRIPT = """
    use std::{env, fs, io::Write};

    fn main() {
        let mut log = fs::File::options().append(true).create(true).open(env::var("BUILD_LOG").unwrap());
        writeln!(log.as_mut().unwrap(), "{}", env!("CARGO_PKG_NAME")).unwrap();
        for watched in ["build.rs", "generated", ".git/HEAD", ".git/refs"] {
            if env!("CARGO_PKG_NAME") == "shop" || watched == "build.rs" {
                println!("cargo:rerun-if-changed={watched}");
            }
        }
    }
"""


def test_snapshots_coverage_and_linked_work_trees_build_only_what_is_new(repo, tmp_path, monkeypatch):
    log = tmp_path / "builds"
    monkeypatch.setenv("BUILD_LOG", str(log))
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    tax = Repo.create(tmp_path / "tax")
    tax.commit(
        {
            "Cargo.toml": MANIFEST.format("tax"),
            "build.rs": BUILD_SCRIPT,
            "src/lib.rs": "pub const RATE: u32 = 1;",
        }
    )
    repo.write(
        {
            ".gitignore": "/target\n/generated\n",
            "Cargo.toml": MANIFEST.format("shop")
            + f'[dependencies]\ntax = {{ git = "{tax.root.as_uri()}" }}\n',
            "build.rs": BUILD_SCRIPT,
            "generated/rates/today": "1",
            "src/lib.rs": SOURCE.format("1"),
        }
    )
    assert repo.run("cargo", "test", "--no-run").returncode == 0
    repo.commit()
    edit = {"src/lib.rs": SOURCE.format("tax::RATE")}

    def built(tree, only="lint,test,coverage"):
        log.write_text("")
        checked = tree.check("--moment", "commit", "--only", only, "--no-cache")
        assert {each["status"] for each in checked.report["results"]} <= {"passed", "failed"}
        return log.read_text().split()

    # In the work tree, in the base's snapshot for the lint's sake, and for coverage.
    assert built(repo.write(edit)) == ["shop"] * 3
    assert built(repo) == []
    assert built(repo.write({"generated/rates/tomorrow": "2"}), "lint") == ["shop"] * 2

    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked").write(edit)
    assert set(built(linked, "lint")) == {"shop"}
    assert (linked.root / "target/CACHEDIR.TAG").exists()
