"""melodylab: melodic-similarity experiments, measures and search.

>>> import experiment
>>> standard, variant = "G4 F4 G4 A4 F4 E4 D4 C4", "G4 F4 G4 G4 F4 E4 D4 C4"
>>> experiment.compare(standard, variant, measure="vempala-russo").similarity
3.27

docs/python-api.md describes every name. Each is imported on first use, so commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiment.analysis.evaluation import evaluate
    from experiment.analysis.fitting import fit
    from experiment.analysis.ratings import read_ratings
    from experiment.analysis.report.pages import evaluation_report, fit_report
    from experiment.analysis.stats.least_squares import Rule
    from experiment.errors import InputError
    from experiment.measures.comparing import compare, compare_all, match
    from experiment.measures.measures import MEASURES, load_model
    from experiment.measures.pair import OutOfRange
    from experiment.music.formats.midi.messages import write_midi
    from experiment.music.formats.note_names import format_melody
    from experiment.music.melody import Melody, Note
    from experiment.music.reading import load_melody, melody_from_midi
    from experiment.search.collection import Collection

_MODULES = {
    "analysis.evaluation": ("evaluate",),
    "analysis.fitting": ("fit",),
    "analysis.ratings": ("read_ratings",),
    "analysis.report.pages": ("evaluation_report", "fit_report"),
    "analysis.stats.least_squares": ("Rule",),
    "errors": ("InputError",),
    "music.melody": ("Melody", "Note"),
    "music.formats.midi.messages": ("write_midi",),
    "music.formats.note_names": ("format_melody",),
    "music.reading": ("load_melody", "melody_from_midi"),
    "search.collection": ("Collection",),
    "measures.comparing": ("compare", "compare_all", "match"),
    "measures.measures": ("MEASURES", "load_model"),
    "measures.pair": ("OutOfRange",),
}

__all__ = [
    "MEASURES", "Collection", "InputError", "Melody", "Note", "OutOfRange", "Rule", "compare",
    "compare_all", "evaluate", "evaluation_report", "fit", "fit_report", "format_melody",
    "load_melody", "load_model", "match", "melody_from_midi", "read_ratings", "write_midi",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
