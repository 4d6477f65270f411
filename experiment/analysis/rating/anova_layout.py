"""Lays ratings out for the ANOVA: participants × melodies × variants, for each mode."""

from dataclasses import dataclass

import numpy as np

from experiment.analysis.stats.anova import Effect, mixed_anova
from experiment.analysis.stats.least_squares import Bools
from experiment.analysis.stats.sample import Unavailable, first_of_each, means_by, renumbered
from experiment.analysis.tables.rated_pairs import numbered
from experiment.analysis.tables.ratings import Ratings
from experiment.measures.model import Condition
from experiment.words import counted


@dataclass(frozen=True)
class Layout:
    """What went into one mode's ANOVA."""

    condition: Condition
    melodies: int
    variants: int
    set_sizes: list[int]
    incomplete: int  # participants left out for an empty cell


def anova_by_mode(
    ratings: Ratings,
) -> tuple[dict[str, dict[str, Effect]], dict[str, Layout], list[str]]:
    """On the transposed trials, which alone depend on the set; without any, on the others."""
    is_variant = np.array([bool(rated.moves) for rated in ratings.pairs])
    if not ratings.are_variants or not is_variant.any():
        return {}, {}, ["No ANOVA: it needs standards that share their variants."]
    if not ratings.ids:
        return {}, {}, ["No ANOVA: it needs each participant's own ratings."]
    condition: Condition = "transposed" if ratings.shifts[is_variant].any() else "same_key"
    modes = np.array([rated.pair.home_key.mode for rated in ratings.pairs])
    chosen = is_variant & ratings.in_condition(condition)
    effects, layouts, notes = {}, {}, []
    for mode in sorted(set(modes[chosen].tolist())):
        try:
            effects[mode], layouts[mode] = _anova(ratings, chosen & (modes == mode), condition)
        except Unavailable as reason:
            notes.append(f"No ANOVA for {mode} melodies. {reason}")
            continue
        if incomplete := layouts[mode].incomplete:
            notes.append(
                f"The ANOVA for {mode} melodies leaves out {counted(incomplete, 'participant')} "
                "without a rating of every variant."
            )
    return effects, layouts, notes


def _anova(
    ratings: Ratings, chosen: Bools, condition: Condition
) -> tuple[dict[str, Effect], Layout]:
    rows = chosen[ratings.pair]
    pair, who = ratings.pair[rows], renumbered(ratings.participant[rows])
    melody = renumbered(ratings.standards[pair])
    variant = renumbered(numbered([rated.moves for rated in ratings.pairs])[pair])
    melodies, variants = int(melody.max()) + 1, int(variant.max()) + 1
    size, cell = melodies * variants, melody * variants + variant
    if len(np.unique(cell)) < size:
        raise Unavailable("It needs the same variants of every standard.")
    complete = np.bincount(np.unique(who * size + cell) // size) == size
    if not complete.any():
        raise Unavailable("It needs participants who rated every variant, and none did.")

    kept = complete[who]
    person = renumbered(who[kept])
    cells = means_by(person * size + cell[kept], ratings.rating[rows][kept])
    if ratings.transposition_set is not None:
        group = renumbered(ratings.transposition_set[rows][kept][first_of_each(person)])
    else:  # a set is the transposition that each standard was heard in
        heard = means_by(person * melodies + melody[kept], ratings.shifts[pair[kept]].astype(float))
        group = np.unique(heard.reshape(-1, melodies), axis=0, return_inverse=True)[1].ravel()
        if 2 * (group.max() + 1) > len(group):  # drawn for each participant, so there are no sets
            group[:] = 0
    layout = Layout(
        condition, melodies, variants, np.bincount(group).tolist(), int((~complete).sum())
    )
    return mixed_anova(cells.reshape(-1, melodies, variants), group), layout
