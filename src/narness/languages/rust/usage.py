"""The features, lint levels and variables with which a project's workflows and task files run cargo."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from narness.api import Invocation, carried_variables, invocations, join, within
from narness.languages.rust.packages import table
from narness.languages.rust.workspace import RustWorkspace

MENTION = r"cargo|CARGO"
PURPOSES = {"test": "test", "t": "test", "nextest": "test", "llvm-cov": "test", "clippy": "clippy"}
PURPOSES |= dict.fromkeys(("check", "c", "build", "b"), "build")
# These patterns read arguments that stand one to a line.
FEATURES = re.compile(r"^(?:--features|-F)[=\n]?(.+)", re.M)
PACKAGES = re.compile(r"^(?:--package|-p)[=\n]?(.+)", re.M)
MANIFEST_PATH = re.compile(r"^--manifest-path[=\n](.+)", re.M)
LEVELS = re.compile(r"^(?:-([AWDF])|--([awdf])(?:llow|arn|eny|orbid))[=\n]?([\w:-]+)$", re.M)
ELSEWHERE = re.compile(r"\+(nightly|beta|\$)|--target(=|$)|-Z")
PART = re.compile(r"--(test|bench|example|bin|doc|no-run)(=|$)")
UNSTABLE = re.compile(r"nightly|unstable")
NOT_CARRIED = re.compile(r"(CARGO|RUSTUP|RUSTC|RUSTDOC|LLVM|NEXTEST|MIRI)\w*|RUSTFLAGS|RUST_BACKTRACE")
DENIAL = re.compile(r"""(?:-D|--deny)["',=\s]*warnings""")
# The action denies warnings unless it is given flags of its own.
DENYING_ACTION = re.compile(r"actions-rust-lang/setup-rust-toolchain(?![\s\S]*rustflags:)")


@dataclass(frozen=True)
class Usage:
    features: tuple[str, ...] = ()  # as cargo's arguments
    variables: Mapping[str, str] = field(default_factory=dict)
    levels: tuple[str, ...] = ()  # for clippy, such as "-Aclippy::len_zero"


class Usages:
    def __init__(self, project: RustWorkspace) -> None:
        self._project = project

    def of(self, purpose: str) -> Usage:
        """The command that stands for the project's everyday tests, or for its run of clippy."""
        found = (self._best.get(each) for each in (purpose, "test", "build"))
        return next(filter(None, found), Usage())

    @cached_property
    def runs_clippy(self) -> bool:
        return bool(
            self._arguments("clippy") or re.search(r"clippy-(check|action)|(id|command): clippy", self._ci)
        )

    @cached_property
    def lints_tests(self) -> bool:
        """False if each of its own runs of clippy leaves out the tests."""
        runs = self._arguments("clippy")
        return not runs or any(
            "$" in word or word in ("--all-targets", "--tests") for run in runs for word in run
        )

    @cached_property
    def denies_warnings(self) -> bool:
        """Read from the text, since an action's input, an alias or cargo's settings may hold the flag."""
        lines = (line for line in self._ci.split("\n") if "rustdoc" not in line.lower())
        called = (" ".join([*each.words, each.variables.get("RUSTFLAGS", "")]) for each, _, _ in self._calls)
        is_by_default = DENYING_ACTION.search(self._ci) or "id: clippy" in self._ci
        return bool(is_by_default or DENIAL.search("\n".join([*lines, *called])))

    @cached_property
    def _ci(self) -> str:
        project = self._project
        workflows = sorted((project.tree.root / ".github/workflows").glob("*.y*ml"))
        names = (".cargo/config.toml", ".cargo/config", ".pre-commit-config.yaml", ".gitlab-ci.yml")
        paths = [*(f".github/workflows/{file.name}" for file in workflows), *project.nearest(names)]
        return re.sub(r"(?m)^\s*#.*", "", "\n".join(map(project.tree.text, paths)))

    def _arguments(self, purpose: str) -> list[Sequence[str]]:
        return [arguments for _, its_purpose, arguments in self._calls if its_purpose == purpose]

    @cached_property
    def _calls(self) -> list[tuple[Invocation, str, Sequence[str]]]:
        found: list[tuple[Invocation, str, Sequence[str]]] = []
        for each in invocations(self._project, MENTION):
            verb = next((word for word in each.words[1:] if not word.startswith(("+", "-", "$"))), "")
            if each.program == "cargo" and verb in PURPOSES and self._concerns(each):
                found.append((each, PURPOSES[verb], each.words[1:]))
        return found

    def _concerns(self, invocation: Invocation) -> bool:
        project = self._project
        named = MANIFEST_PATH.findall("\n".join(invocation.words))
        folder = join(invocation.folder, posixpath.dirname(named[-1])) if named else invocation.folder
        root = project.root_of(project.tree, folder)
        return root == project.root or (root is None and within(project.root, folder))

    @cached_property
    def _best(self) -> dict[str, Usage]:
        ranked = sorted(self._candidates(), key=lambda each: each[0])
        return {purpose: usage for _, purpose, usage in reversed(ranked)}

    def _candidates(self) -> Iterator[tuple[tuple[int, ...], str, Usage]]:
        """The least rank is best: it takes all, needs no service, is CI's own and asks for least."""
        packages = self._project.packages.values()
        for each, purpose, arguments in self._calls:
            own, _, passed_on = "\n".join([*arguments, ""]).partition("\n--\n")
            named = " ".join(FEATURES.findall(own)).replace(",", " ").split()
            switches = [flag for flag in ("--no-default-features", "--all-features") if flag in arguments]
            every = [name for package in packages for name in table(package.manifest, "features")]
            is_unstable = any(map(UNSTABLE.search, every if "--all-features" in switches else named))
            is_for_some = len(packages) > 1 and bool(
                PACKAGES.search(own) or each.folder != self._project.root
            )
            if any(map(ELSEWHERE.match, arguments)) or (is_unstable and "nightly" in self._ci):
                continue
            known = [name for name in named if any(package.has_feature(name) for package in packages)]
            if is_for_some or len(known) < len(named):  # a switch would then reach more than it was meant to
                switches = []
            features = (*switches, *([f"--features={','.join(known)}"] if known else []))
            levels = LEVELS.findall(passed_on) if purpose == "clippy" else []
            flags = tuple(
                f"-{(short or long).upper()}{name}" for short, long, name in levels if name != "warnings"
            )
            usage = Usage(features, self._variables(each), flags)
            rank = (
                is_for_some or any(map(PART.match, arguments)),
                each.has_services,
                not each.source.startswith((".github/", ".gitlab")),
                "--no-default-features" in switches,
                "--all-features" in switches,
                len(known),
                len(usage.variables),
            )
            yield rank, purpose, usage

    def _variables(self, invocation: Invocation) -> dict[str, str]:
        """Of RUSTFLAGS only `--cfg` counts, since any other flag would just rebuild the person's `target`."""
        variables = carried_variables(invocation, self._project.tree.root)
        options = " ".join(re.findall(r"--cfg[= ]\S+", variables.get("RUSTFLAGS", "")))
        kept = {name: value for name, value in variables.items() if not NOT_CARRIED.fullmatch(name)}
        return (
            {**kept, "RUSTFLAGS": options} if options and not re.search("loom|docsrs|miri", options) else kept
        )
