"""From what rustc and cargo say to findings."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from narness.api import SYNTAX, Finding, Job, Project

ERROR_CODE = re.compile(r"E\d{4}")
PARSE_ERROR = re.compile(
    r"expected |unexpected |unterminated |unknown start of token|.*\b(unclosed|closing) delimiter"
)
SUMMARY = re.compile(r"aborting due to|\d+ warnings? emitted")
BOILERPLATE = re.compile(r"`#\[|`-[DWF] |for further info|to override|requested|this \w+ orig")
MANIFEST_FAULT = re.compile(
    r"failed to (parse|load) manifest|no matching package|failed to select a version"
    r"|cyclic package dependency|failed to run custom build command|Cargo\.toml:\d+|failed to parse lock file"
)
NETWORK_FAULT = re.compile(r"offline mode|failed to (download|fetch|query)")
NOISE = re.compile(r"^ *(process didn't exit|cargo:|note: ).*| \(/.*\)(?=`)|stack backtrace:(?s:.*)", re.M)
PANICS = re.compile(r'\.unwrap\(\)|\.expect\("REASON"\)')
LONGEST = 800


@dataclass(frozen=True)
class Diagnostic:
    finding: Finding
    is_lint: bool
    stops_build: bool


def from_rustc(job: Job[Project], record: dict[str, Any]) -> Diagnostic | None:
    """One of cargo's `compiler-message` records. None for a summary."""
    said = record["message"]
    text, code = said["message"], (said["code"] or {}).get("code")
    stops_build = said["level"].startswith("error")
    if SUMMARY.match(text) or not (stops_build or (said["level"] == "warning" and said["spans"])):
        return None
    is_lint = not stops_build or bool(code and not ERROR_CODE.fullmatch(code))
    primary = [span for span in said["spans"] if span["is_primary"]]
    own = (
        span
        for each in primary
        for span in _expansions(each)
        if not os.path.isabs(job.path(span["file_name"]))
    )
    span = next(own, {"file_name": record["target"]["src_path"], "line_start": 1, "column_start": 1})
    children = [child for child in said["children"] if not BOILERPLATE.match(child["message"])]
    labels = [each["label"] for each in primary if each["label"] and each["label"] not in text]
    notes = [child["message"] for child in children if child["level"] == "note" and not child["spans"]]
    helps = [_help(child) for child in children if child["level"] == "help"]
    rule = code or ("warning" if is_lint else SYNTAX if PARSE_ERROR.match(text) else "build")
    finding = Finding(
        job.path(span["file_name"]),
        span["line_start"],
        rule,
        why=_brief("; ".join([text, *labels[:1], *notes[:2]])),
        fix=_brief("; or ".join(helps[:2])) or _advice(job, rule, text, said["spans"]),
        column=span["column_start"],
        end_line=span.get("line_end"),
        fatal=not is_lint,
    )
    return Diagnostic(finding, is_lint, stops_build)


def from_cargo(job: Job[Project], stderr: str) -> Finding | None:
    """A fault in the project that stopped cargo itself. None if the fault lies elsewhere."""
    start = re.search(r"^error", stderr, re.M)
    said = NOISE.sub("", stderr[start.start() if start else 0 :]).replace(f"{job.tree.root}/", "")
    if "--locked was passed" in said:
        why = "Cargo.lock does not match the manifests"
        fix = "run `cargo update --workspace`, and keep the new Cargo.lock in the change"
        return Finding(
            job.project.path("Cargo.lock"), 1, "stale-lock", why, fix, identity="stale", fatal=True
        )
    if not MANIFEST_FAULT.search(said) or NETWORK_FAULT.search(said):
        return None
    if at := re.search(r"--> (.*Cargo\.toml):(\d+):(\d+)", said):
        why, fix = said.split("\n")[0].removeprefix("error: "), "correct the manifest's TOML at this place"
        return Finding(job.path(at[1]), int(at[2]), "manifest", why, fix, column=int(at[3]), fatal=True)
    named = [path for path in re.findall(r"`([^`]*Cargo\.toml)`", said) if job.tree.exists(path)]
    path, why = named[-1] if named else job.project.path("Cargo.toml"), _brief(said.removeprefix("error: "))
    if "custom build command" in said:
        fix = "mend the build script, or install what it needs; `cargo check -vv` shows all that it printed"
        return Finding(path, 1, "build-script", why, fix, identity="build-script", fatal=True)
    return Finding(path, 1, "manifest", why, "correct the manifest's entry that cargo names", fatal=True)


def _expansions(span: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A span, then the macro calls that produced it."""
    yield span
    if span["expansion"]:
        yield from _expansions(span["expansion"]["span"])


def _help(child: dict[str, Any]) -> str:
    written = (span["suggested_replacement"] or "" for span in child["spans"])
    code = [f"`{text.strip()}`" for text in written if text.strip()]
    advice = f"{child['message']}: {', '.join(code[:3])}" if code else str(child["message"])
    # Taken as it stands, such advice would break the rule `no-unwrap`.
    return f"{advice} (outside tests, handle the failure instead)" if PANICS.search(advice) else advice


def _advice(job: Job[Project], rule: str, text: str, spans: list[dict[str, Any]]) -> str:
    """For a diagnostic with no help of its own."""
    if text.startswith("cannot find"):
        return "import it, define it, or correct its name"
    if rule == "dead_code":
        return "use it, or delete it"
    if rule.startswith("clippy::"):
        return f"rewrite it as `cargo clippy --explain {rule.removeprefix('clippy::')}` shows"
    related = [
        f"{job.path(span['file_name'])}:{span['line_start']} ({span['label']})"
        for span in spans
        if span["label"] and not span["is_primary"]
    ]
    alone = "change the code here; `cargo check --all-targets` shows it in context"
    advice = f"change this, or {' or '.join(related[:2])}" if related else alone
    if rule == SYNTAX:
        advice = "complete or remove the construct" + (
            f"; see {related[0]}" if related else " that ends here"
        )
    return f"{advice}; `rustc --explain {rule}` has examples" if ERROR_CODE.fullmatch(rule) else advice


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} ... {text[-LONGEST // 2 :]}"
