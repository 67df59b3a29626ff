import fcntl
import json

import pytest

pytestmark = [pytest.mark.needs("cargo", "cargo-clippy"), pytest.mark.slow]

PRICE = "crates/price/src/lib.rs"
OLD_FAULT = "pub fn old(v: &[u8]) -> bool {\n    v.len() == 0\n}\n"
DENYING = {"Makefile": "lint:\n\tcargo clippy --all-targets -- -D warnings\n"}
NEW_FAULT = "pub fn new() -> u8 {\n    return 1;\n}\n"


def test_fast_compile_finds_the_caller_in_another_package_and_reports_it_once(workspace):
    workspace.write({PRICE: "pub fn net(gross: u32, tax: u32) -> u32 {\n    gross - tax\n}\n"})
    checked = workspace.check("--fast", "--only", "compile,lint")
    assert checked.located == [("crates/till/src/lib.rs", 2, "E0061")]
    assert "provide the argument" in checked.findings[0]["fix"]
    assert checked.report["verdict"] == "fail"


def test_a_stale_lock_file_is_reported_and_left_alone(workspace):
    path = "crates/label/Cargo.toml"
    workspace.write({path: workspace.read(path) + "[dependencies]\nprice.workspace = true\n"})
    assert workspace.check("--only", "compile").located == [("Cargo.lock", 1, "stale-lock")]
    assert workspace.git("status", "--porcelain") == f"M {path}"


def test_a_broken_manifest_and_a_deleted_module_are_located(crate):
    crate.commit({"src/lib.rs": "pub mod tax;\n", "src/tax.rs": "pub fn rate() {}\n"})
    crate.write({"src/tax.rs": None})
    assert crate.check("--fast", "--only", "compile").located == [("src/lib.rs", 1, "E0583")]
    crate.write({"Cargo.toml": crate.read("Cargo.toml") + "[dependencies\n"})
    assert crate.check("--fast", "--only", "compile").located == [("Cargo.toml", 5, "manifest")]


def test_only_new_warnings_fail_and_no_lock_file_is_left_behind(crate):
    crate.commit({"src/lib.rs": OLD_FAULT, **DENYING})
    crate.write({"src/lib.rs": NEW_FAULT + OLD_FAULT})
    checked = crate.check("--only", "compile,lint")
    assert checked.code == 1
    assert checked.located == [("src/lib.rs", 2, "clippy::needless_return")]
    assert checked.result("lint")["existing"] == 1
    assert crate.git("status", "--porcelain") == "M src/lib.rs"


def test_an_old_denied_lint_hides_no_other_target(crate):
    crate.commit({"src/lib.rs": "#![deny(clippy::len_zero)]\n" + OLD_FAULT})
    crate.write({"examples/demo.rs": NEW_FAULT + "fn main() {}\n"})
    assert crate.check("--only", "lint").located == [("examples/demo.rs", 2, "clippy::needless_return")]


def test_a_lint_denied_by_the_compiler_is_reported_once(crate):
    crate.commit({"src/lib.rs": "#![deny(warnings)]\n"})
    crate.write({"src/lib.rs": "#![deny(warnings)]\nfn idle() {}\n"})
    for only in ("compile,lint", "lint"):
        assert crate.check("--only", only).located == [("src/lib.rs", 2, "dead_code")]


def test_turning_a_lint_on_does_not_blame_old_code(crate):
    crate.commit({"src/lib.rs": "pub fn one() -> u8 {\n    1\n}\n"})
    crate.write({"Cargo.toml": crate.read("Cargo.toml") + '[lints.clippy]\nimplicit_return = "warn"\n'})
    checked = crate.check("--only", "lint")
    assert (checked.code, checked.result("lint")["existing"]) == (0, 1)


def test_a_benchmark_that_needs_nightly_does_not_stop_the_check(crate):
    crate.commit({"src/lib.rs": "", "benches/speed.rs": "#![feature(test)]\nextern crate test;\n"})
    assert crate.check("--all", "--only", "compile").result("compile")["status"] == "passed"


