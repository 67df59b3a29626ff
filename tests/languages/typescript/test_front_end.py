"""Vue, Svelte, oxlint, TypeScript 7 and assets, with the real tools."""

import os

import pytest

from support import CHECKOUT
from typescript_support import TSCONFIG, as_json, manifest

pytestmark = [pytest.mark.slow, pytest.mark.needs("node", "vue-tsc")]

INSTALLED = CHECKOUT / ".tools/front-end/node_modules"
OPTIONS = {**TSCONFIG, "skipLibCheck": True, "lib": ["es2022"]}
TAG = """\
<script setup lang="ts">
defineProps<{ price: number }>();
</script>

<template>
  <b>{{ price }}</b>
</template>
"""
APP = """\
<script setup lang="ts">
import Tag from "./Tag.vue";
</script>

<template>
  <Tag :price="3" />
</template>
"""
ESLINT = 'import vue from "eslint-plugin-vue";\n\nexport default vue.configs["flat/essential"];\n'
PRICE = "export function net(gross: number): number {\n  return gross / 1.2;\n}\n"


def install(repo, *programs, typescript="typescript"):
    """Give it every package, but only tsc and these programs."""
    modules = repo.root / "node_modules"
    (modules / ".bin").mkdir(parents=True)
    for entry in INSTALLED.iterdir():
        if not entry.name.startswith((".", "typescript")):
            (modules / entry.name).symlink_to(entry)
    (modules / "typescript").symlink_to(INSTALLED / typescript)
    (modules / ".bin/tsc").symlink_to(INSTALLED / typescript / "bin/tsc")
    for program in programs:
        (modules / ".bin" / program).symlink_to(INSTALLED / ".bin" / program)
    repo.commit({".gitignore": "node_modules\ndist\n.svelte-kit\n.nuxt\n"})
    return repo


def untracked(repo):
    return repo.git("ls-files", "--others", "--directory").split()


def vue_files(*tools):
    return {
        "package.json": manifest("typescript", *tools),
        "tsconfig.json": as_json({"compilerOptions": OPTIONS, "include": ["src/**/*.ts", "src/**/*.vue"]}),
        "src/Tag.vue": TAG,
        "src/App.vue": APP,
        "src/main.ts": 'import App from "./App.vue";\n\nexport default App;\n',
    }


def test_vue_tsc_finds_the_caller_that_a_component_breaks(repo):
    install(repo, "vue-tsc").commit(vue_files("vue-tsc"))
    repo.write({"src/Tag.vue": TAG.replace("number", "string")})

    checked = repo.check("--only", "compile")
    assert checked.located == [("src/App.vue", 6, "TS2322")]
    assert checked.result("compile")["existing"] == 0


def test_without_its_checker_a_component_is_named_and_blocks_nothing(repo):
    install(repo).write({**vue_files(), "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"})

    checked = repo.check("--only", "compile")
    assert (checked.code, checked.located) == (0, [])
    reasons = {each["path"]: each["reason"] for each in checked.report["unchecked"]}
    assert set(reasons) == {"src/App.vue", "src/Tag.vue"}
    assert "pnpm add --save-dev vue-tsc" in reasons["src/App.vue"]

    repo.write({"tsconfig.json": as_json({"files": [], "references": [{"path": "./.nuxt/tsconfig.json"}]})})
    checked = repo.check("--only", "compile")
    assert checked.code == 0
    assert "nuxt prepare" in checked.result("compile")["reason"]


