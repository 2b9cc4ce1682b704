"""Deduplicates runs by id: a browser repeats a POST when a reused connection fails."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator

Chunk = str | bytes | memoryview

# AG-UI stops a run by disconnecting. The run pauses at once, and is cancelled unless a repeat joins within this time.
REJOIN_TIMEOUT_SECONDS = 2
# How long a finished run can be replayed.
RETENTION_SECONDS = 60


class Run:
    """Records the chunks of one response, for any number of clients."""

    def __init__(self, source: AsyncIterable[Chunk]) -> None:
        self._chunks: list[Chunk] = []
        self._client_count = 0
        self._has_client = asyncio.Event()
        self._changed = asyncio.Event()
        self.task = asyncio.create_task(self._record(source))
        self.task.add_done_callback(lambda _: self._changed.set())
        self._schedule_cancel()

    async def replay(self) -> AsyncIterator[Chunk]:
        """Yields every chunk of the run, past and future."""
        self._client_count += 1
        self._has_client.set()
        self._cancel_timer.cancel()
        try:
            index = 0
            while index < len(self._chunks) or not self.task.done():
                if index < len(self._chunks):
                    yield self._chunks[index]
                    index += 1
                else:
                    self._changed.clear()
                    await self._changed.wait()
        finally:
            self._client_count -= 1
            if self._client_count == 0:
                self._has_client.clear()
                self._schedule_cancel()

    async def _record(self, source: AsyncIterable[Chunk]) -> None:
        async for chunk in source:
            self._chunks.append(chunk)
            self._changed.set()
            await self._has_client.wait()

    def _schedule_cancel(self) -> None:
        self._cancel_timer = asyncio.get_running_loop().call_later(REJOIN_TIMEOUT_SECONDS, self.task.cancel)


runs: dict[tuple[str, str], Run] = {}


def get_or_start_run(thread_id: str, run_id: str, source: AsyncIterable[Chunk]) -> Run:
    """Returns the run with these ids. Reads `source` only if there is none."""
    key = (thread_id, run_id)
    if key not in runs:
        runs[key] = Run(source)
        runs[key].task.add_done_callback(lambda task: task.get_loop().call_later(RETENTION_SECONDS, runs.pop, key))
    return runs[key]
