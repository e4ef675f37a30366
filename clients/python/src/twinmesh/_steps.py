"""What each method sends and makes of the replies, with no I/O, so that sync and async share it."""

import json
import re
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import httpx

from ._attachments import read_attachment
from ._errors import TwinmeshError
from ._results import Refusal, Score
from ._server import Server
from ._task import TaskInput, task_fields
from ._tools import Tool, Toolbox, ToolForm

T = TypeVar("T")
Json = dict[str, Any]

PAUSE_AFTER_SECONDS = 30
"""A long move of the clock is made in several requests, so that none times out here or at a proxy."""


class Request(NamedTuple):
    method: str
    url: str
    token: str
    body: Json | bytes | None = None

    def build(self, client: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        kind = "octet-stream" if isinstance(self.body, bytes) else "json"
        headers = {"authorization": f"Bearer {self.token}", "content-type": f"application/{kind}"}
        # As ASCII, since a model's text may hold half of a surrogate pair.
        content = json.dumps(self.body) if isinstance(self.body, dict) else self.body
        return client.build_request(self.method, self.url, headers=headers, content=content)


Steps = Generator[Request, httpx.Response, T]
"""Yields requests, and is sent each reply or thrown its `httpx.TransportError`."""


def _send(
    server: Server, method: str, path: str, upload: bytes | None = None, /, **fields: Any
) -> Steps[httpx.Response]:
    given = {name: value for name, value in fields.items() if value is not None}
    url = f"{server.url}/control/v1{path}"
    try:
        if method == "POST":
            response = yield Request(method, url, server.api_key, given)
        else:
            response = yield Request(method, str(httpx.URL(url, params=given)), server.api_key, upload)
    except httpx.TransportError as error:
        raise _unreachable(server.url, error) from error
    if response.is_success:
        return response
    try:
        refusal = response.json()["error"]
        failure = TwinmeshError(refusal["message"], refusal["code"], refusal.get("details"))
    except (ValueError, KeyError, TypeError):
        failure = TwinmeshError(
            f"{server.url} answered HTTP {response.status_code}. Is it a twinmesh server?"
        )
    raise failure


def _unreachable(url: str, error: Exception) -> TwinmeshError:
    return TwinmeshError(f"Cannot reach {url}: {str(error) or type(error).__name__}")


def create(server: Server, task: TaskInput | None, **fields: Any) -> Steps[Json]:
    request = {**({} if task is None else task_fields(task)), **fields}
    try:
        response = yield from _send(server, "POST", "/sandboxes", **request)
    except TwinmeshError as error:
        names = error.details.get("unsent", [])
        # The server reads the seed, but does not choose what leaves this machine.
        if not names or not all(_names_as_source(request, name) for name in names):
            raise
        response = yield from _create_with_attachments(server, request, names)
    launch: Json = response.json()
    if launch.get("ci"):
        yield from _send(server, "DELETE", f"/sandboxes/{launch['sandbox_id']}")
        raise TwinmeshError(
            "The task has `ci` in its Config, and nothing runs CI jobs for Python, so its episodes would "
            "give no reward. Use `twinmesh run` or Node's `startTwins`, or take `ci` and its criteria out.",
            "invalid_task",
        )
    return launch


def _names_as_source(request: Json, name: str) -> bool:
    seed = json.dumps(request.get("seed"), ensure_ascii=False)
    text = "\n".join([request.get("task_source", ""), request.get("task_sidecar", ""), seed])
    return (
        re.search(rf"""\bfrom["']?:\s*["']?{re.escape(name)}(["']|[ \t]*([,}}#\r\n]|$))""", text) is not None
    )


def _create_with_attachments(server: Server, request: Json, names: list[str]) -> Steps[httpx.Response]:
    """They are uploaded only if the server lacks them."""
    folder = Path(request.get("task_file", "task")).parent
    read = {name: read_attachment(folder, name) for name in names}
    whole = {**request, "attachments": {name: each.hash for name, each in read.items()}}
    try:
        return (yield from _send(server, "POST", "/sandboxes", **whole))
    except TwinmeshError as error:
        if error.details.get("reason") != "missing_attachment":
            raise
    for each in read.values():
        yield from _send(server, "PUT", f"/attachments/{each.hash}", each.content)
    return (yield from _send(server, "POST", "/sandboxes", **whole))


class Sandbox:
    """What a sync and an async box have in common."""

    def __init__(self, server: Server, launch: Json) -> None:
        reach = launch["examinee_launch"]
        self._server = server
        self._closed = False
        self.id: str = launch["sandbox_id"]
        self.prompt: str = launch.get("examinee_task", {}).get("prompt", "")
        self.token: str = launch["agent_token"]
        """Opens every twin of this sandbox."""
        self.urls: dict[str, str] = reach["rest_urls"]
        self.mcp_urls: dict[str, str] = {each["name"]: each["url"] for each in reach["mcp_servers"]}
        self.env: dict[str, str] = reach["env"]
        """The variables for an agent in a process of its own."""
        self.variants: int = launch.get("variants", 1)
        """How many variants the task has."""
        self.warnings: list[str] = launch["warnings"]
        self.last_score: Score | None = None

    def _control(self, method: str, action: str, **fields: Any) -> Steps[Json]:
        response = yield from _send(self._server, method, f"/sandboxes/{self.id}{action}", **fields)
        reply: Json = response.json()
        return reply

    def _score(self, action: str, answer: str | None) -> Steps[Score]:
        self.last_score = Score.of((yield from self._control("POST", action, answer=answer)))
        return self.last_score

    def _act(self, twin: str, person: str, operation: str, arguments: Mapping[str, Any] | None) -> Steps[Any]:
        fields = {"twin": twin, "as": person, "operation": operation, "with": dict(arguments or {})}
        return (yield from self._control("POST", "/act", **fields))["reply"]

    def _advance_clock(self, seconds: int) -> Steps[None]:
        while True:
            move = yield from self._control(
                "POST", "/clock", advance_seconds=seconds, pause_after_seconds=PAUSE_AFTER_SECONDS
            )
            if "stopped" in move:
                now = next(iter(move["now"].values()))
                raise TwinmeshError(f"The clock stopped at {now}. {move['stopped']}", "too_large", move)
            if "remaining_seconds" not in move:
                return
            seconds = move["remaining_seconds"]

    def _tape(self) -> Steps[list[Json]]:
        response = yield from _send(self._server, "GET", f"/sandboxes/{self.id}/tape")
        return [json.loads(line) for line in response.content.splitlines()]

    def _delete(self) -> Steps[None]:
        if self._closed:
            return
        self._closed = True
        try:
            yield from self._control("DELETE", "")
        except TwinmeshError as error:
            # Only a recorded sandbox refuses, and its work was meant to be kept.
            if error.code == "ungraded_session":
                yield from self._control("POST", "/finalize")
                yield from self._control("DELETE", "")
            elif error.code != "not_found":
                raise

    def _ask_twin(self, twin: str, method: str, params: Json) -> Steps[Json]:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        url = self.mcp_urls[twin]
        try:
            response = yield Request("POST", url, self.token, message)
        except (httpx.RemoteProtocolError, httpx.ReadError) as error:
            if method != "tools/call":
                raise _unreachable(url, error) from error
            # A task's fault may drop the connection, and the policy must cope with that.
            lost = {"error": "The connection was closed before the reply came"}
            return {"isError": True, "content": [{"text": json.dumps(lost)}]}
        except httpx.TransportError as error:
            raise _unreachable(url, error) from error
        if response.status_code == 413:
            return {"isError": True, "content": [{"text": response.text}]}
        reply = response.json() if response.is_success else {}
        if "result" not in reply:
            raise TwinmeshError(
                f"The {twin} twin of {self.id} answered HTTP {response.status_code}: {response.text}"
            )
        result: Json = reply["result"]
        return result

    def _toolbox(self) -> Steps[Toolbox]:
        twins = tuple(self.urls)
        if twins not in self._server.toolboxes:
            listed = {}
            for twin in twins:
                listed[twin] = (yield from self._ask_twin(twin, "tools/list", {}))["tools"]
            self._server.toolboxes[twins] = Toolbox(listed)
        return self._server.toolboxes[twins]

    def _tools(self, form: ToolForm, only: Iterable[str] | None) -> Steps[list[Tool]]:
        return (yield from self._toolbox()).definitions(form, only)

    def _call_tool(self, name: str, arguments: Mapping[str, Any] | str | None) -> Steps[Any]:
        try:
            given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
            given = dict(given) if isinstance(given, Mapping) else given
            json.dumps(given, allow_nan=False)
        except (ValueError, RecursionError) as error:
            return Refusal(error=f"The arguments are not JSON: {error}")
        if not isinstance(name, str):
            return Refusal(error="The name of a tool must be a string.")
        toolbox = yield from self._toolbox()
        if name not in toolbox.by_name and (spellings := toolbox.spellings(name)):
            return Refusal(error=f"Several twins have {name}. Call one of {', '.join(spellings)}.")
        # A tool that no twin has is sent all the same, so that the attempt is on the tape.
        twin, tool = toolbox.by_name.get(name, (next(iter(self.urls)), {"name": name}))
        result = yield from self._ask_twin(twin, "tools/call", {"name": tool["name"], "arguments": given})
        text = "".join(part.get("text", "") for part in result["content"])
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        if result.get("isError"):
            return Refusal(value) if isinstance(value, dict) else Refusal(error=value)
        return value
