"""Group commit: writes that arrive during one commit share the next, and its wait for the disk."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from flask import current_app

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BATCH = 64


def together(commit: Callable[[Sequence[Item]], Sequence[Result]], item: Item) -> Result:
    """Pass `item` to `commit`, along with any items that other threads are waiting with.

    `commit` returns one result for each item. This returns the item's own result once `commit`
    has returned, or raises what `commit` raised.
    """
    queues = current_app.extensions.setdefault("group_commit", {})
    queue: _Queue[Item, Result] = queues.get(commit) or queues.setdefault(commit, _Queue(commit))
    return queue.submit(item)


@dataclass
class _Waiter(Generic[Item, Result]):
    item: Item
    woken: threading.Event = field(default_factory=threading.Event)
    outcome: Future[Result] = field(default_factory=Future)


class _Queue(Generic[Item, Result]):
    """The first thread in line commits for those behind it, then wakes them and the next one."""

    def __init__(self, commit: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._commit, self._lock = commit, threading.Lock()
        self._line: list[_Waiter[Item, Result]] = []

    def submit(self, item: Item) -> Result:
        waiter: _Waiter[Item, Result] = _Waiter(item)
        with self._lock:
            self._line.append(waiter)
            is_first = len(self._line) == 1
        if not is_first:
            waiter.woken.wait()
        if not waiter.outcome.done():
            self._run(self._line[:MAX_BATCH])
        return waiter.outcome.result()

    def _run(self, batch: list[_Waiter[Item, Result]]) -> None:
        try:
            results = self._commit([waiter.item for waiter in batch])
            for waiter, result in zip(batch, results, strict=True):
                waiter.outcome.set_result(result)
        except Exception as error:
            for waiter in batch:
                waiter.outcome.set_exception(error)
        finally:
            with self._lock:
                del self._line[: len(batch)]
                next_in_line = self._line[:1]
            for waiter in batch + next_in_line:
                waiter.woken.set()
