import pytest

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("x = a  # narness: allow F821 -- set by the host\ny = b\n", [2]),
        ("# narness: allow F821 -- set by the host\n# and more\nx = a\ny = b\n", [4]),
        ("x = a  # narness: allow F401, F821 -- set by the host\n", []),
        ("x = a  # narness: allow F401 -- another rule\n", [1]),
        ("x = a, '# narness: allow F821 -- in a string'\n", [1]),
    ],
)
@pytest.mark.slow
def test_a_comment_waives_its_own_rule_at_its_own_place(repo, source, lines):
    checked = repo.write({**RUFF, "a.py": source}).check("--only", "lint")
    assert [line for _, line, _ in checked.located] == lines


def test_a_waiver_needs_a_reason(repo):
    (finding,) = (
        repo.write({**RUFF, "a.py": "x = a  # narness: allow F821 --\n"}).check("--only", "lint").findings
    )
    assert "needs a reason" in finding["fix"]


def test_only_the_waivers_that_a_change_adds_are_shown(repo):
    old = "x = a  # narness: allow F821 -- old\n"
    entry = '[[allow]]\nrule = "F401"\npath = "{}"\nreason = "{}"\n'
    repo.commit({**RUFF, "a.py": old, "narness.toml": entry.format("c.py", "kept")})
    repo.write(
        {
            "a.py": old + "y = b  # narness: allow F821 -- new\n",
            "lib/b.py": "import os\n",
            "narness.toml": entry.format("c.py", "kept") + entry.format("lib/**", "re-exported"),
        }
    )
    checked = repo.check("--only", "lint")
    shown = [(waiver["path"], waiver["line"], waiver["reason"]) for waiver in checked.report["waivers"]]
    assert (checked.code, shown) == (0, [("a.py", 2, "new"), ("narness.toml", 8, "re-exported (for lib/**)")])
    assert "re-exported" in checked.stderr


def test_a_waived_old_finding_does_not_excuse_its_copy(repo):
    middle = "m = 1\nn = 2\n"
    repo.commit({**RUFF, "a.py": f"x = a\n{middle}"})
    repo.write({"a.py": f"# narness: allow F821 -- old\nx = a\n{middle}x = a\n"})
    assert repo.check("--only", "lint").located == [("a.py", 5, "F821")]
