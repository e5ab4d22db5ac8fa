"""Times a command, with the peak memory of everything that it starts."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

WORKBENCH = Path(sys.executable).with_name("workbench")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    """By the wall clock."""
    memory: int
    """Bytes in all the processes together, with shared pages counted once."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.memory / 1e6:,.0f} MB"


def measure(*command: object, pause: float = 0.25, **options: object) -> Cost:
    """Reading the memory takes about 20 ms of CPU, and is done after every `pause` seconds."""
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        ended = threading.Thread(target=process.wait)
        ended.start()
        memory = 0
        while ended.join(pause) or ended.is_alive():
            with contextlib.suppress(psutil.Error):
                top = psutil.Process(process.pid)
                memory = max(memory, sum(each.memory_full_info().pss for each in (top, *top.children(recursive=True))))
        seconds, status = time.perf_counter() - began, process.returncode
        if status:
            log.seek(0)
            raise SystemExit(f"{command} ended with status {status} after {seconds:.1f} s:\n{log.read()}")
    return Cost(seconds, memory)


def cli(*arguments: object, pause: float = 0.25) -> Cost:
    return measure(WORKBENCH, *arguments, pause=pause)


def api(statement: str) -> Cost:
    """In a new interpreter, so that imports count."""
    return measure(sys.executable, "-c", f"import workbench; {statement}")
