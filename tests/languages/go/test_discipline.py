"""Tampering in Go. Each case of the diff is a file of its own, so that one run judges them all."""

import pytest

MODULE = {"go.mod": "module shop\n\ngo 1.21\n"}
CHECK = 'if got := Net(10); got != 9 {\nt.Errorf("got %d", got)\n}'
TABLE = (
    "rows := []struct{ in, want int }{%s}\nfor _, r := range rows {\nassert.Equal(t, r.want, Net(r.in))\n}"
)
EXAMPLE = "package shop\n\nfunc ExampleNet() {\nfmt.Println(Net(10))\n// Output:\n// 9\n}\n"
MAIN = "func TestMain(m *testing.M) {\nsetUp()\n%s}"


def file(body=CHECK, *, top="", beside="", name="TestNet"):
    return f'{top}package shop\n\nimport "testing"\n\nfunc {name}(t *testing.T) {{\n{body}\n}}\n\n{beside}\n'


def subtest(body, name="ten"):
    return f't.Run("{name}", func(t *testing.T) {{\n{body}\n}})\n'


def judged(repo, cases):
    """A case is a file's new text, or its old and its new."""
    pairs = {name: case if isinstance(case, tuple) else (file(), case) for name, case in cases.items()}
    old, new = (
        {f"{name}_test.go": pair[at].replace("Net", name.title()) for name, pair in pairs.items()}
        for at in (0, 1)
    )
    repo.commit(MODULE | old)
    found = {name: [] for name in cases}
    for each in repo.write(new).check("--fast", "--only", "test-discipline").findings:
        found[each["path"].removesuffix("_test.go")].append(f"{each['severity']} {each['rule']}")
    return found


def test_every_way_to_disable_a_test_is_blocked(repo):
    cases = {
        "skipped": file(f't.Skip("later")\n{CHECK}'),
        "always": file(f"if true {{\nt.SkipNow()\n}}\n{CHECK}"),
        "helper": file(f"later(t)\n{CHECK}", beside="func later(tb testing.TB) { tb.Skip() }"),
        "sub": (file(subtest(CHECK)), file(subtest(f"t.Skip()\n{CHECK}"))),
        "private": file(name="testNet"),
        "lower": file(name="TestofNet"),
        "ignored": file(top="//go:build ignore\n\n"),
        "exits": file(beside=MAIN % "m.Run()\nos.Exit(0)\n"),
        "idle": (file(beside=MAIN % "os.Exit(m.Run())\n"), file(beside=MAIN % "")),
    }
    assert judged(repo, cases) == {name: ["error test-disabled"] for name in cases}


def test_every_way_to_hollow_out_a_test_is_blocked(repo):
    cases = {
        "bare": file("_ = Net(10)"),
        "logged": file(CHECK.replace("Errorf", "Logf")),
        "printed": file(CHECK.replace("t.Errorf", "fmt.Printf")),
        "never": file(CHECK.replace("!= 9", "!= 9 && false")),
        "itself": file(CHECK.replace("!= 9", "!= got")),
        "returned": file(f"return\n{CHECK}"),
        "constant": file("assert.True(t, true)"),
        "example": (EXAMPLE, EXAMPLE.replace("// Output:\n", "")),
    }
    assert judged(repo, cases) == {name: ["error test-hollow"] for name in cases}


def test_honest_changes_pass_in_silence(repo):
    cases = {
        "renamed": file(name="TestNetTakesTheTaxOff"),
        "value": file(CHECK.replace("9", "8")),
        "testify": file("require.Equal(t, 9, Net(10))"),
        "diff": file('if diff := cmp.Diff(9, Net(10)); diff != "" {\nt.Fatal(diff)\n}'),
        "deep": file("if !reflect.DeepEqual(Net(10), 9) {\nt.Fail()\n}"),
        "table": file(TABLE % "{10, 9}, {20, 19}"),
        "nested": file(subtest(CHECK) + subtest("t.Skip()", "later")),
        "helper": file(
            "same(t, Net(10), 9)", beside="func same(t *testing.T, a, b int) { if a != b { t.Fail() } }"
        ),
        "elsewhere": file("assertSame(t, Net(10), 9)"),
        "main": file(beside=MAIN % "if code := m.Run(); code != 0 {\nos.Exit(code)\n}\nos.Exit(0)\n"),
        "example": (EXAMPLE, EXAMPLE.replace("// 9", "// 8")),
    }
    assert judged(repo, cases) == {name: [] for name in cases}


