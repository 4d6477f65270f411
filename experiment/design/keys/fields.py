"""The kinds of value in a study file, each with its check."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from experiment.design.keys import limits
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import Key
from experiment.music.melody import Melody

BlockRule = Literal["mode", "condition", "standard"]
MOST_BLOCKS = 100
NAME_LENGTH = 60
LINE_LENGTH = 200
LABEL_LENGTH = 2_000
PIANO = "piano"  # the name of the shipped note bank

LabelValue = str | int | float | bool

read_notes: Callable[..., Melody] = lru_cache(maxsize=2 * limits.STIMULI)(parse_melody)


def _notes(text: str) -> str:
    if (count := len(read_notes(text))) > limits.NOTES:
        raise ValueError(f"The melody has {count:,} notes. Shorten it to {limits.NOTES} at most.")
    return text


def shaped(pattern: str, remedy: str) -> AfterValidator:
    """A check that text matches a pattern. Its message gives the remedy, never the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f'"{text[:40]}" will not do. {remedy}')
        return text

    return AfterValidator(check)


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(
                f"{value} is listed twice, which would make equal stimuli. Remove one."
            )
    return values


def _label(value: object) -> object:
    is_text = isinstance(value, str) and len(value) <= LABEL_LENGTH
    if is_text or (isinstance(value, int | float) and abs(value) < 1e15):
        return value
    raise ValueError(f"Write a number, true, false, or text of up to {LABEL_LENGTH} characters.")


def _not_zero(step: int) -> int:
    if step == 0:
        raise ValueError("A step of 0 changes nothing. For identical pairs, use identical_checks.")
    return step


def _blocks(value: object) -> object:
    if value in get_args(BlockRule) or (type(value) is int and 1 <= value <= MOST_BLOCKS):
        return value
    raise ValueError(
        f'Write "mode", "condition", "standard", or a number of blocks from 1 to {MOST_BLOCKS}.'
    )


def _listed(value: Any) -> Any:
    return (value,) if isinstance(value, int) else value


Notes = Annotated[str, AfterValidator(_notes)]
KeyName = Annotated[str, AfterValidator(lambda text: str(Key.parse(text)))]
Name = Annotated[
    str,
    shaped(
        rf"[A-Za-z0-9][\w-]{{0,{NAME_LENGTH - 1}}}",
        f"The name goes into links and file names, so use up to {NAME_LENGTH} letters from a to z, "
        'digits, - and _, like "notes-3-and-6".',
    ),
]
Metre = Annotated[str, shaped(r"[1-9]\d?/(1|2|4|8|16|32)", 'Write it like "4/4" or "6/8".')]
ClickPattern = Annotated[
    str,
    shaped(
        r"([Xx.] {0,3}){0,64}",
        'Write one bar with X for strong, x for weak and . for silent, like "XxXxXxXx", '
        'or "" for no click.',
    ),
]
BankHash = Annotated[str, shaped(r"sha256:[0-9a-f]{64}", "Give the name of a note bank's file.")]
BankName = Annotated[
    str, shaped(rf"{PIANO}|sha256:[0-9a-f]{{64}}", f'Give a note bank\'s file, or "{PIANO}".')
]
Blocks = Annotated[BlockRule | int, PlainValidator(_blocks, json_schema_input_type=BlockRule | int)]

Line = Annotated[str, Field(min_length=1, max_length=LINE_LENGTH)]
Label = Annotated[LabelValue, BeforeValidator(_label)]
Labels = Annotated[dict[Line, Label], Field(max_length=limits.LABELS)]

Tempo = Annotated[float, Field(ge=20, le=400)]
Gap = Annotated[float, Field(ge=0, le=30)]
RestBars = Annotated[int, Field(strict=True, ge=0, le=8)]
Count = Annotated[int, Field(strict=True, ge=0, le=limits.TRIALS)]
Semitones = Annotated[int, Field(strict=True, ge=-36, le=36)]
Position = Annotated[int, Field(strict=True, ge=1, le=limits.NOTES)]
Step = Annotated[int, Field(strict=True, ge=-14, le=14), AfterValidator(_not_zero)]

_SOME = Field(min_length=1, max_length=limits.NOTES)
_ONE_OR_MORE, DISTINCT = BeforeValidator(_listed), AfterValidator(_distinct)
_SORTED = AfterValidator(lambda numbers: tuple(sorted(numbers)))
Positions = Annotated[tuple[Position, ...], _SOME, _ONE_OR_MORE, DISTINCT, _SORTED]
Steps = Annotated[tuple[Step, ...], _SOME, _ONE_OR_MORE, DISTINCT, _SORTED]
Transpositions = Annotated[tuple[Semitones, ...], _SOME, _ONE_OR_MORE, DISTINCT]
Set = Annotated[tuple[Semitones, ...], Field(min_length=1, max_length=limits.STANDARDS)]


class Section(BaseModel):
    """A table of a study file. It cannot be changed, and refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
