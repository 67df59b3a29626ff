import json

import pytest

CONFIG = """exclude = ["vendor/**"]

[checkpoints.coverage]
changed = 80

[[invariants]]
id = "no-print"
language = "python"
pattern = "print($$$)"
paths = ["src/**"]
why = "w"
fix = "f"
"""
HOOK = {"hooks": [{"type": "command", "command": "narness hook --host claude"}]}
CLAUDE = {"hooks": {"PostToolUse": [HOOK], "Stop": [HOOK]}}
PRE_COMMIT = "repos:\n- repo: x/narness\n  hooks:\n  - id: narness\n  - id: other\n"
WORKFLOW = "jobs:\n  gate:\n    steps:\n    - run: pip install narness\n    - run: narness check\n"
FILES = {
    "narness.toml": CONFIG,
    ".claude/settings.json": json.dumps(CLAUDE),
    ".pre-commit-config.yaml": PRE_COMMIT,
    ".github/workflows/ci.yml": WORKFLOW,
    "pyproject.toml": "[tool.ruff.lint]\nselect = ['E', 'F']\n[tool.mypy]\nstrict = true\n",
}


@pytest.fixture
def guarded(repo):
    repo.commit(FILES)
    return repo


def weakenings(repo, *args):
    found = repo.check("--fast", "--only", "test-discipline", *args).findings
    return [(each["severity"], each["why"]) for each in found if each["rule"] == "gate-weakened"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"narness.toml": CONFIG + "[checkpoints.test-discipline]\nenabled = false\n"},
            ["`enabled = false`"],
        ),
        ({"narness.toml": CONFIG + '[moments.gate]\ntest = "fast"\n'}, ["lowers test from full to fast"]),
        (
            {"narness.toml": CONFIG.replace("80", "70").replace('"vendor/**"', '"vendor/**", "later/"')},
            ["from 80 to 70", "`later/`"],
        ),
        ({"narness.toml": CONFIG.replace("src/**", "src/a/**")}, ["narrows the paths"]),
        ({"narness.toml": None}, ["lowers `changed`", "removes the invariant `no-print`"]),
        (
            {".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [HOOK]}})},
            ["before the agent stops"],
        ),
        (
            {".claude/settings.json": json.dumps({**CLAUDE, "disableAllHooks": True})},
            ["after an edit", "stops"],
        ),
        ({".pre-commit-config.yaml": PRE_COMMIT.replace("id: narness", "id: narness-lint")}, ["narrows"]),
        (
            {
                ".pre-commit-config.yaml": PRE_COMMIT.replace("  - id: narness\n", ""),
                ".github/workflows/ci.yml": WORKFLOW.replace("check", "check || true"),
            },
            ["CI", "git's"],
        ),
    ],
)
@pytest.mark.slow
def test_a_weaker_gate_is_an_error(guarded, change, said):
    found = weakenings(guarded.write(change))
    assert [severity for severity, _ in found] == ["error"] * len(said)
    assert all(any(words in why for _, why in found) for words in said), found


@pytest.mark.slow
def test_the_teams_narness_is_guarded(repo):
    source = '[install]\nsource = "git+https://example.org/narness@{}"\n'
    repo.commit({"narness.toml": source.format("a" * 40) + "required = true\n"})
    found = dict(weakenings(repo.write({"narness.toml": source.format("b" * 40)})))
    assert ("`required = true`" in found["error"], "another source" in found["warning"]) == (True, True)


def test_a_stricter_or_rearranged_gate_is_not(guarded):
    guarded.write(
        {
            "narness.toml": CONFIG.replace("80", "90")
            .replace("vendor/**", "vendor/old/**")
            .replace("src/**", "**"),
            ".claude/settings.json": json.dumps({"enabledPlugins": {"narness@narness": True}}),
            ".github/workflows/ci.yml": WORKFLOW.replace("narness check", "make"),
            ".github/workflows/gate.yml": "jobs:\n  gate:\n    steps:\n    - uses: x/narness@v1\n",
            "pyproject.toml": FILES["pyproject.toml"].replace("'E', 'F'", "'ALL'")
            + "warn_unused_ignores = true\n",
        }
    )
    assert weakenings(guarded) == []


@pytest.mark.slow
def test_the_change_is_judged_by_the_bases_configuration_until_it_is_waived(guarded):
    hiding = CONFIG.replace('"vendor/**"]', '"vendor/**", "src/**"]')
    guarded.write({"narness.toml": hiding, "src/a.py": "print(1)\n"})
    checked = guarded.check("--only", "invariants,test-discipline")
    assert checked.located == [("src/a.py", 1, "no-print"), ("narness.toml", 1, "gate-weakened")]
    assert all(words in checked.findings[1]["fix"] for words in ("fix the code", "waive", "cannot be done"))

    waived = "# narness: allow gate-weakened -- src is generated\n" + hiding
    checked = guarded.write({"narness.toml": waived}).check("--only", "invariants,test-discipline")
    assert (checked.code, "src is generated" in checked.stderr) == (0, True)

    guarded.commit()
    assert len(weakenings(guarded.write({"narness.toml": waived.replace("80", "10")}))) == 1


@pytest.mark.slow
def test_a_first_configuration_may_exclude_what_the_change_does_not_touch(repo):
    repo.commit({"vendor/a.py": "a = 1\n"})
    assert weakenings(repo.write({"narness.toml": CONFIG})) == []
    assert len(weakenings(repo.write({"vendor/a.py": "a = b\n"}))) == 1


def test_looser_settings_of_a_checker_are_a_warning(guarded):
    guarded.write(
        {
            "pyproject.toml": "[tool.ruff.lint]\nselect = ['E', 'F']\nignore = ['F821']\n[tool.mypy]\n",
            "web/tsconfig.json": '{\n  // no checks\n  "compilerOptions": {"strict": false},\n}\n',
        }
    )
    (level, python), (other_level, web) = weakenings(guarded)
    assert level == other_level == "warning"
    assert (
        "adds tool.ruff.lint.ignore = F821; drops tool.mypy.strict = true" in python
        and "strict = false" in web
    )
