"""Giving freed memory back to the system. glibc keeps blocks of up to 32 MB, the size of many a chain's draws."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_only_small_blocks() -> None:
    """A lasting setting, so it is for our own processes and not the user's."""
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, 2**22)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 2**24)
        _glibc.mallopt(_M_ARENA_MAX, 1)  # or each thread keeps what it has freed to itself


def release() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
