import pytest

from narness.gate.report import Report, Result, Waiver
from narness.model.finding import SYNTAX, Finding
from narness.reports import text
from narness.system.display import printable


def result(checkpoint, status, *findings, tool="ruff", **more):
    return Result(checkpoint, "fast", "python", ".", tool, status, findings=findings, **more)


def finding(line=1, rule="F821", why="undefined", **more):
    return Finding("a.py", line, rule, why, "import it", **more)


def never_saved(_):
    pytest.fail("a report that fits is not saved")


MIXED = Report(
    "abc",
    (
        result("lint", "passed", finding(2, "W1", severity="warning"), existing=37),
        result("compile", "failed", finding(12, why="two\nlines", column=5), tool="ty", waived=1),
        result("test", "error", tool="pytest", reason="timed out after 5 s"),
        result("coverage", "skipped", tool=None, reason="no file in scope"),
        result("audit", "skipped", tool=None, reason="no file in scope"),
    ),
    waivers=(Waiver("F401", "b.py", 3, "re-export"),),
    fixed=("c.py",),
    notes=("the base could not be checked",),
    seconds=0.21,
)


def test_the_whole_report():
    assert text.render(MIXED).splitlines() == [
        "a.py:12:5 compile F821",
        "  why: two",
        "    lines",
        "  fix: import it",
        "a.py:2:1 lint W1 (warning)",
        "  why: undefined",
        "  fix: import it",
        "test (pytest, python) could not check",
        "  why: timed out after 5 s",
        "skipped coverage (python), audit (python): no file in scope",
        "b.py:3 this change waives F401: re-export",
        "formatted c.py",
        "note: the base could not be checked",
        "failed: 1 new finding (compile); could not check: test; 1 warning; 2 skipped; "
        "37 existing not shown; 1 waived; 0.21 s",
    ]


def test_colour_adds_nothing_but_colour():
    coloured = text.render(MIXED, colour=True)
    assert "\x1b[" in coloured
    assert printable(coloured) == text.render(MIXED)


@pytest.mark.parametrize(
    ("statuses", "line"),
    [
        (["passed", "passed"], "passed: 2 checks; 0.00 s"),
        (["passed", "skipped"], "passed: 1 check; 1 skipped; 0.00 s"),
        (["passed", "error"], "could not check: lint; 0.00 s"),
        (["skipped"], "nothing was checked; 1 skipped; 0.00 s"),
        ([], "nothing was checked; 0.00 s"),
    ],
)
def test_only_a_run_that_checked_reads_as_passed(statuses, line):
    assert text.verdict_line(Report("abc", tuple(result("lint", status) for status in statuses))) == line


def test_a_syntax_error_is_shown_once():
    elsewhere = Finding("b.py", 1, SYNTAX, "unclosed", "close it")
    results = (
        result("compile", "failed", finding(3, SYNTAX, "expected )"), tool="ty"),
        result("lint", "failed", finding(4, SYNTAX, "unexpected end"), elsewhere),
    )
    shown = text.render(Report("abc", results))
    assert [line for line in shown.splitlines() if SYNTAX in line] == [
        "a.py:3:1 compile syntax",
        "b.py:1:1 lint syntax",
    ]
    assert "2 new findings" in shown


def test_an_agent_gets_what_blocks_it_first_and_no_skips():
    shown = text.for_agent(MIXED, 4000, never_saved)
    assert shown.index("compile F821") < shown.index("timed out") < shown.index("W1")
    assert "skipped" not in shown
    assert "waives F401" in shown


@pytest.mark.parametrize("limit", range(300, 4001, 370))
def test_an_agent_gets_whole_findings_and_the_path_to_the_rest(limit, tmp_path):
    report = Report("abc", (result("lint", "failed", *map(finding, range(1, 501))),))
    saved = []
    shown = text.for_agent(report, limit, lambda whole: saved.append(whole) or "/cache/report.txt")
    assert limit - 60 < len(shown) <= limit
    assert shown.count("lint F821") == shown.count("fix: import it\n")
    assert f"{500 - shown.count('F821')} more not shown: the whole report is in /cache/report.txt" in shown
    assert saved == [text.render(report)]


def test_one_huge_finding_still_gives_its_place_and_fix():
    report = Report("abc", (result("test", "failed", finding(7, why="x\n" * 50_000)),))
    shown = text.for_agent(report, 4000, lambda _: None)
    assert len(shown) <= 4000
    assert shown.startswith("a.py:7:1 test F821\n")
    assert "fix: import it\n`narness check` shows the whole report\n" in shown


def test_progress():
    assert text.status_line(result("lint", "failed", seconds=0.5)) == "lint (ruff, python): failed, 0.50 s"
    assert text.status_line(result("lint", "passed", cached=True)) == "lint (ruff, python): passed, cached"


def test_ordinary_text_is_left_alone():
    assert printable("naïve\t日本語 a::b ## [x]\r\n") == "naïve\t日本語 a::b ## [x]\n"


def test_two_tools_that_ask_for_one_fix_in_one_place_share_a_finding():
    compiled = result("compile", "failed", finding(rule="name-defined"), finding(rule="misc"))
    report = Report("abc", (compiled, result("lint", "failed", finding(), finding(column=9))))
    assert [line for line in text.render(report).splitlines() if line.startswith("a.py")] == [
        "a.py:1:1 compile name-defined (also lint F821)",
        "a.py:1:1 compile misc",
        "a.py:1:9 lint F821",
    ]
