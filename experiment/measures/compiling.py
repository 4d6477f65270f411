"""Machine code for the inner loops, compiled on first use and kept for later processes."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums keep their order, so that a pair scores the same alone and in a collection.
_OPTIONS = {"nogil": True, "fastmath": {"nnan", "nsz"}, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compile the function when it is first called, as importing numba takes a while.

    It runs on the calling thread, so threads and forked workers may all use it. It cannot call
    another compiled function.
    """

    @wraps(function)
    def run(*arguments: Any) -> Any:
        return _machine_code(function)(*arguments)

    return cast(Function, run)


@cache
def _machine_code(function: Callable[..., Any]) -> Any:
    from numba import njit

    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        return njit(**_OPTIONS)(function)
