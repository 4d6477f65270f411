"""Adding the dashboard to the app."""

from flask import Flask

from experiment.web import jobs
from experiment.web.dashboard import (
    editor,
    exports,
    formats,
    people,
    results,
    stimuli,
    studies,
    upload,
)


def add_dashboard(app: Flask) -> None:
    """Register its pages and template filters, and delete what a killed server's jobs left."""
    app.config["MAX_FORM_MEMORY_SIZE"] = None  # a study's text is bounded by its request's size
    app.jinja_env.filters.update(formats.FILTERS)
    for module in (studies, people, stimuli, results, exports, upload, editor):
        app.register_blueprint(module.blueprint)
    with app.app_context():
        jobs.clear_leftovers()
