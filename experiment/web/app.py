"""The app factory."""

import mimetypes
from pathlib import Path

from flask import Flask, redirect, url_for
from flask.typing import ResponseReturnValue

from experiment.folders import STATIC, TEMPLATES
from experiment.store.credentials import secret, try_writing
from experiment.store.instance import connect
from experiment.web import failures, security, sign_in
from experiment.web.dashboard.setup import add_dashboard
from experiment.web.explore import page as explore
from experiment.web.participant import api as run_api
from experiment.web.participant import page as participant

# Windows' registry may say otherwise, and browsers refuse a script that comes as text/plain.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(instance: Path) -> Flask:
    """The app for an instance whose database is already up to date."""
    app = Flask(
        "experiment",
        instance_path=str(instance.resolve()),
        template_folder=TEMPLATES,
        static_folder=STATIC,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    for suffix, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)
    connect(app)
    with app.app_context():
        app.secret_key = secret("session_key")
    security.protect(app)
    failures.add_error_handlers(app)
    add_dashboard(app)
    for module in (participant, run_api, sign_in, explore):
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/", view_func=home)
    app.add_url_rule("/healthz", view_func=healthz)
    return app


def home() -> ResponseReturnValue:
    """The root address leads to the dashboard."""
    return redirect(url_for("studies.index"))


def healthz() -> str:
    """For a monitor: "ok" if a rating could be saved now, and otherwise a 503."""
    try_writing()
    return "ok"
