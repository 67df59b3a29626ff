"""Warm tsc, eslint and prettier report what their commands do, whatever happens to the tree.

WARM_TEST_STEPS sets the length of the walk, and WARM_TEST_SEED its course.
"""

import os
from collections import Counter
from itertools import cycle, islice

import pytest

from typescript_support import INSTALLED, TSCONFIG, as_json, install, manifest, needs_node
from warm_support import WARM, children

pytestmark = [pytest.mark.slow, needs_node]

STEPS = int(os.environ.get("WARM_TEST_STEPS", 5))
CHECKPOINTS = "format,compile,lint"
LAUNCHERS = {
    "tsc": "typescript/bin/tsc",
    "eslint": "eslint/bin/eslint.js",
    "prettier": "prettier/bin/prettier.cjs",
}
SPY = '#!/bin/sh\n[ "$1" = --version ] || echo "{tool} $(pwd -P)" >> "{log}"\nexec node "{launcher}" "$@"\n'
NAMES = ("a", "b", "c", "d")
TYPES = ("number", "string")
# As plugins for imports do, its rule keeps what it has read.
ESLINT = """import fs from "node:fs";
import tseslint from "typescript-eslint";
import { rules, typed } from "./settings/lint.js";

let limits;
const create = (context) => ({
  Program: (node) => context.report({ node, message: (limits ??= fs.readFileSync("src/limits.ts", "utf8")) }),
});
export default [
  { ignores: fs.readFileSync("settings/ignored", "utf8").split(" ") },
  {
    files: ["src/**/*.ts"],
    languageOptions: { parser: tseslint.parser, parserOptions: typed },
    plugins: { ts: tseslint.plugin, own: { rules: { keeps: { create } } } },
    rules: { "own/keeps": 1, "ts/restrict-plus-operands": [2, { allowNumberAndString: false }], ...rules },
  },
];
"""
SETTINGS = {
    "settings/lint.js": [
        'export const typed = { project: true }, rules = { "no-debugger": 2 };\n',
        'export const typed = { projectService: true }, rules = { "no-debugger": 1 };\n',
        'export const typed = { project: ["./tsconfig.json"] }, rules = { "ts/no-unsafe-call": 2 };\n',
    ],
    "settings/ignored": ["settings", "settings src/b.ts"],
    "settings/layout.cjs": ["exports.semi = true;\n", "exports.semi = false;\n"],
    "settings/base.json": [
        as_json({"compilerOptions": {**TSCONFIG, "lib": ["es5"], "skipLibCheck": True, **more}})
        for more in ({}, {"strict": False}, {"declaration": True, "isolatedDeclarations": True})
    ],
    ".editorconfig": ["", "[*]\nindent_size = 4\n"],
    ".prettierignore": ["", "src/a.ts\n"],
}


def prepare(repo, files):
    """Commits a project whose launchers note each run of a command."""
    programs = install(repo).root / "node_modules/.bin"
    programs.unlink()
    programs.mkdir()
    for tool, launcher in LAUNCHERS.items():
        log = repo.root.parent / "cold-runs"
        (programs / tool).write_text(SPY.format(tool=tool, log=log, launcher=INSTALLED / launcher))
        (programs / tool).chmod(0o755)
    repo.commit({".gitignore": "node_modules\ngenerated.ts\n", "package.json": manifest(), **files})


def compare(repo, only, *scope):
    """The rules of the warm findings, which must equal the cold ones, and the tools that answered warm."""
    log, arguments = repo.root.parent / "cold-runs", ("--fast", "--only", only, *scope)
    log.write_text("")
    warm = repo.check(*arguments, env=WARM)
    commands = log.read_text().split("\n")
    cold = repo.check(*arguments, env={"XDG_CACHE_HOME": str(repo.root.parent / "cold-cache")})
    said = [[{**r, "seconds": None, "cached": None} for r in each.report["results"]] for each in (warm, cold)]
    assert (warm.code, said[0]) == (cold.code, said[1])
    ran = {each["tool"] for each in said[0] if each["status"] != "skipped"} & LAUNCHERS.keys()
    served = {tool for tool in ran if f"{tool} {repo.root}" not in commands}
    return {rule for _, _, rule in warm.located}, served


