"""Run by Hermes's Python: plays the steps on stdin through Hermes's own loader, tools and hooks."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor


def refuse_network(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX):
        raise OSError("this test has no network")


def play(name, details):
    from hermes_cli import plugins
    from model_tools import handle_function_call

    plugins.discover_plugins()
    if name in ("write_file", "patch", "search_files"):
        return json.loads(handle_function_call(name, details, task_id="one", session_id="one"))
    if name == "terminal":  # only asked about, never run
        return plugins.get_pre_tool_call_block_message(name, details, session_id="one")
    if name == "pre_verify":
        return plugins.get_pre_verify_continue_message(**{"session_id": "one", **details})
    return plugins.invoke_hook(name, **{"session_id": "one", **details})


sys.addaudithook(refuse_network)
with ThreadPoolExecutor(1) as thread:  # as in Hermes, not the main one
    answers = {label: thread.submit(play, *step).result() for label, step in json.load(sys.stdin).items()}
print(json.dumps(answers))
