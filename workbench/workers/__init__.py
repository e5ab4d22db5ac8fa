"""Run functions in worker processes that can crash, hang or be killed without harm to the caller.

A worker is a long-lived Python process that keeps its imports warm and leads a process group of its own. Killing
that group stops a call with everything that it started, and a worker does so itself when its caller dies.
"""

import atexit
import contextlib
import os
import pickle
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from typing import Any

from workbench.errors import EngineError
from workbench.workers.server import SIGNALLED, Call, receive, send

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "STAN_NUM_THREADS"), "1"
)


class Overran(EngineError):
    """A call was stopped at its time limit."""

    def __init__(self, message: str = "It was stopped at its time limit; --time-limit raises that.") -> None:
        super().__init__(message)


class Crashed(EngineError):
    """A call's process died."""


class _Worker:
    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="workbench-")
        self.channel, theirs = socket.socketpair()
        lifeline, self.lifeline = os.pipe()
        environment = {**os.environ, **_ONE_THREAD, "TMPDIR": self.scratch, "MPLBACKEND": "agg"}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        command = f"from {__name__}.server import serve; serve({theirs.fileno()}, {lifeline})"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", command],
            pass_fds=(theirs.fileno(), lifeline),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )
        theirs.close()
        os.close(lifeline)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self.channel.close()
        os.close(self.lifeline)
        shutil.rmtree(self.scratch, ignore_errors=True)


_lock = threading.Lock()
_idle: list[_Worker] = []


class Scope:
    """A set of calls that can be stopped together, from any thread."""

    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._stopped = False

    def stop(self) -> None:
        """Kill the calls under way and refuse new ones."""
        with _lock:
            self._stopped = True
            for worker in self._busy:
                worker.kill()

    def call[T](
        self,
        function: Callable[..., T],
        *arguments: Any,
        isolate: bool = True,
        timeout: float | None = None,
        preload: Sequence[str] = (),
        meanwhile: Sequence[str] = (),
    ) -> T:
        """Call a top-level function in a worker.

        With `isolate`, it runs in a fresh fork of the worker and leaves no trace there; `preload` names the modules
        that are worth importing before the fork. The worker imports those of `meanwhile` while the fork runs, for
        the calls to come. `timeout` is in wall-clock seconds and leaves out `preload`.
        """
        with _lock:
            if self._stopped:
                raise Crashed("The run was stopped.")
            while _idle and _idle[-1].process.poll() is not None:
                _idle.pop().close()
            worker = _idle.pop() if _idle else _Worker()
            self._busy.add(worker)
        healthy = False
        try:
            succeeded, result = _converse(worker, Call(function, arguments, isolate, preload, meanwhile), timeout)
            healthy = True
        finally:
            with _lock:
                self._busy.remove(worker)
                if healthy and not self._stopped:
                    _idle.append(worker)
                else:
                    worker.close()
        if not succeeded:
            raise result
        return result


isolated = Scope().call


def _converse(worker: _Worker, call: Call, timeout: float | None) -> tuple[bool, Any]:
    poll = select.poll()
    poll.register(worker.channel, select.POLLIN)

    def wait(limit: float | None) -> None:
        waited = 0.0
        while not poll.poll(500):
            waited += 0.5
            if worker.process.poll() is not None:  # its fork may still hold the channel open
                raise EOFError
            if limit is not None and waited >= limit:
                raise Overran

    try:
        send(worker.channel, call)
        wait(None)
        worker.channel.recv(1)  # the imports are done
        wait(timeout)
        return receive(worker.channel)
    except (EOFError, OSError, pickle.UnpicklingError):
        status = worker.process.wait()
        raise death(SIGNALLED - status if status > SIGNALLED else status) from None


def death(status: int) -> EngineError:
    """What a process's exit status says of why it gave no result."""
    if status == -signal.SIGXCPU:
        return Overran()
    if status == -signal.SIGKILL:
        return Crashed("Its process was killed, which usually means that the machine ran out of memory.")
    if status < 0:
        return Crashed(f"Its process crashed ({signal.strsignal(-status)}).")
    return Crashed(f"Its process ended unexpectedly, with status {status}.")


@atexit.register
def close_idle() -> None:
    """End the workers that are waiting for a call."""
    with _lock:
        while _idle:
            _idle.pop().close()
