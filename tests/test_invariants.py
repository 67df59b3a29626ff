import json

import pytest


def rule(id="no-print", **keys):
    keys = {"id": id, "why": "stdout carries the protocol", "fix": "use the logger", **keys}
    return "[[invariants]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def reasons(checked):
    return " ".join(each["reason"] for each in checked.results("invariants") if each["status"] == "error")


def test_a_pattern_matches_new_code_but_no_comment_or_string(repo):
    config = rule(language="python", pattern="print($$$)", paths=["src/**"])
    repo.commit({"pyproject.toml": "", "narness.toml": config, "src/old.py": "print(1)\n"})
    repo.write(
        {
            "src/old.py": "\n\nx = 1\nprint(1)\n",
            "src/new.py": '\ufeff# print(1)\r\ns = "print(2)"\r\né = print(s,\r\n 1)'.encode(),
            "script.py": "print(1)\n",
        }
    )
    checked = repo.check("--only", "invariants")
    assert checked.code == 1
    assert checked.located == [("src/new.py", 3, "no-print")]
    assert (checked.findings[0]["column"], checked.findings[0]["fix"]) == (5, "use the logger")


def test_a_regex_matches_raw_text_in_any_text_file(repo):
    config = rule("no-draft", regex="DRAFT$", severity="warning") + rule(
        "no-x", regex="XXX", language="python"
    )
    repo.write(
        {
            "pyproject.toml": "",
            "narness.toml": config + "# DRAFT\n",
            "notes.md": b"XXX\r\nDRAFT\r\n\r\na DRAFT",
            "image.png": b"\0DRAFT\n",
            "a.py": "x = 1  # XXX\n",
        }
    )
    findings = repo.check("--only", "invariants").findings
    assert sorted((each["path"], each["line"], each["column"], each["severity"]) for each in findings) == [
        ("a.py", 1, 10, "error"),
        ("notes.md", 2, 1, "warning"),
        ("notes.md", 4, 3, "warning"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"language": "python", "pattern": "print($$$"}, "is not valid python"),
        ({"language": "python", "pattern": "a\nb"}, "one expression or one statement"),
        ({"regex": "("}, "is not valid"),
        ({"regex": "^(a|aa|a?a)+$"}, "took more than"),
    ],
)
def test_a_rule_that_cannot_work_is_an_error_that_names_it(repo, keys, cause):
    repo.commit({"pyproject.toml": "", "a.py": "x = 1\n"})
    repo.write({"narness.toml": rule(**keys), "long.txt": "a" * 200 + "!\n", "b.py": "x = 1\n"})
    checked = repo.check("--only", "invariants")
    assert checked.code == 1
    assert "`no-print`" in reasons(checked)
    assert cause in reasons(checked)


@pytest.mark.slow
def test_built_in_rules_run_beside_the_projects_and_can_be_turned_off(repo):
    config = rule("no-id-struct", language="rust", pattern="struct Id { $$$ }")
    config += rule("no-clone", language="rust", pattern="$X.clone()")
    repo.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "struct Id { n: u8 }\npub fn f(x: Option<u8>) -> u8 {\n    x.unwrap()\n}\n",
            "narness.toml": config,
        }
    )
    own = ("src/lib.rs", 1, "no-id-struct")
    assert sorted(repo.check("--only", "invariants").located) == [own, ("src/lib.rs", 3, "no-unwrap")]
    repo.write({"narness.toml": config + '[checkpoints.invariants]\noff = ["no-unwrap"]\n'})
    assert repo.check("--only", "invariants").located == [own]
    repo.write({"narness.toml": '[checkpoints.invariants]\noff = ["no-unwarp"]\n'})
    done = repo.narness("check", "--only", "invariants")
    assert done.returncode == 1
    assert "no-unwarp" in done.stderr
    assert "no-unwrap" in done.stderr
