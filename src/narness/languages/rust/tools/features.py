"""Compiling the code that is behind a feature, with the features that include it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from narness.api import Error, Selection
from narness.languages.rust import conditions
from narness.languages.rust.cargo import Artifact, Cargo
from narness.languages.rust.diagnostics import ERROR_CODE, Diagnostic
from narness.languages.rust.packages import table
from narness.languages.rust.tools.unbuilt import Unbuilt
from narness.languages.rust.usage import FEATURES

MOST_BUILDS = 6
MOST_FEATURES = 6  # around one line; every combination is tried
NOT_THE_CODE = ("E0554", "E0463", "build-script", "manifest", "stale-lock")  # nightly, or a dependency


@dataclass(frozen=True)
class Choice:
    features: tuple[str, ...]
    keeps_the_rest: bool

    @property
    def flags(self) -> list[str]:
        named = [f"--features={','.join(self.features)}"] if self.features else []
        return named if self.keeps_the_rest else ["--no-default-features", *named]


def compile_with_features(cargo: Cargo, unbuilt: Unbuilt, built: Sequence[Artifact]) -> Iterator[Diagnostic]:
    """Tells `unbuilt` what was compiled, and why the rest was not."""
    project = cargo.job.project
    enabled = {each.package: each.features for each in built}
    tried: set[tuple[str, Choice]] = set()
    for path in list(unbuilt.lines):
        name = project.package_of(path).name
        for needs in unbuilt.needs(path):
            choice = _choose(unbuilt, path, needs, enabled.get(name, ()))
            if choice and (name, choice) not in tried and len(tried) < MOST_BUILDS:
                tried.add((name, choice))
                yield from _compile(cargo, unbuilt, path, choice, enabled.get(name, ()))


def _choose(unbuilt: Unbuilt, path: str, needs: Collection[str], enabled: Collection[str]) -> Choice | None:
    """The fewest features to add, or failing that the fewest to have alone. None if no feature helps."""
    package = unbuilt.job.project.package_of(path)
    dependencies = table(package.manifest, "dependencies")
    optional = (name for name in dependencies if table(dependencies, name).get("optional"))
    known = {*table(package.manifest, "features"), *optional}
    named = sorted(conditions.features_in(needs) & known)[:MOST_FEATURES]
    for keeps_the_rest in (True, False):
        for features in (each for size in range(len(named) + 1) for each in combinations(named, size)):
            options = unbuilt.options([*features, *(enabled if keeps_the_rest else ())])
            if not any(conditions.is_unmet(each, options) for each in needs):
                return Choice(features, keeps_the_rest)
    return None


def _compile(
    cargo: Cargo, unbuilt: Unbuilt, path: str, choice: Choice, enabled: Collection[str]
) -> Iterator[Diagnostic]:
    job, project = cargo.job, cargo.job.project
    package, label = project.package_of(path), " ".join(choice.flags)
    there = Cargo(job, Selection(chosen=((package.name, label),)))
    others = FEATURES.sub("", "\n".join(there.arguments)).split()
    kept = [f"--features={','.join(enabled)}"] if enabled and choice.keeps_the_rest else []
    switches = ("--all-features", "--no-default-features")
    there.arguments = (*(each for each in others if each not in switches), switches[1], *kept)
    named = [flag for flag in choice.flags if flag not in switches]
    # Few projects keep their tests building under every set of features.
    is_in_tests = not project.needs_tests(path) or not unbuilt.lines[path].isdisjoint(
        project.test_lines(path)
    )
    try:
        build = there.build("check", "--offline", "--keep-going", *named, *(["--all-targets"] * is_in_tests))
    except Error as error:
        if job.supervisor.objection():
            raise
        unbuilt.obstacles[path] = f"`cargo check --offline {label}` failed: {_cause(str(error))}"
        return
    faults = [each for each in build.diagnostics if each.stops_build and not each.is_lint]
    own = [each for each in faults if _is_to_blame(cargo, path, each)]
    refusals = list(filter(is_refusal, faults))
    if refusals or (faults and all(each.finding.path != path for each in own)):
        first = (refusals or faults)[0].finding  # the compiler may not have reached the file
        unbuilt.obstacles[path] = (
            f"with {label}, the build stops at {first.path}:{first.line}: {first.why[:200]}"
        )
    else:
        job.notes.append(f"also compiled with {label}")
        features = [*choice.features, *(enabled if choice.keeps_the_rest else ())]
        unbuilt.compiled(package.name, features, build.artifacts)
    for each in () if refusals else own:
        # The usual build stands, so an old fault here must not keep the other checks from running.
        edit = (job.change or {}).get(each.finding.path)
        is_written = bool(edit and each.finding.line in edit.lines)
        yield replace(
            each, finding=replace(each.finding, why=f"{each.finding.why} (with {label})", fatal=is_written)
        )


def is_refusal(fault: Diagnostic) -> bool:
    """Whether these features cannot be built here at all, as when a `compile_error!` forbids them."""
    rule, why = fault.finding.rule, fault.finding.why
    return rule in NOT_THE_CODE or (not ERROR_CODE.fullmatch(rule) and "feature" in why.lower())


def _is_to_blame(cargo: Cargo, path: str, fault: Diagnostic) -> bool:
    """A fault in another file counts only if the base, which has the same file, can show it to be old."""
    edit = (cargo.job.change or {}).get(path)
    return fault.finding.path in cargo.job.sources or bool(edit and edit.old_path and "cfg" not in edit.after)


def _cause(said: str) -> str:
    lines = said.split("\n")
    return next((line for line in lines if line.startswith("error")), lines[0])[:200]
