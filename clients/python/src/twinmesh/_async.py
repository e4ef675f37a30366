import asyncio
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from typing import Any

import httpx

from ._results import Score
from ._server import Server, find_server
from ._steps import Json, Sandbox, Steps, T, create
from ._task import TaskInput
from ._tools import Tool, ToolForm


async def _run(client: httpx.AsyncClient, steps: Steps[T]) -> T:
    try:
        request = next(steps)
        while True:
            try:
                response = await client.send(request.build(client))
            except httpx.TransportError as error:
                request = steps.throw(error)
            else:
                request = steps.send(response)
    except StopIteration as done:
        result: T = done.value
        return result


class AsyncBox(Sandbox):
    """`Box`, for asyncio."""

    def __init__(self, server: Server, launch: Json, client: httpx.AsyncClient) -> None:
        super().__init__(server, launch)
        self._client = client

    async def tools(self, form: ToolForm = "anthropic", *, only: Iterable[str] | None = None) -> list[Tool]:
        return await _run(self._client, self._tools(form, only))

    async def call_tool(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Any:
        return await _run(self._client, self._call_tool(name, arguments))

    async def grade(self, answer: str | None = None) -> Score:
        return await _run(self._client, self._score("/grade", answer))

    async def keep(self, answer: str | None = None) -> Score:
        return await _run(self._client, self._score("/finalize", answer))

    async def reset(self) -> None:
        await _run(self._client, self._control("POST", "/reset"))

    async def state(self) -> Json:
        return await _run(self._client, self._control("GET", "/state"))

    async def tape(self) -> list[Json]:
        return await _run(self._client, self._tape())

    def fork(self, at: int | None = None) -> "Opening":
        return Opening(lambda: _open(self._server, self._control("POST", "/fork", at=at)))

    async def act(
        self, twin: str, person: str, operation: str, arguments: Mapping[str, Any] | None = None
    ) -> Any:
        return await _run(self._client, self._act(twin, person, operation, arguments))

    async def advance_clock(self, seconds: int) -> None:
        await _run(self._client, self._advance_clock(seconds))

    async def close(self) -> None:
        try:
            await _run(self._client, self._delete())
        finally:
            await self._client.aclose()

    async def __aenter__(self) -> "AsyncBox":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Opening:
    """A box on its way: `await` it, or use it in an `async with`."""

    def __init__(self, open_box: Callable[[], Awaitable[AsyncBox]]) -> None:
        self._open_box = open_box

    def __await__(self) -> Generator[Any, None, AsyncBox]:
        return self._open_box().__await__()

    async def __aenter__(self) -> AsyncBox:
        self._box = await self
        return self._box

    async def __aexit__(self, *_: object) -> None:
        await self._box.close()


async def _open(server: Server, steps: Steps[Json]) -> AsyncBox:
    client = httpx.AsyncClient(**server.client_options())
    try:
        return AsyncBox(server, await _run(client, steps), client)
    except BaseException:
        await client.aclose()
        raise


def astart(
    task: TaskInput | None = None,
    *,
    variant: int | None = None,
    twins: Sequence[str] | None = None,
    seed: Any = None,
    clock: str | None = None,
    record: bool = False,
    ttl_seconds: int | None = None,
    url: str | None = None,
    api_key: str | None = None,
) -> Opening:
    """`start`, for asyncio."""
    fields = {"variant": variant, "twins": twins, "seed": seed, "clock": clock, "ttl_seconds": ttl_seconds}

    async def open_box() -> AsyncBox:
        server = await asyncio.to_thread(find_server, url, api_key)
        return await _open(server, create(server, task, record=record, **fields))

    return Opening(open_box)
