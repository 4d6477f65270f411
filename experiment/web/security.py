"""Headers, cookies and limits that hold for every route."""

import re
from datetime import timedelta
from hashlib import sha256
from urllib.parse import urlsplit

from flask import Flask, Request, Response, abort, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from werkzeug.exceptions import BadHost
from werkzeug.middleware.proxy_fix import ProxyFix

MAX_REQUEST_BYTES = 1_000_000  # a route that takes uploads raises it for itself
SIGNED_IN_FOR = timedelta(hours=12)

POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self'",
    "media-src": "'self'",
    "connect-src": "'self'",
    "frame-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}
_PLAIN_PATH = re.compile(r"(/[A-Za-z0-9_~-][A-Za-z0-9_~.-]*)*")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def policy_header(policy: dict[str, str]) -> dict[str, str]:
    """A content security policy as a response header."""
    return {"Content-Security-Policy": "; ".join(map(" ".join, policy.items()))}


_HEADERS = policy_header(POLICY) | {
    "Referrer-Policy": "no-referrer",  # links arrive with recruiter IDs in them
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Cookies(SecureCookieSessionInterface):
    """Scoped by the request, as only the proxy knows the scheme and the prefix."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        # Participants send no cookie, and preparing to check one is a tenth of a rating's cost.
        if "HTTP_COOKIE" not in request.environ:
            return self.session_class()
        return super().open_session(app, request)

    def get_cookie_name(self, app: Flask) -> str:
        # Browsers share cookies between ports, so each instance has a name of its own.
        return f"melodylab-{sha256(str(app.secret_key).encode()).hexdigest()[:8]}"

    def get_cookie_path(self, app: Flask) -> str:
        return f"{request.script_root}/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def protect(app: Flask) -> None:
    """Give the app its limits, its cookie rules and the headers of every reply."""
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        PERMANENT_SESSION_LIFETIME=SIGNED_IN_FOR,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,  # or a page that refreshes itself would never expire
    )
    app.session_interface = Cookies()
    # Our own error page has links, and none can be made without a usable Host header.
    app.register_error_handler(BadHost, lambda error: error)
    app.before_request(_refuse_odd_paths)
    app.after_request(_add_headers)
    # Anybody may send these headers, but they shape only the sender's own links.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_prefix=1)  # type: ignore[method-assign]


def is_public() -> bool:
    """Whether this request came through a proxy, or to an address that other machines can use."""
    if any(name.lower().startswith(("x-forwarded-", "forwarded")) for name, _ in request.headers):
        return True
    names = request.environ["SERVER_NAME"], urlsplit(f"//{request.host}").hostname
    return not all(_LOOPBACK.fullmatch(name or "") for name in names)


def _refuse_odd_paths() -> Response | None:
    if not _PLAIN_PATH.fullmatch(request.script_root):  # not our error page, as that has links
        return Response("X-Forwarded-Prefix must be a plain path, such as /melodylab.", 400)
    if "\0" in request.path:  # PostgreSQL cannot even look up a text that holds one
        abort(404)
    return None


def _add_headers(response: Response) -> Response:
    present = set(response.headers.keys())
    response.headers.extend([header for header in _HEADERS.items() if header[0] not in present])
    return response
