"""The small tables of an export: participants, stimuli, the codebook, and the file for payment."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TextIO

from experiment.audio.headphones import TESTS
from experiment.design.columns import COLUMNS, STIMULUS_COLUMNS, Column, Kind
from experiment.design.quality import FAST_MS, FLAGS
from experiment.design.questions import Question
from experiment.files.csv_writing import write_csv
from experiment.store.export.cells import iso_time, label_cell, text_cell
from experiment.store.export.ratings_table import stimulus_cells
from experiment.store.export.selection import Selection
from experiment.store.models import Run


class Table(NamedTuple):
    columns: list[Column]
    rows: Iterable[dict[str, Any]]

    def write(self, file: TextIO) -> None:
        header = [column.name for column in self.columns]
        write_csv(file, header, ([row.get(name) for name in header] for row in self.rows))


def _declared(*names: str) -> list[Column]:
    return [COLUMNS[name] for name in names]


_PARTICIPANT = [
    *_declared("participant", "source", "study", "study_version", "completed", "excluded_reason"),
    Column(
        "status",
        "completed, unfinished, screened_out (by a headphone test), or replaced (the person "
        "started again, before any rating, as another participant).",
        "text",
    ),
    Column("flags", f"Quality flags, separated by semicolons: {', '.join(FLAGS)}.", "text"),
    Column(
        "exclusion_decision",
        "excluded or kept, where the experimenter overruled the study's rules; else empty.",
        "text",
    ),
    Column("trials_rated", "Trials rated, of every type.", "integer"),
    Column("trials_planned", "Trials in the run; empty if it never reached them.", "integer"),
    Column("failed_checks", "Attention checks failed.", "integer"),
    Column("fast_answers", f"Main trials rated in under {FAST_MS} ms.", "integer"),
    *_declared("transposition_set", "block_order"),
    Column("subset", "The participant's share of the pairs, from 1.", "integer"),
    Column("via", "How the participant came: link, lab, prolific or sona.", "text"),
    Column("consent_version", "The experimenter's name for the consent form agreed to.", "text"),
    Column("consent_file", "The file in this dataset that holds that form's text.", "text"),
    Column("consented_at", "When the participant agreed, in UTC (ISO 8601).", "time"),
    Column("ended_at", "When the run ended, in UTC (ISO 8601); else empty.", "time"),
    Column("minutes", "Minutes from consent to the end of the run; else empty.", "number"),
    Column("browser", "The browser's family.", "text"),
    Column("sample_rate", "The sample rate of the audio output, in Hz.", "integer"),
    Column("output_latency_ms", "The output latency that the browser reported.", "number"),
    *_declared("headphones_passed"),
    *(
        Column(
            f"{name}_score_{attempt}",
            f"Right answers of {test.trials} in attempt {attempt} of the {name} headphone test; "
            f"{test.needed} pass. Empty if not taken.",
            "integer",
        )
        for name, test in TESTS.items()
        for attempt in range(1, test.attempts + 1)
    ),
    *_declared("age", "gender", "music_training"),
]
_STIMULUS = [
    *_declared("study", "study_version", *STIMULUS_COLUMNS),
    Column("seconds", "Seconds from the first onset to the end of the last bar.", "number"),
    *_declared("audio_sha256"),
]
_CODEBOOK = [Column(name, "", "text") for name in ("table", "column", "kind", "meaning")]
_RECRUITER = ("recruiter_id", "recruiter_study", "recruiter_session")
_PAYMENT = (
    "participant", "via", *_RECRUITER, "status", "trials_rated", "trials_planned", "minutes",
    "consented_at", "flags", "excluded_reason",
)  # fmt: skip
_RESERVED = {*COLUMNS, *_RECRUITER, *(c.name for c in _PARTICIPANT + _STIMULUS), "row_id"}


def consent_file(sha256: str) -> str:
    return f"materials/consent-{sha256[:12]}.txt"


def participants(selection: Selection) -> Table:
    """Everybody who consented, with or without ratings."""
    asked: dict[str, dict[int, Question]] = {}
    for version in selection.versions:
        for question in version.study.questions:
            asked.setdefault(question.name, {})[version.number] = question
    columns = _answer_columns(selection, asked)

    def row(run: Run) -> dict[str, Any]:
        questions = run.version.study.questions
        answers = {columns[q.name].name: selection.answer(run, q) for q in questions}
        return _participant(selection, run) | answers

    return Table([*_PARTICIPANT, *columns.values()], map(row, selection.runs))


def stimuli(selection: Selection) -> Table:
    rows = (
        stimulus_cells(sound)
        | {"study": selection.name, "study_version": sound.version.number, "seconds": sound.seconds}
        for sound in selection.stimuli
    )
    return Table(_STIMULUS, rows)


def codebook(tables: dict[str, list[Column]]) -> Table:
    rows = (
        {"table": table, "column": name, "kind": kind, "meaning": meaning}
        for table, columns in tables.items()
        for name, meaning, kind in columns
    )
    return Table(_CODEBOOK, rows)


def payments(selection: Selection) -> Table:
    """One row for each person whom a recruiter sent. It is never part of a dataset."""
    rows = [
        _participant(selection, run)
        | {name: text_cell(getattr(run, name) or "") for name in _RECRUITER}
        for run in selection.runs
        if run.recruiter_id and run.ending != "replaced"
    ]
    return Table([Column(name, "", "text") for name in _PAYMENT], rows)


def _participant(selection: Selection, run: Run) -> dict[str, Any]:
    conduct = selection.conduct[run.id]
    scores = {
        f"{test}_score_{attempt}": score
        for test, attempts in run.headphone_scores.items()
        for attempt, score in enumerate(attempts, start=1)
    }
    return {
        **selection.describe(run),
        **scores,
        "status": run.ending or "unfinished",
        "flags": ";".join(run.version.study.exclusion.flags(conduct)),
        "exclusion_decision": {True: "excluded", False: "kept", None: None}[run.excluded],
        "trials_rated": run.rated,
        "trials_planned": run.trial_count,
        "failed_checks": conduct.failed_checks,
        "fast_answers": conduct.fast,
        "subset": run.assignment.get("subset"),
        "via": run.via,
        "consent_version": label_cell(selection.consent_forms[run.consent_sha256].version),
        "consent_file": consent_file(run.consent_sha256),
        "consented_at": iso_time(run.consented_at),
        "ended_at": iso_time(run.ended_at),
        "minutes": run.ended_at and round((run.ended_at - run.consented_at) / 60, 2),
        "browser": run.browser,
        "sample_rate": run.sample_rate,
        "output_latency_ms": run.output_latency_ms,
    }


def _answer_columns(
    selection: Selection, asked: dict[str, dict[int, Question]]
) -> dict[str, Column]:
    """By question name. A name that a built-in column has gets "answer_" before it."""
    columns, taken = {}, _RESERVED | asked.keys()
    for name, by_version in asked.items():
        header = name
        while name in _RESERVED and header in taken:
            header = f"answer_{header}"
        wordings = {number: _wording(question) for number, question in by_version.items()}
        if len(wordings) == len(selection.versions) and len(set(wordings.values())) == 1:
            meaning = f"Answer to {wordings[min(wordings)]}"
        else:
            meaning = " ".join(f"In version {n}, answer to {text}" for n, text in wordings.items())
        numeric = all(question.kind == "number" for question in by_version.values())
        kind: Kind = "number" if numeric else "text"
        columns[name] = Column(header, selection.redact(meaning), kind)
    return columns


def _wording(question: Question) -> str:
    choices = question.choices.items()
    offered = "; ".join(v if v == label else f"{v} = {label}" for v, label in choices)
    return f"“{question.prompt}”" + (f" Choices: {offered}." if offered else "")
