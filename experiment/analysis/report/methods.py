"""A report's methods paragraphs, drawn from the table and, if it came with one, the study."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from experiment.analysis.fitting import Fit
from experiment.analysis.ratings import Ratings
from experiment.analysis.report.words import bounded, label
from experiment.analysis.stats.bootstrap import SAMPLES
from experiment.design.quality import FLAGS
from experiment.version import __version__
from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.design.study import Study

_MOST_LISTED = 6


def on_stimuli(ratings: Ratings) -> Iterator[str]:
    standards = {rated.standard: rated.pair for rated in ratings.pairs}.values()
    keys = [str(pair.home_key) for pair in standards]
    in_keys = listed(f"{keys.count(key)} in {key}" for key in sorted(set(keys)))
    lengths = _span([len(pair.standard) for pair in standards])
    yield (
        f"The stimuli were made from {counted(len(keys), 'standard')} of {lengths} notes"
        + (f" ({in_keys})." if len(set(keys)) <= _MOST_LISTED else ".")
    )
    variants = [rated for rated in ratings.pairs if rated.moves]
    if not (ratings.are_variants and variants):
        yield f"Each was paired with other melodies, in {counted(len(ratings.pairs), 'pair')}."
        return
    each: dict[object, set[object]] = {}
    for rated in variants:
        each.setdefault(rated.standard, set()).add(rated.moves)
    counts = [len(rated.moves) for rated in variants]
    notes = sorted({note for rated in variants for note, _ in rated.moves})
    steps = [step for rated in variants for _, step in rated.moves]
    ways = listed(sorted({"up" if step > 0 else "down" for step in steps}, reverse=True), "or")
    changed = f"note {listed(notes, 'or')} was"
    if max(counts) > 1:
        changed = f"{_span(counts)} of the notes {listed(notes)} were"
    yield (
        f"Each standard had {_span([len(own) for own in each.values()])} variants, in which "
        f"{changed} moved {ways} by {_span([abs(step) for step in steps])} scale steps."
    )
    shifts = sorted(set(ratings.shifts.tolist()), key=lambda shift: (shift != 0, -shift))
    heard = [
        f"{'up' if shift > 0 else 'down'} {counted(abs(shift), 'semitone')}" if shift else ""
        for shift in shifts
    ]
    moved = f"transposed {listed(filter(None, heard), 'or')}" * any(shifts)
    yield f"Comparisons were {listed(filter(None, ['in the same key' * (0 in shifts), moved]))}."


def on_procedure(ratings: Ratings) -> Iterator[str]:
    if ratings.simulated:
        yield "The ratings were simulated; nobody heard the stimuli."
    if ratings.study_text:
        from experiment.study_file.loading import read_published

        yield from _on_study(read_published(ratings.study_text))
    if ratings.ids:
        counts = np.bincount(ratings.participant)
        yield f"Each participant gave {_span(counts[counts > 0].tolist())} of the analysed ratings."
    if ratings.transposition_set is not None and ratings.ids and ratings.transposition_set.max():
        members = np.unique([ratings.transposition_set, ratings.participant], axis=1)[0]
        sizes = np.bincount(members).tolist()
        split = (
            listed(sizes) if len(set(sizes)) > 1 and len(sizes) <= _MOST_LISTED else _span(sizes)
        )
        yield f"There were {len(sizes)} transposition sets, of {split} participants."
    lowest, highest, stated = ratings.scale
    if stated:
        yield f"Ratings ran from {lowest:g} (least similar) to {highest:g} (most similar)."
    else:
        yield f"Ratings ranged from {ratings.rating.min():g} to {ratings.rating.max():g}."


def _on_study(study: "Study") -> Iterator[str]:
    sound = "a sampled instrument" if study.bank else "a sampled piano"
    clicking = study.clicks is None or "x" in study.clicks.lower()
    rest = f"{counted(study.rest_bars, 'bar')} of rest, " if study.rest_bars else ""
    if tests := study.headphones.tests:
        names = listed(f"the {'Huggins pitch' if t == 'huggins' else t} test" for t in tests)
        ending = ", and those who failed went no further" * study.headphones.screen_out
        yield f"Headphones were checked with {names}{ending}."
    if study.training:
        yield f"In training, each standard was played {counted(study.training, 'time')}."
    yield (
        f"A trial played the standard, {rest}then the comparison, in a web browser, on {sound} at "
        f"{study.tempo:g} quarter notes a minute{' over a click' * clicking}. A rating could be "
        f"given only after the sound, and was followed by a pause of {study.pause:g} s."
    )
    if isinstance(study.blocks, int):
        yield f"Trials were shuffled for each participant, in {counted(study.blocks, 'block')}."
    else:
        yield (
            f"Trials were blocked by {study.blocks}, in counterbalanced order, and shuffled "
            "within each block."
        )
    extras = {
        "practice trial": study.practice + len(study.practice_pairs),
        "attention check": study.identical_checks + study.unrelated_checks,
        "repeated trial": study.repeats,
    }
    if any(extras.values()):
        said = listed(counted(count, noun) for noun, count in extras.items() if count)
        yield f"A run also had {said}, not counted among the analysed ratings."
    if study.subsets > 1:
        yield f"Each participant rated one of {study.subsets} subsets of the pairs."
    if study.exclusion.on:
        grounds = listed((FLAGS[flag] for flag in study.exclusion.on), "or")
        yield f"The study's rules excluded participants for {grounds}."


def on_analysis(fit: Fit) -> Iterator[str]:
    found = list(fit.conditions.values())
    within = " within each condition" * (len(found) > 1)
    yield (
        f"Ratings were averaged for each item{within}, and regressed on "
        f"{listed(label(name).lower() for name in fit.candidates)} by stepwise selection (entry at "
        f"p < {bounded(fit.rule.enter)}, removal at p > {bounded(fit.rule.remove)})."
    )
    if any(each.full_model.bootstrap for each in found):
        both = any((each.participants or 0) > 1 for each in found)
        yield (
            f"The 95% intervals come from {SAMPLES:,} bootstrap samples of "
            + (
                "participants and items together, with trial noise counted once."
                if both
                else "items."
            )
        )
    if any(each.mixed_model for each in found):
        yield (
            "Single ratings were also fitted by a linear mixed model with crossed random "
            "intercepts for participant and item (REML)."
        )
    if fit.anova:
        yield "The ANOVAs use type III sums of squares and the Greenhouse-Geisser correction."
    yield f"The analysis was run with melodylab {__version__}."


def _span(values: list[int]) -> str:
    return f"{min(values):,} to {max(values):,}" if min(values) < max(values) else f"{values[0]:,}"
