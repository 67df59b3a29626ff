import codecs

import pytest

RULE = (
    '[[invariants]]\nid = "no-print"\nlanguage = "python"\npattern = "print($$$)"\nwhy = "é"\nfix = "log"\n'
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('exlude = ["a"]', "unknown key `exlude`; did you mean `exclude`?"),
        ("[checkpoints.lnt]", "unknown key `lnt` in `checkpoints`; did you mean `lint`?"),
        ("[checkpoints.coverage]\nchangd = 1", "in `checkpoints.coverage`; did you mean `changed`?"),
        ('[checkpoints.lint]\ntimeout = "9"', "`checkpoints.lint.timeout` must be a number"),
        ('[moments.edit]\ntest = "slow"', "must be one of 'fast', 'full', 'off'"),
        ('exclude = "vendor"', "`exclude` must be a list"),
        ("version = 2", "upgrade narness"),
        ('[[allow]]\nrule = "a"\npath = "b"\nreason = " "', "needs a `reason`"),
        ("exclude = [", "is not valid TOML"),
        ("# é".encode("utf-16"), "is not UTF-8"),
    ],
)
@pytest.mark.slow
def test_a_bad_configuration_names_the_file_and_the_cause(repo, text, said):
    checked = repo.write({"narness.toml": text}).check()
    reason = checked.result("narness")["reason"]
    assert (checked.code, reason.startswith("narness.toml"), said in reason) == (1, True, True), reason


@pytest.mark.slow
def test_it_may_stand_in_pyproject_but_not_in_both(repo):
    repo.write({"pyproject.toml": RULE.replace("[[", "[[tool.narness."), "a.py": "print(1)\n"})
    assert repo.check("--only", "invariants").located == [("a.py", 1, "no-print")]
    assert "keep one" in repo.write({"narness.toml": ""}).check().stderr


@pytest.mark.slow
def test_files_saved_on_windows_give_the_same_verdict(repo):
    def saved(text):
        return codecs.BOM_UTF8 + text.rstrip("\n").replace("\n", "\r\n").encode()

    files = {
        "narness.toml": RULE,
        "pyproject.toml": "[tool.ruff.lint]\nselect = ['F']\n[tool.mypy]\nstrict = true\n",
        "a.py": "import os\n\n\ndef é():\n    print('é')\n",
    }
    repo.commit()
    clean = repo.write(files).check("--only", "compile,lint,invariants")
    marked = repo.write({name: saved(text) for name, text in files.items()}).check(
        "--only", "compile,lint,invariants"
    )
    assert {rule for _, _, rule in clean.located} == {"no-untyped-def", "F401", "no-print"}
    assert marked.findings == clean.findings


@pytest.mark.slow
def test_moments_pick_checkpoints_and_forms(repo):
    def forms(*args):
        return {result["checkpoint"]: result["form"] for result in repo.check(*args).report["results"]}

    repo.write({"a.txt": "a\n"})
    static = ["format", "compile", "lint", "invariants", "test-discipline"]
    assert forms("--fast") == dict.fromkeys(static, "fast")
    assert forms("--moment", "commit") == dict.fromkeys(static, "full") | dict.fromkeys(
        ["test", "coverage", "audit"], "fast"
    )
    assert forms("--fast", "--only", "test") == {"test": "fast"}
    repo.write({"narness.toml": '[moments.edit]\ntest = "full"\ncompile = "off"\n'})
    assert forms("--fast", "--skip", "format,invariants") == {
        "lint": "fast",
        "test": "full",
        "test-discipline": "fast",
    }


def test_enabled_turns_a_skip_for_want_of_a_tool_into_an_error(repo):
    repo.write({"a.py": "a = 1\n"})
    assert repo.check("--only", "format").result("format")["status"] == "skipped"
    repo.write(
        {"narness.toml": "[checkpoints.format]\nenabled = true\n[checkpoints.lint]\nenabled = false\n"}
    )
    checked = repo.check("--only", "format,lint")
    assert [result["status"] for result in checked.report["results"]] == ["error", "skipped"]
    assert checked.code == 1
