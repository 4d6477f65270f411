"""Group commit: writes that arrive during one commit share the next, and its wait for the disk."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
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


class _Queue(Generic[Item, Result]):
    """The first thread in line commits for all who are behind it."""

    def __init__(self, commit: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._commit, self._committing = commit, False
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._changed = threading.Condition()

    def submit(self, item: Item) -> Result:
        outcome: Future[Result] = Future()
        with self._changed:
            self._waiting.append((item, outcome))
        while batch := self._next_batch(outcome):
            self._run(batch)
        return outcome.result()

    def _next_batch(self, outcome: Future[Result]) -> list[tuple[Item, Future[Result]]]:
        """Empty once `outcome` is settled, by this thread or by another."""
        with self._changed:
            self._changed.wait_for(lambda: outcome.done() or not self._committing)
            if outcome.done():
                return []
            self._committing = True
            batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
            return batch

    def _run(self, batch: list[tuple[Item, Future[Result]]]) -> None:
        try:
            results = self._commit([item for item, _ in batch])
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set_result(result)
        except Exception as error:
            for _, outcome in batch:
                outcome.set_exception(error)
        finally:
            with self._changed:
                self._committing = False
                self._changed.notify_all()
