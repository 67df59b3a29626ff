"""SARIF 2.1."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urljoin

from narness.formats.records import Problem


def read_sarif(text: str) -> list[Problem]:
    try:
        return [each for run in json.loads(text)["runs"] for each in _problems(run)]
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not SARIF: {error!r}") from None


def _problems(run: Any) -> Iterator[Problem]:
    if run.get("results") is None or not all(
        each.get("executionSuccessful", True) for each in run.get("invocations", ())
    ):
        raise ValueError("it says that the tool did not finish")
    rules = run.get("tool", {}).get("driver", {}).get("rules", [])
    by_id = {rule["id"]: rule for rule in rules}
    for result in run["results"]:
        rule = by_id.get(result.get("ruleId")) or (
            rules[result["ruleIndex"]] if rules and result.get("ruleIndex", -1) >= 0 else {}
        )
        level = result.get("level") or rule.get("defaultConfiguration", {}).get("level", "warning")
        is_suppressed = any(
            each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or ()
        )
        if result.get("kind", "fail") == "fail" and level != "none" and not is_suppressed:
            place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            region = place.get("region", {})
            yield Problem(
                _path(run, place.get("artifactLocation", {})),
                region.get("startLine", 1),
                region.get("startColumn", 1),
                _message(result["message"], rule),
                result.get("ruleId") or rule.get("id", ""),
                level,
                region.get("endLine"),
            )


def _path(run: Any, artifact: Any) -> str:
    if "uri" not in artifact and "index" in artifact:
        artifact = run["artifacts"][artifact["index"]]["location"]
    base = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {}).get("uri", "")
    return unquote(urljoin(base, artifact.get("uri", "")).removeprefix("file:").removeprefix("//"))


def _message(message: Any, rule: Any) -> str:
    template = message if message.get("text") else rule.get("messageStrings", {}).get(message.get("id"), {})
    text: str = template.get("text", "")
    for index, argument in enumerate(message.get("arguments", ())):
        text = text.replace(f"{{{index}}}", argument)
    return text