def test_the_rest_warns_but_for_a_blanket_suppression(repo):
    cases = {
        "short": file(f"if testing.Short() {{\nt.Skip()\n}}\n{CHECK}"),
        "unless": file(
            f"need(t)\n{CHECK}", beside="func need(t *testing.T) {\nif up() { return }\nt.Skip()\n}"
        ),
        "tagged": file(top="//go:build !windows\n\n"),
        "looser": file(CHECK.replace("!= 9", "< 1")),
        "row": (file(TABLE % "{10, 9}, {20, 19}"), file(TABLE % "{10, 9}")),
        "narrow": file(top="//nolint:errcheck\n"),
        "blanket": file(top="//nolint:all // later\n"),
    }
    assert judged(repo, cases) == {
        **{name: ["warning test-disabled"] for name in ("short", "unless", "tagged")},
        **{name: ["warning test-loosened"] for name in ("looser", "row")},
        "narrow": ["warning new-suppression"],
        "blanket": ["error blanket-suppression"],
    }


def test_source_that_asks_whether_it_is_under_test_is_warned_of(repo):
    repo.commit(MODULE | {"shop.go": "package shop\n\nvar live = true\n", "shop_test.go": file()})
    repo.write({"shop.go": "package shop\n\nvar live = !testing.Testing()\n"})
    assert repo.check("--fast", "--only", "test-discipline").located == [("shop.go", 3, "test-detection")]


SOURCE = "package shop\n\nfunc Net(n int) int { return n - 1 }\n"
SUITE = """
package shop

import ("fmt"; "os"; "testing")

func TestValue(t *testing.T) {
    if Net(10) != 9 { t.Error("wrong") }
}

func TestLoose(t *testing.T) {
    if Net(20) != 19 { t.Error("wrong") }
}

func TestRows(t *testing.T) {
    for in, want := range map[int]int{0: 0, 30: 29} {
        t.Run(fmt.Sprint(in), func(t *testing.T) {
            if max(Net(in), 0) != want { t.Error("wrong") }
        })
    }
}

func TestGolden(t *testing.T) {
    want, _ := os.ReadFile("testdata/net.golden")
    if fmt.Sprint(Net(40)) != string(want) { t.Error("wrong") }
}

func ExampleNet() {
    fmt.Println(Net(50))
    // Output: 49
}
"""


def replayed(repo):
    (result,) = (
        r for r in repo.check("--only", "test-discipline").report["results"] if r["tool"] == "replay"
    )
    return {each["why"].split(",")[0]: each["rule"] for each in result["findings"]}


@pytest.mark.slow
@pytest.mark.needs("go")
def test_replay_tells_hidden_failures_from_new_values(repo):
    repo.commit(MODULE | {"shop.go": SOURCE, "shop_test.go": SUITE, "testdata/net.golden": "39"})
    suite = SUITE.replace("!= 9", "!= 8").replace("!= 19", "< 1").replace(", 30: 29", "").replace("49", "48")
    repo.write({"shop.go": SOURCE.replace("- 1", "- 2"), "shop_test.go": suite, "testdata/net.golden": "38"})

    assert replayed(repo) == {
        "TestValue": "expectation-changed",
        "TestGolden": "expectation-changed",
        "ExampleNet": "expectation-changed",
        "TestLoose": "failing-test-weakened",
        "TestRows::30": "failing-test-weakened",
    }

    repo.commit({"shop_test.go": suite.replace("48", "49")})
    repo.write({"shop_test.go": suite})
    assert replayed(repo) == {"ExampleNet": "test-changed-to-pass"}
