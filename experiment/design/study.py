"""A study: every key of the study file, with its meaning. The defaults are the paper's."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from math import ceil
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from experiment.design.factors import Between, Within, conditions_by_name
from experiment.design.keys import fields, limits
from experiment.design.keys.entries import ListedPair, MelodyEntry, NamedMelody, Standard
from experiment.design.participation.settings import Participation
from experiment.design.stimulus import Choice, Level
from experiment.design.tasks import TASKS, TaskKeys
from experiment.design.tasks.task import Task
from experiment.design.variations import PAPER_VARIATION, AnyVariation
from experiment.design.variations.variation import Variation
from experiment.measures.pair import Pair
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.words import listed

USUAL_TRIALS = 100  # a study of `melodies` is shared out so that nobody has more
USUAL_VARIANTS = 4  # of each kind that `variations` lists, for each standard
# The keys that hold melodies, and the keys of their entries that do.
MELODY_KEYS = {
    "standards": ("notes",),
    "melodies": ("notes",),
    "pairs": ("standard", "comparison"),
    "practice_pairs": ("standard", "comparison"),
}


def _known_task(name: str) -> str:
    if name not in TASKS:
        raise ValueError(f"Write {listed(map(json.dumps, TASKS), 'or')}.")
    return name


class Study(TaskKeys, Participation):
    """A study that needs no other file: the loader has put their contents in place of names."""

    format: Literal[1] = Field(1, description="The version of the study file's format.")
    name: fields.Name = Field(description="The name in links and exports. Default: the file's.")
    task: Annotated[str, AfterValidator(_known_task)] = Field(
        "rating", description=f"What participants do: {listed(map(json.dumps, TASKS), 'or')}."
    )

    standards: tuple[Standard, ...] = Field(
        (), max_length=limits.STANDARDS, description="The melodies from which variants are made."
    )
    variations: tuple[AnyVariation, ...] = Field(
        (), max_length=20, description="The kinds of change to make. Without it, scale steps."
    )
    positions: fields.Positions | None = Field(
        (4, 5), description="The notes to change, counted from 1."
    )
    steps: fields.Steps = Field(
        (-3, -2, -1, 1, 2, 3), description="Scale steps by which a note moves; negative is down."
    )
    changes: fields.Positions = Field((1,), description="How many notes a variant changes.")
    variants: int | None = Field(
        None,
        strict=True,
        ge=1,
        le=limits.STIMULI,
        description="Use only this many variants of each standard and kind, evenly spread.",
    )
    transpositions: fields.Transpositions = Field(
        (0, 4, -3), description="Semitones by which each variant is moved; 0 is the same key."
    )
    sets: tuple[fields.Set, ...] = Field(
        (),
        max_length=limits.CELLS,
        description="For each set of participants, the transposition of each standard in turn.",
    )
    all_transpositions: bool = Field(
        False, description="Everybody hears every transposition, so there are no sets."
    )
    pairs: tuple[ListedPair, ...] = Field(
        (),
        max_length=limits.STIMULI,
        description="Pairs to play as they are: tables, or the name of a CSV file.",
    )
    melodies: tuple[NamedMelody, ...] = Field(
        (),
        max_length=limits.STANDARDS,
        description="Melodies to compare with each other: a list, or the name of a collection.",
    )

    tempo: fields.Tempo = Field(120.0, description="Quarter notes a minute.")
    metre: fields.Metre | None = Field(
        None, description="The time signature of every melody. Without it, each keeps its own."
    )
    clicks: fields.ClickPattern | None = Field(
        None, description="The click in one bar. Without it, eighth notes with the beats strong."
    )
    rest_bars: fields.RestBars = Field(1, description="Bars between the melodies of a trial.")
    gap: fields.Gap | None = Field(
        None, description="Seconds of silence between the melodies, in place of `rest_bars`."
    )
    order: Literal["fixed", "balanced"] = Field(
        "fixed", description='The order of the melodies in a trial: "fixed" or "balanced".'
    )
    bank: fields.BankHash | None = Field(
        None, description="A file made by `melodylab bank`. Without it, the piano."
    )

    training: fields.Count = Field(6, description="Times each standard is played before rating.")
    practice: fields.Count = Field(0, description="Practice trials, like the study's own.")
    practice_pairs: tuple[ListedPair, ...] = Field(
        (), max_length=100, description="Practice trials of your own, written like `pairs`."
    )
    blocks: fields.Blocks = Field(
        "mode", description='One block for each "mode", "condition" or "standard", or a number.'
    )
    subsets: int = Field(
        1, strict=True, ge=1, le=limits.CELLS, description="Each person rates 1 of so many shares."
    )
    standard_sets: int = Field(
        1,
        strict=True,
        ge=1,
        le=limits.STANDARDS,
        description="Each person hears 1 of so many sets of the standards.",
    )
    identical_checks: fields.Count = Field(0, description="Attention checks: a standard twice.")
    unrelated_checks: fields.Count = Field(
        0, description="Attention checks: a standard, then a melody unlike it."
    )
    repeats: fields.Count = Field(0, description="Trials given a second time, for reliability.")
    pause: float = Field(1.0, ge=0, le=30, description="Seconds from a rating to the next sound.")
    replays: int = Field(
        0, strict=True, ge=0, le=20, description="Times that a participant may hear a trial again."
    )
    feedback: bool = Field(True, description="Say whether practice answers are right, if any are.")
    between: Between = Field({}, description="Keys of which each participant gets one level.")
    within: Within = Field({}, description="Keys of which each participant hears every level.")
    moderators: tuple[fields.Line, ...] = Field(
        (), max_length=20, description="Columns that you plan to test as moderators."
    )

    @model_validator(mode="before")
    @classmethod
    def _with_implied_defaults(cls, keys: Any) -> Any:
        return implied_defaults(keys) | keys if isinstance(keys, dict) else keys

    @property
    def paradigm(self) -> Task:
        """The task that `task` names."""
        return TASKS[self.task]

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The buttons of a trial, in order."""
        return self.paradigm.choices(self)

    @property
    def is_scale(self) -> bool:
        """Whether the choices are the points of a scale."""
        return self.paradigm.is_scale

    @property
    def melody_labels(self) -> tuple[str, ...]:
        """What the page calls each melody of a trial while it plays."""
        return self.paradigm.melody_labels(self)

    @property
    def instructions_differ(self) -> bool:
        """Whether the instructions depend on a participant's assignment."""
        return any(each.text != self.text for each in self.at_each_level)

    @property
    def bank_hashes(self) -> list[str]:
        """The note banks of its own that it plays."""
        return sorted(filter(None, self.played_banks))

    @property
    def played_banks(self) -> set[str | None]:
        """The hash of each note bank that it plays. None is the piano."""
        levels = (self.between | self.within).get("bank", ())
        return {self.for_assignment({"bank": level}).bank for level in levels} or {self.bank}

    @property
    def at_each_level(self) -> list[Self]:
        """The study itself, and the study at each level of each condition, one at a time."""
        conditions = conditions_by_name().values()
        levels = [{each.name: level} for each in conditions for level in each.values(self)]
        return [self, *map(self.for_assignment, levels)]

    def for_assignment(self, assignment: Mapping[str, Level]) -> Self:
        """The study as a participant with these levels has it."""
        keys: dict[str, Any] = {}
        for name, condition in conditions_by_name().items():
            if name in assignment:
                keys |= condition.keys(self, condition.values(self)[assignment[name]])
        return self.model_copy(update=keys) if keys else self

    @property
    def entries(self) -> list[MelodyEntry | ListedPair]:
        """The standards, the listed pairs and the `melodies`, in the order of their numbering."""
        return [*self.standards, *self.pairs, *self.melodies]

    def melody(self, notes: str) -> Melody:
        """Note names as a melody, in the study's metre if it has one."""
        return _in_metre(notes, self.metre)

    def standard_of(self, entry: MelodyEntry | ListedPair) -> Melody:
        """An entry's melody, or a pair's standard, with its stated or estimated key."""
        notes = entry.standard if isinstance(entry, ListedPair) else entry.notes
        return _with_key(notes, self.metre, entry.key)

    def pair(self, entry: ListedPair) -> Pair:
        """A listed pair's melodies."""
        standard = self.standard_of(entry)
        return Pair(standard, self.melody(entry.comparison), standard.key, entry.transposition)

    def variations_of(self, standard: Standard) -> list[Variation]:
        """The variations of a standard, with each key that they leave out taken from the study."""
        inner = tuple(range(2, len(self.melody(standard.notes))))
        given = {"positions": standard.positions or self.positions or inner}
        variations = []
        for variation in self.variations or [PAPER_VARIATION]:
            unset = [key for key, value in variation if value is None]
            keys = {key: given.get(key, getattr(self, key, None)) for key in unset}
            variations.append(variation.model_copy(update=keys))
        return variations

    def fingerprint(self) -> str:
        """A hash of all that gives answers their meaning: task, stimuli, sound and procedure.

        Keys at their defaults are left out, so that a release can add keys and keep the hashes.
        So are labels, sources and the spelling of notes, which change no sound.
        """
        apart = {*Participation.model_fields, *MELODY_KEYS, "format", "name", "scale", "moderators"}
        design = self.model_dump(mode="json", exclude=apart, exclude_defaults=True)
        design["scale"] = [self.scale.lowest, self.scale.highest]
        design["standards"] = [[*self._sounding(s), s.positions] for s in self.standards]
        for key, entries in ("pairs", self.pairs), ("practice_pairs", self.practice_pairs):
            design[key] = [
                [*self._sounding(entry), _plain(self.melody(entry.comparison)), entry.transposition]
                for entry in entries
            ]
        if self.melodies:
            design["melodies"] = [[*self._sounding(entry), entry.name] for entry in self.melodies]
        if self.clicks:
            design["clicks"] = self.clicks.replace(" ", "")
        for table in design.keys() & {"between", "within"}:  # the order of levels names sounds
            design[table] = json.dumps(design[table])
        design.pop("metre", None)  # the melodies carry it
        return sha256(json.dumps(design, sort_keys=True).encode()).hexdigest()

    def _sounding(self, entry: MelodyEntry | ListedPair) -> list[object]:
        melody = self.standard_of(entry)
        return [_plain(melody), melody.home_key.tonic, melody.home_key.scale]


