"""The table of measures. A new measure is its own module and one line here."""

from experiment.measures.alignment import Alignment
from experiment.measures.dtw import TimeWarping
from experiment.measures.interval_edit import IntervalEdit
from experiment.measures.measure import Measure
from experiment.measures.model import PUBLISHED
from experiment.measures.mongeau_sankoff import MongeauSankoff
from experiment.measures.opti3 import Opti3
from experiment.measures.passages import SharedPassage
from experiment.measures.pmi import MelodicIdentity
from experiment.measures.regression import Regression
from experiment.measures.rhythm_contour import RhythmContour
from experiment.measures.ukkonen import Ukkonen

_MEASURES: tuple[Measure, ...] = (
    Alignment(),
    Regression(
        "vempala-russo",
        PUBLISHED,
        meaning="Predicted rating of a one-note change, 1 to 5 (Vempala and Russo 2012).",
    ),
    MongeauSankoff(),
    RhythmContour(),
    Opti3(),
    Ukkonen(),
    IntervalEdit(),
    MelodicIdentity(),
    TimeWarping(),
    SharedPassage(),
)

TABLE = {measure.name: measure for measure in _MEASURES}
MEASURES = tuple(TABLE)
RECOMMENDED = Alignment.name
