from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import httpx

from ._results import Score
from ._server import Server, find_server
from ._steps import Json, Sandbox, Steps, T, create
from ._task import TaskInput
from ._tools import Tool, ToolForm


def _run(client: httpx.Client, steps: Steps[T]) -> T:
    try:
        request = next(steps)
        while True:
            try:
                response = client.send(request.build(client))
            except httpx.TransportError as error:
                request = steps.throw(error)
            else:
                request = steps.send(response)
    except StopIteration as done:
        result: T = done.value
        return result


class Box(Sandbox):
    """One sandbox. Close it, or use it in a `with`."""

    def __init__(self, server: Server, steps: Steps[Json]) -> None:
        self._client = httpx.Client(**server.client_options())
        try:
            super().__init__(server, _run(self._client, steps))
        except BaseException:
            self._client.close()
            raise

    def tools(self, form: ToolForm = "anthropic", *, only: Iterable[str] | None = None) -> list[Tool]:
        """Every twin's tools, by default each as its `name`, `description` and `input_schema`.

        `only` names the twins and the single tools to give.
        """
        return _run(self._client, self._tools(form, only))

    def call_tool(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Any:
        """The tool's reply, or a `Refusal`. The arguments may be JSON text, as a model writes them."""
        return _run(self._client, self._call_tool(name, arguments))

    def grade(self, answer: str | None = None) -> Score:
        """The score so far. The sandbox stays open, and nothing is stored."""
        return _run(self._client, self._score("/grade", answer))

    def keep(self, answer: str | None = None) -> Score:
        """Ends the episode, and stores it as a run under this sandbox's `id`."""
        return _run(self._client, self._score("/finalize", answer))

    def reset(self) -> None:
        """Back to the seed, with an empty tape and the same URLs."""
        _run(self._client, self._control("POST", "/reset"))

    def state(self) -> Json:
        """Each twin's state, under its name."""
        return _run(self._client, self._control("GET", "/state"))

    def tape(self) -> list[Json]:
        return _run(self._client, self._tape())

    def fork(self, at: int | None = None) -> "Box":
        """Another sandbox, as this one is now or was after that many calls."""
        return Box(self._server, self._control("POST", "/fork", at=at))

    def act(self, twin: str, person: str, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Runs an operation as a person of the seed. It is not graded as the agent's."""
        return _run(self._client, self._act(twin, person, operation, arguments))

    def advance_clock(self, seconds: int) -> None:
        _run(self._client, self._advance_clock(seconds))

    def close(self) -> None:
        try:
            _run(self._client, self._delete())
        finally:
            self._client.close()

    def __enter__(self) -> "Box":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def start(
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
) -> Box:
    """Starts an episode of a task (a path, or Markdown), or of `twins` and a `seed`.

    It lives on the server at `url` or in TWINMESH_URL, or else on one that this process starts.
    """
    server = find_server(url, api_key)
    fields = {"variant": variant, "twins": twins, "seed": seed, "clock": clock, "ttl_seconds": ttl_seconds}
    return Box(server, create(server, task, record=record, **fields))
