"""Sends what a signed-in experimenter's browser sends."""

import html
import re

from markupsafe import Markup

from experiment.store.credentials import secret


def password_of(site):
    with site.inside():
        return secret("password")


def csrf_token_in(response):
    return hidden_value(response, "csrf_token")


def try_password(client, password, route="/dashboard/sign-in"):
    token = csrf_token_in(client.get("/dashboard/sign-in"))
    return client.post(route, data={"csrf_token": token, "password": password})


class Experimenter:
    def __init__(self, site):
        self.client = site.app.test_client()
        self.get = self.client.get
        assert try_password(self.client, password_of(site)).status_code == 303
        self.csrf_token = csrf_token_in(self.get("/dashboard/"))

    def post(self, route, **form):
        data = {"csrf_token": self.csrf_token} | form
        return self.client.post(route, data=data, follow_redirects=True)


def sign_in(page, site):
    """In a real browser."""
    page.goto(f"{site.url}/dashboard/sign-in")
    page.get_by_label("Password").fill(password_of(site))
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Studies", exact=True).wait_for()
    return page


def words(response):
    """What a page says, without its markup."""
    return Markup(re.sub("<[^>]*>", " ", response.text.replace("<wbr>", ""))).striptags()


def hidden_value(response, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', response.text)[1])
