"""Loaded into a job's Python processes by PYTHONPATH. It notes each call that exits with 0."""

from __future__ import annotations

import builtins
import contextlib
import os
import sys
import threading

HERE = os.path.dirname(__file__)
PID = os.getpid()
ABOVE = os.environ.get("TWINMESH_ABOVE", "").split("\n")
really_exit = os._exit
report_in_thread = threading.excepthook


def entry() -> str:
    return os.path.abspath(sys.argv[0]) if os.path.isfile(sys.argv[0]) else ""


def callers() -> list[str]:
    frame, names = sys._getframe().f_back, []
    while frame:
        names.append(frame.f_code.co_filename)
        frame = frame.f_back
    return names


def write_note(stack: list[str]) -> None:
    import json

    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    loaded = [file for file in files if isinstance(file, str)]
    line = {"by": "call", "stack": stack, "entry": entry(), "above": ABOVE, "loaded": loaded}
    with open(os.path.join(HERE, "exits.jsonl"), "a") as out:
        out.write(json.dumps(line) + "\n")


def note(code: object, stack: list[str]) -> None:
    # A forked worker exits so when its work is done. Nothing here may change how a process ends.
    if code in (None, 0) and os.getpid() == PID:
        with contextlib.suppress(Exception):
            write_note(stack)


class WatchedExit(SystemExit):
    """A test may catch it, so it counts only once the interpreter itself reads its code."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self._stack = callers()

    def __getattribute__(self, name: str) -> object:
        value = super().__getattribute__(name)
        if name == "code" and sys._getframe().f_back is None:
            note(value, self._stack)
        return value


def watched_exit(*status: object) -> None:
    raise WatchedExit(*status)


def watched_os_exit(status: int) -> None:
    note(status, callers())
    really_exit(status)


def quiet_in_thread(args: threading.ExceptHookArgs) -> None:
    if args.exc_type is not WatchedExit:
        report_in_thread(args)


os.environ["TWINMESH_ABOVE"] = "\n".join([*ABOVE, entry()])
threading.excepthook = quiet_in_thread
WatchedExit.__name__ = WatchedExit.__qualname__ = "SystemExit"
WatchedExit.__module__ = "builtins"
vars(builtins)["SystemExit"] = WatchedExit
vars(sys)["exit"] = watched_exit
vars(os)["_exit"] = watched_os_exit

# This file stands in front of the installation's own, which Homebrew and Nix need.
sys.path[:] = [path for path in sys.path if path != HERE]
watch = sys.modules.pop(__name__)
with contextlib.suppress(ImportError):
    __import__(__name__)
sys.modules.setdefault(__name__, watch)
