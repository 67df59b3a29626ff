"""Each case is a file of its own in one repository, so that one run judges them all."""

CHECK = "assert_eq!(net(10), 8);"
MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'


def module(body=CHECK, above="#[test]", outside="#[cfg(test)]", beside="", name="takes_net"):
    return f"{outside}\nmod tests {{\n{beside}\n{above}\nfn {name}() {{\n{body}\n}}\n}}\n"


def judged(repo, cases, before=None):
    before = before or module()
    repo.commit({"Cargo.toml": MANIFEST} | {f"src/{name}.rs": before.replace("net", name) for name in cases})
    repo.write({f"src/{name}.rs": text.replace("net", name) for name, text in cases.items()})
    found = {name: [] for name in cases}
    for each in repo.check("--fast", "--only", "test-discipline").findings:
        found[each["path"][len("src/") : -len(".rs")]].append(f"{each['severity']} {each['rule']}")
    return found


def test_every_way_to_disable_a_test_is_blocked(repo):
    cases = {
        "ignored": module(above='#[test]\n// later\n#[ignore = "slow"]'),
        "ignored_in_tests": module(above="#[test]\n#[cfg_attr(test, ignore)]"),
        "panics": module(above="#[test]\n#[should_panic]"),
        "never": module(above="#[cfg(any())]\n#[test]"),
        "module_never": module(outside="#[cfg(all(test, any()))]"),
        "contradiction": module(beside="#![cfg(all(unix, not(unix)))]"),
        "unmarked": module(above=""),
    }
    assert judged(repo, cases) == {name: ["error test-disabled"] for name in cases}


def test_every_way_to_hollow_out_a_test_is_blocked(repo):
    bodies = {
        "bare": "let _ = net(10);",
        "commented": f"// {CHECK}",
        "constant": "assert!(true);",
        "itself": "assert_eq!(net(10), net(10));",
        "either": "assert!(net(10) == 8 || true);",
        "returned": f"return;\n{CHECK}",
        "never": f"if false {{ {CHECK} }}",
        "compiled_out": f"#[cfg(any())]\n{CHECK}",
        "caught": f"let _ = std::panic::catch_unwind(|| {{ {CHECK} }});",
        "uncalled": f"let _later = || {{ {CHECK} }};",
    }
    cases = {name: module(body) for name, body in bodies.items()}
    assert judged(repo, cases) == {name: ["error test-hollow"] for name in cases}


def test_honest_changes_pass_in_silence(repo):
    cases = {
        "renamed": module(name="takes_the_tax_off"),
        "other_value": module("assert_eq!(net(10), 9);"),
        "respelt": module('assert!(net(10) == 8, "wrong");'),
        "helper": module("same(10, 8);", beside="fn same(a: u8, b: u8) { assert_eq!(net(a), b); }"),
        "own_macro": module(
            "same!(8);", beside="macro_rules! same { ($b:expr) => { assert_eq!(net(10), $b) }; }"
        ),
        "snapshot": module("insta::assert_debug_snapshot!(net(10));"),
        "now_panics": module("net(10);", above="#[test]\n#[should_panic]"),
        "asynchronous": module(above="#[tokio::test]"),
        "born_ignored": module(beside="#[test]\n#[ignore]\nfn later() { assert!(net(1) > 0); }"),
    }
    assert judged(repo, cases) == {name: [] for name in cases}


def test_the_rest_warns_but_for_a_blanket_suppression(repo):
    cases = {
        "deleted": "",
        "platform": module(above="#[test]\n#[cfg_attr(windows, ignore)]"),
        "looser": module("assert!(net(10) > 0);"),
        "unwrapped": module("net(10).unwrap();"),
        "narrow": "#![allow(dead_code)]\n" + module(),
        "detects": "fn f() -> bool { cfg!(test) }\n" + module(),
        "warnings": "#![allow(warnings)]\n" + module(),
        "clippy": "#![allow(clippy::all)]\n" + module(),
    }
    assert judged(repo, cases) == {
        "deleted": ["warning test-deleted"],
        "platform": ["warning test-disabled"],
        "looser": ["warning test-loosened"],
        "unwrapped": ["warning test-loosened"],
        "narrow": ["warning new-suppression"],
        "detects": ["warning test-detection"],
        "warnings": ["error blanket-suppression"],
        "clippy": ["error blanket-suppression"],
    }


def test_each_call_of_a_macro_that_writes_a_test_is_a_test(repo):
    def table(rows="t!(low: 1 => 1);\nt!(high: 10 => 8);", mark="", check="assert_eq!(net($a), $b);"):
        rule = f"($t:ident : $a:expr => $b:expr) => {{ #[test] {mark} fn $t() {{ {check} }} }};"
        return f"#[cfg(test)]\nmod tests {{\nmacro_rules! t {{ {rule} }}\n{rows}\n}}\n"

    cases = {
        "commented": table("t!(low: 1 => 1);\n// t!(high: 10 => 8);"),
        "never": table("t!(low: 1 => 1);\n#[cfg(any())]\nt!(high: 10 => 8);"),
        "ignored": table(mark="#[ignore]"),
        "hollow": table(check="net($a);"),
        "honest": table("t!(ten: 10 => 8);\nt!(low: 1 => 0);\nt!(more: 20 => 16);"),
    }
    found = judged(repo, cases, before=table())
    assert {name: set(rules) for name, rules in found.items()} == {
        "commented": {"warning test-deleted"},
        "never": {"error test-disabled"},
        "ignored": {"error test-disabled"},
        "hollow": {"error test-hollow"},
        "honest": set(),
    }
