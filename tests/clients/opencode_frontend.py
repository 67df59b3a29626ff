"""One turn through OpenCode's server, as its interactive front ends take it. Prints the notice that ends it.

`opencode run` exits when the session goes idle, so narness holds its stops in another way.
"""

import json
import subprocess
import sys
from urllib.request import Request, urlopen

PATIENCE = 3  # heartbeats in a row, which come every ten seconds


def converse(url, prompt):
    def post(path, **body):
        with urlopen(
            Request(url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        ) as got:
            return json.loads(got.read() or "{}")

    with urlopen(f"{url}/event") as stream:
        session = post("/session", title="Scripted")["id"]
        post(f"/session/{session}/prompt_async", parts=[{"type": "text", "text": prompt}])
        quiet = 0
        for event in (json.loads(line[5:]) for line in stream if line.startswith(b"data:")):
            if event["type"] == "tui.toast.show":
                print(event["properties"]["message"])
                return
            quiet = quiet + 1 if event["type"] == "server.heartbeat" else 0
            if quiet == PATIENCE:
                return


if __name__ == "__main__":
    command = ["opencode", "serve", "--hostname", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            converse(next(line for line in server.stdout if "listening on" in line).split()[-1], sys.argv[1])
        finally:
            server.kill()
