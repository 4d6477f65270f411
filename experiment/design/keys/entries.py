"""The tables of a study file that hold melodies: standards, listed pairs and `melodies`."""

from typing import Any

from pydantic import Field, model_validator

from experiment.design.keys.fields import (
    KeyName,
    Labels,
    Line,
    Notes,
    Positions,
    Section,
    Semitones,
)

_LABELS = "Your own columns for the tables, like { familiar = true }."
_ESTIMATED = "Whether `key` was estimated from the notes, and not stated."


class MelodyEntry(Section):
    """One melody. In a study file, its notes alone may stand for the table."""

    notes: Notes = Field(description="The melody, as note names or the name of a file.")
    key: KeyName | None = Field(None, description="Its key. Without one, the key is estimated.")
    key_estimated: bool | None = Field(None, description=_ESTIMATED)
    title: Line | None = Field(None, description="Its title. By default, the one in its file.")
    source: str | None = Field(None, max_length=1000, description="Where the melody is from.")
    labels: Labels = Field({}, description=_LABELS)

    @model_validator(mode="before")
    @classmethod
    def _notes_alone(cls, value: Any) -> Any:
        return {"notes": value} if isinstance(value, str) else value


class Standard(MelodyEntry):
    """A melody from which variants are made."""

    positions: Positions | None = Field(
        None, description="The notes to change in this standard, instead of the study's."
    )


class NamedMelody(MelodyEntry):
    """One of `melodies`, which are compared with each other."""

    name: Line | None = Field(None, description="Its name in tables and maps.")


class ListedPair(Section):
    """Two melodies that are played as they are written."""

    standard: Notes = Field(description="The first melody: note names or a file's name.")
    comparison: Notes = Field(description="The second melody, at the pitch at which it is heard.")
    key: KeyName | None = Field(None, description="The standard's key, else estimated.")
    key_estimated: bool | None = Field(None, description=_ESTIMATED)
    transposition: Semitones | None = Field(
        None, description="Semitones by which the comparison lies transposed, else worked out."
    )
    labels: Labels = Field({}, description=_LABELS)
