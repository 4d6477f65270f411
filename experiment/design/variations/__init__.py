"""The ways to change a standard. To add one, subclass Variation and list it here."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from experiment.design.variations import imitation, pitch, timing
from experiment.design.variations.variation import Variation

VARIATIONS: dict[str, type[Variation]] = {
    "step": pitch.Step,
    "chromatic-in-key": pitch.InKey,
    "chromatic-out-of-key": pitch.OutOfKey,
    "same-contour": pitch.SameContour,
    "new-contour": pitch.NewContour,
    "tonal-imitation": imitation.TonalImitation,
    "rhythm": timing.Rhythm,
    "added-note": timing.AddedNote,
    "omitted-note": timing.OmittedNote,
    "swapped-segments": timing.SwappedSegments,
}
PAPER_VARIATION = pitch.Step(kind="step")


def _of_its_kind(value: Any) -> Any:
    if isinstance(value, Variation):
        return value
    keys = value if isinstance(value, dict) else {"kind": value}
    kind = str(keys.get("kind", ""))
    if kind not in VARIATIONS:
        nearest = get_close_matches(kind[:60], VARIATIONS, n=1)
        guess = f'Did you mean "{nearest[0]}"? ' if nearest else ""
        raise ValueError(f"Give a `kind` of variation. {guess}There are: {', '.join(VARIATIONS)}.")
    return VARIATIONS[kind].model_validate(keys)


# In a study file: the name of a kind, or a table with `kind` and that kind's keys.
AnyVariation = Annotated[SerializeAsAny[Variation], BeforeValidator(_of_its_kind)]
