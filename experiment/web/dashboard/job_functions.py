"""What the dashboard's jobs do. Each function runs in a job's process, in the job's folder.

The server imports this module only to name the functions, so each imports its own libraries.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from experiment.design.plan import Plan
from experiment.design.study import Study

if TYPE_CHECKING:
    from experiment.analysis.tables.responses import Responses
    from experiment.store.models import Source


class StoredAnswers(NamedTuple):
    """One source's answers to a study in an instance, in one version or in all."""

    instance: Path
    study: str
    source: "Source"
    version: int | None

    def export(
        self, out: Path, *, recruiter_ids: Path | None = None, typed_text: Path | None = None
    ) -> None:
        """Write them as `melodylab export` does."""
        from experiment.analysis.r_script import r_script
        from experiment.store.export.exporting import export_study
        from experiment.store.instance import opened

        with opened(self.instance):
            export_study(
                self.study,
                out,
                source=self.source,
                version=self.version,
                recruiter_ids=recruiter_ids,
                typed_text=typed_text,
                models_script=r_script,
            )

    def read(self) -> "Responses":
        """Read them from a dataset, so that results equal those from a downloaded one."""
        from experiment.analysis.tables.ratings import read_responses

        self.export(dataset := Path("dataset"))
        return read_responses(dataset, name=f"Version {self.version} of {self.study}")


class SimulatedAnswers(NamedTuple):
    """Answers that are simulated for one report, and never stored."""

    study: Study
    plan_json: str
    listeners: int
    seed: int

    def read(self) -> "Responses":
        """Simulate them."""
        from experiment.analysis.simulation import simulated_responses

        plan = Plan.from_json(self.study, self.plan_json)
        return simulated_responses(plan, self.listeners, self.seed)


Answers = StoredAnswers | SimulatedAnswers


def fit_answers(answers: Answers, predictors: list[str]) -> tuple[str, str | None]:
    """Analyse the answers. Return the report's text, and the model file's if there is a model."""
    from experiment.analysis.tasks import fit

    result = fit(answers.read(), predictors or None)
    return result.report(), result.model().to_json() if result.has_model else None


def evaluate_model(answers: Answers, model_file: str) -> str:
    """Score a model, given as its file's text, against the answers, and return the report."""
    from experiment.analysis.tasks import evaluate
    from experiment.measures.loading import model_from_json

    model = model_from_json(model_file.encode())
    return evaluate(answers.read(), [model]).report()
