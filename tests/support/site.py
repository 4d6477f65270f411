"""An instance under test, reached in this process through Flask's test client."""

import csv
import secrets
from contextlib import contextmanager

from click.testing import CliRunner
from sqlalchemy import text

from experiment.cli.main import main
from experiment.store.credentials import secret
from experiment.store.database import db
from experiment.store.installing import install
from experiment.store.instance import opened
from experiment.study_file.loading import load_study, load_upload
from experiment.web.app import create_app
from tests.support.studies import tiny


class Site:
    def __init__(self, folder):
        self.folder = folder
        with opened(folder, create=True):
            self.pilot_token = secret("pilot_token")
        self.app = create_app(folder)
        self.client = self.app.test_client()

    def close(self):
        with self.app.app_context():
            db.engine.dispose()

    @contextmanager
    def inside(self):
        with self.app.app_context():
            yield db.session

    def add(self, name="tiny", **changes):
        """Installs the tiny study with these keys changed."""
        with self.inside():
            return install(load_upload({f"{name}.toml": tiny(**changes).encode()}))

    def add_built_in(self, name):
        with self.inside():
            return install(load_study(name), built_in=True)

    def sql(self, statement, **values):
        with self.inside() as session:
            result = session.execute(text(statement), values)
            rows = [row._asdict() for row in result] if result.returns_rows else None
            session.commit()
            return rows

    def exported(self, name="tiny", *options):
        out = self.folder.parent / f"{secrets.token_hex(4)}.csv"
        arguments = ["export", name, "--out", str(out), "--instance", str(self.folder), *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        with out.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def visitor(self, name="tiny"):
        return Visitor(self.app.test_client(), name)


class Visitor:
    """Sends what a participant's browser sends."""

    def __init__(self, client, name):
        self.client, self.name = client, name
        self.token = secrets.token_hex(16)
        self.page = client.get(f"/api/studies/{name}").json

    def send(self, method, route, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.open(f"/api/{route}", method=method, json=body, headers=headers)

    def consent(self, **arrival):
        return self.send("POST", f"studies/{self.name}/runs", self.page | arrival)

    def start(self, answers=None, **arrival):
        assert self.consent(**arrival).status_code == 200
        if answers is not None:
            assert self.send("POST", "run/answers", {"answers": answers}).status_code == 200
        self.trials = self.send("POST", "run/start", {}).json["trials"]
        return self

    def rate(self, number, rating, **more):
        sound = self.trials[number - 1]["sound"]
        body = {"trial": number, "sound": sound, "rating": rating, "response_ms": 900}
        return self.send("POST", "run/ratings", body | more)

    def finish(self, rating=lambda number: number % 5 + 1, **more):
        for trial in self.state["trials"]:
            if not trial["rated"]:
                assert (
                    self.rate(trial["number"], rating(trial["number"]), **more).status_code == 200
                )
        return self

    @property
    def state(self):
        return self.send("GET", "run").json
