"""A worker's own side: it answers calls until its caller goes."""

import contextlib
import gc
import importlib
import os
import pickle
import resource
import select
import shutil
import signal
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import EngineError, WorkbenchError
from workbench.workers import memory

SIGNALLED = 128
"""A worker whose fork a signal has killed exits with this plus the signal's number, as a shell does."""


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    isolate: bool
    preload: Sequence[str]
    meanwhile: Sequence[str]


def send(channel: socket.socket, message: object) -> None:
    """Arrays go straight from their own memory to the channel, and `receive` reads them straight into theirs."""
    with channel.makefile("wb") as stream:
        pickle.dump(message, stream, protocol=5)


def receive(channel: socket.socket) -> Any:
    """This may read ahead, which is safe because the other side now waits for an answer."""
    with channel.makefile("rb") as stream:
        return pickle.load(stream)


def serve(descriptor: int, lifeline: int) -> None:
    channel = socket.socket(fileno=descriptor)
    channel.set_inheritable(False)
    memory.keep_only_small_blocks()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_die_with_caller, args=(lifeline,), daemon=True).start()
    warnings.filterwarnings("ignore", message=".*fork.*", category=DeprecationWarning)  # that thread holds no lock
    with contextlib.suppress(EOFError, ConnectionError, pickle.UnpicklingError):
        while True:
            _answer(channel, receive(channel))
    _die_with_caller(lifeline)


def _die_with_caller(lifeline: int) -> None:
    select.select([lifeline], [], [])  # nothing is ever written, so this returns when the caller's end closes
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _answer(channel: socket.socket, call: Call) -> None:
    _import(call.preload)
    channel.sendall(b".")
    if not call.isolate:
        send(channel, _outcome(call))
        gc.collect()  # a figure is a cycle of references that holds its pixels
        return
    memory.release()  # the fork would copy each free page that it reused
    child = os.fork()
    if child == 0:
        try:
            gc.freeze()  # a collection would copy every page that the fork shares with the worker
            send(channel, _outcome(call))
            os._exit(0)
        finally:
            os._exit(1)
    importing = threading.Thread(target=_import_when_idle, args=(call.meanwhile,))
    importing.start()
    if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        os._exit(SIGNALLED - status if status < 0 else status)  # the channel may hold half an answer
    importing.join()  # no thread may hold the import lock at the next fork


def _import_when_idle(modules: Sequence[str]) -> None:
    if sys.platform == "linux":  # where a thread has a priority of its own
        os.nice(19)
    _import(modules)


def _import(modules: Sequence[str]) -> None:
    """Imports make objects by the hundred thousand, none of them garbage, so the collector is kept away from them."""
    if new := [module for module in modules if module not in sys.modules]:
        gc.disable()
        for module in new:
            importlib.import_module(module)
        gc.freeze()
        gc.enable()


def _outcome(call: Call) -> tuple[bool, Any]:
    try:
        return True, call.function(*call.arguments)
    except WorkbenchError as error:
        return False, error
    except MemoryError:
        return False, EngineError("It ran out of memory.")
    except OSError as error:
        return False, EngineError(f"A working file could not be used: {error.strerror or error}.")
    except Exception as error:  # it may not pickle, and a traceback would carry this machine's paths into a report
        frames = traceback.extract_tb(error.__traceback__)[-3:]
        trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        return False, EngineError(f"A defect in the workbench: {error!r} at {trail}.")