def test_staged_bytes_build_outside_the_work_tree(crate):
    crate.commit({"src/lib.rs": ""})
    crate.write({"src/lib.rs": 'pub const N: u8 = "1";\n'}).git("add", "src")
    crate.write({"src/lib.rs": "pub const N: u8 = 1;\n"})
    assert crate.check("--staged", "--only", "compile").located == [("src/lib.rs", 1, "E0308")]
    assert not (crate.root / "target").exists()


def test_checking_does_not_make_the_persons_cargo_rebuild(workspace):
    commands = [("cargo", name, "--workspace", "--all-targets") for name in ("check", "clippy")]
    assert workspace.check("--all", "--only", "compile,lint").code == 0
    for command in commands:
        assert "Checking" not in workspace.run(*command).stderr


def test_a_new_file_does_not_make_its_packages_old_warnings_new(workspace):
    workspace.commit({"crates/label/src/lib.rs": OLD_FAULT})
    workspace.write({"crates/label/tests/new.rs": "", PRICE: workspace.read(PRICE) + "// Net of tax.\n"})
    checked = workspace.check("--fast", "--only", "lint")
    assert (checked.located, checked.result("lint")["existing"]) == ([], 1)


def test_unused_code_waits_after_an_agents_edit(crate):
    crate.commit({"src/lib.rs": "", **DENYING})
    crate.write({"src/lib.rs": "use std::fmt;\nfn idle() {}\n" + NEW_FAULT})
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(crate.root),
        "tool_name": "Write",
        "tool_input": {"file_path": str(crate.root / "src/lib.rs")},
    }
    done = crate.narness("check", "--fast", stdin=json.dumps(event))
    assert done.returncode == 2
    assert "needless_return" in done.stderr
    assert "unused_imports" not in done.stderr
    assert "dead_code" not in done.stderr


def test_a_failing_build_script_is_a_finding(crate):
    crate.commit({"src/lib.rs": ""})
    crate.write({"build.rs": 'fn main() {\n    panic!("no protoc");\n}\n'})
    (finding,) = crate.check("--only", "compile").findings
    assert finding["rule"] == "build-script"
    assert "no protoc" in finding["why"]


def test_code_for_a_feature_that_is_off_is_compiled_with_it(crate):
    features = '[features]\ndefault = ["std"]\nstd = []\ntax = []\n'
    root = '#[cfg(all(feature = "std", feature = "tax"))]\nmod tax;\n'
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + features, "src/lib.rs": root, "src/tax.rs": ""})
    crate.write({"src/tax.rs": "pub const RATE: u8 = missing();\n"})
    assert crate.check("--only", "compile").located == [("src/tax.rs", 1, "E0425")]


def test_a_target_that_needs_a_feature_is_compiled_with_it(crate):
    target = '[features]\ntax = []\n[[test]]\nname = "rates"\nrequired-features = ["tax"]\n'
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + target, "src/lib.rs": "", "tests/rates.rs": ""})
    crate.write({"tests/rates.rs": "const RATE: u8 = missing();\n"})
    assert crate.check("--only", "compile").located == [("tests/rates.rs", 1, "E0425")]


@pytest.mark.parametrize("args", [["--features", "tax"], ["-Flabel/tax"], ["--exclude", "label"]])
def test_cargo_args_about_another_package_hold_in_the_fast_form(workspace, args):
    path = "crates/label/Cargo.toml"
    settings = f"[languages.rust]\ncargo-args = {args}\n"
    workspace.commit({path: workspace.read(path) + "[features]\ntax = []\n", "narness.toml": settings})
    workspace.write({PRICE: "pub fn net(gross: u64) -> u32 {\n    gross\n}\n"})
    checked = workspace.check("--fast", "--only", "compile")
    assert checked.located == [(PRICE, 2, "E0308")]
    assert checked.findings[0]["fix"].endswith("handle the failure instead)")


def test_a_wait_for_cargos_lock_is_named(workspace):
    workspace.run("cargo", "check")
    workspace.write({"narness.toml": "[checkpoints.compile]\ntimeout = 4\n"})
    with open(workspace.root / "target/debug/.cargo-lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        checked = workspace.check("--only", "compile", "--all")
    assert "timed out after 4 s, waiting for file lock on" in checked.result("compile")["reason"]
    assert "rust): waiting for file lock on" in checked.stderr  # said at once
