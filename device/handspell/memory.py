"""Keeps glibc from holding on to memory that the program has freed."""

import ctypes
import sys

_ARENA_MAX = -8  # mallopt's M_ARENA_MAX


def share_one_heap() -> None:
    """Call it before threads start. Each would get a heap of its own, and keep its largest frames' room."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_ARENA_MAX, 1)


def give_back_memory() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
