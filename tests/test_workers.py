import contextlib
import ctypes
import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import is_running, wait_for
from workbench import workers
from workbench.errors import EngineError, InputError


def refuse():
    raise InputError("no good")


def start_a_child_and_hang(path):
    path.write_text(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid))
    time.sleep(600)


def test_each_isolated_call_has_a_process_of_its_own_and_one_thread():
    assert len({os.getpid(), workers.isolated(os.getpid), workers.isolated(os.getpid)}) == 3
    assert workers.isolated(os.getenv, "OPENBLAS_NUM_THREADS") == "1"


def test_our_errors_arrive_as_they_were_raised():
    with pytest.raises(InputError, match="no good"):
        workers.isolated(refuse)


def test_other_errors_name_their_cause_but_no_folder():
    with pytest.raises(EngineError, match="ZeroDivisionError") as caught:
        workers.isolated(divmod, 1, 0)
    assert "/" not in str(caught.value)


@pytest.mark.parametrize("isolate", [True, False])
def test_a_segfault_is_an_error_and_the_next_call_works(isolate):
    with pytest.raises(workers.Crashed, match="Segmentation fault"):
        workers.isolated(ctypes.string_at, 0, isolate=isolate)
    assert workers.isolated(abs, -2) == 2


def test_a_call_past_its_limit_is_stopped_with_its_children(tmp_path):
    with pytest.raises(workers.Overran):
        workers.isolated(start_a_child_and_hang, tmp_path / "pid", timeout=3)
    pid = int((tmp_path / "pid").read_text())
    with contextlib.suppress(psutil.NoSuchProcess):  # it may be gone already
        child = psutil.Process(pid)
        assert wait_for(lambda: not is_running(child))
