"""Killing narness just before a chosen write."""

KILLER = """
import os, sys

left = {skipped}


def kill(event, args):
    global left
    if event in {events!r} and str(args[0]).startswith({folder!r}):
        if not left:
            os.kill(os.getpid(), 9)
        left -= 1


sys.addaudithook(kill)
"""


def killed_at(tmp_path, folder, *events, skipped=0):
    """The variables with which Python dies at one of these audit events on a file in a folder."""
    (site := tmp_path / f"killer-{skipped}").mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(KILLER.format(skipped=skipped, events=events, folder=str(folder)))
    return {"PYTHONPATH": str(site)}
