"""A stop replays nothing when tests were only added, and still replays what could change an old test."""

import pytest

from narness.api import Tree, installed_dialects, installed_languages
from narness_test_discipline.replay.additions import only_adds

pytestmark = pytest.mark.slow

PYTHON = (
    "import pytest\nfrom shop import net\n\nclass TestNet:\n    def test_old(self):\n        assert net(2)\n"
)
SCRIPT = 'import { net } from "./shop";\ndescribe("net", () => {\n  it("old", () => { net(2); });\n});\n'
GO = 'package shop\n\nimport (\n\t"testing"\n)\n\nfunc TestOld(t *testing.T) {\n\tNet(2)\n}\n'
RUST = "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn old() { net(2); }\n}\n"

# For each language a file, then the edits that only add and the others, each as (ahead of what, the text).
EDITS = {
    "python": (
        "test_shop.py",
        PYTHON,
        [
            ("class", "@pytest.mark.parametrize('n', [1])\ndef test_new(n):\n    x = net(n)\n    assert x\n"),
            ("    def test_old", "    def test_new(self):\n        assert net(3)\n"),
            ("net\n", "gross, "),
            ("class", "import json\nLIMIT = 3\nclass TestMore:\n    def test_old(self):\n        assert 1\n"),
        ],
        [
            ("class", "@pytest.fixture(autouse=True)\ndef quiet():\n    yield\n"),
            ("class", "@pytest.fixture\ndef tmp_path():\n    yield\n"),
            ("class", "def net(n):\n    return 1\n"),
            ("class", "from fake import net\n"),
            ("class", "from fake import *\n"),
            ("class", "pytestmark = pytest.mark.skip\n"),
            ("class", "@pytest.mark.skip\n"),
            ("class", "fake = pytest.importorskip('fake')\n"),
            ("class", "def test_new():\n    shop.net = bool\n"),
            ("class", "def setup_module():\n    rig()\n"),
            ("    def test_old", "    def setup_method(self):\n        rig()\n"),
            ("    def test_old", "    __test__ = False\n"),
            ("    def test_old", "    def test_old(self):\n        pass\n"),
            ("        assert", "        return\n"),
            ("2)", "1"),
        ],
    ),
    "typescript": (
        "shop.test.ts",
        SCRIPT,
        [
            ("  it(", '  it.each([1])("new", (n) => { let x; x = net(n); expect(x).toBe(1); });\n'),
            ("describe", 'import { tax } from "./tax";\nconst rate = 2;\ndescribe("tax", () => {});\n'),
            ("net }", "gross, "),
        ],
        [
            ("  it(", '  it.only("new", () => {});\n'),
            ("  it(", "  beforeEach(() => {});\n"),
            ("  it(", "  const net = () => 1;\n"),
            ("  it(", "  return;\n"),
            ("  it(", '  it("new", () => { vi.mock("./shop"); });\n'),
            ("  it(", '  it("new", () => { shop.net = () => 1; });\n'),
            ("  it(", '  it("new", () => { shared = 1; });\n'),
            ("describe", 'import "./rig";\n'),
            ("describe", "const done = rig();\n"),
            ("describe", '// @vitest-environment jsdom\nit("new", () => {});\n'),
            ('("old', ".skip"),
            ("net(2)", "return; "),
        ],
    ),
    "go": (
        "shop_test.go",
        GO,
        [
            (
                "func TestOld",
                "// New.\nfunc TestNew(t *testing.T) {\n\tn := 1\n\tn = Net(n)\n}\n\nconst a = 1\n",
            ),
            ('\t"testing', '\t"strings"\n'),
        ],
        [
            ("func TestOld", "func TestMain(m *testing.M) {}\n"),
            ("func TestOld", "func init() {}\n"),
            ("func TestOld", "func min(a, b int) int { return 1 }\n"),
            ("func TestOld", "func (p Price) String() string { return `` }\n"),
            ("func TestOld", "var done = rig()\n"),
            ("func TestOld", "func TestNew(t *testing.T) { rate = 0 }\n"),
            ('\t"testing', '\t_ "rig"\n'),
            ("package", "//go:build ignore\n\n"),
            ("\tNet", "\tt.Skip()\n"),
        ],
    ),
    "rust": (
        "src/lib.rs",
        RUST,
        [("    #[test]", "    use std::fmt::Write;\n    #[test]\n    fn new() { assert!(net(3) > 0); }\n")],
        [
            ("    fn old", "    #[ignore]\n"),
            ("    fn old", "    fn new() {}\n"),
            ("    #[test]", "    fn net(n: u32) {}\n"),
            ("    #[test]", "    use fake::*;\n"),
            ("    #[test]", "    macro_rules! assert_eq { () => {} }\n"),
            ("    #[test]", '    #[test]\n    fn new() { std::env::set_var("A", "1"); }\n'),
            ("    use super", "    #![cfg(any())]\n"),
        ],
    ),
}


@pytest.mark.parametrize("language", EDITS)
def test_only_what_keeps_to_itself_counts_as_an_addition(language, tmp_path):
    path, old, harmless, others = EDITS[language]
    (dialect,) = installed_dialects([language])
    kind = installed_languages()[language].loaded()
    project = kind(Tree(tmp_path, tmp_path, list), ".", kind.Settings())

    def adds(place, text):
        assert place in old
        return only_adds(project, dialect, path, old, old.replace(place, text + place, 1))

    assert [edit for edit in harmless + others if adds(*edit)] == harmless
    assert only_adds(project, dialect, path, "", old)
    assert not only_adds(project, dialect, path, old, "")


def test_a_stop_replays_neither_source_nor_additions_but_the_gate_and_a_rigging_test_do(repo):
    tests = "import shop\n\ndef test_net():\n    assert shop.net(10) == 9\n"
    repo.commit(
        {
            "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
            "shop.py": "def net(price):\n    return price - 1\n",
            "test_shop.py": tests,
        }
    )

    def replay(moment="commit"):
        checked = repo.check("--only", "test-discipline", "--moment", moment)
        return next((each for each in checked.results("test-discipline") if each["tool"] == "replay"), None)

    repo.write({"shop.py": "def net(price):\n    return price - 2\n"})
    assert replay() is None

    added = "\ndef test_more():\n    assert shop.net(5) == 3\n"
    repo.write({"test_shop.py": tests + added, "test_new.py": "import shop\n" + added})
    assert replay() is None
    assert "1 test of the base replayed" in replay(moment="gate")["reason"]

    rigging = "def test_first():\n    shop.net = lambda price: 9\n\ndef test_net"
    repo.write({"test_shop.py": tests.replace("def test_net", rigging), "test_new.py": None})
    assert [each["severity"] for each in replay()["findings"]] == ["error"]
