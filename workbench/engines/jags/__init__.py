"""JAGS, through pyjags."""

import sys
from types import ModuleType

# pyjags imports ArviZ and matplotlib, which takes over a second, for helpers that the workbench never calls.
_stand_in = ModuleType("arviz")
sys.modules.setdefault("arviz", _stand_in)
try:
    import pyjags  # noqa: F401
finally:
    if sys.modules["arviz"] is _stand_in:
        del sys.modules["arviz"]
