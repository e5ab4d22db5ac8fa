"""Run one Bayesian model in JAGS and in Stan: check that the programs are the same, then race them."""

from typing import TYPE_CHECKING, Any

from workbench.errors import EngineError, InputError, WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Checked, Report, check, diff, load, reproduce, run

__all__ = [
    "Checked",
    "EngineError",
    "InputError",
    "Report",
    "WorkbenchError",
    "check",
    "diff",
    "load",
    "reproduce",
    "run",
]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'workbench' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("workbench.api"), name)


def __dir__() -> list[str]:
    return __all__
