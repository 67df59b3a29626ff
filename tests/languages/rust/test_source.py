"""The checkpoints that read Rust without building it."""

import re

import pytest

UGLY = "pub async fn  ugly( ) {}\n"


@pytest.mark.needs("rustfmt")
@pytest.mark.slow
def test_format_fixes_only_the_edited_file_in_the_crates_edition(crate):
    crate.commit({"src/lib.rs": "pub mod old;\n", "src/old.rs": UGLY})
    crate.write({"src/lib.rs": b"pub mod old;\r\npub async fn  new( ) {}\r\n"})
    assert crate.check("--only", "format").located == [("src/lib.rs", 2, "unformatted")]
    assert crate.check("--only", "format", "--fix").code == 0
    assert crate.read("src/lib.rs") == "pub mod old;\r\npub async fn new() {}\r\n"
    assert crate.read("src/old.rs") == UGLY


@pytest.mark.needs("rustfmt")
def test_format_passes_over_what_cargo_fmt_would(crate):
    crate.commit(
        {
            "rustfmt.toml": "tab_spaces = 2\n",
            "src/lib.rs": "mod broken;\n#[rustfmt::skip]\nmod table;\n\nfn f() {\n  f();\n}\n",
            "src/table.rs": UGLY,
            "src/broken.rs": "fn f() {\n  let = 1;\n}\n",
            "src/rates.rs": "[1, 2, 3]\n",
            "tests/ui/bad.rs": "fn (",
            "tests/all.rs": "mod util;\n",
            "tests/util/mod.rs": UGLY,
        }
    )
    assert sorted(crate.check("--all", "--only", "format").located) == [
        ("src/broken.rs", 2, "syntax"),
        ("tests/util/mod.rs", 1, "unformatted"),
    ]


@pytest.mark.needs("rustfmt")
@pytest.mark.slow
def test_a_line_that_rustfmt_gives_up_on_is_no_syntax_error(crate):
    crate.commit({"src/lib.rs": ""})
    crate.write({"src/lib.rs": UGLY + f'fn f() {{\n    let x = \n    // why\n    g("{"a" * 120}");\n}}\n'})
    assert crate.check("--only", "format").located == [("src/lib.rs", 1, "unformatted")]
    checked = crate.check("--only", "format", "--fix")
    assert checked.located == [("src/lib.rs", 3, "unformatted")]
    assert "white space" in checked.findings[0]["fix"]


def test_invariants_match_syntax_outside_test_code(crate):
    source = """
        pub fn faults(x: Option<u8>, p: *const u8) {
            x.unwrap(); // no-unwrap
            x.expect("é"); // no-unwrap
            println!("{}", x.unwrap()); // no-unwrap
            std::panic!("no"); // no-panic
            todo!(); // no-panic
            assert!(unimplemented!()); // no-panic
            let a = unsafe { *p }; // undocumented-unsafe
        }
        unsafe impl Send for A {} // undocumented-unsafe
        // SAFETY: it holds no pointer.
        unsafe impl Sync for A {}
        const N: u8 = if true { 1 } else { panic!() };
        pub unsafe fn fine(x: Option<u8>, p: *const u8, mut parser: Parser) {
            // x.unwrap()
            let todo = "panic!() and x.unwrap()";
            x.unwrap_or(0);
            parser.expect(Token::Comma);
            std::panic::catch_unwind(f);
            // SAFETY: the caller says
            // that it is valid.
            let a =
                unsafe { *p };
        }
        #[cfg(all(unix, test))]
        mod inline {
            fn helper() { None.unwrap() }
        }
        #[tokio::test]
        async fn test() { panic!() }
        #[cfg(not(test))]
        fn real() { panic!() } // no-panic
        #[cfg(test)]
        mod checks;
    """
    exempt = ("src/checks.rs", "tests/a.rs", "benches/a.rs", "examples/a.rs", "build.rs", "fuzz/a.rs")
    crate.write({"fuzz/Cargo.toml": crate.read("Cargo.toml") + "[workspace]\n"})
    crate.commit({"src/lib.rs": source, **dict.fromkeys(exempt, "fn main() { panic!() }\n")})
    marked = [line.partition("// ")[2] for line in crate.read("src/lib.rs").split("\n")]
    expected = [
        ("src/lib.rs", n, rule) for n, rule in enumerate(marked, 1) if rule.startswith(("no-", "undoc"))
    ]
    assert sorted(crate.check("--all", "--only", "invariants").located) == expected


@pytest.mark.slow
def test_a_panic_that_states_its_reason_only_warns(crate):
    source = """
        pub fn f(m: Mutex<u8>, x: Option<u8>) {
            m.lock().expect("poisoned"); // warning
            m.lock().unwrap(); // warning
            println!("{}", m.lock().unwrap()); // warning
            println!("{}", x.expect("it was set above")); // warning
            std::panic!("the table is corrupt"); // warning
            x.expect(""); // error
            x.unwrap(); // error
            panic!(); // error
            todo!("later"); // error
        }
    """
    crate.commit({"src/lib.rs": source})
    found = sorted(crate.check("--all", "--only", "invariants").findings, key=lambda each: each["line"])
    assert [each["severity"] for each in found] == re.findall(r"// (\w+)", source)


def test_invariants_leave_to_clippy_what_it_enforces(crate):
    crate.commit(
        {
            "Cargo.toml": crate.read("Cargo.toml") + '[lints.clippy]\nunwrap_used = "deny"\ntodo = "allow"\n',
            "src/lib.rs": "#![warn(missing_docs, clippy::panic)]\nmod vendor;\n",
            "src/vendor/mod.rs": "fn f() {\n    None.unwrap();\n    panic!();\n    todo!();\n}\n",
        }
    )
    assert crate.check("--all", "--only", "invariants").located == [("src/vendor/mod.rs", 4, "no-panic")]


def test_a_new_file_needs_a_test_that_reaches_it(crate):
    crate.commit({"src/lib.rs": ""})
    names = ("inline", "called", "helper", "named", "documented", "data", "shared", "alone")
    crate.write(
        {
            "src/lib.rs": "".join(f"pub mod {name};\n" for name in names),
            "src/inline.rs": "fn a() { shared::e() }\n#[cfg(test)]\nmod tests { #[test] fn t() { a() } }\n",
            "src/called.rs": "pub fn total() { crate::helper::round() }\n",
            "src/helper.rs": "pub fn round() {}\n",
            "src/named.rs": "pub fn b() {}\n",
            "src/documented.rs": "/// ```\n/// shop::documented::c();\n/// ```\npub fn c() {}\n",
            "src/data.rs": "pub const RATE: u8 = 1;\n",
            "src/shared.rs": "pub fn e() {}\n",
            "src/alone.rs": "pub fn d() {}\n",
            "tests/named.rs": "#[test]\nfn t() { shop::called::total() }\n",
        }
    )
    checked = crate.check("--fast", "--only", "test-discipline")
    assert (checked.code, checked.located) == (1, [("src/alone.rs", 1, "untested-source")])
