from collections.abc import Iterable, Sequence


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (head, ["---"] * len(head), *rows)
    )


def page(title: str, *blocks: str) -> str:
    notice = "<!-- Made by `python -m narness.manual`. Change the code, not this page. -->"
    return "\n\n".join([f"# {title}", notice, *filter(None, blocks)]) + "\n"
