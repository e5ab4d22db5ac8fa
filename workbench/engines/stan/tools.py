"""Running a build tool: its output, its CPU time, and no process left behind."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from workbench.errors import EngineError


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    seconds: float  # CPU time, with that of the tool's own children


def run(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> Outcome:
    """Run a tool to its end. It stays in our process group, so Ctrl-C reaches it whichever thread started it."""
    with TemporaryFile() as out, TemporaryFile() as err:
        process = None
        try:
            with _interrupt_delayed():  # or one inside Popen would leave a process that we have no handle on
                process = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            _, status, usage = os.wait4(process.pid, 0)
        except OSError as error:
            raise EngineError(f"Cannot run {command[0]}: {error.strerror}.") from error
        except BaseException:
            if process:
                _kill_tree(process.pid)
                process.wait()
            raise
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    return Outcome(process.returncode, stdout, stderr, usage.ru_utime + usage.ru_stime)


def check(what: str, command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> Outcome:
    """Run a tool that is expected to succeed; `what` names the step if it does not."""
    outcome = run(command, cwd, env)
    if outcome.status:
        raise failure(what, outcome)
    return outcome


def failure(what: str, outcome: Outcome) -> EngineError:
    """Say that a step failed, with the few lines of the tool's output that say why."""
    lines = outcome.stderr.strip().splitlines()
    telling = [line for line in lines if "error" in line.lower()][:3] or lines[-3:]
    how = f"was killed by signal {-outcome.status}" if outcome.status < 0 else "failed"
    return EngineError("\n    ".join([f"{what} {how}.", *(line.strip()[:300] for line in telling)]))


@contextlib.contextmanager
def _interrupt_delayed() -> Iterator[None]:
    """Ctrl-C takes effect when the block ends. Masking the signal would not do: a child inherits the mask."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield  # Python raises no interrupt here
        return
    interrupted: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: interrupted.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupted:
            signal.raise_signal(signal.SIGINT)


def _kill_tree(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()  # so that it starts no child between the listing and the kill
        for child in process.children():
            _kill_tree(child.pid)
        process.kill()
