"""Test discipline on very long expressions, and on many tests at once."""

import pytest

pytestmark = pytest.mark.slow
LANGUAGES = {
    "test_a.py": ("pyproject.toml", "", "def test_a():\n    x = {}\n    {}\n", "assert f(x) == {}"),
    "a.test.ts": (
        "package.json",
        "{}",
        'it("a", () => {{\n  const x = {};\n  {};\n}});\n',
        "expect(f(x)).toBe({})",
    ),
    "a_test.go": (
        "go.mod",
        "module a\n",
        "package a\n\nfunc TestA(t *testing.T) {{\n\tx := {}\n\t{}\n}}\n",
        "if f(x) != {} {{ t.Fail() }}",
    ),
    "tests/a.rs": (
        "Cargo.toml",
        '[package]\nname = "a"\n',
        "#[test]\nfn a() {{\n    let x = {};\n    {};\n}}\n",
        "assert!(f(x) == {})",
    ),
}


@pytest.mark.parametrize("path", LANGUAGES)
@pytest.mark.parametrize(("operator", "terms"), [(" + ", 500), (".g().", 150)])
def test_a_long_chain_is_read(repo, path, operator, terms):
    manifest, settings, test, assertion = LANGUAGES[path]
    chain = operator.join(["y"] * terms)
    repo.commit({manifest: settings, path: test.format(chain, assertion.format(chain))})
    checked = repo.write({path: test.format(chain, "f(x)")}).check("--fast", "--only", "test-discipline")
    assert [each["rule"] for each in checked.findings] == ["test-hollow"], checked.stderr


def test_one_that_is_too_long_to_read_is_named(repo):
    repo.commit({"test_a.py": "def test_a():\n    assert f()\n"})
    repo.write({"test_a.py": f"def test_a():\n    assert {' + '.join(['y'] * 15_000)}\n"})
    checked = repo.check("--fast", "--only", "test-discipline")
    assert (checked.code, "test_a.py is nested too deeply" in checked.stderr) == (1, True)


def test_one_weakened_test_is_found_among_hundreds_that_are_rewritten(repo):
    def suite(name, weakened=None):
        return "".join(
            f"def test_{name}{n}():\n    {name} = 0\n    total = price({n}, tax({n}), 'a', 'b', 'c', 'd')\n"
            f"    assert total{'' if n == weakened else f' == {2 * n}'}\n"
            for n in range(300)
        )

    repo.commit({"test_a.py": suite("old")})
    checked = repo.write({"test_a.py": suite("new", weakened=211)}).check(
        "--fast", "--only", "test-discipline"
    )
    assert [(each["rule"], each["why"].split()[0]) for each in checked.findings] == [
        ("test-loosened", "test_old211")
    ]
