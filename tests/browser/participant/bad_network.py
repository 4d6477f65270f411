"""A proxy in front of the test's own server that drops, delays and repeats requests."""

import random
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ["lose request", "lose reply", "delay", "repeat", "503", "portal page"]


@contextmanager
def bad_network(port, seed):
    """Yields the proxy's address and a count of the faults that it has caused."""
    rng, caused = random.Random(seed), Counter()

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_data = self.path.startswith(("/api/", "/audio/"))
            fault = rng.choice(FAULTS) if is_data and rng.random() < 0.5 else None
            caused[fault] += 1
            with suppress(OSError, HTTPException):  # either side may have gone
                if fault == "delay":
                    time.sleep(rng.uniform(0.2, 1.5))
                if fault in ("503", "portal page"):
                    headers = [("Content-Type", "text/html"), ("Cache-Control", "max-age=600")]
                    self.reply(503 if fault == "503" else 200, headers, b"<h1>Wi-Fi</h1>")
                elif fault != "lose request":
                    answer = self.forward(body)
                    if fault != "lose reply":
                        self.reply(*answer)
                if fault == "repeat":
                    time.sleep(rng.uniform(0, 1.5))
                    self.forward(body)

        do_GET = do_POST = relay

        def forward(self, body):
            with closing(HTTPConnection("127.0.0.1", port, timeout=20)) as upstream:
                upstream.request(self.command, self.path, body, dict(self.headers))
                response = upstream.getresponse()
                return response.status, response.getheaders(), response.read()

        def reply(self, status, headers, body):
            self.send_response(status)
            for name, value in headers:
                if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 64

    with Proxy(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", caused
        finally:
            proxy.shutdown()
