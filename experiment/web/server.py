"""The production server: one process, so that it starts fast and nothing outlives it."""

import asyncio
import gc
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import uvicorn
from flask import Flask
from sqlalchemy.exc import OperationalError
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from experiment.errors import InputError
from experiment.store.database import InstanceMoved
from experiment.store.migrate import expire_backups
from experiment.store.runs.secure_erase import scrub, scrub_if_due
from experiment.web.app import create_app
from experiment.web.failures import log_failure
from experiment.web.gateway import STALL_SECONDS, Gateway

CLIENTS = 8192  # room is made for so many connections at once
MAX_HEADER_BYTES = 64_000
GRACE_SECONDS = 2  # for requests under way when the server is told to stop


def listen(host: str, port: int) -> socket.socket:
    """Take the port. Requests wait there until `run_server` answers them."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=CLIENTS)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. "
            "Stop the server that is there, or choose another address or port."
        ) from error


def run_server(instance: Path, listener: socket.socket) -> None:
    """Serve the instance until Ctrl-C or SIGTERM."""
    app = create_app(instance)
    config = uvicorn.Config(
        Gateway(app),
        http=_HeaderLimits,
        ws="none",
        lifespan="off",
        backlog=CLIENTS,
        timeout_keep_alive=STALL_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
        proxy_headers=False,  # the app reads them
        server_header=False,
        access_log=False,
        log_level="critical",  # the app logs its own failures, without personal data
    )
    allow_many_connections()
    gc.set_threshold(20_000)  # with the usual 700, every few requests would pause for a collection
    sys.setswitchinterval(0.0003)  # a thread that computes gives way sooner to one that saves
    threading.Thread(target=_housekeeping, args=(app, instance), daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again at its end
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    with app.app_context(), suppress(OperationalError, InstanceMoved):  # or the next start does it
        scrub()


class _HeaderLimits(HttpToolsProtocol):
    """uvicorn alone would wait for ever for a request's headers, and take any amount of them."""

    _deadline: asyncio.TimerHandle | None = None  # set while headers are awaited
    _header_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._start_waiting()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._stop_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_waiting()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._deadline:
            self._header_bytes += len(data)
            if self._header_bytes > MAX_HEADER_BYTES:
                self.transport.write(b"HTTP/1.1 431 Request Header Fields Too Large\r\n\r\n")
                self.transport.close()

    def _start_waiting(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(STALL_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline, self._header_bytes = None, 0


def allow_many_connections() -> None:
    """Each takes a file descriptor, of which a shell allows as few as 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = CLIENTS + 1000
        if allowed != resource.RLIM_INFINITY and allowed < wanted:
            allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))


def _housekeeping(app: Flask, instance: Path) -> None:
    while True:
        time.sleep(1)
        with app.app_context():
            try:
                expire_backups(instance)
                scrub_if_due()
            except Exception as error:
                log_failure("Housekeeping", error)
                time.sleep(10)
