"""Running slow functions in processes of their own, so that they never hold up participants.

A job lasts one request, and its files are deleted before the reply. So no result can go stale, any
server can take any request, and no copy of the data outlives an erasure.
"""

import multiprocessing
import pickle
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from filelock import FileLock, Timeout
from flask import abort, current_app

from experiment.errors import InputError
from experiment.store.database import db
from experiment.store.instance import instance_folder
from experiment.web.job_process import Crash, Refusal, run_call

AT_ONCE = 2
SECONDS = 300

P = ParamSpec("P")
R = TypeVar("R")

# A fork would copy the server's threads' locks and its database connections.
_processes = multiprocessing.get_context("spawn")


class Job:
    """One request's slow work, with a private folder for its files."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._deadline = folder, time.monotonic() + SECONDS

    def call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Return `function(*args, **kwargs)`, worked out at low priority in a new process.

        The process works in the job's folder. The function, its arguments and its result must be
        picklable. An InputError that it raises is raised here.
        """
        db.session.rollback()  # gives the connection back while we wait
        outcome = self._outcome(pickle.dumps(partial(function, *args, **kwargs)))
        if isinstance(outcome, Refusal):
            raise InputError(outcome.message)
        if isinstance(outcome, Crash):
            current_app.logger.error("%s failed:\n%s", function.__name__, outcome.description)
            abort(500, "This failed through a fault in melodylab. The server's log says where.")
        return cast(R, outcome)

    def _outcome(self, pickled_call: bytes) -> Any:
        receiver, sender = _processes.Pipe(duplex=False)
        process = _processes.Process(target=run_call, args=(pickled_call, self.folder, sender))
        with receiver:
            with sender:
                process.start()
            try:
                if not receiver.poll(max(0, self._deadline - time.monotonic())):
                    raise InputError(
                        f"This took over {SECONDS // 60} minutes, and was stopped. "
                        "The melodylab commands do the same work with no time limit."
                    )
                return receiver.recv()
            except EOFError:
                return Crash("Its process ended with no result, perhaps for want of memory.")
            finally:
                process.kill()
                process.join()


@contextmanager
def job() -> Iterator[Job]:
    """Take one of the instance's places for a job, or answer 429 if none is free."""
    for number in range(AT_ONCE):
        with _place(number) as folder:
            if folder:
                folder.mkdir(mode=0o700, exist_ok=True)
                yield Job(folder)
                return
    abort(429, f"The server is already doing {AT_ONCE} such jobs. Try again in a moment.")


def clear_leftovers() -> None:
    """Delete the files of jobs whose server was killed."""
    for number in range(AT_ONCE):
        if _folder(number).exists():
            with _place(number):
                pass


def _folder(number: int) -> Path:
    return instance_folder() / "jobs" / str(number)


@contextmanager
def _place(number: int) -> Iterator[Path | None]:
    """None if it is taken. The lock holds across processes, and ends with its process."""
    folder = _folder(number)
    lock = FileLock(folder.with_suffix(".lock"), mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield None
        return
    try:
        shutil.rmtree(folder, ignore_errors=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
