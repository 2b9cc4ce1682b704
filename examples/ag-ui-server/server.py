"""Serves the agent over AG-UI at POST /agent."""

import os
import socket

import uvicorn
from pydantic_ai.ui import StateDeps
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from agent import State, agent
from forms import FormAdapter
from runs import get_or_start_run


async def run_agent(request: Request) -> Response:
    response = await FormAdapter.dispatch_request(request, agent=agent, deps=StateDeps(State()), include_usage=True)
    if isinstance(response, StreamingResponse):
        # The agent starts only when `body_iterator` is read, so that of a repeated request runs nothing.
        run_input = await request.json()
        run = get_or_start_run(run_input["threadId"], run_input["runId"], response.body_iterator)
        response.body_iterator = run.replay()
    return response


cors = Middleware(
    CORSMiddleware,
    allow_origins=os.environ.get("ALLOWED_ORIGIN", "").split(),
    allow_origin_regex=r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?",
    allow_methods=["POST"],
    allow_headers=["*"],
)
app = Starlette(routes=[Route("/agent", run_agent, methods=["POST"])], middleware=[cors])

if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", int(os.environ.get("PORT", "8788"))))
    print(f"Listening at http://127.0.0.1:{listener.getsockname()[1]}/agent", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])
