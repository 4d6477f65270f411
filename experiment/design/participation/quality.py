"""Quality flags for a participant, and the study file's rules for excluding on them."""

from typing import Literal, NamedTuple

from pydantic import Field

from experiment.design.keys.fields import Section

Flag = Literal[
    "failed_checks", "one_rating", "fast_answers", "failed_headphones", "unfinished", "too_fast"
]

FAST_MS = 150  # quicker than a reaction to the end of the sound
FEWEST_TO_JUDGE = 5  # main trials, before a pattern in the answers means anything

FLAGS: dict[Flag, str] = {
    "failed_checks": "failed attention checks",
    "one_rating": "one rating throughout",
    "fast_answers": "very fast answers",
    "failed_headphones": "failed a headphone test",
    "unfinished": "unfinished run",
    "too_fast": "answered faster than the sounds could play",
}
ALWAYS_EXCLUDED: tuple[Flag, ...] = ("too_fast",)  # these are not a listener's answers at all


class QualityMetrics(NamedTuple):
    """How one participant answered. `rated`, `varied` and `fast` concern main trials."""

    completed: bool
    rated: int
    varied: bool
    fast: int
    failed_checks: int
    failed_headphones: bool = False
    too_fast: bool = False


class Exclusion(Section):
    """Which flags exclude a participant. By default a listener's flags are only reported."""

    on: tuple[Flag, ...] = Field((), description="Flags that exclude a participant.")
    allowed_failed_checks: int = Field(0, ge=0, description="Failed checks that raise no flag.")
    fast_share: float = Field(
        0.5, gt=0, le=1, description=f"Share of answers under {FAST_MS} ms that raises the flag."
    )

    def flags(self, metrics: QualityMetrics) -> list[Flag]:
        """The flags that a participant raises, whether or not they exclude."""
        judged = metrics.rated >= FEWEST_TO_JUDGE
        raised: dict[Flag, bool] = {
            "failed_checks": metrics.failed_checks > self.allowed_failed_checks,
            "one_rating": judged and not metrics.varied,
            "fast_answers": judged and metrics.fast >= self.fast_share * metrics.rated,
            "failed_headphones": metrics.failed_headphones,
            "unfinished": not metrics.completed,
            "too_fast": metrics.too_fast,
        }
        return [flag for flag, is_raised in raised.items() if is_raised]

    def reason(self, metrics: QualityMetrics) -> str:
        """Why the rules exclude a participant. It is empty for one who stays in."""
        excluding = (*self.on, *ALWAYS_EXCLUDED)
        return "; ".join(FLAGS[flag] for flag in self.flags(metrics) if flag in excluding)
