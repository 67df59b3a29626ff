"""ESLint's JSON, which the tools that are built on it print too."""

import json

from narness.formats.records import Problem


def read_eslint(text: str) -> list[Problem]:
    """A message with no place only says that a file is ignored."""
    try:
        return [
            Problem(
                file["filePath"],
                each["line"],
                each.get("column", 1),
                each["message"],
                each.get("ruleId") or "",
                "error" if each["severity"] == 2 else "warning",
            )
            for file in json.loads(text)
            for each in file["messages"]
            if each.get("line")
        ]
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not ESLint's: {error!r}") from None
