"""Adding the dashboard to the app."""

from flask import Flask

from experiment.web.dashboard import formats, jobs, people, results, stimuli, studies, upload


def add_dashboard(app: Flask) -> None:
    """Register its pages and template filters, and delete what a killed server's jobs left."""
    app.jinja_env.filters.update(formats.FILTERS)
    for module in (studies, people, stimuli, results, upload):
        app.register_blueprint(module.blueprint)
    with app.app_context():
        jobs.clear_leftovers()
