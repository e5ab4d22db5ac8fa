import signal

import pytest

import workbench
from tests.support import QUICK


def pytest_sessionstart():
    """A shell starts background jobs with Ctrl-C ignored, and the processes that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def stored_run(tmp_path_factory):
    """A finished run of both textbook programs. Copy its folder before changing it."""
    only = ["jags/textbook", "stan/textbook"]
    return workbench.run("beta_binomial", out=tmp_path_factory.mktemp("stored") / "run", only=only, **QUICK)