def test_components_are_formatted_linted_and_held_to_invariants(repo):
    rule = '[[invariants]]\nid = "no-log"\nlanguage = "typescript"\npattern = "console.log($$$)"\n'
    install(repo, "prettier", "eslint").commit(
        {
            "package.json": manifest(),
            ".prettierrc": "{}\n",
            "eslint.config.js": ESLINT,
            "narness.toml": rule + 'why = "It is noise"\nfix = "Remove it"\n',
        }
    )
    script = TAG.replace(' lang="ts"', "").replace(
        "<{ price: number }>();", '(["price"]);\nconsole.log( 1 );'
    )
    waived = '<!-- narness: allow vue/require-v-for-key -- it is static -->\n  <i v-for="n in 2">{{ n }}</i>'
    repo.write(
        {
            "src/PriceTag.vue": script.replace("<b>", f'{waived}\n  <b v-for="n in 2" :id="n">'),
            "src/Other.svelte": "<p>prettier has no plugin for this</p>\n",
        }
    )

    checked = repo.check("--only", "format,lint,invariants")
    assert sorted(checked.located) == [
        ("src/PriceTag.vue", 3, "no-log"),
        ("src/PriceTag.vue", 3, "unformatted"),
        ("src/PriceTag.vue", 9, "vue/require-v-for-key"),
    ]
    assert [each["path"] for each in checked.report["unchecked"]] == ["src/Other.svelte"]


def test_sveltekit_is_checked_with_fresh_types_and_nothing_is_written(repo):
    script = '<script lang="ts">\n  let { data } = $props();\n</script>\n'
    page = script + '\n<img src="x" />\n{data.price.toFixed()}\n'
    install(repo, "svelte-check", "svelte-kit").commit(
        {
            "package.json": manifest(
                "typescript",
                "svelte-check",
                "@sveltejs/kit",
                scripts={"check": "svelte-kit sync && svelte-check"},
            ),
            "svelte.config.js": "export default {};\n",
            "tsconfig.json": as_json(
                {"extends": "./.svelte-kit/tsconfig.json", "compilerOptions": {"skipLibCheck": True}}
            ),
            "src/app.html": "%sveltekit.head%%sveltekit.body%\n",
            "src/routes/+page.ts": 'export const load = () => ({ price: "3" });\n',
            "src/routes/+page.svelte": page,
        }
    )

    checked = repo.check("--all", "--only", "compile")
    assert [(each["line"], each["rule"], each["severity"]) for each in checked.findings] == [
        (5, "a11y_missing_attribute", "warning"),
        (6, "TS2551", "error"),
    ]
    assert [each["path"] for each in checked.report["unchecked"]] == ["svelte.config.js"]  # in no tsconfig
    assert untracked(repo) == ["node_modules/"]


def test_typescript_7_builds_references_in_a_copy(repo):
    options = {**OPTIONS, "composite": True, "outDir": "dist"}
    install(repo, typescript="typescript7").commit(
        {
            "package.json": manifest("typescript", workspaces=["core", "app"]),
            "core/package.json": manifest(name="core", exports="./dist/price.js"),
            "core/tsconfig.json": as_json({"compilerOptions": options}),
            "core/price.ts": PRICE,
            "app/package.json": manifest("core", name="app"),
            "app/tsconfig.json": as_json({"compilerOptions": options, "references": [{"path": "../core"}]}),
            "app/by_name.ts": 'import { net } from "core";\nexport const total = net(12);\n',
            "app/by_path.ts": 'import { net } from "../core/price";\nexport const total = net(12);\n',
        }
    )
    (repo.root / "node_modules/core").symlink_to("../core")

    assert repo.check("--all", "--only", "compile").code == 0
    assert untracked(repo) == ["node_modules/"]

    stale = "export declare function net(gross: number): number;\n"
    repo.write(
        {"core/dist/price.d.ts": stale, "core/price.ts": PRICE.replace("number)", "number, rate: number)")}
    )
    assert repo.check("--only", "compile").located == [
        ("app/by_name.ts", 2, "TS2554"),
        ("app/by_path.ts", 2, "TS2554"),
    ]
    assert repo.read("core/dist/price.d.ts") == stale


