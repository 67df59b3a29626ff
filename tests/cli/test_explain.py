import ast
import json
import re
from typing import get_args, get_type_hints

import pytest

from narness import cli
from narness.languages.go.diagnostics import KINDS
from narness.languages.rust.invariants import WORDS
from narness.model.finding import GATE_WEAKENED
from narness.reports import glossary
from narness.reports.sarif import WAIVER_RULE
from narness.toolkit.discipline.model import Sign
from support import CHECKOUT

CONFIGURATION = """
waivers.protected = ["test-hollow"]
invariants = [{ id = "no-print", language = "python", pattern = "print($$$)", why = "noise", fix = "log it" }]
guards = [{ id = "no-pip", command = "pip install", why = "no lock", fix = "uv add" }]
commands = [{ id = "vale", checkpoint = "lint", run = ["vale", "."] }]
"""
TEAM_RULE = """
id = "no-sleep"
status = "approved"
text = "Wait for the event."
check = { regex = "sleep", bad = "sleep(1)", good = "wait()" }
"""


@pytest.fixture
def explain(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)

    def run(*args):
        code = cli.run(["explain", *args])
        return code, " ".join("".join(capsys.readouterr()).split())

    return run


def test_a_built_in_rule_has_a_meaning_an_example_and_ways_out(repo, explain):
    repo.write({"narness.toml": CONFIGURATION})
    code, said = explain("test-hollow")
    assert code == 0
    for part in ("no assertion left", "`assert True`", "Restore", "allow test-hollow -- REASON", "protects"):
        assert part in said
    assert "protects" not in explain("secret")[1]
    assert "Waive" not in explain("skips-git-hooks")[1]
    both = json.loads(explain("unchecked", "--format", "json")[1])["rules"]
    assert [each["source"] for each in both] == ["several", "doctor"]

    repo.write({"narness.toml": "exclud = []"})
    code, said = explain("test-hollow")
    assert (code, "did you mean `exclude`" in said, "no assertion left" in said) == (0, True, True)


def test_the_projects_own_rules_are_explained_and_listed(repo, explain):
    repo.write({"narness.toml": CONFIGURATION, ".narness/rules/no-sleep.toml": TEAM_RULE})
    assert re.search(r"noise.*`print\(\$\$\$\)`.*log it.*allow no-print", explain("no-print")[1])
    assert re.search(r"no lock.*`pip install`.*uv add$", explain("no-pip")[1])
    assert re.search(r"Wait for the event.*`sleep`.*wait\(\)", explain("no-sleep")[1])
    assert "runs `vale .`" in explain("vale")[1]
    assert re.search("unformatted.*no-print, no-pip, vale, no-sleep", explain()[1])
    assert explain("coverage")[1].startswith("The coverage checkpoint: uncovered-lines, total-coverage `")


def test_any_other_name_is_another_tools_or_a_typo(explain):
    code, said = explain("F401")
    assert (code, "another tool's rule" in said, "`ruff rule F401`" in said) == (0, True, True)
    code, said = explain("test-holow")
    assert (code, "did you mean `test-hollow`?" in said) == (1, True)
    code, said = explain("attr-defined")
    assert (code, "did you mean" in said, "comes from the tool" in said) == (1, False, True)


POSITIONS = {"Finding": 2, "Diagnosis": 2, "diagnosis": 2, "warning": 1}  # of the rule among the arguments
MAY_NAME_A_RULE = re.compile(r"\b(?:Finding|Diagnosis|Fault)\b|\brule(?:, \w+)* = |\.warning\(|^ID = ", re.M)


def strings(node, constants):
    """The literal values that an expression can have."""
    match node:
        case ast.Constant(str(value)) if value:
            return {value}
        case ast.Name(name) if name in constants:
            return strings(constants[name], {})
        case ast.IfExp(_, one, other):
            return strings(one, constants) | strings(other, constants)
        case ast.BoolOp(_, values):
            return {each for value in values for each in strings(value, constants)}
    return set()


def assigned(node):
    match node:
        case ast.Assign([ast.Name(name)], value):
            return {name: value}
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
            return {getattr(name, "id", ""): value for name, value in zip(names, values, strict=False)}
    return {}


def rules_in(tree, positions):
    """What is passed as a `rule`, or assigned to that name."""
    constants = {name: value for node in tree.body for name, value in assigned(node).items()}
    nodes = list(ast.walk(tree))
    for function in (each for each in nodes if isinstance(each, ast.FunctionDef)):
        if "rule" in (names := [each.arg for each in function.args.args if each.arg != "self"]):
            positions[function.name] = names.index("rule")
        if function.name.startswith("_rule_and"):
            pairs = (each.value for each in ast.walk(function) if isinstance(each, ast.Return))
            yield from (rule for pair in pairs for rule in strings(pair.elts[0], constants))
    for node in nodes:
        given = [value for name, value in assigned(node).items() if name in ("rule", "ID")]
        if isinstance(node, ast.Call):
            at = positions.get(getattr(node.func, "id", None) or getattr(node.func, "attr", None))
            given += [] if at is None else node.args[at : at + 1]
            given += [each.value for each in node.keywords if each.arg == "rule"]
        yield from (rule for value in given for rule in strings(value, constants))


@pytest.mark.slow
def test_every_rule_in_the_source_has_an_entry_and_every_entry_a_rule():
    emitted = {each[1] for each in KINDS} | {each[0] for each in WORDS.values()}
    emitted |= {*get_args(get_type_hints(Sign)["kind"]), GATE_WEAKENED, WAIVER_RULE}
    for file in (*CHECKOUT.glob("src/**/*.py"), *CHECKOUT.glob("checkpoints/**/*.py")):
        if MAY_NAME_A_RULE.search(text := file.read_text("utf-8")):
            positions = POSITIONS | ({"Fault": 1} if file.stem == "commit_message" else {})
            emitted.update(rules_in(ast.parse(text), positions))
    entries = {each.rule for each in glossary.built_in()}
    assert emitted == entries, "see src/narness/reports/glossary.toml"
