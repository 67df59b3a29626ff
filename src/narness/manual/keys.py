"""The reference of the configuration's keys."""

import json
from collections.abc import Iterator

from narness.gate import config_schema
from narness.gate.config_schema import EVERY_CHECKPOINT, Schema
from narness.manual import markdown

OPENING = """\
These are all the keys of `narness.toml`. [Configuration](configuration.md) shows how to use them, and
each table's name links to the page that says more. [narness.schema.json](../../narness.schema.json) holds
the same for editors. If yours uses Taplo, put a copy beside `narness.toml`, and make `#:schema
narness.schema.json` that file's first line."""


def page(schema: Schema) -> str:
    return markdown.page("Keys", OPENING, markdown.table(("Key", "Value", "Meaning"), _rows(schema)))


def _rows(schema: Schema) -> Iterator[tuple[str, str, str]]:
    meanings, tables = config_schema.meanings(), dict(config_schema.tables(schema))
    tables[EVERY_CHECKPOINT] = tables["checkpoints.format"]  # which has no keys of its own
    for name, told in meanings.items():
        parent, _, last = name.rpartition(".")
        is_list = "items" in tables[parent]["properties"].get(last, {})
        title = f"`[[{name}]]`" if is_list else f"`[{name}]`" if name else "At the top"
        yield f"**[{title}]({told['see']})**", "", ""
        for key, described in tables[name]["properties"].items():
            if key in told:
                is_required = key in tables[name].get("required", ())
                yield f"`{key}`", _value(described) + ", required" * is_required, told[key]


def _value(described: Schema) -> str:
    if "const" in described:
        return f"`{described['const']}`"
    if "enum" in described:
        kind = ", ".join(f"`{each}`" for each in described["enum"])
    elif "items" in described:
        kind = f"list of {described['items']['type']}s"
    else:
        kind = described["type"].replace("object", "table")
    return f"{kind}; default `{json.dumps(described['default'])}`" if "default" in described else kind
