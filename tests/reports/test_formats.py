import json
import random
import re

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from narness import reports
from narness.gate.report import Report, Result, Waiver
from narness.model.finding import Finding
from narness.reports import summary, text

WARNING = Finding("b.py", 2, "W1", "unused", "remove it", severity="warning", end_line=4)
FAULT = Finding("my dir/é,1.py", 3, "F821", "100% undefined\nname", "import it", column=7)
REPORT = Report(
    "abc",
    (
        Result("lint", "full", "python", ".", "ruff", "failed", existing=37, findings=(WARNING, FAULT)),
        Result("lint", "full", "rust", "core", "clippy", "passed"),
        Result("test", "full", "python", ".", "pytest", "error", "timed out"),
        Result("audit", "full", "python", ".", None, "skipped", "no lock file"),
    ),
    waivers=(Waiver("F401", "c.py", 9, "re-export"),),
)
HOSTILE = [
    *map(chr, [*range(33), 0x7F, 0x85, 0x9B, 0xA0, 0x2028, 0x202E, 0xD800, 0xDCFF, 0xFEFF, 0xFFFE, 0xFFFF]),
    *["\n::error::x", "\r::add-mask::x", "\n  ::stop-commands::x", "::", ":", "##[error]x", "#", "[", "%0A"],
    *[
        "]]>",
        "<![CDATA[",
        "<script>",
        "&#0;",
        "&",
        '"',
        "\\",
        "\x1b[31m",
        "\x1b]0;x\x07",
        "é",
        "😀",
        ",",
        "x",
    ],
    *["\n```\n", "`````", "|", "![x](y)", "\n# x"],
]


def test_json():
    data = json.loads(reports.render("json", REPORT))
    assert (data["version"], data["verdict"], data["base"]) == (1, "fail", "abc")
    lint = data["results"][0]
    assert (lint["tool"], lint["status"], lint["existing"], lint["cached"]) == ("ruff", "failed", 37, False)
    assert lint["findings"][1] == {
        "path": "my dir/é,1.py",
        "line": 3,
        "column": 7,
        "end_line": None,
        "rule": "F821",
        "severity": "error",
        "why": "100% undefined\nname",
        "fix": "import it",
    }
    assert data["waivers"] == [{"rule": "F401", "path": "c.py", "line": 9, "reason": "re-export"}]


def test_junit_has_a_suite_for_each_checkpoint():
    suites = {
        suite.name: list(suite) for suite in JUnitXml.fromstring(reports.render("junit", REPORT).encode())
    }
    outcomes = {name: [[type(r) for r in case.result] for case in cases] for name, cases in suites.items()}
    assert outcomes == {
        "lint": [[Failure], []],
        "test": [[Error]],
        "audit": [[Skipped]],
        "waivers": [[Skipped]],
    }
    failure = suites["lint"][0]
    assert failure.name == "my dir/é,1.py:3:7 F821"
    assert "fix: import it" in failure.result[0].text
    assert "b.py:2:1 W1" in failure.system_out


def test_sarif():
    (run,) = json.loads(reports.render("sarif", REPORT))["runs"]
    waiver, fault, warning = run["results"]
    assert [each["level"] for each in (waiver, fault, warning)] == ["note", "error", "warning"]
    assert fault["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20dir/%C3%A9%2C1.py"},
        "region": {"startLine": 3, "startColumn": 7, "endLine": 3},
    }
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {r["ruleId"] for r in run["results"]}
    assert run["invocations"][0]["executionSuccessful"] is False


def test_github():
    assert reports.render("github", REPORT).splitlines()[:-1] == [
        "::error title=test (pytest%2C python) could not check::timed out",
        "::error file=my dir/é%2C1.py,line=3,col=7,title=lint F821::"
        "why: 100%25 undefined%0Aname%0Afix: import it",
        "::warning file=b.py,line=2,endLine=4,title=lint W1::why: unused%0Afix: remove it",
        "::notice file=c.py,line=9,title=waiver::this change waives F401: re-export",
        "::notice title=skipped::audit (python): no lock file",
    ]


def test_a_flood_of_findings_fits_the_job_summary():
    flood = tuple(Finding("a.py", line, "E1", "😀" * 500, "x") for line in range(5000))
    shown = summary.render(Report(None, (Result("lint", "full", None, ".", "t", "failed", findings=flood),)))
    assert len(shown.encode()) < 2**20
    assert f"has the {5000 - shown.count('lint E1'):,} others" in shown


def commands(log):
    """The lines that a CI runner would obey."""
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


@pytest.mark.parametrize("seed", range(4))
def test_hostile_text_corrupts_no_report_and_issues_no_command(seed):
    chance = random.Random(seed)

    def noise():
        return "".join(chance.choices(HOSTILE, k=chance.randint(1, 12)))

    for _ in range(50):
        found = Finding(noise().replace("\ud800", ""), 1, noise(), noise(), noise())
        results = (
            Result("lint", "full", "python", noise(), noise(), "failed", noise(), findings=(found,)),
            Result("test", "full", None, ".", noise(), "error", noise()),
            Result("audit", "full", None, ".", None, "skipped", noise()),
        )
        report = Report("abc", results, (Waiver(noise(), "a.py", 1, noise()),), (noise(),), (noise(),))
        out = {name: reports.render(name, report) for name in reports.FORMATS}
        out["agent"] = text.for_agent(report, 200, lambda _: None)
        out["progress"] = text.status_line(results[0])
        out["summary"] = summary.render(report)

        for name, rendered in out.items():
            assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", rendered.encode().decode()), name
            assert name == "github" or not commands(rendered), name
        issued = [re.match(r"::(\w+) [^:]*::", line)[1] for line in commands(out["github"])]
        assert issued == ["error", "error", "notice", "notice"]
        assert "##[" not in out["github"]
        assert json.loads(out["json"])["results"][0]["findings"][0]["rule"].encode(
            "utf-16", "surrogatepass"
        ) == found.rule.encode("utf-16", "surrogatepass")
        assert len(json.loads(out["sarif"])["runs"][0]["results"]) == 2
        junit = JUnitXml.fromstring(out["junit"].encode())
        assert (junit.tests, junit.failures, junit.errors, junit.skipped) == (4, 1, 1, 2)
        blocks = MarkdownIt().enable("table").parse(out["summary"])
        assert [block.type for block in blocks].count("fence") == 4
        assert [block.type for block in blocks].count("tr_open") == 4
        assert {part.type for block in blocks for part in block.children or ()} <= {
            "text",
            "strong_open",
            "strong_close",
        }
