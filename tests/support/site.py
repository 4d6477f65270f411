"""An instance under test, reached in this process through Flask's test client."""

import csv
import secrets
from contextlib import contextmanager

from click.testing import CliRunner
from sqlalchemy import select, text

from experiment.cli.main import main
from experiment.store.credentials import secret
from experiment.store.database import db
from experiment.store.instance import opened
from experiment.store.models import Run
from experiment.store.runs.tokens import token_hash
from experiment.store.studies.installing import install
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

    def runs(self):
        """Every run's row, in the order of consent."""
        with self.inside() as session:
            return session.execute(select(Run.__table__).order_by(Run.id)).all()

    def exported(self, name="tiny", *options):
        out = self.folder.parent / f"{secrets.token_hex(4)}.csv"
        arguments = ["export", name, "--out", str(out), "--instance", str(self.folder), *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        with out.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def visitor(self, name="tiny"):
        return Visitor(self, name)


class Visitor:
    """Sends what a participant's browser sends."""

    def __init__(self, site, name):
        self.site, self.client, self.name = site, site.app.test_client(), name
        self.token = secrets.token_hex(16)
        self.page = self.client.get(f"/api/studies/{name}").json

    def send(self, method, route, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.open(f"/api/{route}", method=method, json=body, headers=headers)

    def consent(self, **arrival):
        return self.send("POST", f"studies/{self.name}/runs", self.page | arrival)

    def start(self, answers=None, *, listens=True, **arrival):
        """With `listens`, the run counts as having had the time to hear all its sounds."""
        assert self.consent(**arrival).status_code == 200
        if answers is not None:
            assert self.send("POST", "run/answers", {"answers": answers}).status_code == 200
        self.trials = self.send("POST", "run/start", {}).json["trials"]
        return self.listen() if listens else self

    def listen(self, seconds=24 * 3600):
        self.site.sql(
            "UPDATE runs SET started_at = started_at - :seconds WHERE token_sha256 = :token",
            seconds=seconds,
            token=token_hash(self.token),
        )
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
