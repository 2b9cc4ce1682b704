"""The agent: a model and its tools. This is the file to change."""

import asyncio
import os
from datetime import date
from typing import Literal

from ag_ui.core import StateSnapshotEvent
from pydantic import BaseModel, Field
from pydantic_ai import Agent, CallDeferred, DeferredToolRequests, RunContext, ToolReturn
from pydantic_ai.ui import StateDeps

from scripted_model import scripted_model


class State(BaseModel):
    """The state that the client sends with each run."""

    cart: list[str] = []


class Booking(BaseModel):
    name: str
    day: date
    guests: int = Field(default=2, ge=1, le=8)
    seating: Literal["inside", "terrace"] = "inside"


# The tools that the user answers in a form, each with its message and the type of its response. See forms.py.
FORMS: dict[str, tuple[str, type]] = {
    "book_table": ("Tell us about your booking.", Booking),
    "confirm_order": ("Shall I place the order?", bool),
}

# `DeferredToolRequests` lets a run end on an approval, or on a tool that the page runs.
agent = Agent(
    os.environ.get("MODEL") or scripted_model,
    deps_type=StateDeps[State],
    output_type=[str, DeferredToolRequests],
)


@agent.tool_plain
def get_weather(city: str) -> str:
    """Tells the weather in a city."""
    return f"Cloudy in {city}, 14 °C"


@agent.tool_plain(requires_approval=True)
def delete_file(path: str) -> str:
    """Pretends to delete a file."""
    return f"Deleted {path}"


@agent.tool_plain
def send_email(to: str) -> str:
    """Pretends to send an email."""
    print(f"send_email: {to}", flush=True)
    return f"Sent to {to}"


@agent.tool_plain(requires_approval=True)
async def pay(amount: int, seconds: float = 3) -> str:
    """Pretends to pay an amount. The receipt takes a number of seconds."""
    print(f"pay: {amount}", flush=True)
    await asyncio.sleep(seconds)
    return f"Paid {amount}"


@agent.tool_plain
def book_table() -> str:
    """Asks the user for the details of a booking."""
    raise CallDeferred


@agent.tool_plain
def confirm_order() -> str:
    """Asks the user whether to place the order."""
    raise CallDeferred


@agent.tool
def add_to_cart(context: RunContext[StateDeps[State]], item: str) -> ToolReturn:
    """Adds an item to the cart in the shared state."""
    state = context.deps.state
    state.cart.append(item)
    return ToolReturn(f"The cart holds: {', '.join(state.cart)}.", metadata=[StateSnapshotEvent(snapshot=state)])


@agent.tool_plain
async def wait(seconds: float) -> str:
    """Waits for a number of seconds."""
    await asyncio.sleep(seconds)
    return "Waited"
