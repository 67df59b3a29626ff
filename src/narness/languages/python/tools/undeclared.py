"""Imports of packages that a Python project does not declare."""

from __future__ import annotations

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator

from narness.api import Job, UndeclaredImports, folders_above, join
from narness.languages.python import dependencies
from narness.languages.python.dependencies import canonical
from narness.languages.python.project import PythonProject
from narness.languages.python.tool_settings import table

IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.MULTILINE)
# The standard library of other versions, and what comes with an installer or the tests' runner.
OTHER_MODULES = """
    aifc annotationlib asynchat asyncore audioop binhex cgi cgitb chunk compression crypt distutils formatter
    imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev parser pipes profiling smtpd sndhdr spwd sunau
    symbol telnetlib test uu xdrlib pip pkg_resources setuptools pytest
"""
GIVEN = sys.stdlib_module_names | set(OTHER_MODULES.split())
MODULE_SUFFIXES = (".py", ".pyi", ".pyx", ".so", ".pyd")
# Files that may name a dependency in a form that only their own tool can read.
OTHER_LISTS = (
    r"(^|/)(setup\.(py|cfg)|tox\.(ini|toml)|noxfile\.py|Pipfile|(Docker|Container)file[^/]*|meta\.yaml)$"
    r"|(requirements|constraints|deps)[^/]*(/[^/]+)?\.(txt|in|pip)$|(^|/)(environment|conda)[^/]*\.ya?ml$"
)
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml")

Use = UndeclaredImports.Use
Verdict = UndeclaredImports.Verdict


class PythonImports(UndeclaredImports[PythonProject]):
    language = "python"

    def suspects(self, job: Job[PythonProject], path: str, text: str) -> set[str]:
        project = job.project
        listed = (each for pair in IMPORT.findall(text) for each in "".join(pair).split(","))
        names = {re.split(r"[. ]", each.strip())[0] for each in listed} - GIVEN - {""}
        tops = [project.folder, project.folder / "src"]
        return {
            name
            for name in names
            if not (name.startswith("_") or name.endswith(("_pb2", "_pb2_grpc")))  # built, and not tracked
            if not any((top / name).is_dir() or (top / f"{name}.py").is_file() for top in tops)
            if not project.declares(name)
        }

    def uses(self, job: Job[PythonProject], path: str, text: str) -> Iterator[Use]:
        if path.endswith(".pyi") or re.search(r"(?m)^# /// script$", text):  # which has its own dependencies
            return
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            module = _imports_alone(text)
        optional = re.findall(r"""(?:importorskip|find_spec)\(\s*["'](\w+)""", text)
        for use in _uses(module, is_certain=not re.search(r"sys\.(path|modules)|importorskip", text)):
            if use.package not in optional:
                yield use

    def judge(self, job: Job[PythonProject], path: str, package: str) -> Verdict | None:
        from narness.languages.python import providers

        project = job.project
        declared, texts = _declarations(project)
        if not declared or _is_own(job, path, package):
            return None
        installed = providers.Installed(project.installed_packages())
        sources, extras = installed.providers(package), providers.extras_in(texts)
        # Where the environment has a distribution, its record tells better than its name.
        guessed = declared - installed.records.keys() if sources else declared
        words = {canonical(word) for word in re.findall(r"[A-Za-z][\w.-]*", texts)}
        if (
            sources & declared
            or canonical(package) in extras
            or any(providers.may_provide(each, package) for each in guessed)
            or words & {*sources, canonical(package), providers.KNOWN.get(package)}
        ):
            return None
        name = min(sources, default=providers.KNOWN.get(package, package))
        fix = f"add `{name}` to the project's dependencies, or use what the project already has"
        locked = _locked(project)
        if sources & (installed.needed_by(declared, extras) | locked) or (
            not sources and any(providers.may_provide(each, package) for each in locked)
        ):
            why = f"the project does not declare `{package}`, and has it only while another package needs it"
            return Verdict(why, fix, False)
        if sources:
            why = f"`{package}` is installed here, but the project does not declare it: others lack it"
            # A dependency that is not installed might bring it along.
            return Verdict(
                why, fix, bool(locked) or (_required(project) or declared) <= installed.records.keys()
            )
        # Otherwise a dependency may provide it under another name, or bring it along.
        adds_some = any(each.endswith((*LOCKS, *project.manifests)) for each in job.whole_change)
        is_certain = declared <= installed.records.keys() or (bool(locked) and not adds_some)
        why = f"nothing that the project declares is known to provide `{package}`"
        return Verdict(why, f"correct the name; or make sure that the package exists, and {fix}", is_certain)


