"""Which files are code, in the languages that narness has no plugin for too."""

import os
import posixpath
import re
from contextlib import suppress

from narness.model.tree import Tree

# Markup, styles and data are left out: they are no programs.
SUFFIXES = """
    Ada: adb ads; Apex: cls trigger; Assembly: asm s; Astro: astro; AWK: awk; Batch: bat cmd; Bicep: bicep;
    C: c h; C#: cs csx razor; C++: c++ cc cpp cxx hh hpp hxx ino; Cairo: cairo; Clojure: clj cljc cljs;
    COBOL: cbl cob; CoffeeScript: coffee; Crystal: cr; CUDA: cu cuh; Cython: pxd pxi pyx; D: d; Dart: dart;
    Elixir: ex exs heex; Elm: elm; Erlang: erl hrl; F#: fs fsi fsx; Fortran: f f03 f90 f95 for; GDScript: gd;
    Gleam: gleam; Go: go; Groovy: gradle groovy; Hack: hack; Haskell: hs lhs; Haxe: hx; Idris: idr;
    Java: java; JavaScript: cjs js jsx mjs; Jsonnet: jsonnet libsonnet; Julia: jl; Jupyter: ipynb;
    Kotlin: kt kts; Lean: lean; Lisp: cl el lisp rkt scm; Lua: lua luau; Mojo: mojo; Move: move; Nim: nim;
    Nix: nix; Objective-C: m mm; OCaml: ml mli; Odin: odin; Pascal: dpr pas; Perl: pl pm; PHP: php;
    PowerShell: ps1 psm1; Protocol Buffers: proto; PureScript: purs; Python: py pyi pyw; QML: qml; R: r;
    Raku: raku; Rego: rego; ReScript: re res; Ruby: rake rb; Rust: rs; Scala: sbt sc scala;
    Shader: frag glsl hlsl metal vert wgsl; Shell: bash bats fish ksh nu sh zsh; Solidity: sol; SQL: sql;
    Starlark: bzl star; Svelte: svelte; Swift: swift; Tcl: tcl; Terraform: hcl tf; TypeScript: cts mts ts tsx;
    Vala: vala; Verilog: sv v; VHDL: vhd vhdl; Vim script: vim; Visual Basic: bas vb; Vue: vue; Vyper: vy;
    Zig: zig
"""
BY_SUFFIX = {
    f".{suffix}": name
    for name, listed in re.findall(r"(\w[^:;]*): ([^;]+)", SUFFIXES)
    for suffix in listed.split()
}
SHEBANG = re.compile(r"#! ?\S*/(?:env (?:-\S+ )*)?([a-z]+)")
INTERPRETERS = {"node": "JavaScript", "perl": "Perl", "php": "PHP", "python": "Python", "ruby": "Ruby"}
TEST_PATH = re.compile(r"(^|/)(t|e2e|testing|__tests__)/|(^|[/._-])(test|spec)s?[/._-]|(Tests?|Spec)\.\w+$")
OWN_FOLDER = ".narness/"
OWN_SCRIPT = "# Written by `narness init`"


def language_of(tree: Tree, path: str) -> str | None:
    """None for anything but code."""
    suffix = posixpath.splitext(path)[1].lower()
    if path.startswith(OWN_FOLDER):
        return None
    return BY_SUFFIX.get(suffix) if suffix else _of_script(tree, path)


def _of_script(tree: Tree, path: str) -> str | None:
    start = ""
    with suppress(OSError), open(tree.root / path, "rb") as stream:
        start = os.fsdecode(stream.read(200))
    found = SHEBANG.match(start)
    return INTERPRETERS.get(found[1], "Shell") if found and OWN_SCRIPT not in start else None


def looks_like_test(path: str) -> bool:
    """By the customs that most languages share."""
    return bool(TEST_PATH.search(path))
