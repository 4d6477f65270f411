"""The short way for ratings: those that arrive during one commit share the next.

Flask and a thread for each rating would cost several times what saving it does. Whatever is
malformed or refused is left to the ordinary route, which says why.
"""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from flask import Flask
from granian.rsgi import Scope
from pydantic import ValidationError

from experiment.store.ratings import MAX_BATCH, Rating, save_ratings
from experiment.web.failures import unavailable
from experiment.web.participant.api import BEARER
from experiment.web.participant.messages import RatingMessage
from experiment.web.reply_cache import Reply

ROUTE = "/api/run/ratings"


class RatingQueue:
    def __init__(self, app: Flask) -> None:
        self._app, self._thread = app, ThreadPoolExecutor(1)
        self._waiting: deque[tuple[str, Rating, asyncio.Future[Reply | None]]] = deque()
        self._committing: asyncio.Task[None] | None = None
        with app.test_request_context(ROUTE, method="POST"):
            headers = app.process_response(app.make_response({})).headers
        self._headers = [header for header in headers if header[0] != "Content-Length"]

    async def answer(self, scope: Scope, body: bytes) -> Reply | None:
        if scope.path != ROUTE or scope.method != "POST":
            return None
        bearer = BEARER.fullmatch(scope.headers.get("authorization", ""))
        if bearer is None:
            return None
        try:
            rating = Rating(**vars(RatingMessage.model_validate_json(body)))
        except ValidationError:
            return None
        reply: asyncio.Future[Reply | None] = asyncio.Future()
        self._waiting.append((bearer[1], rating, reply))
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit_waiting())
        return await reply

    async def _commit_waiting(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_BATCH))]
            saving = self._thread.submit(self._save, [entry[:2] for entry in batch])
            for (_, _, future), reply in zip(batch, await asyncio.wrap_future(saving), strict=True):
                if not future.cancelled():
                    future.set_result(reply)

    def _save(self, batch: list[tuple[str, Rating]]) -> list[Reply | None]:
        try:
            with self._app.app_context():
                refusals = save_ratings(batch)
        except Exception as error:
            with self._app.test_request_context(ROUTE, method="POST"):
                failure = self._app.make_response(unavailable(error))
            return [(failure.status_code, self._headers, failure.get_data())] * len(batch)
        return [
            None if refusal else (200, self._headers, b'{"saved":%d}\n' % rating.trial)
            for (_, rating), refusal in zip(batch, refusals, strict=True)
        ]