def _in_metre(notes: str, metre: str | None) -> Melody:
    if metre is None:
        return fields.read_notes(notes)
    return fields.read_notes(notes, tuple(map(int, metre.split("/"))))


@lru_cache(maxsize=limits.STIMULI)
def _with_key(notes: str, metre: str | None, key: str | None) -> Melody:
    melody = _in_metre(notes, metre)
    return melody.with_key(Key.parse(key) if key else melody.home_key)


def _plain(melody: Melody) -> list[object]:
    return [melody.metre, melody.notes]


def implied_defaults(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that are not the paper's, because these keys make another kind of study."""
    implied: dict[str, Any] = {}
    task, melodies = TASKS.get(str(keys.get("task", "rating"))), keys.get("melodies")
    if not keys.get("standards"):
        implied |= {"training": 0, "blocks": 1}
    if keys.get("variations"):
        implied |= {"positions": None, "variants": USUAL_VARIANTS}
    if task and (melodies or len(task.orders[0]) > 2):
        implied["order"] = "balanced"
    if task and melodies:
        with suppress(TypeError):  # the key's own check will say what is wrong
            shares = ceil(task.count(len(melodies)) / USUAL_TRIALS)
            implied["subsets"] = min(max(shares, 1), limits.CELLS)
    return implied


def from_format_1(definition: str) -> Study:
    """A study as the first release stored it, when "|" between notes meant nothing."""
    keys = json.loads(definition)
    for table, melody_keys in MELODY_KEYS.items():
        for entry in keys.get(table, ()):
            entry |= {key: entry[key].replace("|", " ") for key in melody_keys}
    return Study.model_validate(keys)


_READING = {
    "voice": "The part to take from a file that has several.",
    "pickup": "Quarter notes before the first bar line, for a file that does not say.",
}
# Keys that the loader acts on and then drops.
READER_KEYS: dict[type, dict[str, str]] = {
    Study: {"based_on": "A built-in study that gives every key that this file leaves out."},
    Standard: _READING,
    NamedMelody: _READING,
    ListedPair: _READING,
}
