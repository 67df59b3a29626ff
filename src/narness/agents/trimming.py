"""A tool's long output, replaced by a shorter one in the tool's own shape."""

from narness.agents.events import Answer, Event
from narness.brevity.trim import switches
from narness.system import places

ADVICE = (
    "narness trims long output, and marks each gap. Run a long command that may fail as "
    "`narness trim -- COMMAND`: it keeps the errors and the exit code."
)


def answer(event: Event) -> Answer:
    root = places.project_root(event.folder)
    if not switches.is_on_in_hooks(root) or "narness trim " in event.command:
        return Answer()
    if event.kind in ("start", "subagent"):
        return Answer(context="" if event.resumed else ADVICE)
    from narness.brevity.trim import responses
    from narness.brevity.trim.trimmer import Trimmer
    from narness.system.display import notices

    replacement = None
    try:
        trimmer = Trimmer(root, event.session)
        call = " ".join([event.command, *(path for path, _ in event.files)]).strip()
        if event.result:
            replacement = responses.trimmed(trimmer, call, *event.result)
        else:
            trimmer.observe(call)
        news = trimmer.notices
    except Exception as error:
        news = [f"the output is not trimmed: {error}"]
    return Answer(replacement=replacement, notice=notices(news))
