"""A lean HTTP client for this machine's own servers, so that the load costs little to make."""

import asyncio
import json
import secrets
import time


class Connection:
    """One kept-alive connection to a port on loopback. Any status but 200 is an error."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def send(self, method, path, body=None, token=""):
        if self.writer is None or self.reader.at_eof():
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        data = body if isinstance(body, bytes) else json.dumps(body).encode() if body else b""
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        async with asyncio.timeout(60):
            head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            reply = await self.reader.readexactly(length)
        if b"connection: close" in head:
            self.close()
        if head[9:12] != b"200":
            raise Refusal(int(head[9:12]))
        return reply

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None


class Refusal(Exception):
    pass


class Participant(Connection):
    """Sends what a participant's browser sends."""

    def __init__(self, port, study):
        super().__init__(port)
        self.study, self.token = study, secrets.token_hex(16)

    async def api(self, method, route, body=None):
        return json.loads(await self.send(method, f"/api/{route}", body, self.token))

    async def enrol(self, via="prolific"):
        page = await self.api("GET", f"studies/{self.study}")
        arrival = {"via": via, "recruiter_id": secrets.token_hex(12) if via == "prolific" else None}
        seen = {key: page[key] for key in ("design_hash", "consent_sha256")}
        state = await self.api("POST", f"studies/{self.study}/runs", seen | arrival)
        if state["stage"] == "questions":
            answers = {"age": 30, "gender": None, "music_training": 2}
            state = await self.api("POST", "run/answers", {"answers": answers})
        while state["stage"] == "headphones":
            test = state["headphones"]
            for sound in test["sounds"]:
                await self.fetch(sound)
            guesses = {"test": test["test"], "attempt": test["attempt"]}
            guesses["answers"] = [1] * len(test["sounds"])
            state = await self.api("POST", "run/headphones", guesses)
        self.trials = (await self.api("POST", "run/start"))["trials"]
        return self

    async def fetch(self, sound):
        return await self.send("GET", f"/audio/{sound['sound']}.flac")

    async def rate(self, trial):
        """The seconds until it is acknowledged."""
        rating = {"trial": trial["number"], "sound": trial["sound"], "response_ms": 1200}
        began = time.perf_counter()
        await self.api("POST", "run/ratings", rating | {"rating": trial["number"] % 5 + 1})
        return time.perf_counter() - began


def percentiles(seconds):
    ordered = sorted(seconds)
    p50, p99 = (ordered[int(len(ordered) * share)] * 1000 for share in (0.5, 0.99))
    return f"median {p50:.1f} ms, 99th percentile {p99:.1f} ms, worst {ordered[-1] * 1000:.0f} ms"
