"""A model on loopback that plays back a script, and a client run against it.

It is a program so that the two can share a network namespace. It reads the run from stdin and prints the
outcome, both as JSON. A turn is either text or a tool call, as [name, input].
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

LAST_WORD = "All done."
CLIENT_SECONDS = 240


def anthropic(turn):
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": turn[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(turn):
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    else:
        name, given = turn
        call = {"name": name, "call_id": f"call_{uuid4().hex}"}
        if isinstance(given, str):
            item = {"type": "custom_tool_call", **call, "input": given}
        else:
            item = {"type": "function_call", **call, "arguments": json.dumps(given)}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": f"resp_{uuid4().hex}", "usage": usage}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def chat_completions(turn):
    if isinstance(turn, str):
        delta, reason = {"content": turn}, "stop"
    else:
        function = {"name": turn[0], "arguments": json.dumps(turn[1])}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
    return [{"id": uuid4().hex, "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}]


def google(turn):
    part = {"text": turn} if isinstance(turn, str) else {"functionCall": {"name": turn[0], "args": turn[1]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


ROUTES = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/v1/chat/completions": chat_completions,
    ":streamGenerateContent": google,
}


class Model(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        """It is the client's proxy too, so a request for any other address ends here."""
        if not self.path.startswith("/"):
            self.server.strays.append(self.path)
        self.send_error(404)

    do_GET = do_CONNECT

    def do_POST(self):
        if not self.path.startswith("/"):
            self.do_CONNECT()
            return
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        api = next((api for end, api in ROUTES.items() if self.path.partition("?")[0].endswith(end)), None)
        # An agent's requests hold its subagent's prompt too, so the first script that fits is the one.
        prompt = next((prompt for prompt in self.server.scripts if prompt in body), None)
        if not (api and prompt):
            self.send_error(404)
            return
        self.server.requests[prompt].append(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(next(self.server.scripts[prompt], LAST_WORD)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def play(scripts, command, env):
    """`scripts` has the turns for each prompt. In the command and the environment, {url} is the model's."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.scripts = {prompt: iter(turns) for prompt, turns in scripts.items()}
        server.requests = {prompt: [] for prompt in scripts}
        server.strays = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        done = subprocess.run(
            [word.replace("{url}", url) for word in command],
            env={name: value.replace("{url}", url) for name, value in env.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=CLIENT_SECONDS,
        )
    return {
        "code": done.returncode,
        "output": done.stdout,
        "requests": server.requests,
        "strays": server.strays,
    }


if __name__ == "__main__":
    json.dump(play(**json.load(sys.stdin)), sys.stdout)
