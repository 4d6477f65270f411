"""The app factory."""

from pathlib import Path

from flask import Flask, redirect, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from experiment.folders import STATIC, TEMPLATES
from experiment.store.credentials import secret
from experiment.store.database import db
from experiment.store.instance import connect
from experiment.web import failures, security, sign_in
from experiment.web.dashboard import formats, jobs, people, results, stimuli, studies, upload
from experiment.web.explore import page as explore
from experiment.web.participant import api as run_api
from experiment.web.participant import page as participant


def create_app(instance: Path) -> Flask:
    """The app for an instance whose database is already up to date."""
    app = Flask(
        "experiment",
        instance_path=str(instance.resolve()),
        template_folder=TEMPLATES,
        static_folder=STATIC,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(formats.FILTERS)
    connect(app)
    with app.app_context():
        app.secret_key = secret("session_key")
        jobs.clear_leftovers()
    security.protect(app)
    failures.explain(app)
    for module in (
        participant,
        run_api,
        sign_in,
        studies,
        people,
        stimuli,
        results,
        upload,
        explore,
    ):
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/", view_func=home)
    app.add_url_rule("/healthz", view_func=healthz)
    return app


def home() -> ResponseReturnValue:
    return redirect(url_for("studies.index"))


def healthz() -> str:
    db.session.execute(select(1))
    return "ok"
