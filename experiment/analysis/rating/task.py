"""The rating task's member of the table of analyses."""

from experiment.analysis.rating.evaluation import evaluate
from experiment.analysis.rating.fitting import fit
from experiment.analysis.rating.planning import effects, planned_models
from experiment.analysis.rating.simulation import respond

__all__ = ["effects", "evaluate", "fit", "planned_models", "respond"]
