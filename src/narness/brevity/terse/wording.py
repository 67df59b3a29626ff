"""What an agent is told of terse mode."""

from narness import skills
from narness.brevity.terse.levels import Mode

HINTS = {"brief": "no filler", "terse": "fragments are fine", "ultra": "fragments and abbreviations"}


def prose(level: str) -> str:
    """The skill, without the other levels."""
    lines = skills.body("narness-terse").splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("- Level") or f"Level {level}:" in line)


def code() -> str:
    return skills.body("narness-minimal-code")


def introduction(mode: Mode) -> str:
    return "\n\n".join([prose(mode.prose)] * (mode.prose != "off") + [code()] * mode.code)


def change(before: Mode, after: Mode) -> str:
    parts = []
    if after.prose != before.prose:
        parts.append(
            "Terse mode is off for prose: write normally." if after.prose == "off" else prose(after.prose)
        )
    if after.code != before.code:
        parts.append(code() if after.code else "Minimal code is off.")
    return "\n\n".join(parts)


def reminder(mode: Mode) -> str:
    parts = [f"level {mode.prose}, answer first, {HINTS[mode.prose]}"] if mode.prose in HINTS else []
    parts += ["write minimal code"] * mode.code
    return f"Terse mode: {'; '.join(parts)}. Keep code and errors exact." if parts else ""


def notice(mode: Mode) -> str:
    state = f"prose {mode.prose}, minimal code {'on' if mode.code else 'off'}"
    undo = ' "Normal mode" ends it.' * mode.is_on
    return f"narness: terse mode for this session: {state}.{undo}\n"
