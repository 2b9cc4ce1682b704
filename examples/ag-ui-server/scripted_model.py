"""Stands in for a real model, so that the server runs with no key. README.md lists what it understands."""

import asyncio
import re
from collections.abc import AsyncIterator

from pydantic_ai.messages import ModelMessage, ModelResponse, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

# The user messages whose `fail once` or `stall once` step has had its first attempt.
attempted_scripts: set[str] = set()


def results(messages: list[ModelMessage]) -> list[str]:
    parts = (part for message in messages for part in message.parts)
    return [f"{part.tool_name} said: {part.content}" for part in parts if isinstance(part, ToolReturnPart)]


def prompt_text(prompt: UserPromptPart) -> str:
    items = [prompt.content] if isinstance(prompt.content, str) else prompt.content
    return " ".join(item if isinstance(item, str) else "[file]" for item in items)


def select_step(messages: list[ModelMessage]) -> str | None:
    """Returns the step of the last user message that is due: each step before it has a response in `messages`."""
    script = ""
    steps: list[str] = []
    for message in messages:
        if isinstance(message, ModelResponse):
            steps = steps[1:]
        elif isinstance(prompt := message.parts[-1], UserPromptPart):
            script = prompt_text(prompt)
            steps = script.split("\nthen ")
    if not steps:
        return None
    if not steps[0].endswith(" once"):
        return steps[0]
    attempted_scripts.symmetric_difference_update({script})
    return steps[0].removesuffix(" once") if script in attempted_scripts else None


def reply(text: str | None, messages: list[ModelMessage]) -> str:
    match text:
        case None:
            return "\n\n".join(results(messages[-1:])) or "Done."
        case "count":
            return " ".join(str(number) for number in range(1, 101))
        case "fail" | "stall":
            return "So far so good."
        case "recap":
            return "\n\n".join(["Recap.", *results(messages)])
        case _:
            return f"You said: {text}"


async def respond(messages: list[ModelMessage], _: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
    text = select_step(messages)
    if calls := re.findall(r"^call (\S+) ?(.*)$", text or "", re.MULTILINE):
        yield {index: DeltaToolCall(name, arguments) for index, (name, arguments) in enumerate(calls)}
        return
    for word in re.split(r"(?<= )", reply(text, messages)):
        yield word
        await asyncio.sleep(0.015)
    if text == "stall":
        await asyncio.sleep(60)
    if text == "fail":
        raise RuntimeError("The scripted model failed.")


scripted_model = FunctionModel(stream_function=respond)
