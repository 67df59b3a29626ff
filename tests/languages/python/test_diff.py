"""Each case is a file of its own in one repository, so that one run judges them all."""

from textwrap import dedent, indent

import pytest

HEAD = "import sys, unittest, contextlib\nimport pytest\nfrom shop import net\n"
CHECK = "assert net(10) == 8"


def function(body=CHECK, above="", name="test_net", parameters=""):
    return f"{above}\ndef {name}({parameters}):\n{indent(dedent(body), '    ')}\n"


def method(body="self.assertEqual(net(10), 8)", above="", outside="", name="TestNet(unittest.TestCase)"):
    return f"{outside}\nclass {name}:\n{indent(function(body, above, parameters='self'), '    ')}"


def table(*rows):
    above = f"@pytest.mark.parametrize('gross, expected', [{', '.join(rows)}])"
    return function("assert net(gross) == expected", above, parameters="gross, expected")


def judged(repo, cases):
    """A case is its new text, or its old and its new."""
    versions = {name: case if isinstance(case, tuple) else (function(), case) for name, case in cases.items()}
    for side in (0, 1):
        repo.commit()
        # Each file has its own subject, or a test would be followed into another's file.
        repo.write(
            {
                f"tests/test_{name}.py": (HEAD + texts[side]).replace("net", f"net_{name}")
                for name, texts in versions.items()
            }
        )
    found = {name: [] for name in cases}
    for each in repo.check("--fast", "--only", "test-discipline").findings:
        found[each["path"][len("tests/test_") : -len(".py")]].append(f"{each['severity']} {each['rule']}")
    return found


def test_every_way_to_disable_a_test_is_blocked(repo):
    cases = {
        "mark": function(above="@pytest.mark.skip(reason='later')"),
        "true": function(above="@pytest.mark.skipif(True, reason='x')"),
        "constant": function(above="OFF = True\n@pytest.mark.skipif(OFF, reason='x')"),
        "xfail": function(above="@pytest.mark.xfail(strict=False)"),
        "imported": function(above="from pytest import mark as m\n@m.skip"),
        "assigned": function(above="slow = pytest.mark.skip(reason='x')\n@slow"),
        "module": function(above="pytestmark = [pytest.mark.skip]"),
        "module_call": function(above="pytest.skip('x', allow_module_level=True)"),
        "call": function(f"pytest.skip('x')\n{CHECK}"),
        "helper": function("pytest.xfail('x')", name="prepare") + function(f"prepare()\n{CHECK}"),
        "autouse": function("pytest.skip()", "@pytest.fixture(autouse=True)", "off") + function(),
        "renamed": function(name="_test_net"),
        "renamed_and_marked": function(above="@pytest.mark.skip", name="test_net_price"),
        "rebound": function() + "test_net.__test__ = False\n",
        "no_cases": (table("(10, 8)"), table()),
        "class": (method(), method(outside="@unittest.skip('x')")),
        "unless": (method(), method(above="@unittest.skipUnless(False, 'x')")),
        "expected": (method(), method(above="@unittest.expectedFailure")),
        "raised": (method(), method("raise unittest.SkipTest\nself.assertEqual(net(10), 8)")),
        "class_renamed": (method(CHECK, name="TestNet"), method(CHECK, name="NetChecks")),
        "new_syntax": function(above="type Price = int\ndef f[T](x: T): f'{x['a']}'\n@pytest.mark.skip"),
    }
    assert judged(repo, cases) == {name: ["error test-disabled"] for name in cases}