def _uses(node: ast.AST, *, is_certain: bool) -> Iterator[Use]:
    """An import under a condition, or where its failure is caught, is optional."""
    if isinstance(node, ast.Import):
        yield from (Use(each.name.partition(".")[0], node.lineno, is_certain) for each in node.names)
    elif isinstance(node, ast.ImportFrom):
        if node.module and not node.level:
            yield Use(node.module.partition(".")[0], node.lineno, is_certain)
    elif not (isinstance(node, ast.If | ast.expr) or _catches_import_errors(node)):
        is_deferred = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for child in ast.iter_child_nodes(node):
            yield from _uses(child, is_certain=is_certain and not is_deferred)


def _catches_import_errors(node: ast.AST) -> bool:
    caught = [ast.unparse(each) for each in node.items] if isinstance(node, ast.With) else []
    if isinstance(node, ast.Try):
        caught = [ast.unparse(each.type) if each.type else "Exception" for each in node.handlers]
    return any(re.search(r"(?i:import)|ModuleNotFoundError|\b(Base)?Exception\b", each) for each in caught)


def _imports_alone(text: str) -> ast.Module:
    """Of a file in newer syntax than this Python reads, or with an error, the imports at the margin."""
    code = re.sub(r"(?s)(\"{3}|'{3}).*?\1", lambda found: "\n" * found[0].count("\n"), text)
    found = (re.match(r"(?:from +(\w+)[\w.]* +import\b|import +(\w+))", line) for line in code.split("\n"))
    body: list[ast.stmt] = [
        ast.Import([ast.alias(each[1] or each[2])], lineno=line) for line, each in enumerate(found, 1) if each
    ]
    return ast.Module(body, [])


def _is_own(job: Job[PythonProject], importer: str, name: str) -> bool:
    """Any folder may be on the search path, but a package only if the importer is in it."""
    tree, above = job.tree, folders_above(importer)
    gone = (edit.old_path for edit in job.whole_change.values() if edit.old_path)
    for path in (each for each in (*tree.files, *gone) if name in each and each != importer):
        parts = path.split("/")
        for depth, part in enumerate(parts if path.endswith(MODULE_SUFFIXES) else ()):
            folder = "/".join(parts[:depth]) or "."
            is_searched = folder in above or not tree.exists(join(folder, "__init__.py"))
            if part.partition(".")[0] == name and is_searched:
                return True
    # What git ignores, and submodules.
    return any((tree.home / folder / each).exists() for folder in above for each in (name, f"{name}.py"))


def _declarations(project: PythonProject) -> tuple[set[str], str]:
    """What it and the projects around it list, and the text of all else that may name a dependency."""
    tree = project.tree
    texts: list[str] = []
    declared: set[str] = set()
    for folder in folders_above(project.path("_")):
        declared.update(dependencies.declared(type(project)(tree, folder)))
        manifest = tree.toml(join(folder, "pyproject.toml"))
        keys = (["build-system"], ["tool", "maturin"], ["tool", "tox"], ["tool", "flit"], ["tool", "rye"])
        texts += (repr(table(manifest, *each)) for each in keys)
        texts += re.findall(r"\w\[[\w, -]+\]|extras *= *\[.*?\]", tree.text(join(folder, "pyproject.toml")))
    for path in tree.files:
        if re.search(OTHER_LISTS, path) and (project.owns(path) or posixpath.dirname(path) == ""):
            texts.append(text := re.sub(r"(?m)(^|\s)#(?!egg).*", "", tree.text(path)))
            if path.endswith(("setup.py", "setup.cfg")) and "install_requires" in text:
                entries = re.findall(r"""(?m)(?:["']|^\s+)([A-Za-z][\w.-]*) *(?:["'<>=~!;\[]|$)""", text)
                declared.update(map(canonical, entries))
            elif path.endswith((".txt", ".in", ".pip")):
                declared.update(dependencies.split(line)[0] for line in text.split("\n"))
    return declared - {"", "python"}, "\n".join(texts)


def _required(project: PythonProject) -> set[str]:
    """The dependencies that every installation has."""
    listed = (table(project.pyproject, "project") or {}).get("dependencies")
    listed = listed if isinstance(listed, list) else []
    return {dependencies.split(each)[0] for each in map(str, listed) if ";" not in each}


def _locked(project: PythonProject) -> set[str]:
    from narness.languages.python import locks

    return {each.name for path in project.nearest(LOCKS)[:1] for each in locks.read(project.tree, path)}
