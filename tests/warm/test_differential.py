"""Warm and cold reports are equal, whatever happens to the tree.

WARM_TEST_STEPS sets the length of the walk, and WARM_TEST_SEED its course.
"""

import os
import shutil

import pytest

from warm_support import children, kill

STEPS = int(os.environ.get("WARM_TEST_STEPS", 0))
SHORT = {"ty": 28, "mypy": 6, "mypy-1.20": 3}
NAMES = ("a", "b", "c", "d", "e")
TYPES = ("int", "str")
SETTINGS = {
    "ty": (
        "ty.toml",
        [
            "",
            '[rules]\ninvalid-argument-type = "warn"\n',
            '[src]\nexclude = ["shop/b.py"]\n',
            '[[overrides]]\ninclude = ["shop/a.py"]\nrules = { invalid-assignment = "ignore" }\n',
        ],
    ),
    "mypy": (
        "mypy.ini",
        [
            "[mypy]\n",
            "[mypy]\ndisable_error_code = arg-type\n",
            "[mypy]\nexclude = shop/b.py\n",
            "[mypy]\nfiles = shop\n[mypy-shop.a]\nignore_errors = true\n",
        ],
    ),
}


class Walk:
    def __init__(self, repo, chance, tool):
        self.repo = repo
        self.chance = chance
        repo.install(tool)
        tool = tool.partition("-")[0]
        self.settings_file, self.settings = SETTINGS[tool]
        files = {
            ".gitignore": ".venv\nshop/generated.py\n",
            "narness.toml": f'[checkpoints.compile]\ntools = {{ python = "{tool}" }}\n',
            self.settings_file: self.settings[0],
            "shop/__init__.py": "",
            "shop/generated.py": "LIMIT: int\n",
        }
        self.commits = [repo.commit(files | {f"shop/{name}.py": self.module(name) for name in NAMES})]

    def module(self, name):
        pick = self.chance.choice
        other = pick([each for each in NAMES if each != name])
        text = (
            f"from shop.generated import LIMIT\nfrom shop.{other} import price as other\n\n\n"
            f"def price(gross: {pick(TYPES)}{pick(['', '', ', tax: int'])}) -> {pick(TYPES)}:\n"
            f"    return gross\n\n\n"
            f"def total() -> None:\n    é = '😀'; net: {pick(TYPES)} = other(LIMIT)\n"
        )
        return self.chance.encoded(text)

    def modules(self):
        found = (self.repo.root / "shop").rglob("*.py")
        return sorted(file for file in found if file.stem != "generated" and file.stat().st_size)

    def free_place(self):
        """For a module, or for a package of the same name."""
        taken = {part for file in self.modules() for part in (file.stem, file.parent.name)}
        name = self.chance.choice([each for each in (*NAMES, "f") if each not in taken] or ["f"])
        file = self.repo.root / "shop" / self.chance.choice([f"{name}.py", f"{name}/__init__.py"])
        file.parent.mkdir(exist_ok=True)
        return file

    def rewrite_unseen(self):
        self.chance.swap_a_type(self.chance.choice(self.modules()), TYPES)

    def regenerate(self):
        self.chance.swap_a_type(self.repo.root / "shop/generated.py", TYPES)

    def rewrite(self):
        file = self.chance.choice(self.modules())
        file.write_bytes(self.module(file.parent.name if file.stem == "__init__" else file.stem))

    def comment(self):
        file = self.chance.choice(self.modules())
        file.write_bytes(file.read_bytes() + b"# a remark\n")

    def break_syntax(self):
        file = self.chance.choice(self.modules())
        file.write_bytes(file.read_bytes() + b"def (:\n")

    def add_names(self):
        file, name = self.chance.choice(self.modules()), f"n{self.chance.randrange(3)}"
        added = f"\n\nclass Till:\n    def __init__(self) -> None:\n        self.{name} = price\n"
        file.write_bytes(file.read_bytes() + added.encode())

    def save_by_renaming(self):
        file = self.chance.choice(self.modules())
        shutil.copy(file, draft := file.with_suffix(".tmp"))
        self.chance.swap_a_type(draft, TYPES)
        draft.replace(file)

    def rewrite_by_another_name(self):
        """The system tells of this write only to a folder outside the work tree."""
        link = self.repo.root.parent / "link"
        link.hardlink_to(self.chance.choice(self.modules()))
        self.repo.compare()
        self.chance.swap_a_type(link, TYPES)
        link.unlink()

    def undo(self):
        self.repo.git("add", "-A")
        self.rewrite_unseen()
        self.repo.compare()
        self.repo.git("checkout", "--", ".")

    def ignore(self):
        rules = self.repo.root / ".git/info/exclude"
        rules.parent.mkdir(exist_ok=True)
        rules.write_text(self.chance.choice(["f*\n", "__init__.py\n", ""]))

    def create(self):
        self.free_place().write_bytes(self.module("f"))

    def rename(self):
        self.chance.choice(self.modules()).rename(self.free_place())

    def delete(self):
        if len(self.modules()) > 3:
            self.chance.choice(self.modules()).unlink()

    def commit(self):
        self.commits.append(self.repo.commit())

    def check_out(self):
        self.commit()
        self.repo.git("checkout", "-q", self.chance.choice(self.commits))

    def change_settings(self):
        self.commits.append(self.repo.commit({self.settings_file: self.chance.choice(self.settings)}))

    def kill_process(self):
        if pid := self.repo.status().get("pid"):
            kill(pid)

    def kill_checker(self):
        if pid := self.repo.status().get("pid"):
            kill(*children(pid))

    def steps(self):
        """Each is an edit, and half of them an upheaval before it. All kinds come up before any repeats."""
        upheavals = [self.regenerate, self.break_syntax, self.create, self.rename, self.delete]
        upheavals += [self.check_out, self.change_settings, self.kill_process, self.kill_checker]
        upheavals += [
            self.add_names,
            self.save_by_renaming,
            self.rewrite_by_another_name,
            self.undo,
            self.ignore,
        ]
        while True:
            for upheaval in self.chance.sample(upheavals, len(upheavals)):
                yield upheaval, self.rewrite
                yield self.chance.choice([(self.rewrite_unseen,), (self.regenerate, self.rewrite_unseen)])


@pytest.mark.slow
@pytest.mark.parametrize("tool", [pytest.param(tool, marks=pytest.mark.needs(tool)) for tool in SHORT])
def test_warm_and_cold_reports_are_equal(repo, chance, tool):
    walk, steps = Walk(repo, chance, tool), STEPS or SHORT[tool]
    served = failed = 0
    for number, actions in zip(range(steps), walk.steps(), strict=False):
        print(number, *(action.__name__ for action in actions))
        for action in actions:
            action()
        checked, was_warm = repo.compare(*walk.chance.choice([[], ["shop"]]))
        if not was_warm and tool.startswith("mypy-"):  # its new errors count once mypy has confirmed them
            walk.comment()
            checked, was_warm = repo.compare("shop")
        served += was_warm
        failed += bool(checked.findings)
    print(f"{tool}: {steps} steps, {served} served warm, {failed} with findings")
    assert served > steps / 2
    assert failed > steps / 4