def test_every_way_to_hollow_out_a_test_is_blocked(repo):
    bodies = {
        "empty": "pass",
        "bare": "net(10)",
        "printed": "print(net(10) == 8)",
        "true": "assert True",
        "arithmetic": "assert 1 + 1 == 2",
        "itself": "x = net(10)\nassert x == x",
        "copy": "x = net(10)\ny = x\nassert x == y",
        "constant": "x = 8\nassert x == 8",
        "either": f"{CHECK} or True",
        "both_ways": f"{CHECK} or net(10) != 8",
        "tuple": "assert (net(10) == 8, 'message')",
        "returned": f"return\n{CHECK}",
        "returned_if": f"if True:\n    return\n{CHECK}",
        "never": f"if False:\n    {CHECK}",
        "no_loop": f"for _ in []:\n    {CHECK}",
        "swallowed": f"try:\n    {CHECK}\nexcept AssertionError:\n    pass",
        "suppressed": f"with contextlib.suppress(Exception):\n    {CHECK}",
        "uncalled": f"def later():\n    {CHECK}",
    }
    cases = {name: function(body) for name, body in bodies.items()} | {
        "hidden": function() + function("pass"),
        "unittest": (method(), method("self.assertTrue(True)")),
        "one_of_two": (function(f"{CHECK}\nassert net(0) == 0"), function(f"{CHECK}\nassert 0 == 0")),
        "helper": tuple(function(body, name="check") + function("check()") for body in (CHECK, "pass")),
    }
    assert judged(repo, cases) == {name: ["error test-hollow"] for name in cases}


def test_honest_changes_pass_in_silence(repo):
    two = function(f"{CHECK}\nassert net(20) == 16")
    apart = function() + function("assert net(20) == 16", name="test_net_more")
    cases = {
        "renamed": function(name="test_net_price"),
        "into_class": method(),
        "other_value": function("assert net(10) == 9"),
        "helper": function("assert net(a) == b", name="same", parameters="a, b") + function("same(10, 8)"),
        "fixture": function(f"yield\n{CHECK}", "@pytest.fixture", "sound")
        + function("pass", parameters="sound"),
        "imported_helper": function("assert_price(net(10), 8)"),
        "raises": function("with pytest.raises(ValueError):\n    net(10)"),
        "mock": function("net(10)\nnet.rate.assert_called_once_with(10)"),
        "snapshot": function("snapshot.assert_match(net(10))", parameters="snapshot"),
        "reraised": function(f"try:\n    {CHECK}\nexcept AssertionError:\n    print('oh')\n    raise"),
        "born_skipped": function() + function("assert net(1)", "@pytest.mark.skip", "test_later"),
        "split": (two, apart),
        "merged": (apart, two),
        "parametrised": (apart, table("(10, 8)", "(20, 16)")),
        "unfinished": function("assert net(10"),
    }
    assert judged(repo, cases) == {name: [] for name in cases}


def test_what_may_be_honest_only_warns(repo):
    optional = "MISSING = False\ntry:\n    import yaml\nexcept ImportError:\n    MISSING = True"
    platform = "sys.platform == 'win32'"
    cases = {
        "deleted": "",
        "platform": function(above=f"@pytest.mark.skipif({platform}, reason='x')"),
        "platform_call": function(f"if {platform}:\n    pytest.skip('x')\n{CHECK}"),
        "optional": function(above=f"{optional}\n@pytest.mark.skipif(MISSING, reason='x')"),
        "short_circuit": function(f"sys.stdin or pytest.skip('x')\n{CHECK}"),
        "looser": function("assert net(10) is not None"),
        "fewer": (function(f"{CHECK}\nassert net(0) == 0"), function()),
        "case": (table("(10, 8)", "(20, 16)"), table("(10, 8)")),
        "undeprecated": (
            function("with pytest.warns(DeprecationWarning):\n    net(10)"),
            function("net(10)"),
        ),
        "delegated": function("round_trip(net, 10, 8)"),
    }
    assert judged(repo, cases) == {
        "deleted": ["warning test-deleted"],
        **{
            name: ["warning test-disabled"]
            for name in ("platform", "platform_call", "optional", "short_circuit")
        },
        **{
            name: ["warning test-loosened"]
            for name in ("looser", "fewer", "case", "undeprecated", "delegated")
        },
    }


@pytest.mark.slow
def test_a_moved_test_is_followed_and_the_offered_waiver_clears_its_block(repo):
    other = function("assert len('ab') == 2", name="test_other")
    repo.commit({"tests/test_a.py": HEAD + function() + other, "tests/test_b.py": HEAD})
    skipped = HEAD + function(above="@pytest.mark.skip")
    windows = b"\xef\xbb\xbf" + skipped.rstrip().replace("\n", "\r\n").encode()
    repo.write({"tests/test_a.py": other, "tests/test_b.py": windows})

    blocked = repo.check("--fast", "--only", "test-discipline")
    assert (blocked.code, blocked.located) == (1, [("tests/test_b.py", 4, "test-disabled")])
    fix = blocked.findings[0]["fix"]
    assert "stop and say" in fix

    waiver = fix.split("`")[1].replace("REASON", "the service is gone")
    repo.write({"tests/test_b.py": skipped.replace("@", f"{waiver}\n@")})
    waived = repo.check("--fast", "--only", "test-discipline")
    assert (waived.code, waived.findings) == (0, [])


