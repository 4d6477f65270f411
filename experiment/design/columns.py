"""The columns of the ratings table, in the order of the export, each with its meaning."""

from typing import Literal, NamedTuple

from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS, PAPER_PREDICTORS, PREDICTORS

Kind = Literal["text", "integer", "number", "boolean", "time"]


class Column(NamedTuple):
    name: str
    meaning: str
    kind: Kind


# The parts of the other measures are worked out from the notes when a fit asks for them.
TABLE_PREDICTORS = (*PAPER_PREDICTORS, *MULTI_CHANGE_PREDICTORS)

_RUN = (
    Column("participant", "A random code for the participant.", "text"),
    Column("source", "Who gave the rating: participant, pilot or simulated.", "text"),
    Column("study", "The study's name.", "text"),
    Column("study_version", "The version of its design, from 1.", "integer"),
    Column("completed", "Whether the participant rated every trial.", "boolean"),
    Column("excluded_reason", "Why the participant is excluded; empty if not.", "text"),
    Column("transposition_set", "The participant's set of transpositions, from 1.", "integer"),
    Column("block_order", "The participant's order of blocks, from 1.", "integer"),
    Column("block", "The block's place in the run, from 1; practice is 0.", "integer"),
    Column("trial", "The trial's place in the run, from 1.", "integer"),
    Column("trial_type", "main, practice, check or repeat. Only main trials are fitted.", "text"),
)
_STIMULUS = (
    Column("stimulus", "The stimulus's name within the study.", "text"),
    Column("key", "The standard's key.", "text"),
    Column("mode", "major or minor.", "text"),
    Column("melody", "The standard's number among those of its mode, from 1.", "integer"),
    Column("variant", "The notes changed, with direction and scale steps: note4_down1.", "text"),
    Column("standard", "The first melody, in note names. C4 is middle C.", "text"),
    Column("comparison", "The second melody, in note names, as heard.", "text"),
    Column("transposition", "Semitones by which the comparison is transposed.", "integer"),
    *(Column(name, PREDICTORS[name].meaning, "number") for name in TABLE_PREDICTORS),
)
_ANSWER = (
    Column("rating", "The similarity rating: the number that the participant saw.", "integer"),
    Column("response_ms", "Milliseconds from the end of the last bar to the rating.", "integer"),
    Column("scale_min", "The scale's point for the least similar.", "integer"),
    Column("scale_max", "The scale's point for the most similar.", "integer"),
    Column("check_passed", "Whether an attention check was passed; else empty.", "boolean"),
    Column("replays", "Times that the stimulus was started again.", "integer"),
    Column("interruptions", "Times that the sound was interrupted.", "integer"),
    Column("focus_losses", "Times that the page lost the focus during the trial.", "integer"),
    Column("rated_at", "When the rating was stored, in UTC (ISO 8601).", "time"),
    Column("audio_sha256", "The SHA-256 hash of the stimulus's 16-bit samples.", "text"),
)
_PERSON = (
    Column("headphones_passed", "Whether the headphone tests were passed, if any.", "boolean"),
    Column("age", "Age in years; empty if not asked or not answered.", "integer"),
    Column("gender", "Gender; empty if not asked or not answered.", "text"),
    Column("music_training", "Years of music training; empty if not asked or answered.", "number"),
)

COLUMNS: dict[str, Column] = {c.name: c for c in (*_RUN, *_STIMULUS, *_ANSWER, *_PERSON)}
STIMULUS_COLUMNS = tuple(column.name for column in _STIMULUS)
