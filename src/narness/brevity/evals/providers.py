"""Asking a model one question."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from narness.system import process
from narness.system.errors import Error

PATIENCE_SECONDS = 300


class Endpoint(NamedTuple):
    model: str
    base_url: str | None
    max_tokens: int

    def key(self, variable: str) -> str:
        """A server of one's own may need none."""
        if not (key := os.environ.get(variable) or ("none" if self.base_url else "")):
            raise Error(f"set {variable}, or use --provider claude, which needs no key")
        return key


class Reply(NamedTuple):
    text: str
    model: str
    input: int | None  # tokens, if the endpoint counts them
    output: int | None
    cut: bool


Counts = tuple[int | None, int | None]
Provider = Callable[[Endpoint, str, str], Reply]  # given the instruction, which may be empty, and the prompt


def anthropic(endpoint: Endpoint, instruction: str, prompt: str) -> Reply:
    import anthropic as sdk

    key = endpoint.key("ANTHROPIC_API_KEY")
    try:
        with sdk.Anthropic(api_key=key, base_url=endpoint.base_url, timeout=PATIENCE_SECONDS) as client:
            message = client.messages.create(
                model=endpoint.model,
                max_tokens=endpoint.max_tokens,
                system=instruction or sdk.omit,
                messages=[{"role": "user", "content": prompt}],
            )
    except sdk.AnthropicError as error:
        raise Error(f"the endpoint failed: {error}") from None
    text = "".join(block.text for block in message.content if block.type == "text")
    counts = _counts(message.usage.model_dump() if message.usage else {})
    return Reply(text, message.model, *counts, message.stop_reason == "max_tokens")


def openai(endpoint: Endpoint, instruction: str, prompt: str) -> Reply:
    import openai as sdk
    from openai.types.chat import ChatCompletionMessageParam

    messages: list[ChatCompletionMessageParam] = [{"role": "user", "content": prompt}]
    if instruction:
        messages.insert(0, {"role": "system", "content": instruction})
    key = endpoint.key("OPENAI_API_KEY")
    try:
        with sdk.OpenAI(api_key=key, base_url=endpoint.base_url, timeout=PATIENCE_SECONDS) as client:
            done = client.chat.completions.create(
                model=endpoint.model, max_completion_tokens=endpoint.max_tokens, messages=messages
            )
    except sdk.OpenAIError as error:
        raise Error(f"the endpoint failed: {error}") from None
    choice, usage = done.choices[0], done.usage
    counts: Counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
    return Reply(choice.message.content or "", done.model, *counts, choice.finish_reason == "length")


def claude(endpoint: Endpoint, instruction: str, prompt: str) -> Reply:
    """Without the person's hooks, skills and instruction files, which would reach into every arm."""
    command = ["claude", "-p", "--safe-mode", "--no-session-persistence", "--tools=", "--output-format=json"]
    command += [f"--model={endpoint.model}"] * bool(endpoint.model)
    command += [f"--append-system-prompt={instruction}"] * bool(instruction)
    supervisor = process.Supervisor(PATIENCE_SECONDS)
    supervisor.start()
    with tempfile.TemporaryDirectory() as folder:
        env = {"ANTHROPIC_BASE_URL": endpoint.base_url} if endpoint.base_url else {}
        output = process.run(
            command, Path(folder), stdin=prompt.encode(), env=env, ok=None, supervisor=supervisor
        )
    said = output.json()
    if output.code or said.get("is_error"):
        raise Error(f"claude failed: {said.get('result') or said.get('subtype')}")
    model = ", ".join(said.get("modelUsage", ())) or endpoint.model
    return Reply(
        said["result"], model, *_counts(said.get("usage", {})), said.get("stop_reason") == "max_tokens"
    )


def _counts(usage: dict[str, int | None]) -> Counts:
    """Anthropic counts cached input apart."""
    parts = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return sum(usage.get(part) or 0 for part in parts) or None, usage.get("output_tokens")


PROVIDERS: dict[str, Provider] = {"anthropic": anthropic, "openai": openai, "claude": claude}
