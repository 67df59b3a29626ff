"""Rust is built, linted and tested with the features and levels that the project itself uses."""

import shlex

import pytest

pytestmark = [pytest.mark.needs("cargo", "cargo-clippy"), pytest.mark.slow]

CI = ".github/workflows/ci.yml"
WORKFLOW = "jobs:\n  test:\n    env: {{SHOP_MODE: it}}\n    steps:\n      - run: {}\n"
FEATURES = '[features]\ndefault = ["std"]\nstd = []\ntax = []\nnightly = []\n'


def gaps(checked):
    return sorted((each["path"], each["checkpoint"]) for each in checked.report["unchecked"])


def test_the_features_and_variables_of_the_workflow_are_used(crate):
    script = "cargo +nightly test --all-features && cargo test --no-default-features && cargo test -F tax"
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + FEATURES, CI: WORKFLOW.format(script)})
    test = '#[cfg(feature = "tax")]\n#[test]\nfn taxes() {\n    panic!("mode {}", env!("SHOP_MODE"))\n}\n'
    checked = crate.write({"src/lib.rs": test}).check("--only", "test")
    assert (checked.located, gaps(checked)) == ([("src/lib.rs", 4, "test-failed")], [])
    command = shlex.split(checked.findings[0]["fix"].partition("with: ")[2])
    assert "mode it" in crate.run("env", *command).stdout


def test_code_is_compiled_with_the_features_that_include_it_or_is_named(crate):
    root = """
        #![cfg_attr(feature = "nightly", feature(test))]
        #[cfg(feature = "tax")]
        pub mod tax;
        #[cfg(feature = "nightly")]
        pub mod fast;
        #[cfg(target_os = "redox")]
        pub mod redox;
        pub mod bare;
    """
    old = 'pub const OLD: u8 = "old";\n'
    modules = {"src/tax.rs": old, "src/fast.rs": "", "src/redox.rs": "", "src/bare.rs": ""}
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + FEATURES, "src/lib.rs": root, **modules})
    new = "pub const NEW: u8 = true;\n"
    crate.write({"src/tax.rs": old + new, "src/fast.rs": new, "src/redox.rs": new})
    crate.write({"src/bare.rs": f'#[cfg(not(feature = "std"))]\n{new}'})
    checked = crate.check("--fast", "--only", "compile")
    assert checked.located == [("src/bare.rs", 2, "E0308"), ("src/tax.rs", 2, "E0308")]
    assert "--features=tax" in checked.findings[1]["why"]
    assert gaps(checked) == [("src/fast.rs", "compile"), ("src/redox.rs", "compile")]


def test_code_that_compiles_behind_a_feature_is_still_named_as_untested(crate):
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + FEATURES, "src/lib.rs": "#[test]\nfn t() {}\n"})
    crate.write({"src/lib.rs": '#[cfg(feature = "tax")]\npub fn tax() {}\n#[test]\nfn t() {}\n'})
    checked = crate.check("--fast", "--only", "compile,test")
    assert (checked.code, gaps(checked)) == (0, [("src/lib.rs", "test")])


def test_a_warning_blocks_only_where_the_projects_own_command_would_fail(crate):
    crate.commit({"src/lib.rs": ""})
    crate.write({"src/lib.rs": "fn idle() {}\npub fn one(v: &[u8]) -> bool {\n    return v.len() == 0;\n}\n"})
    for command, errors in {
        "cargo test": set(),
        "cargo clippy": set(),
        "RUSTFLAGS=-Dwarnings cargo test": {"dead_code"},
        "cargo clippy -- -D warnings -A clippy::len_zero": {"dead_code", "clippy::needless_return"},
    }.items():
        checked = crate.write({CI: WORKFLOW.format(command)}).check("--only", "lint")
        assert {each["rule"] for each in checked.findings if each["severity"] == "error"} == errors
        assert len(checked.findings) >= 2


def test_clippy_takes_its_own_features_where_they_build(crate):
    ci = {CI: WORKFLOW.format("cargo test && cargo clippy --all-features -- -D warnings")}
    crate.commit({"Cargo.toml": crate.read("Cargo.toml") + FEATURES, "src/lib.rs": "", **ci})
    source = '#[cfg(feature = "tax")]\npub fn one() -> u8 {\n    return 1;\n}\n'
    checked = crate.write({"src/lib.rs": source}).check("--only", "lint")
    assert (checked.code, checked.located) == (1, [("src/lib.rs", 3, "clippy::needless_return")])

    checked = crate.write({"src/lib.rs": source.replace("return 1;", "true")}).check("--only", "compile,lint")
    assert (checked.report["verdict"], checked.located) == ("fail", [("src/lib.rs", 3, "E0308")])

    crate.write({"src/lib.rs": '#![cfg_attr(feature = "nightly", feature(test))]\n'})
    checked = crate.check("--only", "lint")
    assert (checked.code, gaps(checked)) == (0, [("Cargo.toml", "lint")])
