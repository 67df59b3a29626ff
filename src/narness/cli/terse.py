"""`narness terse`."""

import os
from collections.abc import Sequence

from narness.brevity.terse import defaults, levels
from narness.cli.parser import Parser, Said, add_format
from narness.system import places


def main(argv: list[str]) -> int:
    parser = Parser(prog="narness terse", description="Show terse mode's default, or set it.")
    add = parser.add_argument
    add("level", nargs="?", choices=levels.LEVELS, help="for prose")
    add("--code", choices=("on", "off"), help="minimal code")
    add("--model", default="", metavar="TIER", help="only for models with this in their name, such as opus")
    add("--project", action="store_true", help="write the project's configuration, in place of your own")
    add_format(parser)
    args = parser.parse_args(argv)
    root = places.project_root(os.getcwd())
    levels.decide(root, {}, args.model)  # refuses a file that is wrong already
    values: dict[Sequence[str], object] = {}
    if args.level:
        values[("models", args.model) if args.model else ("prose",)] = args.level
    if args.code:
        values[("code",)] = args.code == "on"
    lines = []
    if values:
        defaults.save(file := defaults.file_for(root if args.project else None), values)
        lines.append(f"saved in {file}")
    mode = levels.decide(root, {}, args.model)
    lines += ["that does not apply here, since another setting comes first"] * (
        args.level not in (None, mode.prose)
    )
    lines.append(f"prose: {mode.prose}, by {mode.prose_source}")
    lines.append(f"minimal code: {'on' if mode.code else 'off'}, by {mode.code_source}")
    return Said(mode._asdict(), lines).deliver(args.format)
