"""Serves a LangGraph graph over AG-UI at POST /agent. Its tools interrupt for an approval and for a form."""

import os
from collections.abc import AsyncIterator
from typing import Annotated

import uvicorn
from ag_ui.core import BaseEvent, ResumeEntry, RunAgentInput, ToolMessage
from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from langchain.agents import create_agent
from langchain.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

APPROVAL_SCHEMA = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}, "reason": {"type": "string"}, "editedArgs": {"type": "object"}},
    "required": ["approved"],
}
ADDRESS_SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "title": "City"}}, "required": ["city"]}


@tool
def refund(amount: int, tool_call_id: Annotated[str, InjectedToolCallId]) -> str:
    """Pretends to refund an amount."""
    response = interrupt({"reason": "tool_call", "toolCallId": tool_call_id, "responseSchema": APPROVAL_SCHEMA})
    if not response.get("approved"):
        return f"The user did not approve the refund. {response.get('reason', '')}"
    return f"Refunded {response.get('editedArgs', {}).get('amount', amount)}"


@tool
def ask_address() -> str:
    """Asks the user where to deliver."""
    response = interrupt({"message": "Where shall we deliver?", "responseSchema": ADDRESS_SCHEMA})
    return str(response.get("city", "The user did not answer."))


checkpointer = InMemorySaver()
graph = create_agent(os.environ["MODEL"], tools=[refund, ask_address], checkpointer=checkpointer)


class ClientHistoryAgent(LangGraphAgent):
    """Uses the checkpoint only to resume an interrupt. Any other run starts from the messages of its request.

    The adapter otherwise keeps the turns that an edit or a regeneration has discarded, and ignores a new message that
    comes with a cancelled interrupt.
    """

    async def run(self, run_input: RunAgentInput) -> AsyncIterator[BaseEvent]:
        if not run_input.resume or run_input.messages[-1].role == "user":
            await checkpointer.adelete_thread(run_input.thread_id)
            answered_ids = {message.tool_call_id for message in run_input.messages if message.role == "tool"}
            messages = []
            for message in run_input.messages:
                messages.append(message)
                for call in getattr(message, "tool_calls", None) or []:
                    if call.id not in answered_ids:
                        messages.append(ToolMessage(id=f"{call.id}-result", tool_call_id=call.id, content="Cancelled."))
            run_input = run_input.model_copy(update={"messages": messages, "resume": None})
        async for event in super().run(run_input):
            yield event

    def _build_command_from_agui_resume(self, entries: list[ResumeEntry], **_: object) -> Command:
        """Gives each interrupt its own response, also when several are open. A cancelled one gets an empty object."""
        return Command(resume={entry.interrupt_id: {} if entry.payload is None else entry.payload for entry in entries})


app = FastAPI()
app.add_middleware(
    CORSMiddleware,
    allow_origin_regex=r"https?://(localhost|127\.0\.0\.1)(:\d+)?",
    allow_methods=["POST"],
    allow_headers=["*"],
)
# Without `emit_interrupt_outcome`, an interrupt is only a custom event, which the widget cannot answer.
agent = ClientHistoryAgent(name="agent", graph=graph, emit_interrupt_outcome=True)
add_langgraph_fastapi_endpoint(app, agent, "/agent")

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8789")))
