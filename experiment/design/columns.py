"""The columns of the ratings table, each with its meaning. Tasks and factors add their own."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from experiment.design.stimulus import Row
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS, PAPER_PREDICTORS, PREDICTORS

if TYPE_CHECKING:
    from experiment.design.materials.items import Item
    from experiment.design.plan import Plan
    from experiment.design.study import Study

Kind = Literal["text", "integer", "number", "boolean", "time"]


class Column(NamedTuple):
    """A column's name, its meaning for the codebook, and the kind of value in it."""

    name: str
    meaning: str
    kind: Kind


# The parts of the other measures are worked out from the notes when a fit asks for them.
TABLE_PREDICTORS = (*PAPER_PREDICTORS, *MULTI_CHANGE_PREDICTORS)

RUN_COLUMNS = (
    Column("participant", "A random code for the participant.", "text"),
    Column("source", "Who gave the answer: participant, pilot or simulated.", "text"),
    Column("study", "The study's name.", "text"),
    Column("study_version", "The version of its design, from 1.", "integer"),
    Column("completed", "Whether the participant answered every trial.", "boolean"),
    Column("excluded", "Whether the participant is left out of analyses.", "boolean"),
    Column("excluded_reason", "Why the participant is excluded; empty if not.", "text"),
)
TRIAL_COLUMNS = (
    Column("block", "The block's place in the run, from 1; practice is 0.", "integer"),
    Column("trial", "The trial's place in the run, from 1.", "integer"),
    Column("trial_type", "main, practice, check or repeat. Only main trials are fitted.", "text"),
)
STIMULUS = Column("stimulus", "The stimulus's name within the study.", "text")
KEY = Column("key", "The standard's key.", "text")
_KEY = (
    KEY,
    Column("mode", "major or minor, by the key's third.", "text"),
    Column("melody", "The standard's number among those of its mode, from 1.", "integer"),
)
_STANDARD = Column("standard", "The standard, in note names. C4 is middle C.", "text")
_SHIFT = Column("transposition", "Semitones by which the comparison is transposed.", "integer")
STANDARD_COLUMNS = (*_KEY, _STANDARD, _SHIFT)
PAIR_COLUMNS = (
    *_KEY,
    Column("variant", "The notes changed, with direction and size: note4_down1.", "text"),
    _STANDARD,
    Column("comparison", "The comparison, in note names, as heard.", "text"),
    _SHIFT,
    *(Column(name, PREDICTORS[name].meaning, "number") for name in TABLE_PREDICTORS),
)
RATING = Column("rating", "The similarity rating: the number that the participant saw.", "integer")
SCALE_COLUMNS = (
    Column("scale_min", "The scale's point for the least similar.", "integer"),
    Column("scale_max", "The scale's point for the most similar.", "integer"),
)
CORRECT = Column("correct", "Whether the answer was right.", "boolean")
RESPONSE_MS = Column("response_ms", "Milliseconds from the sound's end to the answer.", "integer")
RESPONSE_COLUMNS = (
    Column("check_passed", "Whether an attention check was passed; else empty.", "boolean"),
    Column("replays", "Times that the stimulus was started again.", "integer"),
    Column("interruptions", "Times that the sound was interrupted.", "integer"),
    Column("focus_losses", "Times that the page lost the focus during the trial.", "integer"),
    Column("rated_at", "When the answer was given, in UTC (ISO 8601).", "time"),
    Column("audio_sha256", "The SHA-256 hash of the stimulus's 16-bit samples.", "text"),
)
PERSON_COLUMNS = (
    Column("headphones_passed", "Whether the headphone tests were passed, if any.", "boolean"),
    Column("age", "Age in years; empty if not asked or not answered.", "integer"),
    Column("gender", "Gender; empty if not asked or not answered.", "text"),
    Column("music_training", "Years of music training; empty if not asked or answered.", "number"),
)


def table_columns(plan: "Plan") -> dict[str, Column]:
    """The ratings table of a study, in order. Its own questions' columns come after these."""
    task = plan.study.paradigm
    columns = (
        *RUN_COLUMNS,
        *plan.factor_columns,
        *TRIAL_COLUMNS,
        *plan.stimulus_columns,
        task.answer,
        *[CORRECT] * task.is_scored,
        RESPONSE_MS,
        *task.answer_columns(),
        *RESPONSE_COLUMNS,
        *PERSON_COLUMNS,
    )
    return {column.name: column for column in columns}


def answer_cells(
    study: "Study", row: Row, correct: tuple[int, ...] | None, choice: int, trial_type: str
) -> Row:
    """The cells for a stored choice. `row` and `correct` are those of the trial's stimulus."""
    task, is_right = study.paradigm, None if correct is None else choice in correct
    cells = {task.answer.name: task.cell(choice, row), **task.answer_cells(study)}
    cells["check_passed"] = is_right if trial_type == "check" else None
    return cells | {CORRECT.name: is_right} if task.is_scored else cells


def kind_column(name: str, of: str) -> Column:
    """The column for the kind of variation that made a melody."""
    return Column(name, f"The kind of change in {of}; same if there is none.", "text")


def standard_cells(item: "Item") -> Row:
    """An item's cells in STANDARD_COLUMNS."""
    key = item.standard.melody.home_key
    values = str(key), key.quality, item.number, item.standard.notes, item.shift
    return {column.name: value for column, value in zip(STANDARD_COLUMNS, values, strict=True)}
