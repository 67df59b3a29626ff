import os
import shutil

import pytest

from support import Repo

pytestmark = [pytest.mark.needs("cargo", "cargo-clippy"), pytest.mark.slow]

PRICE = "crates/price/src/lib.rs"
BUILD_SCRIPT = """
    use std::{env, fs, io::Write};

    fn main() {
        let mut log = fs::File::options().append(true).create(true).open(env::var("BUILD_LOG").unwrap());
        writeln!(log.as_mut().unwrap(), "{}", env!("CARGO_PKG_NAME")).unwrap();
        let out = env::var("OUT_DIR").unwrap();
        let note = if env!("CARGO_PKG_NAME") == "rooted" { &out } else { "" };
        fs::write(format!("{out}/rate.rs"), format!("pub const RATE: u32 = 1; // {note}")).unwrap();
    }
"""


def publish(folder, name):
    """A package in a git repository of its own. Returns the line that depends on it."""
    files = {
        "Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n',
        "build.rs": BUILD_SCRIPT,
        "src/lib.rs": 'include!(concat!(env!("OUT_DIR"), "/rate.rs"));\n',
    }
    Repo.create(folder / name).commit(files)
    return f'{name} = {{ git = "{(folder / name).as_uri()}" }}\n'


def test_the_base_borrows_built_dependencies_but_never_the_projects_own(workspace, tmp_path, monkeypatch):
    log, target = tmp_path / "builds", tmp_path / "elsewhere"
    monkeypatch.setenv("BUILD_LOG", str(log))
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo home"))
    for package, dependency in (("price", "tax"), ("label", "rooted")):
        path = f"crates/{package}/Cargo.toml"
        workspace.write({path: f"{workspace.read(path)}[dependencies]\n{publish(tmp_path, dependency)}"})
    workspace.write({".cargo/config.toml": f'[build]\ntarget-dir = "{target}"\n'})
    assert workspace.run("cargo", "generate-lockfile").returncode == 0
    workspace.commit()

    workspace.write({PRICE: "pub fn net(gross: u32) -> u32 {\n    return gross - tax::RATE;\n}\n"})
    assert workspace.run("cargo", "clippy", "--all-targets").returncode == 0
    # Were the project's own results copied, cargo would take them for the base's, being newer.
    for file in target.glob("debug/.fingerprint/price-*/*"):
        os.utime(file, (file.stat().st_mtime + 3600,) * 2)
    checked = workspace.check("--only", "lint")
    assert checked.located == [(PRICE, 2, "clippy::needless_return")]
    # What `rooted` generated names the person's folder, so it alone is built again.
    assert sorted(log.read_text().split()) == ["rooted", "rooted", "tax"]

    shutil.rmtree(target)
    workspace.git("add", "-A")
    workspace.write({PRICE: "unstaged, so that the index needs a snapshot"})
    assert workspace.check("--staged", "--only", "lint", "--no-cache").located == checked.located
    assert not target.exists()
