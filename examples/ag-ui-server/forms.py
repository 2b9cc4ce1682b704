"""Forms: a tool that raises `CallDeferred` ends the run with an interrupt, and the user's response is its result."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from ag_ui.core import BaseEvent, Interrupt, RunFinishedEvent, RunFinishedInterruptOutcome, ToolCallStartEvent
from pydantic import TypeAdapter
from pydantic_ai import DeferredToolResults
from pydantic_ai.ui import NativeEvent, OnCancelFunc, OnCompleteFunc
from pydantic_ai.ui.ag_ui import AGUIAdapter

from agent import FORMS

INTERRUPT_PREFIX = "form:"


class FormAdapter(AGUIAdapter[Any, Any]):
    """Adds an interrupt with a `responseSchema` for each call of a tool in `FORMS`."""

    async def transform_stream(
        self,
        stream: AsyncIterator[NativeEvent],
        on_complete: OnCompleteFunc[BaseEvent] | None = None,
        on_cancel: OnCancelFunc[BaseEvent] | None = None,
    ) -> AsyncIterator[BaseEvent]:
        interrupts: list[Interrupt] = []
        async for event in super().transform_stream(stream, on_complete, on_cancel):
            if isinstance(event, ToolCallStartEvent) and event.tool_call_name in FORMS:
                message, response_type = FORMS[event.tool_call_name]
                interrupt = Interrupt(
                    id=f"{INTERRUPT_PREFIX}{event.tool_call_name}:{event.tool_call_id}",
                    reason="input_required",
                    message=message,
                    tool_call_id=event.tool_call_id,
                    response_schema=TypeAdapter(response_type).json_schema(),
                )
                interrupts.append(interrupt)
            elif isinstance(event, RunFinishedEvent) and interrupts:
                approvals = event.outcome.interrupts if isinstance(event.outcome, RunFinishedInterruptOutcome) else []
                event.outcome = RunFinishedInterruptOutcome(interrupts=[*approvals, *interrupts])
            yield event

    @cached_property
    def deferred_tool_results(self) -> DeferredToolResults | None:
        entries = self.run_input.resume or []
        if not entries:
            return None
        approvals = [entry for entry in entries if not entry.interrupt_id.startswith(INTERRUPT_PREFIX)]
        approval_input = self.run_input.model_copy(update={"resume": approvals})
        results = AGUIAdapter(self.agent, approval_input).deferred_tool_results or DeferredToolResults()
        for entry in entries:
            if entry not in approvals:
                _, tool_name, call_id = entry.interrupt_id.split(":", 2)
                if entry.status == "resolved":
                    results.calls[call_id] = str(TypeAdapter(FORMS[tool_name][1]).validate_python(entry.payload))
                else:
                    results.calls[call_id] = "The user did not answer."
        return results
