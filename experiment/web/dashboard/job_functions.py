"""What the dashboard's jobs do. Each function runs in a job's process, in the job's folder.

The server imports this module only to name the functions, so each imports its own libraries.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from experiment.design.study import Study

if TYPE_CHECKING:
    from experiment.analysis.ratings import Ratings
    from experiment.store.models import Source


class StoredRatings(NamedTuple):
    """One source's ratings of a study in an instance, in one version or in all."""

    instance: Path
    study: str
    source: "Source"
    version: int | None

    def export(self, out: Path, *, recruiter_ids: Path | None = None) -> None:
        """Write them as `melodylab export` does."""
        from experiment.store.export.exporting import export_study
        from experiment.store.instance import opened

        with opened(self.instance):
            export_study(
                self.study,
                out,
                source=self.source,
                version=self.version,
                recruiter_ids=recruiter_ids,
            )

    def read(self) -> "Ratings":
        """Read them from a dataset, so that results equal those from a downloaded one."""
        from experiment.analysis.ratings import read_ratings

        self.export(dataset := Path("dataset"))
        return read_ratings(dataset)


class SimulatedRatings(NamedTuple):
    """Ratings that are simulated for one report, and never stored."""

    study: Study
    listeners: int
    seed: int

    def read(self) -> "Ratings":
        """Simulate them and read them."""
        from experiment.analysis.ratings import read_ratings
        from experiment.analysis.simulation import simulate_table
        from experiment.files.csv_writing import write_csv

        table = Path("simulated.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, *simulate_table(self.study, self.listeners, self.seed))
        return read_ratings(table)


def fit_ratings(
    ratings: StoredRatings | SimulatedRatings, predictors: list[str]
) -> tuple[str, str]:
    """Fit the ratings, and return the text of the report and of the model file."""
    from experiment.analysis.fitting import fit
    from experiment.analysis.report.pages import fit_report

    result = fit(ratings.read(), predictors)
    return fit_report(result), result.model().to_json()


def evaluate_model(ratings: StoredRatings | SimulatedRatings, model_file: str) -> str:
    """Score a model, given as its file's text, against the ratings, and return the report."""
    from experiment.analysis.evaluation import evaluate
    from experiment.analysis.report.pages import evaluation_report
    from experiment.measures.measures import model_from_json

    model = model_from_json(model_file.encode())
    return evaluation_report(evaluate(ratings.read(), model))
