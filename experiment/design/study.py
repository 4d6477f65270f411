"""A study: every key of the study file, with its meaning. The defaults are the paper's."""

import json
from dataclasses import replace
from hashlib import sha256
from typing import Any, Literal

from pydantic import Field, model_validator

from experiment.design import fields, limits
from experiment.design.entries import ListedPair, Scale, Standard
from experiment.design.participation import Participation
from experiment.measures.pair import Pair
from experiment.music.key import Key, estimate_key
from experiment.music.melody import Melody


class Study(Participation):
    """Self-contained: the loader has put the contents of other files in place of their names."""

    format: Literal[1] = Field(1, description="The version of the study file's format.")
    name: fields.Name = Field(description="The name in links and exports. Default: the file's.")

    standards: tuple[Standard, ...] = Field(
        (), max_length=limits.STANDARDS, description="The melodies from which variants are made."
    )
    positions: fields.Positions = Field((4, 5), description="The notes to change, counted from 1.")
    steps: fields.Steps = Field(
        (-3, -2, -1, 1, 2, 3), description="Scale steps by which a note moves; negative is down."
    )
    changes: fields.Positions = Field((1,), description="How many notes a variant changes.")
    variants: int | None = Field(
        None,
        strict=True,
        ge=1,
        le=limits.STIMULI,
        description="Use only this many variants of each standard, evenly spread.",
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

    tempo: float = Field(120.0, ge=20, le=400, description="Quarter notes a minute.")
    metre: fields.Metre | None = Field(
        None, description="The time signature of every melody. Without it, each keeps its own."
    )
    clicks: fields.ClickPattern | None = Field(
        None, description="The click in one bar. Without it, eighth notes with the beats strong."
    )
    rest_bars: int = Field(
        1, strict=True, ge=0, le=8, description="Bars between the standard and the comparison."
    )
    bank: fields.BankHash | None = Field(
        None, description="A file made by `melodylab bank`. Without it, the piano."
    )

    training: fields.Count = Field(6, description="Times each standard is played before rating.")
    practice: fields.Count = Field(0, description="Practice trials, drawn from the study's pairs.")
    practice_pairs: tuple[ListedPair, ...] = Field(
        (), max_length=100, description="Practice trials of your own, written like `pairs`."
    )
    blocks: fields.Blocks = Field(
        "mode", description='One block for each "mode", "condition" or "standard", or a number.'
    )
    subsets: int = Field(
        1, strict=True, ge=1, le=limits.CELLS, description="Each person rates 1 of so many shares."
    )
    identical_checks: fields.Count = Field(0, description="Attention checks: a standard twice.")
    unrelated_checks: fields.Count = Field(
        0, description="Attention checks: a standard, then a melody unlike it."
    )
    repeats: fields.Count = Field(0, description="Trials given a second time, for reliability.")
    pause: float = Field(1.0, ge=0, le=30, description="Seconds from a rating to the next sound.")
    scale: Scale = Scale()

    @model_validator(mode="before")
    @classmethod
    def _listed_pairs_start_plain(cls, keys: Any) -> Any:
        """Training and blocks by mode belong to the paper's design of standards and variants."""
        if isinstance(keys, dict) and not keys.get("standards"):
            return {"training": 0, "blocks": 1} | keys
        return keys

    def melody(self, notes: str) -> Melody:
        melody = fields.read_notes(notes)
        if self.metre is None:
            return melody
        beats, unit = self.metre.split("/")
        return replace(melody, metre=(int(beats), int(unit)))

    def melody_and_key(self, entry: Standard | ListedPair) -> tuple[Melody, Key]:
        melody = self.melody(entry.notes if isinstance(entry, Standard) else entry.standard)
        return melody, Key.parse(entry.key) if entry.key else estimate_key(melody)

    def pair(self, entry: ListedPair) -> Pair:
        standard, key = self.melody_and_key(entry)
        return Pair(standard, self.melody(entry.comparison), key, entry.transposition)

    def fingerprint(self) -> str:
        """A hash of all that gives ratings their meaning: stimuli, sound, procedure, scale points.

        Keys at their defaults are left out, so that a release can add keys and keep the hashes.
        """
        apart = {*Participation.model_fields, "format", "name", "scale"}
        design = self.model_dump(mode="json", exclude=apart, exclude_defaults=True)
        design["scale"] = [self.scale.lowest, self.scale.highest]
        design["standards"] = [[*self._sounding(s), s.positions] for s in self.standards]
        for key, entries in ("pairs", self.pairs), ("practice_pairs", self.practice_pairs):
            design[key] = [
                [*self._sounding(entry), _plain(self.melody(entry.comparison)), entry.transposition]
                for entry in entries
            ]
        if self.clicks:
            design["clicks"] = self.clicks.replace(" ", "")
        design.pop("metre", None)  # the melodies carry it
        return sha256(json.dumps(design, sort_keys=True).encode()).hexdigest()

    def _sounding(self, entry: Standard | ListedPair) -> list[object]:
        melody, key = self.melody_and_key(entry)
        return [_plain(melody), key.tonic, key.scale]


def _plain(melody: Melody) -> list[object]:
    return [melody.metre, melody.notes]


_VOICE = {"voice": "The part to take from a MIDI file that has several."}
# Keys that the loader acts on and then drops.
READER_KEYS: dict[type, dict[str, str]] = {
    Study: {"based_on": "A built-in study that gives every key that this file leaves out."},
    Standard: _VOICE,
    ListedPair: _VOICE,
}
