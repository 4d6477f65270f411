"""The experimenter's sign-in, and the guard that puts a blueprint behind it."""

import hmac
import re
from datetime import timedelta

from flask import (
    Blueprint,
    abort,
    current_app,
    flash,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug import Response

from experiment.store import sign_ins
from experiment.web.security import SIGNED_IN_FOR

# Failures are counted with no address. So that strangers cannot lock the experimenter out, a
# browser that has signed in before gets as many again.
FAILURES_A_MINUTE = 10
KNOWN_FOR = timedelta(days=180)

blueprint = Blueprint("sign_in", __name__, url_prefix="/dashboard")
_csrf = CSRFProtect()


@blueprint.record_once
def _set_up(state: BlueprintSetupState) -> None:
    state.app.config.update(
        WTF_CSRF_CHECK_DEFAULT=False,  # participants send no cookie, and need no token
        WTF_CSRF_SSL_STRICT=False,  # it asks for a referrer, which our pages never send
        WTF_CSRF_TIME_LIMIT=None,  # a token ends with its session
    )
    _csrf.init_app(state.app)


def guard(guarded: Blueprint, *, max_bytes: int | None = None, max_files: int = 1000) -> None:
    """Every route needs the sign-in, and all but GET need `csrf_token` or an X-CSRFToken header.

    The limits on a request's size are raised only for somebody who is signed in.
    """

    @guarded.before_request
    def admit() -> Response | None:
        if not _is_signed_in():
            wanted: str | None = request.full_path.rstrip("?")
            if request.method != "GET":
                flash("You were signed out, so that was not done. Sign in, then try again.")
                wanted = None
            return redirect(url_for("sign_in.page", next=wanted), 303)
        if max_bytes:
            request.max_content_length, request.max_form_parts = max_bytes, max_files + 100
        _require_csrf_token()
        return None


@blueprint.get("/sign-in")
def page() -> ResponseReturnValue:
    """The form that asks for the password."""
    if _is_signed_in():
        return redirect(_destination(), 303)
    return render_template("dashboard/sign_in.html")


@blueprint.post("/sign-in")
def enter() -> ResponseReturnValue:
    """Check the password, and lead on to the page that was wanted."""
    _require_csrf_token()
    known_cookie = f"{current_app.session_interface.get_cookie_name(current_app)}-known"
    known_stamp = sign_ins.stamp("known")
    known = hmac.compare_digest(
        known_stamp.encode(), request.cookies.get(known_cookie, "").encode()
    )
    password = request.form.get("password", "").strip()
    outcome = sign_ins.attempt(password, FAILURES_A_MINUTE * (1 + known))
    if outcome == "too_many":
        problem = "There have been too many wrong passwords. Wait a minute, then try again."
        headers = {"Retry-After": str(sign_ins.WINDOW_SECONDS)}
        return render_template("dashboard/sign_in.html", problem=problem), 429, headers
    if outcome == "wrong":
        return render_template("dashboard/sign_in.html", problem="That is not the password."), 403

    session.clear()
    session.permanent = True
    session["sign_in"] = sign_ins.start_sign_in(SIGNED_IN_FOR.total_seconds())
    response = redirect(_destination(), 303)
    response.set_cookie(
        known_cookie,
        known_stamp,
        max_age=KNOWN_FOR,
        path=url_for(".page"),
        secure=request.is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response


@blueprint.post("/sign-out")
def leave() -> Response:
    """Sign out."""
    if _is_signed_in():
        _require_csrf_token()
        sign_ins.end_sign_in(session["sign_in"])
        session.clear()
    return redirect(url_for(".page"), 303)


def _is_signed_in() -> bool:
    return "sign_in" in session and sign_ins.is_signed_in(session["sign_in"])


def _require_csrf_token() -> None:
    try:
        _csrf.protect()
    except CSRFError:
        abort(400, "This form has expired, so nothing was done. Reload its page and try again.")


def _destination() -> str:
    """Only ever a path within this app."""
    wanted = re.fullmatch(r"/\w[\w/-]*(\?[\w=&%+.-]*)?", request.args.get("next", ""), re.ASCII)
    return request.script_root + wanted[0] if wanted else url_for("studies.index")
