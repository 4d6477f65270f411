"""The columns of each exported table. Those that a simulation has too are `design.columns`'s."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from experiment.audio.headphones import TESTS
from experiment.design.columns import PERSON_COLUMNS, RUN_COLUMNS, Column, Kind, table_columns
from experiment.design.participation.quality import FAST_MS, FLAGS
from experiment.design.participation.questions import Question
from experiment.design.plan import Plan

GROUP = Column("group", "The participant's group, which follows from their answers.", "text")
NOTE = Column("exclusion_note", "The experimenter's reason for excluding or keeping them.", "text")
RECRUITER_COLUMNS = (
    Column("recruiter_id", "The participant's ID at Prolific or SONA.", "text"),
    Column("recruiter_study", "Prolific's ID for the study.", "text"),
    Column("recruiter_session", "Prolific's ID for the submission.", "text"),
)
_SECONDS = Column("seconds", "Seconds from the first onset to the end of the last bar.", "number")
_PROGRESS = (
    Column(
        "status",
        "completed, unfinished, screened_out, or replaced (the person started again, before any "
        "answer, as another participant).",
        "text",
    ),
    Column("screened_out_by", "headphones, answer or group_full; else empty.", "text"),
    Column(
        "flags",
        "Quality flags, separated by semicolons: "
        + ", ".join(f"{flag} ({meaning})" for flag, meaning in FLAGS.items())
        + ".",
        "text",
    ),
    Column(
        "exclusion_decision",
        "excluded or kept, where the experimenter overruled the study's rules; else empty.",
        "text",
    ),
    Column("trials_rated", "Trials answered, of every type.", "integer"),
    Column("trials_planned", "Trials in the run; empty if it never reached them.", "integer"),
    Column("failed_checks", "Attention checks failed.", "integer"),
    Column("fast_answers", f"Main trials answered in under {FAST_MS} ms.", "integer"),
)
_CIRCUMSTANCES = (
    Column("via", "How the participant came: link, lab, prolific or sona.", "text"),
    Column("consent_version", "The experimenter's name for the consent form agreed to.", "text"),
    Column("consent_file", "The file in this dataset that holds that form's text.", "text"),
    Column(
        "wording_file",
        "The file in this dataset that holds every text that the participant saw; empty for a "
        "run from before wordings were recorded.",
        "text",
    ),
    Column("consented_at", "When the participant agreed, in UTC (ISO 8601).", "time"),
    Column("ended_at", "When the run ended, in UTC (ISO 8601); else empty.", "time"),
    Column("minutes", "Minutes from consent to the end of the run; else empty.", "number"),
    Column("browser", "The browser's family.", "text"),
    Column("sample_rate", "The sample rate of the audio output, in Hz.", "integer"),
    Column("output_latency_ms", "The output latency that the browser reported.", "number"),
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
)
_PSYCH_DS_RESERVES = "row_id"


class Layout(NamedTuple):
    """The columns of each table, for one version of a study or for several together."""

    ratings: list[Column]
    participants: list[Column]
    stimuli: list[Column]
    typed: list[Column]  # the answers to text questions, which are never published


def answer_headers(plans: Iterable[Plan]) -> dict[str, str]:
    """The column of each of a study's own questions and subscales, by its name.

    A name that another column has gets "answer_" before it.
    """
    reserved = {_PSYCH_DS_RESERVES, NOTE.name, *(column.name for column in RECRUITER_COLUMNS)}
    names: dict[str, None] = {}
    for plan in plans:
        reserved |= {column.name for table in _fixed_layout(plan) for column in table}
        names |= dict.fromkeys(plan.study.answer_names[len(plan.study.background) :])
    headers, taken = {}, reserved | names.keys()
    for name in names:
        header = name
        while name in reserved and header in taken:
            header = f"answer_{header}"
        headers[name] = header
    return headers


def layout_of(plans: Mapping[int, Plan], redact: Callable[[str], str]) -> Layout:
    """Every column that one of these versions has. The plans are given by version number."""
    headers = answer_headers(plans.values())
    layouts = {number: _layout(plan, headers, redact) for number, plan in plans.items()}
    tables = zip(*layouts.values(), strict=True)
    return Layout(*(_merged(dict(zip(layouts, table, strict=True))) for table in tables))


def _fixed_layout(plan: Plan) -> Layout:
    shared, recruitment = table_columns(plan), plan.study.recruitment
    group = [GROUP._replace(meaning=recruitment.group_meaning)] if recruitment.groups else []
    origin = shared["study"], shared["study_version"]
    assigned = *plan.factor_columns, *group
    return Layout(
        ratings=[*shared.values(), *group],
        participants=[*RUN_COLUMNS, *_PROGRESS, *assigned, *_CIRCUMSTANCES, *PERSON_COLUMNS],
        stimuli=[*origin, *plan.stimulus_columns, _SECONDS, shared["audio_sha256"]],
        typed=[],
    )


def _layout(plan: Plan, headers: dict[str, str], redact: Callable[[str], str]) -> Layout:
    study, layout = plan.study, _fixed_layout(plan)

    def column(question: Question) -> Column:
        kind: Kind = "number" if question.kind == "number" else "text"
        return Column(headers[question.name], redact(_meaning(question)), kind)

    layout.typed.extend(column(q) for q in study.questions if q.kind == "text")
    answers = [column(q) for q in study.questions if q.kind != "text"]
    items = [column(q) for each in study.questionnaires for q in each.questions]
    scores = [Column(headers[name], meaning, "number") for name, meaning in study.score_columns]
    layout.ratings.extend([*answers, *scores])
    layout.participants.extend([*answers, *scores, *items])
    return layout


def _meaning(question: Question) -> str:
    choices = question.choices.items()
    offered = "; ".join(v if v == label else f"{v} = {label}" for v, label in choices)
    return f"Answer to “{question.prompt}”" + (f" Choices: {offered}." if offered else "")


def _merged(tables: dict[int, list[Column]]) -> list[Column]:
    """One table for several versions. A meaning that they do not share is given for each."""
    found: dict[str, dict[int, Column]] = {}
    for number, table in tables.items():
        for column in table:
            found.setdefault(column.name, {})[number] = column
    merged = []
    for name, by_version in found.items():
        first, *others = by_version.values()
        meaning, kinds = first.meaning, {column.kind for column in by_version.values()}
        if others != [first] * (len(tables) - 1):
            meaning = " ".join(f"In version {n}: {c.meaning}" for n, c in by_version.items())
        if len(kinds) > 1:
            first = first._replace(kind="number" if kinds == {"integer", "number"} else "text")
        merged.append(Column(name, meaning, first.kind))
    return merged
