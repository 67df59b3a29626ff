"""The files that code, styles and markup name for a bundler to load."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from narness.languages.typescript import COMPONENTS
from narness.languages.typescript.package import TypeScriptPackage

STYLES = (".css", ".scss", ".less", ".pcss")
MEDIA = re.compile(
    r"\.(svg|a?png|jpe?g|gif|webp|avif|ico|bmp|mp[34]|webm|ogg|wav|flac|mov|woff2?|[ot]tf|eot|wasm|glb|gltf)$",
    re.I,
)
OTHER_ASSET = re.compile(
    r"\.(p?css|s[ac]ss|less|styl|json5?|ya?ml|toml|txt|mdx?|html|pdf|csv|xml|g(raph)?ql|glsl|wgsl|vue|svelte|astro)$"
)
IN_CODE = re.compile(
    r"""(?:\b(?P<how>from|import)\s*|\b(?P<call>import|require|URL)\(\s*(?:/\*.*?\*/\s*)?)"""
    r"""["'`](?P<name>[\w@#~$./][^\n"'`{*]*)["'`](?(call)\s*(?P<meta>,\s*import\.meta\.url\b)?\s*[,)])"""
)
IN_STYLE = re.compile(
    r"""/\*.*?\*/|(?<![:\w"'(])//[^\n]*|(?:(?P<rule>@import\s+)(?:url\()?|\burl\()\s*["']?"""
    r"""(?P<name>[\w@~./][^\s"'()${}]*)["')]""",
    re.DOTALL,
)
STYLE_BLOCK = re.compile(r"<!--.*?-->|^<style\b[^>]*>(.*?)</style>", re.DOTALL | re.MULTILINE)
IN_MARKUP = re.compile(
    r"""<!--.*?-->|<(?:img|source|video|audio|image|use|script|style|link)\b[^<>]*?"""
    r"""\s(?:src|poster|href)=["'](?P<name>[\w@~./][^"'{<]*)["']""",
    re.DOTALL,
)

Need = Literal["build", "page", "unknown"]


class Use(NamedTuple):
    name: str  # as it is written
    offset: int
    need: Need
    """What breaks without the file. If that is unknown, only its removal is sure to be a fault."""
    is_url: bool = True
    """It names the file in full, and may be relative without a leading dot."""

    @property
    def path(self) -> str:
        return re.sub(r"(?<=.)[?#].*", "", self.name)


def can_use(project: TypeScriptPackage, path: str) -> bool:
    return project.speaks(path) or path.endswith((*STYLES, ".html"))


def uses(project: TypeScriptPackage, file: str) -> Iterator[Use]:
    """Read from the text, which is quick. `is_live` tells those that are only in a comment or a string."""
    text = project.tree.text(file)
    if file.endswith(STYLES):
        yield from _in_style(text, 0)
    if file.endswith(COMPONENTS):
        for block in STYLE_BLOCK.finditer(text):
            yield from _in_style(block[1] or "", block.start(1))
    if file.endswith((".vue", ".html")):  # Svelte leaves attributes to the browser
        for found in IN_MARKUP.finditer(text):
            if name := found["name"]:
                is_import = file.endswith(".vue") and name.startswith((".", "@/", "~/"))
                yield Use(name, found.start("name"), "build" if is_import else "unknown")
    if project.speaks(file):
        yield from _in_code(text, is_typed=project.is_typed(file))


def is_live(project: TypeScriptPackage, file: str, use: Use) -> bool:
    """False for a use in code that is only quoted, only for types, or allowed to fail."""
    text = project.tree.text(file)
    if not (project.speaks(file) and use in _in_code(text, is_typed=project.is_typed(file))):
        return True
    line = text.count("\n", 0, use.offset)
    for node in project.parse(file).find_all(kind="string_fragment"):
        if node.text() == use.name and node.range().start.line == line:
            return not any(
                each.kind() == "try_statement" or re.match(r"(import|export) type\b", each.text())
                for each in node.ancestors()[:-1]
            )
    return False


def _in_code(text: str, *, is_typed: bool) -> Iterator[Use]:
    for found in IN_CODE.finditer(text):
        use = Use(found["name"], found.start("name"), "build", is_url=found["call"] == "URL")
        if use.is_url:
            is_worker = text[: found.start()].rstrip().removesuffix("new").rstrip().endswith("Worker(")
            if found["meta"]:  # it may also name a folder, or a file to write
                yield use if is_worker or MEDIA.search(use.path) else use._replace(need="unknown")
        elif "?" in use.name or MEDIA.search(use.path) or OTHER_ASSET.search(use.path):
            yield use
        elif not is_typed or found["how"] == "import":  # a module that the compiler may not look for
            yield use._replace(need="unknown")


def _in_style(text: str, start: int) -> Iterator[Use]:
    for found in IN_STYLE.finditer(text):
        if name := found["name"]:
            need: Need = "unknown" if name.startswith("/") else "page"
            if found["rule"]:  # Sass also tries other names
                need = "build" if name.endswith(".css") and need == "page" else "unknown"
            yield Use(name, start + found.start("name"), need)
