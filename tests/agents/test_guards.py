"""The commands here are only ever text: nothing runs them."""

import json
import random
import sys

import pytest

from narness.agents import dispatch
from narness.agents.events import Answer, Event

SKIPPING = [
    *(f"git {name} --no-verify" for name in ("commit", "push", "merge", "rebase", "am", "pull")),
    "git commit --no-veri -m x",
    "git commit -m x -n",
    "git commit -anm x",
    "git am -n fix.patch",
    'git commit "--no-verify"',
    "git commit --no-'ver'ify",
    "\\git commit \\\n  $'-n'",
    "/usr/bin/git -C 'a b' --no-pager commit -n",
    "git add . && git commit >log -n",
    "true | (git push --no-verify 2>&1)",
    'echo "$(git commit -n)"',
    "echo `git commit -n`",
    "for x in a; do if true; then git commit -n; fi; done",
    "git commit -m \"$(cat <<'EOF'\nit's done :)\nEOF\n)\" -n",
    "git commit -n -F - <<EOF\nmessage\nEOF",
    "cat <<EOF >a\ntext\nEOF\ngit commit -n",
    "sh -c 'git commit -n'",
    'bash -euo pipefail -lc "cd a; git commit -m \\"a b\\" -n"',
    "bash <<'EOF'\ngit commit -n\nEOF",
    "eval 'git commit' -n",
    "sudo -u me env A=1 command time -p timeout 5 git commit -n",
    "ls | xargs -n 1 git commit -n",
    "git -c core.hooksPath=/dev/null commit",
    "git --config-env=core.hookspath=NOWHERE commit",
    "git config --local core.hooksPath ''",
    "git config set --global core.hooksPath x",
    "git config --unset core.hooksPath",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
    "export GIT_CONFIG_PARAMETERS=\"'core.hooksPath=x'\"",
    "SKIP=lint git commit",
    "env HUSKY=0 git push",
    "LEFTHOOK=0 sh -c 'git commit'",
    "export SKIP=lint; git commit",
    "SKIP=lint; export SKIP; git commit",
    "export HUSKY=0",
    "git commit -n -m 'é \udcff'",
]
HARMLESS = [
    "",
    "git push -n",
    "git merge -n --no-verify-signatures topic",
    "git commit -m -n",
    "git commit -am --no-verify",
    "git commit --message -n",
    "git commit -mnothing -uno",
    "git commit -- -n",
    "git commit --no-verify --verify",
    "git commit -m 'never use --no-verify' # nor -n",
    "git commit -m x && git log -n 1",
    "git log --grep commit -n 3",
    "echo git commit --no-verify",
    "echo '$(git commit -n)'",
    "cat <<EOF\ngit commit --no-verify\nEOF",
    "cat <<'EOF'\n$(git commit -n) `git commit -n`\nEOF",
    "cat <<A <<B\ngit commit -n\nA\ngit commit -n\nB",
    "cat <<EOF; ls\ngit commit -n\nEOF",
    "cat <<A; cat <<B\nx\nA\ngit commit -n\nB",
    "bash lint.sh <<EOF\ngit commit -n\nEOF",
    "git config core.hooksPath",
    "git config core.hooksPath 2>/dev/null || echo none",
    "git config --get core.hooksPath hooks",
    "git config get core.hooksPath",
    "cargo publish --no-verify",
    "SKIP=slow pytest && git commit",
    "SKIP= HUSKY=1 git commit",
    "export HUSKY=0 && npm ci",
    "export SKIP=a; unset SKIP; git commit",
    "git commit -m 'unclosed --no-verify",
]
GUARDS = """
[[guards]]
id = "no-pip"
command = "pip install"
why = "it bypasses the lock file"
fix = "uv add PACKAGE"

[[guards]]
id = "no-force"
command = 'git push --force'
regex = '\\bmain\\b'
why = "others build on main"
fix = "git revert"

[[guards]]
id = "no-wipe"
"command" = \"\"\"
rm -r -f\"\"\"
why = "it cannot be undone"
fix = "git clean -n"
"""


def ask(repo, command, folder="."):
    return dispatch.answer(Event("command", str(repo.root / folder), command=command))


def payload(command):
    return json.dumps(
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    )


def test_skipping_hooks_is_denied(repo):
    assert [command for command in SKIPPING if "skips-git-hooks" not in ask(repo, command).block] == []


def test_what_only_looks_like_it_is_not(repo):
    assert [command for command in HARMLESS if ask(repo, command) != Answer()] == []


