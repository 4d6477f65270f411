"""Requests that are too large, too slow or cut short."""

import csv
import json
import re
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

from experiment.store.instance import CONNECTIONS
from experiment.web import gateway
from tests.support.crowd import Caller, stored_ratings
from tests.support.experimenter import password_of
from tests.support.studies import tiny

LIMIT = 1_000_000


def begin(server, request):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.settimeout(20)
    client.connect(("127.0.0.1", server.port))
    client.sendall(request.encode())
    return client


def post(server, person, body, route="/api/run/ratings"):
    """A list is sent in chunks, with no length."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=20)) as connection:
        with suppress(ConnectionError):  # the refusal may come before all is sent
            connection.request("POST", route, body, {"Authorization": f"Bearer {person.token}"})
        reply = connection.getresponse()
        return reply.status, json.load(reply)


def test_every_thread_can_have_a_database_connection():
    assert sum(gateway.LANES.values()) + 2 <= CONNECTIONS  # the ratings, and the housekeeping


def test_stalled_clients_hold_up_nobody(site, server, pool):
    person = Caller(pool, server.url).start()
    sound = f"/audio/{person.trials[0]['sound']}.wav"
    stalls = [f"GET {sound} HTTP/1.1\r\nHost: x\r\n\r\n" * 50, "GET /healthz HTTP/1.1\r\nHo"]
    for route in (
        "/api/run/ratings",
        "/api/run/answers",
        "/dashboard/sign-in",
        "/dashboard/upload",
    ):
        head = f"POST {route} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {person.token}\r\n"
        head += "Content-Type: application/x-www-form-urlencoded\r\n"
        stalls += [f"{head}Content-Length: {length}\r\n\r\n{{" for length in (100, 2 * LIMIT)]
        stalls.append(f"{head}Transfer-Encoding: chunked\r\n\r\n1\r\n{{\r\n")
    with ExitStack() as stack:
        for request in stalls * 20:
            stack.enter_context(begin(server, request))
        for route in ("/healthz", "/s/tiny", sound, "/api/studies/tiny", "/dashboard/sign-in"):
            assert pool.request("GET", server.url + route, timeout=15, retries=False).status == 200
        assert person.send("POST", "run/ratings", person.rating(1)).status == 200
    assert person.send("POST", "run/ratings", person.rating(2)).status == 200
    assert not re.search("Traceback|ERROR", server.log.read_text())


def test_a_body_at_the_limit_is_taken_and_one_past_it_is_refused(site, server, pool):
    person = Caller(pool, server.url).start()
    too_large = (413, {"message": "At most 1 MB can be sent here."})
    for number, as_sent in enumerate([bytes, lambda body: [body[:50], body[50:]]], start=1):
        body = json.dumps(person.rating(number)).encode()
        assert post(server, person, as_sent(body.ljust(LIMIT + 1))) == too_large
        assert len(stored_ratings(site)) == number - 1
        assert post(server, person, as_sent(body.ljust(LIMIT))) == (200, {"saved": number})

    head = f"POST /api/run/answers HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {person.token}\r\n"
    with begin(server, f"{head}Content-Length: {10**12}\r\n\r\n") as client:
        assert client.recv(12) == b"HTTP/1.1 413"
    with begin(server, f"{head}Cookie: {'x' * 70_000}") as client:
        assert client.recv(12) == b"HTTP/1.1 431"


def test_a_rating_that_is_cut_short_is_not_saved(site, server, pool):
    person = Caller(pool, server.url).start()
    body = json.dumps(person.rating(1))
    head = f"POST /api/run/ratings HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {person.token}\r\n"
    with begin(server, f"{head}Content-Length: {len(body) + 1}\r\n\r\n{body}") as client:
        client.shutdown(socket.SHUT_WR)
        assert client.recv(12) in (b"", b"HTTP/1.1 400")
    with begin(server, f"{head}Transfer-Encoding: chunked\r\n\r\nnot a chunk\r\n") as client:
        assert client.recv(12) == b"HTTP/1.1 400"
    assert stored_ratings(site) == []


def test_a_stalled_client_does_not_keep_the_server_from_stopping(server, pool):
    with begin(server, "POST /api/run/start HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"):
        assert pool.request("GET", f"{server.url}/healthz").status == 200
        server.process.terminate()
        server.process.join(gateway.STALL_SECONDS - 10)
        assert server.process.exitcode == 0
    assert "Traceback" not in server.log.read_text()


def test_a_large_upload_and_a_large_download_arrive_whole(site, server, pool):
    def submit(route, page, cookie="", **fields):
        form = pool.request("GET", server.url + page, headers={"Cookie": cookie})
        cookie = form.headers.get("Set-Cookie", cookie).split(";")[0]
        fields["csrf_token"] = re.search(r'"csrf_token" value="(.+?)"', form.data.decode())[1]
        options = {"fields": fields, "headers": {"Cookie": cookie}, "redirect": False}
        return pool.request("POST", server.url + route, **options)

    entered = submit("/dashboard/sign-in", "/dashboard/sign-in", password=password_of(site))
    cookie = "; ".join(line.split(";")[0] for line in entered.headers.getlist("Set-Cookie"))
    study = ("padded.toml", f"# {'x' * 2 * LIMIT}\n{tiny()}")
    checked = submit("/dashboard/upload", "/dashboard/upload", cookie, files=study).data.decode()
    seal = re.search("[0-9a-f]{64}", checked)[0]
    submit("/dashboard/upload", "/dashboard/upload", cookie, files=study, checked=seal)
    assert site.sql("SELECT name FROM studies WHERE name = 'padded'")

    site.add_built_in("replication")
    for _ in range(40):
        site.visitor("replication").start({})
    site.sql("UPDATE trials SET response = 3")
    site.sql("UPDATE runs SET rated = trial_count")
    route = "/dashboard/studies/replication/export"
    table = submit(route, route, cookie, what="ratings").data
    assert len(table) > 1.5 * LIMIT
    assert list(csv.DictReader(table.decode().splitlines())) == site.exported("replication")
