"""The production server: one process, so that it starts fast and nothing outlives it."""

import asyncio
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from flask import Flask
from granian.constants import HTTPModes
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.embed.asyncio import Server
from sqlalchemy.exc import OperationalError

from experiment.errors import InputError
from experiment.store.migrate import expire_backups
from experiment.store.secure_erase import scrub, scrub_if_due
from experiment.web.app import create_app
from experiment.web.failures import log_failure
from experiment.web.gateway import STALL_SECONDS, Gateway

CLIENTS = 8192  # room is made for so many connections at once
MAX_HEADER_BYTES = 64_000
GRACE_SECONDS = 2  # for requests under way when the server is told to stop


def require_free_port(host: str, port: int) -> None:
    """Granian would share a port with another server, and split the participants between them."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. "
            "Stop the server that is there, or choose another with --host and --port."
        ) from error


def run_server(instance: Path, host: str, port: int) -> None:
    app = create_app(instance)
    server = Server(
        Gateway(app),
        address=host if ":" in host else socket.gethostbyname(host),
        port=port,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(STALL_SECONDS * 1000, max_buffer_size=MAX_HEADER_BYTES),
        websockets=False,
        backlog=CLIENTS,
        log_level=LogLevels.error,
    )
    allow_many_connections()
    sys.setswitchinterval(0.0002)  # a thread that computes gives way sooner to one that saves
    threading.Thread(target=_keep_house, args=(app, instance), daemon=True).start()
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve_until_stopped(server))
    with app.app_context(), suppress(OperationalError):  # or the next start does it
        scrub()


async def _serve_until_stopped(server: Server) -> None:
    loop, serving = asyncio.get_running_loop(), asyncio.create_task(server.serve())

    def give_up() -> None:
        loop.set_exception_handler(lambda *_: None)  # Granian trips over being cancelled
        serving.cancel()

    def stop() -> None:
        server.stop()  # type: ignore[no-untyped-call]
        loop.call_later(GRACE_SECONDS, give_up)

    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await serving


def allow_many_connections() -> None:
    """Each takes a file descriptor, of which a shell allows as few as 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = CLIENTS + 1000
        if allowed != resource.RLIM_INFINITY and allowed < wanted:
            allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))


def _keep_house(app: Flask, instance: Path) -> None:
    while True:
        time.sleep(1)
        with app.app_context():
            try:
                expire_backups(instance)
                scrub_if_due()
            except Exception as error:
                log_failure("Housekeeping", error)
                time.sleep(10)
