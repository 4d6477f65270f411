"""Passes every request to the Flask app, and keeps slow clients off its threads.

A thread gets a request once all of it has arrived, and is free again before the reply has left.
Only the event loop ever waits for a client. The usual ASGI-to-WSGI adapters wait in the thread,
so a few stalled clients would stop everybody's ratings.
"""

import asyncio
import io
import sys
import threading
from collections.abc import Awaitable, Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from contextvars import Context
from typing import Any
from wsgiref.types import WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import ClientDisconnected
from werkzeug.wsgi import ClosingIterator

from experiment.web.failures import log_failure

# Threads for each kind of work, by how its path begins, so that a rush of one delays no other.
# More would only take turns at the interpreter.
LANES = {"/api/": 1, "/audio/": 2, "/dashboard": 4, "/explore": 2, "": 1}
RATINGS = "/api/run/ratings"
RATING_THREADS = 32  # those that wait together share one commit and one database connection
GIVE_WAY_SECONDS = 0.02  # the longest that another request waits for ratings to be saved first
STALL_SECONDS = 30
_PIECE_BYTES = 1_000_000

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class Gateway:
    """An ASGI application that serves a Flask app."""

    def __init__(self, app: Flask) -> None:
        self._app, self._limit = app, app.config["MAX_CONTENT_LENGTH"]
        lanes = {RATINGS: RATING_THREADS} | LANES
        self._lanes = {start: ThreadPoolExecutor(threads) for start, threads in lanes.items()}
        self._ratings, self._no_rating = 0, threading.Event()
        self._no_rating.set()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            environ = _environ(scope)
            await self._read_body(environ, receive)
            with self._saving() if environ["PATH_INFO"] == RATINGS else nullcontext():
                await self._reply(environ, send)
        except TimeoutError:
            for message in _start(408, [("Connection", "close")]), _piece(b"", last=True):
                await send(message)
        except (ClientDisconnected, asyncio.CancelledError):  # or the server is stopping
            pass
        except Exception as error:  # uvicorn would log its message, which may be personal
            with self._app.app_context():
                log_failure("A reply", error)

    async def _read_body(self, environ: WSGIEnvironment, receive: Receive) -> None:
        """A body past the limit is left unread. The app refuses it, unless it takes uploads."""
        if int(environ.get("CONTENT_LENGTH", 0)) > self._limit:
            environ["wsgi.input"] = _Upload(receive)
            return
        body, more = bytearray(), True
        async with asyncio.timeout(STALL_SECONDS):
            while more and len(body) <= self._limit:
                chunk, more = await _next_chunk(receive)
                body += chunk
        # A chunked body past the limit has no known length, so no route takes it.
        environ["CONTENT_LENGTH"] = str(sys.maxsize if len(body) > self._limit else len(body))
        environ["wsgi.input"] = io.BytesIO(body)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Counts the ratings that are being saved. Only the event loop does this."""
        self._ratings += 1
        self._no_rating.clear()
        try:
            yield
        finally:
            self._ratings -= 1
            if not self._ratings:
                self._no_rating.set()

    async def _reply(self, environ: WSGIEnvironment, send: Send) -> None:
        path = environ["PATH_INFO"]
        lane = next(lane for start, lane in self._lanes.items() if path.startswith(start))
        loop, context, more = asyncio.get_running_loop(), Context(), True
        batches = _run_app(self._app, environ)

        def next_batch() -> list[Message]:
            if path != RATINGS:  # threads share one interpreter, and a rating goes first
                self._no_rating.wait(GIVE_WAY_SECONDS)
            return context.run(next, batches)

        while more:
            for message in await loop.run_in_executor(lane, next_batch):
                try:
                    await send(message)
                except RuntimeError:  # uvloop's word for a client that has gone
                    raise ClientDisconnected from None
            more = message["more_body"]


def _environ(scope: Message) -> WSGIEnvironment:
    """The client's address is left out: what the app never has, it cannot store or log."""
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        if b"_" not in name and name != b"transfer-encoding":  # with _, it could pass for another
            prefix = "" if name in (b"content-type", b"content-length") else "HTTP_"
            environ[prefix + name.decode().upper().replace("-", "_")] = value.decode("latin-1")
    return environ


async def _next_chunk(receive: Receive) -> tuple[bytes, bool]:
    """The next part of a request's body, and whether more follows."""
    message = await receive()
    if message["type"] == "http.disconnect":
        raise ClientDisconnected
    return message["body"], message["more_body"]


class _Upload:
    """A large body, which the thread of a signed-in experimenter's request reads as it arrives."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._loop = receive, asyncio.get_running_loop()
        self._chunk, self._more = io.BytesIO(), True

    def read(self, size: int = -1) -> bytes:
        while not (data := self._chunk.read(size)) and self._more:
            arriving = asyncio.run_coroutine_threadsafe(_next_chunk(self._receive), self._loop)
            try:
                chunk, self._more = arriving.result(STALL_SECONDS)
            except TimeoutError:
                raise ClientDisconnected from None
            self._chunk = io.BytesIO(chunk)
        return data


def _run_app(app: Flask, environ: WSGIEnvironment) -> Generator[list[Message]]:
    """The app's reply in batches of messages, so that a large download is never all in memory."""
    messages: list[Message] = []
    body = bytearray()

    def start_response(status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        messages[:] = [_start(int(status[:3]), headers)]

    with closing(ClosingIterator(app(environ, start_response))) as chunks:
        for chunk in chunks:
            if len(body) > _PIECE_BYTES:
                yield [*messages, _piece(body, last=False)]
                messages.clear()
                body.clear()
            body += chunk
    yield [*messages, _piece(body, last=True)]


def _start(status: int, headers: list[tuple[str, str]]) -> Message:
    encoded = [(n.encode(), v.encode("latin-1")) for n, v in headers if n != "Date"]  # uvicorn's
    return {"type": "http.response.start", "status": status, "headers": encoded}


def _piece(body: bytes | bytearray, *, last: bool) -> Message:
    return {"type": "http.response.body", "body": bytes(body), "more_body": not last}
