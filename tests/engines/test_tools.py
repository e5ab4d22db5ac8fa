import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench.engines.stan import tools
from workbench.errors import EngineError


def python(script):
    return [sys.executable, "-c", script]


def test_an_interrupt_while_a_tool_starts_stops_it(tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen

    def interrupted(*arguments, **options):
        started.append(popen(*arguments, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tools.run(python("import time; time.sleep(60)"), tmp_path, {})
    with started[0] as tool:
        status = tool.poll()
        tool.kill()
    assert status == -signal.SIGKILL
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_missing_tool_is_named_and_interrupts_work_as_before(tmp_path):
    with pytest.raises(EngineError, match=r"Cannot run .*absent: No such file"):
        tools.run([tmp_path / "absent"], tmp_path, {})
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_tools_of_a_background_job_ignore_interrupts_too(tmp_path):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        outcome = tools.run(python("import signal; signal.raise_signal(signal.SIGINT)"), tmp_path, {})
    finally:
        signal.signal(signal.SIGINT, before)
    assert outcome.status == 0


def test_any_thread_may_run_a_tool(tmp_path):
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(tools.run, python("print(7)"), tmp_path, {}).result().stdout == "7\n"
