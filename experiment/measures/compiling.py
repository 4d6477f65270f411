"""Machine code for the inner loops, compiled on first use and kept for later processes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums keep their order, so that a pair scores the same alone and in a collection.
_OPTIONS = {"nogil": True, "fastmath": {"nnan", "nsz"}, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """It runs on the calling thread, so threads and forked workers may all use it."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        return cast(Function, njit(**_OPTIONS)(function))
