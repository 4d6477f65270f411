"""The inside of a job's process. It imports little, so that its settings precede numpy's import."""

import os
import pickle
import sys
import traceback
from contextlib import redirect_stderr
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from experiment.errors import InputError

NICENESS = 10
_BELOW_NORMAL_PRIORITY = 0x4000  # on Windows
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class Refusal(NamedTuple):
    """The function raised InputError, with this message for the user."""

    message: str


class Crash(NamedTuple):
    """The function failed. The error's own message is left out, as it may quote the data."""

    description: str


def run_call(pickled_call: bytes, folder: Path, reply: Connection) -> None:
    """Run a pickled call in `folder`, and send back its result, a Refusal or a Crash."""
    _lower_priority()
    os.chdir(folder)
    os.environ.update(_ONE_THREAD, TMPDIR=str(folder))
    # Warnings may quote the data too, so they stay out of the server's log.
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stderr(nowhere):
        try:
            reply.send(pickle.loads(pickled_call)())
        except InputError as error:
            reply.send(Refusal(str(error)))
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))
            reply.send(Crash(frames + type(error).__name__))


def _lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _BELOW_NORMAL_PRIORITY)  # -1: this process
    else:
        os.nice(NICENESS)
