"""The former name of `writing`, until the package's list of names has moved."""

from experiment.music.formats.midi.writing import write_midi

__all__ = ["write_midi"]
