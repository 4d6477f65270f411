"""The short tables of a dataset: participants, stimuli and the codebook."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from experiment.design.columns import Column
from experiment.files.csv_writing import as_text, write_csv
from experiment.store.export.cells import answer_cell, iso_time, label_cell
from experiment.store.export.selection import Selection, StoredStimulus
from experiment.store.models import Run
from experiment.store.runs.quality_metrics import excluded_reason, is_excluded

Cells = dict[str, Any]


class Table(NamedTuple):
    """A header, and rows that are made while they are written."""

    header: list[str]
    rows: Iterable[Sequence[object]]

    @classmethod
    def of(cls, header: Iterable[str], rows: Iterable[Cells]) -> "Table":
        """A table of these columns alone, from rows that give their cells by name."""
        names = list(header)
        return cls(names, ([row.get(name) for name in names] for row in rows))

    def write(self, file: TextIO) -> None:
        """Write it as CSV."""
        write_csv(file, self.header, self.rows)


def names_of(columns: Iterable[Column]) -> list[str]:
    """A table's header."""
    return [column.name for column in columns]


def participants(selection: Selection) -> Table:
    """One row for everybody who consented, with or without answers."""
    rows = (participant_cells(selection, run) for run in selection.runs)
    return Table.of(names_of(selection.layout.participants), rows)


def stimuli(selection: Selection) -> Table:
    """One row for each stimulus of each version."""
    return Table.of(names_of(selection.layout.stimuli), map(stimulus_cells, selection.stimuli))


def codebook(tables: Mapping[str, list[Column]]) -> Table:
    """One row for each column of the named tables."""
    rows = (
        (table, as_text(column.name), column.kind, as_text(column.meaning))
        for table, columns in tables.items()
        for column in columns
    )
    return Table(["table", "column", "kind", "meaning"], rows)


def consent_file(sha256: str) -> str:
    """Where a dataset keeps a consent form."""
    return f"materials/consent-{sha256[:12]}.txt"


def wording_file(sha256: str) -> str:
    """Where a dataset keeps a wording of the pages."""
    return f"materials/wording-{sha256[:12]}.json"


def participant_cells(selection: Selection, run: Run) -> Cells:
    """All that may be published about a run."""
    metrics = selection.metrics[run.id]
    headphone_scores = {
        f"{test}_score_{attempt}": score
        for test, attempts in run.headphone_scores.items()
        for attempt, score in enumerate(attempts, start=1)
    }
    return {
        **run_cells(selection, run),
        **headphone_scores,
        "status": run.ending or "unfinished",
        "screened_out_by": run.screened_out_by,
        "flags": ";".join(run.version.study.exclusion.flags(metrics)),
        "exclusion_decision": {True: "excluded", False: "kept", None: None}[run.excluded],
        "trials_rated": run.rated,
        "trials_planned": run.trial_count,
        "failed_checks": metrics.failed_checks,
        "fast_answers": metrics.fast,
        "via": run.via,
        "consent_version": label_cell(selection.consent_forms[run.consent_sha256].version),
        "consent_file": consent_file(run.consent_sha256),
        "wording_file": run.wording_sha256 and wording_file(run.wording_sha256),
        "consented_at": iso_time(run.consented_at),
        "ended_at": iso_time(run.ended_at),
        "minutes": run.ended_at and round((run.ended_at - run.consented_at) / 60, 2),
        "browser": run.browser,
        "sample_rate": run.sample_rate,
        "output_latency_ms": run.output_latency_ms,
    }


def run_cells(selection: Selection, run: Run) -> Cells:
    """The cells that each of a run's ratings carries. Typed answers are not among them."""
    study, metrics, answers = run.version.study, selection.metrics[run.id], run.answers or {}
    typed = {question.name for question in study.questions if question.kind == "text"}
    cells = {
        name if name in study.background else selection.headers[name]: answer_cell(answer)
        for name, answer in (answers | study.scores(answers)).items()
        if name not in typed
    }
    if run.group:
        cells["group"] = label_cell(run.group)
    return cells | {
        "participant": run.participant,
        "source": run.source,
        "study": run.version.name,
        "study_version": run.version.number,
        "completed": metrics.completed,
        "excluded": is_excluded(run, metrics),
        "excluded_reason": excluded_reason(run, metrics),
        "headphones_passed": run.headphones_passed,
        **guarded(run.assignment),
    }


def stimulus_cells(stored: StoredStimulus) -> Cells:
    """All that may be published about a stimulus."""
    return guarded(stored.stimulus.row) | {
        "study": stored.version.name,
        "study_version": stored.version.number,
        "seconds": stored.seconds,
        "audio_sha256": stored.sha256,
    }


def guarded(cells: Mapping[str, object]) -> Cells:
    """Labels and names are a lab's own text, which a spreadsheet must not run."""
    return {name: as_text(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}
