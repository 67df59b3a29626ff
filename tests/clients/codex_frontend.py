"""One turn through Codex's app server, as its interactive front ends take it. Prints what they are sent.

`codex exec` will not do: it drops a hook's message for the person, and cannot approve a hook.
"""

import json
import os
import subprocess
import sys


def converse(server, prompt):
    def receive(**wanted):
        for line in server.stdout:
            print(line, end="")
            if wanted.items() <= (message := json.loads(line)).items():
                return message
        sys.exit(f"the server ended before {wanted}")

    def ask(method, **params):
        print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
        return receive(id=method)["result"]

    ask("initialize", clientInfo={"name": "test", "version": "1"})
    (listed,) = ask("hooks/list", cwds=[os.getcwd()])["data"]
    approvals = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
    ask("config/value/write", keyPath="hooks.state", value=approvals, mergeStrategy="upsert")
    thread = ask("thread/start", cwd=os.getcwd(), sandbox="workspace-write")["thread"]
    ask("turn/start", threadId=thread["id"], input=[{"type": "text", "text": prompt}])
    receive(method="turn/completed")


if __name__ == "__main__":
    *flags, prompt = sys.argv[1:]
    with subprocess.Popen(
        ["codex", "app-server", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        converse(server, prompt)