def test_oxlint_blocks_as_the_projects_script_does_also_beside_eslint(repo):
    settings = as_json({"rules": {"eqeqeq": "error"}, "ignorePatterns": ["made"]})
    install(repo, "oxlint", "eslint", "oxfmt").commit(
        {"package.json": manifest("oxlint"), ".oxlintrc.json": settings}
    )
    repo.write(
        {"src/a.js": "debugger;\nexport var a = 1;\n", "src/made/b.js": "export const b = (c) => c == 1;\n"}
    )

    checked = repo.check("--only", "lint")
    assert (checked.code, checked.located) == (0, [("src/a.js", 1, "no-debugger")])

    repo.write(
        {
            "package.json": manifest(
                scripts={"lint": "oxlint src --fix --deny-warnings && eslint", "format": "oxfmt"}
            ),
            "eslint.config.js": 'export default [{ rules: { "no-var": "error" } }];\n',
            "elsewhere.js": "debugger  ;\n",
        }
    )
    checked = repo.check("--only", "lint")
    assert sorted(checked.located) == [("src/a.js", 1, "no-debugger"), ("src/a.js", 2, "no-var")]
    assert [each["status"] for each in checked.results("lint")] == ["failed", "failed"]
    assert repo.read("src/a.js").startswith("debugger")
    assert repo.check("--only", "format").located == [("elsewhere.js", 1, "unformatted")]
    assert repo.check("--only", "format", "--fix").code == 0
    assert repo.read("elsewhere.js") == "debugger;\n"


def test_a_missing_asset_is_located_and_one_that_a_build_provides_is_not(repo):
    uses = {
        "src/plain.js": 'import logo from "./art/logo.svg";',
        "src/query.js": 'import logo from "./art/logo.svg?raw";',
        "src/alias.js": 'import "@/art/logo.svg";',
        "src/url.js": 'new URL("./art/logo.svg", import.meta.url);',
        "src/style.css": "a { background: url(./art/logo.svg#top) }",
        "src/Logo.vue": '<template><img alt="" src="./art/logo.svg" /></template>',
    }
    settings = 'export default { resolve: { alias: { "@": path.resolve(__dirname, "src") } } };'
    files = {"package.json": manifest("vite"), "vite.config.js": settings, ".gitignore": "made/\n"}
    repo.commit({**uses, **files, "src/art/logo.svg": "<svg/>", "public/icon.svg": "<svg></svg>"})
    repo.commit({"src/old.js": 'import "./never.css";'})
    os.rename(repo.root / "src/art/logo.svg", repo.root / "src/art/mark.svg")
    fine = """
        import "virtual:uno.css";
        import "uno.css";
        import "~icons/mdi/home?raw";
        import "/icon.svg";
        import "./made/theme.css";
        import "./theme.css";
        import "@/art/mark.svg?url";
        // import "./commented.svg";
        const code = 'import "./quoted.svg"';
        const output = new URL("./report.json", import.meta.url);
        try { require("./local.json"); } catch {}
    """
    repo.write(
        {
            "src/fine.js": fine,
            "src/theme.css.ts": "",
            "src/new.js": 'import "./new.css";\nimport "@/new.png";',
        }
    )

    checked = repo.check("--only", "compile")
    expected = [*((path, 1) for path in uses), ("src/new.js", 1), ("src/new.js", 2)]
    assert sorted(checked.located) == sorted((*each, "missing-file") for each in expected)
    assert {each["severity"] for each in checked.findings} == {"error"}
    assert "src/art/mark.svg" in checked.findings[0]["fix"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"yarn.lock": ""}, "yarn add --dev oxlint"),
        ({"bun.lock": "{}"}, "bun add --dev oxlint"),
        ({"pnpm-workspace.yaml": "packages: []\n"}, "pnpm add --save-dev --workspace-root oxlint"),
    ],
)
def test_an_install_hint_names_the_projects_package_manager(repo, files, command):
    repo.write({"package.json": manifest(), ".oxlintrc.json": "{}", "a.js": "", **files})

    assert command in repo.check("--only", "lint").result("lint")["reason"]


def test_oxfmt_gets_the_settings_that_a_script_names(repo):
    package = manifest("oxfmt", scripts={"format": "oxfmt -c conf/layout.json --check src"})
    install(repo, "oxfmt").commit({"package.json": package, "conf/layout.json": as_json({"semi": False})})
    repo.write({"src/a.js": "run()\n", "src/b.js": "run()\nrun();\n"})

    assert repo.check("--only", "format").located == [("src/b.js", 2, "unformatted")]
    assert repo.check("--only", "format", "--fix").code == 0
    assert repo.read("src/b.js") == "run()\nrun()\n"
