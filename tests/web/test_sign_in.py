import time
from contextlib import closing

import pytest

from tests.support.experimenter import Experimenter, csrf_token_in, password_of, try_password
from tests.support.site import Site

PROXY = {
    "HTTP_HOST": "lab.example",
    "HTTP_X_FORWARDED_PROTO": "https",
    "HTTP_X_FORWARDED_PREFIX": "/music/lab",
}


def is_signed_in(client):
    return client.get("/dashboard/").status_code == 200


def test_the_root_leads_to_the_sign_in_and_the_password_leads_on(site):
    assert site.client.get("/", follow_redirects=True).request.path == "/dashboard/sign-in"
    assert try_password(site.client, "guess").status_code == 403
    assert not is_signed_in(site.client)

    route = site.client.get("/dashboard/upload?a=1").location
    pasted = f" {password_of(site)}\n"
    assert try_password(site.client, pasted, route).location == "/dashboard/upload?a=1"
    assert is_signed_in(site.client)


def test_the_password_alone_does_not_sign_in_from_another_site(site):
    reply = site.client.post("/dashboard/sign-in", data={"password": password_of(site)})
    assert reply.status_code == 400
    assert not is_signed_in(site.client)


def test_the_sign_in_never_leads_out_of_the_app(site):
    experimenter = Experimenter(site)
    for wanted in ("//x.example", "https://x.example", "/\\x.example", "/\t/x.example", "/a\n"):
        reply = experimenter.get("/dashboard/sign-in", query_string={"next": wanted})
        assert reply.location == "/dashboard/"


def test_signing_out_and_a_reset_end_sessions(site, melodylab):
    leaving, staying, old = Experimenter(site), Experimenter(site), password_of(site)
    assert leaving.client.post("/dashboard/sign-out").status_code == 400
    leaving.post("/dashboard/sign-out")
    assert (is_signed_in(leaving.client), is_signed_in(staying.client)) == (False, True)

    new = melodylab("password", "--reset", "--instance", site.folder).stdout
    assert not is_signed_in(staying.client)
    assert try_password(staying.client, old).status_code == 403
    assert try_password(staying.client, new).status_code == 303


def test_a_copy_of_the_cookie_is_worthless_after_signing_out(site):
    experimenter, thief = Experimenter(site), site.app.test_client()
    name = site.app.session_interface.get_cookie_name(site.app)
    thief.set_cookie(name, experimenter.client.get_cookie(name).value)
    assert is_signed_in(thief)
    experimenter.post("/dashboard/sign-out")
    assert not is_signed_in(thief)


def test_an_action_after_the_sign_in_has_ended_is_reported_as_not_done(site):
    reply = site.client.post("/dashboard/upload", follow_redirects=True)
    assert "that was not done" in reply.text


def test_a_session_expires_though_its_page_keeps_refreshing(site, monkeypatch):
    experimenter, now = Experimenter(site), time.time()
    for hours, signed_in in (11, True), (13, False):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert is_signed_in(experimenter.client) is signed_in


def test_guessing_is_limited_across_servers_for_a_minute(site, database):
    regular = Experimenter(site)
    regular.post("/dashboard/sign-out")
    with closing(Site(site.folder)) as second:
        replies = [try_password(s.app.test_client(), "guess") for s in [site, second] * 6]
    assert [reply.status_code for reply in replies] == [403] * 10 + [429] * 2
    assert try_password(site.client, password_of(site)).status_code == 429

    # The guesser has not locked out a browser that signed in before, which has its own limit.
    assert try_password(regular.client, password_of(site)).status_code == 303
    regular.client.post(
        "/dashboard/sign-out", data={"csrf_token": csrf_token_in(regular.get("/dashboard/"))}
    )
    assert [try_password(regular.client, "x").status_code for _ in range(11)] == [403] * 10 + [429]

    site.sql("UPDATE sign_in_failures SET at = at - 61")
    assert try_password(site.client, password_of(site)).status_code == 303


def test_behind_a_proxy_links_and_cookies_have_its_scheme_and_prefix(site):
    site.add()
    client = site.app.test_client(use_cookies=False)

    def send(route, after=None, **form):
        cookies = after.headers.getlist("Set-Cookie") if after else []
        headers = {"Cookie": "; ".join(cookie.split(";")[0] for cookie in cookies)}
        method = "POST" if form else "GET"
        return client.open(
            route, method=method, data=form, headers=headers, environ_overrides=PROXY
        )

    assert send("/dashboard/").location == "/music/lab/dashboard/sign-in?next=/dashboard/"
    page = send("/dashboard/sign-in")
    form = {"csrf_token": csrf_token_in(page), "password": password_of(site)}
    entered = send("/dashboard/sign-in?next=/dashboard/", page, **form)  # with no referrer
    assert entered.location == "/music/lab/dashboard/"
    for cookie in entered.headers.getlist("Set-Cookie"):
        for part in ("; Secure", "; HttpOnly", "; SameSite=", "; Expires=", "; Path=/music/lab/"):
            assert part in cookie

    overview = send("/dashboard/studies/tiny/", entered).text
    assert 'value="https://lab.example/music/lab/s/tiny"' in overview
    assert overview.count('="/') == overview.count('="/music/lab/') > 10


@pytest.mark.parametrize("prefix", ["//x.example", "/\\x.example", "/a;Domain=x", "/..", "x"])
def test_a_prefix_that_is_no_plain_path_is_refused(site, prefix):
    reply = site.client.get("/", headers={"X-Forwarded-Prefix": prefix})
    assert (reply.status_code, reply.location) == (400, None)
    assert site.client.get("/", headers={"X-Forwarded-Host": "x"}).location == "/dashboard/"


def test_forged_headers_touch_nobody_elses_reply(site):
    site.add()
    before = site.client.get("/s/tiny").text
    forged = site.client.get("/s/tiny", environ_overrides=PROXY)
    assert "/music/lab/static/" in forged.text
    assert forged.headers["Cache-Control"] == "no-store"
    assert site.client.get("/s/tiny").text == before