class Walk:
    def __init__(self, repo, chance):
        self.repo, self.chance = repo, chance
        self.settings = {path: cycle(texts) for path, texts in SETTINGS.items()}
        files = {
            "tsconfig.json": as_json({"extends": "./settings/base.json", "include": ["src"]}),
            "eslint.config.js": ESLINT,
            "prettier.config.cjs": 'module.exports = { ...require("./settings/layout.cjs") };\n',
            "narness.toml": 'exclude = ["settings", "*.config.*"]\n',
            "src/limits.ts": "export declare const MOST: number;\n",
            "src/generated.ts": "export declare const RATE: number;\n",
            **{path: next(texts) for path, texts in self.settings.items()},
            **{f"src/{name}.ts": self.module(name) for name in NAMES},
        }
        prepare(repo, files)
        repo.write({"node_modules/rates/index.d.ts": "export declare const VAT: number;\n"})

    def module(self, name):
        pick = self.chance.choice
        other = pick([each for each in NAMES if each != name])
        text = (
            f'import {{ VAT }} from "rates";\nimport {{ RATE }} from "./generated";\n'
            f'import {{ price as other }} from "./{other}";\n\n'
            f"export function price(gross: {pick(TYPES)}): {pick(TYPES)} {{\n"
            f"  {pick(['debugger;', '// é 😀'])}\n  return{pick([' ', '  '])}gross;\n}}\n\n"
            f"export const total{pick(['', ': number'])} = other(RATE) + 1;\n"
            f"export const tax: number = VAT + RATE + {self.chance.randrange(1000)};\n"
        )
        return self.chance.encoded(text)

    def modules(self):
        found = (self.repo.root / "src").rglob("*.ts")
        return sorted(file for file in found if file.stem not in ("generated", "limits"))

    def free_place(self):
        places = [self.repo.root / f"src/{name}{end}" for name in NAMES for end in (".ts", "/index.ts")]
        file = self.chance.choice([each for each in places if not each.exists()] or places)
        file.parent.mkdir(exist_ok=True)
        return file

    def rewrite(self):
        file = self.chance.choice(self.modules())
        file.write_bytes(self.module(file.parent.name if file.stem == "index" else file.stem))

    def change_unseen(self):
        self.chance.swap_a_type(self.repo.root / "src/generated.ts", TYPES)
        self.chance.swap_a_type(self.chance.choice(self.modules()), TYPES)

    def change_what_a_plugin_read(self):
        self.chance.swap_a_type(self.repo.root / "src/limits.ts", TYPES)

    def change_a_package(self):
        self.chance.swap_a_type(self.repo.root / "node_modules/rates/index.d.ts", TYPES)

    def change_settings(self):
        chosen = self.chance.sample(sorted(SETTINGS), 3)
        self.repo.commit({path: next(self.settings[path]) for path in chosen})

    def move_files(self):
        self.free_place().write_bytes(self.module("e"))
        self.chance.choice(self.modules()).unlink()
        self.chance.choice(self.modules()).rename(self.free_place())

    def steps(self):
        """Each upheaval comes up before any repeats."""
        upheavals = [self.change_unseen, self.change_what_a_plugin_read, self.change_a_package]
        upheavals += [self.change_settings, self.move_files]
        while True:
            yield from self.chance.sample(upheavals, len(upheavals))


@pytest.mark.longest
def test_warm_and_cold_reports_are_equal(repo, chance):
    walk, served, rules = Walk(repo, chance), Counter(), set()
    repo.check("--fast", "--all", "--only", CHECKPOINTS, env=WARM)
    for upheaval in islice(walk.steps(), STEPS):
        print(upheaval.__name__)
        before = set(children(repo.status()["pid"]))
        upheaval()
        walk.rewrite()
        is_edit = upheaval == walk.change_unseen  # only then against a base, which doubles the time
        found, tools = compare(repo, CHECKPOINTS, *([] if is_edit else ["--all"]))
        print("served warm:", *tools)
        served.update(tools)
        rules |= found
        if is_edit:
            assert before <= set(children(repo.status()["pid"])), "an edit took a new server"
    print(served, rules)
    assert all(served[tool] > STEPS / 2 for tool in LAUNCHERS)
    assert {"TS2322", "ts/restrict-plus-operands", "own/keeps", "unformatted"} <= rules


def test_what_a_server_cannot_match_is_left_to_the_command(repo):
    plain = 'export default [{ rules: { "no-debugger": 2 } }];\n'
    prepare(repo, {"eslint.config.js": plain, ".prettierrc": "{}\n"})
    (repo.root / ".eslintcache").write_text("[]")

    assert compare(repo.write({"a.js": "let (\n"}), "format") == ({"syntax"}, set())
    assert compare(repo.write({"a.js": "debugger;\n"}), "lint") == ({"no-debugger"}, {"eslint"})
    assert (repo.root / ".eslintcache").exists()

    repo.commit({"eslint-suppressions.json": as_json({"a.js": {"no-debugger": {"count": 1}}})})
    assert compare(repo.write({"a.js": "debugger;\nrun();\n"}), "lint") == (set(), set())
    assert "only its command applies" in repo.narness("doctor").stderr

    (repo.root / "eslint-suppressions.json").unlink()
    asks_git = 'import { execSync } from "node:child_process";\nexecSync("git status");\n'
    repo.commit({"eslint.config.js": asks_git + plain})
    assert compare(repo.write({"b.js": "debugger;\n"}), "lint") == ({"no-debugger"}, set())
    assert any("run a program" in each["why"] for each in repo.status()["cold"])


def test_a_settings_file_that_a_script_names_is_left_to_the_command(repo):
    scripts = {"lint": "eslint --config lint.js . && prettier --config layout.json --check ."}
    files = {
        "package.json": manifest(scripts=scripts),
        "lint.js": 'export default [{ rules: { "no-debugger": 2 } }];\n',
        "layout.json": '{ "semi": false }\n',
    }
    prepare(repo, files)

    assert compare(repo.write({"a.js": "debugger\n"}), "format,lint") == ({"no-debugger"}, set())


def test_what_a_plugins_thread_has_read_counts(repo):
    settings = (
        'import { once } from "node:events";\nimport { Worker } from "node:worker_threads";\n'
        'const thread = new Worker("./thread.cjs", { execArgv: [] });\n'
        'const [rule] = await once(thread, "message");\nexport default [{ rules: { [rule]: 2 } }];\n'
    )
    thread = 'require("worker_threads").parentPort.postMessage(require("fs").readFileSync("rule", "utf8"));\n'
    prepare(repo, {"eslint.config.js": settings, "thread.cjs": thread})
    for rule in ("no-debugger", "no-var"):
        repo.commit({"rule": rule})
        repo.write({f"{rule}.js": "debugger;\nvar a;\n"})
        assert compare(repo, "lint") == ({rule}, {"eslint"})
