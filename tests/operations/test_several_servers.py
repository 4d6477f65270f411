"""Servers that share a PostgreSQL database and nothing else, set up as the docs say."""

import configparser
import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
import urllib3
from playwright.sync_api import expect

from tests.support.crowd import Crowd, stored_ratings
from tests.support.experimenter import password_of, sign_in
from tests.support.forked_server import ForkedServer
from tests.support.nginx import DEPLOY, nginx
from tests.support.server import Server, wait_until
from tests.support.site import Site
from tests.support.studies import tiny

RECRUITER_ID = "5f3c9a1b2d4e6f7a8b9c0d1e"


def test_two_servers_start_at_once_on_an_empty_database(database, tmp_path):
    (study := tmp_path / "tiny.toml").write_text(tiny())
    folders = ["a", "b" if database == "postgresql" else "a"]
    with ExitStack() as stack:
        servers = [ForkedServer(tmp_path / folder, study).launch() for folder in folders]
        for server in servers:
            stack.callback(server.kill)
        for server in servers:
            server.ready()
        site = stack.enter_context(closing(Site(tmp_path / "a")))
        assert site.sql("SELECT name, number FROM versions") == [{"name": "tiny", "number": 1}]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_two_servers_behind_nginx_with_one_killed(database, site, server, tmp_path, new_page):
    proxy = tmp_path / "nginx"
    site.add(positions=[2, 3], steps=[1, 2], consent={"text": "Our own form."})  # it is public
    with (
        ForkedServer(tmp_path / "elsewhere", "tiny") as other,
        nginx(proxy, server, other) as site.url,
    ):
        page, requests = new_page(ignore_https_errors=True), []
        page.on("response", lambda response: requests.append((response.url, response.status)))
        sign_in(page, site)
        session = next(c for c in page.context.cookies() if not c["name"].endswith("-known"))
        assert (session["secure"], session["path"]) == (True, "/melodylab/")
        page.goto("about:blank")  # or the dashboard would refresh itself while both are away

        with Crowd(site.url, site, ca_certs=proxy / "fullchain.pem") as crowd:
            crowd.wait_for(100)
            server.kill()
            crowd.wait_for(300)
        assert crowd.completed
        assert stored_ratings(site) == sorted(crowd.acknowledged)

        server.start()
        other.kill()
        with urllib3.PoolManager(ca_certs=proxy / "fullchain.pem") as pool:
            wait_until(lambda: pool.request("GET", f"{site.url}/healthz").status == 200)
            page.goto(f"{site.url}/dashboard/studies/tiny/")
            assert f"{site.url}/s/tiny" in page.content()
            link = f"{site.url}/s/tiny?PROLIFIC_PID={RECRUITER_ID}"
            with page.expect_response("**/audio/*.flac"):
                page.goto(link)
            expect(page.get_by_role("button", name="agree").first).to_be_visible()
            assert [url for url, _ in requests if not url.startswith(f"{site.url}/")] == []
            assert [(url, code) for url, code in requests if code >= 400] == []

            server.kill()
            assert pool.request("GET", link).status == 502
            assert pool.request("GET", link.replace("https", "http")).status == 400

    assert (proxy / "access.log").read_text() == ""
    for log in (proxy / "error.log", server.log, other.log):
        assert RECRUITER_ID not in log.read_text()
    assert "127.0.0.1" not in (proxy / "error.log").read_text()


def test_systemd_accepts_the_service_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    unit = (DEPLOY / "melodylab.service").read_text()
    file = tmp_path / "melodylab.service"
    file.write_text(unit.replace("/opt/melodylab/bin/melodylab", sys.executable))
    verdict = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
    assert verdict.returncode == 0
    assert "melodylab" not in verdict.stdout + verdict.stderr


def test_the_units_command_serves_stops_cleanly_and_journals_no_secret(tmp_path):
    unit = configparser.ConfigParser()
    unit.read(DEPLOY / "melodylab.service")
    server = Server(tmp_path / "instance")
    line = unit["Service"]["ExecStart"].replace("8000", str(server.port))
    _, *arguments = shlex.split(line.replace("/var/lib/melodylab", str(tmp_path)))
    journal, output = socket.socketpair()  # as systemd connects it
    with journal, output:
        server.log.touch()
        server.process = subprocess.Popen(
            [sys.executable, "-m", "experiment", *arguments],
            env=os.environ | {"HOME": str(tmp_path)},
            cwd="/",
            stdout=output,
            stderr=output,
            umask=int(unit["Service"]["UMask"], 8),
        )
        try:
            wait_until(server._is_ready)
        finally:
            server.process.terminate()
        assert server.process.wait(30) == 0
        journalled = journal.recv(100_000).decode()
    assert f"{server.url}/s/replication\n" in journalled
    with closing(Site(server.instance)) as site:
        assert site.pilot_token not in journalled
        assert password_of(site) not in journalled
