"""The two tables that are never part of a dataset: recruiter IDs, and typed text."""

from collections.abc import Iterable

from experiment.store.export.cells import text_cell
from experiment.store.export.columns import NOTE, RECRUITER_COLUMNS
from experiment.store.export.selection import Selection
from experiment.store.export.tables import Cells, Table, names_of, participant_cells
from experiment.store.models import Run

_RECRUITER = names_of(RECRUITER_COLUMNS)
PAYMENT_HEADER = (
    "participant", "via", *_RECRUITER, "status", "trials_rated", "trials_planned", "minutes",
    "consented_at", "flags", "excluded_reason", "excluded", NOTE.name,
)  # fmt: skip
TYPED_HEADER = ("participant", "study_version", NOTE.name)  # and then the text questions


def payments(selection: Selection) -> Table:
    """One row for each person whom a recruiter sent."""
    rows = (
        participant_cells(selection, run)
        | {name: text_cell(getattr(run, name) or "") for name in (*_RECRUITER, NOTE.name)}
        for run in recruited(selection)
    )
    return Table.of(PAYMENT_HEADER, rows)


def recruited(selection: Selection) -> list[Run]:
    """The runs to pay or credit. Somebody who started afresh is among them once."""
    return [run for run in selection.runs if run.recruiter_id and run.ending != "replaced"]


def typed_text(selection: Selection) -> Table:
    """One row for each run with a typed answer or a note, which may name somebody."""
    ids = _ids(selection.runs)  # everybody's, because a note on one person may name another

    def row(run: Run) -> Cells:
        texts = _texts(selection, run)
        cells = {name: text_cell(selection.redact(text, ids)) for name, text in texts.items()}
        return cells | {"participant": run.participant, "study_version": run.version.number}

    header = [*TYPED_HEADER, *names_of(selection.layout.typed)]
    return Table.of(header, map(row, with_typed_text(selection)))


def with_typed_text(selection: Selection) -> list[Run]:
    """The runs that have a typed answer or a note."""
    return [run for run in selection.runs if _texts(selection, run)]


def _texts(selection: Selection, run: Run) -> dict[str, str]:
    questions, answers = run.version.study.questions, run.answers or {}
    texts = {selection.headers[q.name]: answers.get(q.name) for q in questions if q.kind == "text"}
    texts[NOTE.name] = run.exclusion_note
    return {name: str(text) for name, text in texts.items() if text}


def _ids(runs: Iterable[Run]) -> set[str]:
    names = *_RECRUITER, "personal_code"
    return {value.lower() for run in runs for name in names if (value := getattr(run, name))}