@pytest.mark.parametrize(
    "files",
    [
        {"narness.toml": GUARDS},
        {"narness.toml": b"\xef\xbb\xbf" + GUARDS.replace("\n", "\r\n").encode()},
        {"pyproject.toml": GUARDS.replace("[[guards]]", "[[tool.narness.guards]]")},
    ],
)
def test_a_projects_guards(repo, files):
    repo.write(files)
    expected = {
        "cd a && sudo .venv/bin/pip -q 'install' x": "no-pip",
        "git -C a push origin main --force": "no-force",
        "rm -fr build": "no-wipe",
        "uv pip install x": "",
        "pip show install": "",
        "echo pip install": "",
        "command -v pip install": "",
        "git push --force-with-lease origin main": "",
        "git push --force origin topic; echo main": "",
        "rm -r -- -f": "",
    }
    answers = {command: ask(repo, command, "deep/gone") for command in expected}
    assert {c: a.block.partition("\n")[0].rpartition(" ")[2] for c, a in answers.items()} == expected
    assert not any(answer.trouble for answer in answers.values())


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (GUARDS + "[", "narness.toml is not valid TOML"),
        (GUARDS.replace("regex", "regexp"), "did you mean `regex`?"),
        (GUARDS.replace("\\bmain\\b", "("), "guard `no-force` is not valid"),
        (GUARDS.replace("\\bmain\\b", "(a|aa)+$"), "guard `no-force` took more than 1 s"),
    ],
    ids=["toml", "key", "regex", "endless-regex"],
)
@pytest.mark.slow
def test_broken_configuration_blocks_nothing_and_spares_the_built_in_guard(repo, broken, cause):
    repo.write({"narness.toml": broken})
    answer = ask(repo, f"git push --force {'a' * 80}!")
    assert not answer.block
    assert cause in answer.trouble
    assert "skips-git-hooks" in ask(repo, "git push --force --no-verify").block


def test_a_denial_gives_the_reason_and_the_right_command(repo):
    done = repo.write({"narness.toml": GUARDS}).narness(
        "hook", "--host", "claude", stdin=payload("pip install x")
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("no-pip\n  why: it bypasses the lock file\n  fix: uv add PACKAGE\n")


def test_an_ordinary_command_gets_no_answer_and_loads_nothing_heavy(repo):
    repo.write({"narness.toml": GUARDS.rpartition("[[guards]]")[0]})
    hook = (sys.executable, "-X", "importtime", "-m", "narness", "hook", "--host", "claude")
    done = repo.run(*hook, stdin=payload("git commit -m x && git push"))
    assert (done.returncode, done.stdout) == (0, "")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "narness.guards.sieve" in imported
    assert not imported & {"ast_grep_py", "tomllib", "dataclasses", "pluggy", "subprocess"}


def test_removing_a_guard_weakens_the_gate(repo):
    repo.commit({"narness.toml": GUARDS})
    changed = GUARDS.rpartition("[[guards]]")[0].replace("no-pip", "renamed").replace("bmain", "btrunk")
    findings = repo.write({"narness.toml": changed}).check("--only", "test-discipline").findings
    said = {finding["severity"]: finding["why"] for finding in findings}
    assert len(findings) == 2
    assert "removes the guard `no-wipe`" in said["error"]
    assert "rewrites the guard `no-force`" in said["warning"]


def test_mangled_commands_get_an_answer_and_hide_no_earlier_line(repo):
    repo.write({"narness.toml": GUARDS})
    chance = random.Random(8)
    odd = [*"'\"`\\\n\r\0()<>{}|&;#=$ é\udcff", "$(", "<<", "<<<", "<<-E\n", "${", "$((", "export", "sh -c"]
    for _ in range(600):
        text = chance.choice(SKIPPING + HARMLESS)
        for _ in range(chance.randint(1, 4)):
            at = chance.randint(0, len(text))
            text = text[:at] + chance.choice(odd) + text[at + chance.choice([0, 1, 5, 99]) :]
        assert not ask(repo, f"{text} pip install").trouble, text
        # A shell runs the first line before it reads the second.
        assert "skips-git-hooks" in ask(repo, f"git commit -n\n{text}").block, text


@pytest.mark.parametrize(
    ("opening", "closing", "depth"),
    [("eval ", "", 600), ('eval "$(', ')"', 40), ("( ", " )", 600), ("env ", "", 600), ("a && ", "", 600)],
)
def test_deep_nesting_gets_an_answer(repo, opening, closing, depth):
    assert "skips-git-hooks" in ask(repo, f"git commit -n; {opening * depth}ls{closing * depth}").block
