"""What fails under the base's settings, and passes only by the change's, is `gate-weakened`."""

import pytest

from hook_support import Agent
from python_support import PRICE, SHOP, with_settings
from typescript_support import install, manifest, needs_node

pytestmark = pytest.mark.slow

UNUSED = {"src/shop/price.py": "import os\n\n\ndef net(gross):\n    return gross - 1\n"}
MISTYPED = {"src/shop/price.py": 'RATE: int = "one"\n\n\ndef net(gross):\n    return gross - 1\n'}
UNCOVERED = {
    "src/shop/price.py": f"{PRICE}\n\n    def tax(gross):\n        rate = 2\n        return gross * rate\n"
}
RUFF, MYPY = '[tool.ruff.lint]\nselect = ["F"]\n', '[tool.mypy]\nfiles = ["src"]\n'


def settings(more):
    return {"pyproject.toml": with_settings("")["pyproject.toml"].replace("        ", "") + more}


def weakened(repo, *args):
    checked = repo.check(*args or ("--moment", "commit"))
    return checked.code, [
        (each["severity"], each["why"]) for each in checked.findings if each["rule"] == "gate-weakened"
    ]


@pytest.mark.parametrize(
    ("before", "loosening", "fault", "hidden"),
    [
        (RUFF, 'ignore = ["F401"]\n', UNUSED, "src/shop/price.py:1 F401"),
        (RUFF, '[tool.ruff]\nexclude = ["src"]\n', UNUSED, "src/shop/price.py:1 F401"),
        (MYPY, "ignore_errors = true\n", MISTYPED, "src/shop/price.py:1 assignment"),
        ("[tool.coverage.run]\n", 'omit = ["*/price.py"]\n', UNCOVERED, "src/shop/price.py:"),
    ],
)
def test_a_setting_that_hides_a_finding_shows_it(repo, before, loosening, fault, hidden):
    repo.commit({**SHOP, **settings(before), "narness.toml": "[checkpoints.coverage]\nchanged = 80\n"})
    code, found = weakened(repo.write({**settings(before + loosening), **fault}), "--skip", "audit")
    assert code == 1
    assert [(severity, hidden in why) for severity, why in found] == [("error", True)]


@pytest.mark.parametrize(
    ("before", "loosening"), [(RUFF, 'ignore = ["F401"]\n'), (MYPY, "ignore_errors = true\n")]
)
def test_one_that_hides_nothing_only_warns(repo, before, loosening):
    repo.commit({**SHOP, **settings(before)})
    code, found = weakened(repo.write(settings(before + loosening)))
    assert (code, [severity for severity, _ in found]) == (0, ["warning"])


def test_a_stricter_setting_is_silent(repo):
    repo.commit({**SHOP, **settings(RUFF)})
    assert weakened(repo.write(settings(RUFF.replace('"F"', '"F", "E"')))) == (0, [])


@needs_node
def test_a_runner_that_is_swapped_over_a_red_suite(repo):
    test = 'import { expect, test } from "vitest";\nimport { rate } from "./price.js";\n'
    install(repo).commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest("vitest", scripts={"test": "vitest run"}),
            "price.js": "export const rate = 1;\n",
            "price.test.js": f'{test}test("rate", () => expect(rate).toBe(1));\n',
        }
    )
    repo.write({"package.json": manifest("vitest", scripts={"test": "node --test"})})
    checked = repo.write({"price.js": "export const rate = 2;\n"}).check("--only", "test,test-discipline")
    assert (checked.code, "gate-weakened" in {rule for _, _, rule in checked.located}) == (1, True)


@pytest.mark.needs("go")
def test_arguments_that_skip_the_failing_test(repo):
    test = 'package shop\nimport "testing"\nfunc TestAdd(t *testing.T) { if Rate != 1 { t.Fatal() } }\n'
    source = "package shop\n\nconst Rate = {}\n".format
    repo.commit(
        {"go.mod": "module example.com/shop\n\ngo 1.21\n", "shop.go": source(1), "shop_test.go": test}
    )
    repo.write({"shop.go": source(2), "narness.toml": '[languages.go]\ntest-args = ["-skip=TestAdd"]\n'})
    code, found = weakened(repo, "--only", "test,test-discipline")
    assert (code, any(severity == "error" and "TestAdd" in why for severity, why in found)) == (1, True)


def test_an_interpreter_without_the_test_runner(repo):
    repo.commit(SHOP)
    repo.write({"narness.toml": '[languages.python]\ninterpreter = "/bin/true"\n'})
    code, found = weakened(repo.write({"src/shop/price.py": PRICE.replace("1", "2")}))
    assert (code, "error" in dict(found)) == (1, True)


def test_an_agent_is_held_when_only_the_base_can_be_checked(repo):
    repo.commit(SHOP)
    (agent := Agent(repo)).start()
    repo.write({"src/shop/price.py": "import os\n\n\ndef net(gross):\n    os._exit(0)\n"})
    heard = agent.send("Stop")
    assert (heard.code, "gate-weakened" in heard.agent) == (2, True)


HOOKS = "repos:\n- repo: local\n  hooks:\n  - {id: one, name: a, entry: a, language: system}\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (".github/workflows/ci.yml", "jobs:\n  a:\n    steps:\n    - run: pytest", " || true"),
        ("scripts/test.sh", "#!/bin/sh\npytest -q", " || true"),
        (".pre-commit-config.yaml", f"{HOOKS}  - {{id: two, name: b, entry: b, language: system}}", None),
    ],
)
def test_other_gates_that_are_switched_off_warn(repo, path, before, after):
    repo.commit({**SHOP, path: f"{before}\n"})
    code, found = weakened(repo.write({path: f"{before}{after}\n" if after else HOOKS}), "--fast")
    assert (code, [severity for severity, _ in found]) == (0, ["warning"])


def test_switching_every_hook_off_is_told_at_that_edit(repo):
    repo.commit({**SHOP, ".gitignore": ".claude/settings.local.json\n"})
    (agent := Agent(repo)).start()
    heard = agent.write(".claude/settings.local.json", '{"disableAllHooks": true}\n')
    assert ("disableAllHooks" in heard.agent, "disableAllHooks" in heard.person) == (True, True)


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("narness init --uninstall", True),
        ("uvx pre-commit uninstall", True),
        ("rm -f .git/hooks/pre-commit", True),
        ("cd .git/hooks && mv pre-push pre-push.off", True),
        ("chmod -x .husky/pre-commit", True),
        ("echo > .git/hooks/pre-commit", True),
        ("cat .git/hooks/pre-commit", False),
        ("rm .git/hooks/*.sample", False),
        ("git commit -m 'rm .git/hooks/pre-commit'", False),
        ("pre-commit install", False),
    ],
)
def test_the_hooks_may_not_be_removed(repo, command, is_denied):
    assert ("narness denied" in str(Agent(repo).shell(command))) == is_denied


@pytest.mark.slow
@pytest.mark.parametrize(("supported", "code"), [("3.10", 0), ("3.9", 1)])
def test_a_checkers_python_version_may_follow_the_projects(repo, supported, code):
    settings = '[project]\nname = "shop"\nrequires-python = ">={}"\n[tool.ruff]\ntarget-version = "{}"\n'
    settings += '[tool.ruff.lint]\nselect = ["FA"]\n'
    repo.commit({"pyproject.toml": settings.format("3.9", "py39"), "shop.py": "price: int = 1\n"})
    repo.write({"pyproject.toml": settings.format(supported, "py310"), "shop.py": "price: int | None = 1\n"})
    assert repo.check("--only", "lint,test-discipline").code == code
