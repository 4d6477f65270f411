"""`melodylab serve` as a real process on a free port of this machine."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, instance, *arguments):
        self.instance, self.arguments = Path(instance), [str(word) for word in arguments]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.instance.parent / f"server-{self.port}.log"

    def start(self):
        command = [sys.executable, "-m", "experiment", "serve", *self.arguments]
        command += ["--port", str(self.port), "--instance", str(self.instance)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        wait_until(self._is_ready)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        opener = build_opener(ProxyHandler({}))
        with suppress(OSError), opener.open(f"{self.url}/healthz", timeout=10):
            return True
        return False

    def kill(self):
        """SIGKILL to the server and its worker."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            wait_until(self.has_let_go)

    def has_let_go(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
