"""melodylab: melodic-similarity experiments, measures and search.

>>> import experiment
>>> standard, variant = "G4 F4 G4 A4 F4 E4 D4 C4", "G4 F4 G4 G4 F4 E4 D4 C4"
>>> experiment.compare(standard, variant, measure="vempala-russo").similarity
3.27

docs/python-api.md describes every name, and __init__.pyi lists them. Each is imported on first
use, so commands start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
