"""Serves a pydantic-ai agent through fastresponses, a third-party Responses server, at POST /v1/responses."""

import socket

import uvicorn
from fastresponses import create_app
from fastresponses.adapters.pydantic_ai import PydanticAIAdapter
from pydantic_ai import Agent
from starlette.middleware.cors import CORSMiddleware

from scripted_model import scripted_model

agent = Agent(scripted_model)


@agent.tool_plain
def get_weather(city: str) -> str:
    """Tells the weather in a city."""
    return f"Cloudy in {city}, 14 °C"


app = create_app(PydanticAIAdapter(agent))
app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["POST"], allow_headers=["*"])

if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"Listening at http://127.0.0.1:{listener.getsockname()[1]}/v1/responses", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])