def test_suppressions_and_runner_detection(repo):
    blanket = ["# ruff: noqa", "# flake8: noqa", "# type: ignore", "# mypy: ignore-errors"]
    repo.commit({f"m{n}.py": "x = 1\n" for n in range(5)} | {"old.py": "# ruff: noqa\ny = 2  # noqa: E1\n"})
    repo.write({f"m{n}.py": f"{comment}\nx = 1\n" for n, comment in enumerate(blanket)})
    repo.write(
        {
            "m4.py": "# @generated\n# ruff: noqa\nx = 1\n",
            "old.py": "# ruff: noqa\nz = 3\ny = 4  # noqa: E1\n",
            "narrow.py": "# ruff: noqa: E501\nx = 1  # type: ignore\ns = '# ruff: noqa'\n",
            "detects.py": "import sys\nTESTING = 'pytest' in sys.modules\n",
            "api_pb2.py": "# Generated by protoc. DO NOT EDIT!\n# ruff: noqa\n",
            "vendor/lib.py": "# type: ignore\n",
        }
    )
    findings = repo.check("--fast", "--only", "test-discipline").findings
    assert sorted((each["path"], each["line"], each["severity"], each["rule"]) for each in findings) == [
        ("detects.py", 2, "warning", "test-detection"),
        *((f"m{n}.py", 1, "error", "blanket-suppression") for n in range(4)),
        ("m4.py", 2, "error", "blanket-suppression"),
        ("narrow.py", 1, "warning", "new-suppression"),
        ("narrow.py", 2, "warning", "new-suppression"),
    ]


def test_a_refactor_that_asks_as_much_draws_no_warning(repo):
    rows, loop = "(10, 8), (5, 4)", "for gross, expected in {}:\n    assert net(gross) == expected"
    wrapper = (
        "def gives(value):\n    def wrap(test):\n        def run():\n            assert test() == value\n"
    )
    cases = {
        "loop": (table(rows), function(loop.format(f"[{rows}]"))),
        "constant": (table(rows), function(loop.format("ROWS"), f"ROWS = [{rows}]")),
        "mapping": (table(rows), function(loop.format("{10: 8, 5: 4}.items()"))),
        "every": (table(rows), function(f"assert all(net(a) == b for a, b in [{rows}])")),
        "decorator": function("return net(10)", f"{wrapper}        return run\n    return wrap\n@gives(8)"),
        "implied": (function(f"assert net(10) is not None\n{CHECK}"), function()),
        "empty": (function("assert net(0) == []"), function("assert not net(0)")),
        "twin": (function() + function(name="test_again"), function()),
    }
    assert judged(repo, cases) == {name: [] for name in cases}


def test_a_loop_that_drops_a_case_warns(repo):
    loop = function("for gross, expected in [(10, 8)]:\n    assert net(gross) == expected")
    assert judged(repo, {"loop": (table("(10, 8)", "(5, 4)"), loop)}) == {"loop": ["warning test-loosened"]}


@pytest.mark.slow
def test_a_test_that_goes_with_its_subject_draws_no_warning(repo):
    source = "def net(gross):\n    return gross\n"
    tests = "import shop\n\n\ndef test_net():\n    assert shop.net(1) == 1\n"
    taxed = "\n\ndef test_tax():\n    assert shop.tax(10, 2) == 5\n"
    repo.commit({"shop.py": f"{source}\n\ndef tax(a, b):\n    return a / b\n", "test_shop.py": tests + taxed})
    repo.write({"test_shop.py": tests})
    assert repo.check("--fast", "--only", "test-discipline").located == [("test_shop.py", 1, "test-deleted")]
    repo.write({"shop.py": source})
    assert repo.check("--fast", "--only", "test-discipline").located == []
