"""Things in a valid study that its author probably did not mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import isclose, prod
from typing import get_args

from experiment.design.columns import table_columns
from experiment.design.factors.counterbalancing import BlockOrder
from experiment.design.materials.items import shape
from experiment.design.participation.questions import Background
from experiment.design.plan import Plan
from experiment.design.sounds import click_pattern
from experiment.design.study import MELODY_KEYS, Study
from experiment.design.tasks import TASKS
from experiment.measures.changes import strong_pulse
from experiment.measures.pair import Pair
from experiment.music.melody import Melody
from experiment.study_file.collinearity import HIGH_VIF, Separation
from experiment.study_file.validation import Banks

LONG_MINUTES = 60
MOST_NAMED = 10
VARIANT_KEYS = (
    "variations", "positions", "steps", "changes", "variants", "transpositions",
    "all_transpositions",
)  # fmt: skip


def about_bars(study: Study) -> Iterator[str]:
    """Typed bars that do not add up."""
    found: dict[str, str] = {}
    for table, keys in MELODY_KEYS.items():
        for number, entry in enumerate(getattr(study, table), start=1):
            for key in keys:
                if warnings := study.melody(notes := getattr(entry, key)).warnings:
                    found.setdefault(notes, f"{table}[{number}].{key}: {' '.join(warnings)}")
    yield from list(found.values())[:MOST_NAMED]
    if len(found) > MOST_NAMED:
        yield f"{len(found) - MOST_NAMED} more melodies have bars that do not add up."


def about_predictors(plan: Plan, coded: int, predictors: list[Separation]) -> Iterator[str]:
    """Predictors of the paper that a rating study cannot tell apart, or that do not apply."""
    items = len({(stimulus.group, stimulus.row["variant"]) for stimulus in plan.main})
    if not predictors:
        yield (
            "Many pairs are not a standard with a few notes changed within its scale, so the "
            "paper's predictors do not describe them. `fit` will use the parts of a measure, such "
            "as whole_tune, unless you name other predictors."
        )
        return
    if coded < items:
        yield (
            f"{items - coded} of {items} pairs are not changes of pitch within the scale, so the "
            "paper's predictors do not describe them. Fit on the parts of a measure, such as "
            "whole_tune and distance."
        )
    if coded < len(predictors) + 2:
        yield f"{coded} variants are too few to fit {len(predictors)} predictors. Add more."
        return
    if constant := [entry.predictor for entry in predictors if entry.vif is None]:
        yield (
            f"No effect can be found for what never varies: {', '.join(constant)}. "
            "If you want one, widen `positions`, `steps` or `changes`."
        )
    for name, _, _, vif, closest, r in predictors:
        if vif is not None and vif >= HIGH_VIF:
            yield (
                f"{name} is confounded with the other predictors (VIF {vif:.1f}), most with "
                f"{closest} (r = {r:.2f}). Add standards, positions or steps that part them."
            )


def about_variants(plan: Plan) -> Iterator[str]:
    """Standards and variants that are the same tune, and kinds that a standard does not allow."""
    study = plan.study
    shapes: dict[object, int] = {}
    for number, standard in enumerate(study.standards, start=1):
        if (first := shapes.setdefault(_outline(study.melody(standard.notes)), number)) != number:
            yield f"Standard {number} is standard {first} transposed. Use another tune."

    sources = plan.sources
    owners: dict[object, str] = {}
    lacking = defaultdict(list)
    clashes = []
    for entry in study.standards:
        melody = study.standard_of(entry)
        owners[_outline(melody)] = sources.numbered(melody)[0]
    for place, entry in enumerate(study.standards):
        group, variants = sources.numbered(study.standard_of(entry))[0], sources.variants[place]
        for tune in variants:
            name = f"{group} {tune.name}"
            if (owner := owners.setdefault(_outline(tune.melody), name)) != name:
                clashes.append(f"{name} is {owner}")
        for kind in {each.kind for each in study.variations} - {tune.kind for tune in variants}:
            lacking[kind].append(place + 1)
    if clashes and len(shapes) == len(study.standards):
        yield (
            f"Some variants are the same tune as a standard or as another variant ({len(clashes)}, "
            f"such as: {clashes[0]}). Make the standards differ more, or change `steps`."
        )
    for kind, numbers in sorted(lacking.items()):
        yield (
            f"No {kind} variant can be made of these standards: {_some(numbers)}. Widen "
            "`positions` or the variation's sizes, or use other standards."
        )


def about_listed_pairs(plan: Plan) -> Iterator[str]:
    """Pairs that are listed twice, whose transposition is a guess, or that make no trial."""
    study, pairs = plan.study, list(enumerate(plan.sources.listed, start=1))
    firsts: dict[object, int] = {}
    for number, pair in pairs:
        sound = pair.standard.notes, pair.comparison.notes
        if (first := firsts.setdefault(sound, number)) != number:
            yield f"Pair {number} is the same as pair {first}. Remove one, unless you mean it."

    if guesses := [f"{n} ({p.shift:+})" for n, p in pairs if p.variant_shift is None and p.shift]:
        yield (
            "The transposition was estimated from shared pitches for these pairs: "
            f"{_some(guesses)}. Give `transposition` where that is wrong; 0 means the same key."
        )
    if study.paradigm.is_scored and study.feedback and study.practice_pairs:
        scored = {_outlines(stimulus.pair) for stimulus in plan.main}
        practised = enumerate(map(study.pair, study.practice_pairs), start=1)
        if told := [number for number, pair in practised if _outlines(pair) in scored]:
            yield (
                f"These practice pairs are main trials too, so feedback gives their answers away: "
                f"{_some(told)}. Practise on other melodies."
            )
    uses = Counter((pair.standard, pair.key) for _, pair in pairs)
    needed = len(study.paradigm.orders[0]) - 1
    if alone := [number for number, pair in pairs if uses[pair.standard, pair.key] < needed]:
        yield (
            f"A trial needs {needed} comparisons of one standard, so these pairs are never heard: "
            f"{_some(alone)}. List another pair with the same standard and key."
        )


def about_unused_keys(study: Study) -> Iterator[str]:
    """Keys that are set, but do nothing in this study."""

    def is_set(key: str) -> bool:
        return bool(getattr(study, key) != Study.model_fields[key].default)

    if not study.standards and (idle := next(filter(is_set, VARIANT_KEYS), None)):
        what = "`melodies`" if study.melodies else "Listed pairs"
        yield f"{what} are played as they are, so `{idle}` does nothing. Remove it."
    for key in filter(is_set, (key for task in TASKS.values() for key in task.keys)):
        if key not in study.paradigm.keys:
            yield f"The {study.task} task does not use `{key}`. Remove it."
    if study.gap is not None and is_set("rest_bars"):
        yield "`gap` replaces `rest_bars`, which therefore does nothing. Remove one."


def about_columns(plan: Plan) -> Iterator[str]:
    """Labels that had to be renamed, and planned moderators that no column holds."""
    study = plan.study
    if renamed := [f"{old} is {new}" for old, new in plan.materials.labels.items() if old != new]:
        yield f"The tables use some of your labels' names already, so there {_some(renamed)}."
    known = {*table_columns(plan), *study.answer_names, *["group"] * bool(study.recruitment.groups)}
    known -= set(get_args(Background)) - set(study.background)
    for name in (part.strip() for entry in study.moderators for part in entry.split(":")):
        if name not in known:
            yield f'The moderator "{name}" is not a column of this study. Check its name.'


def about_sound(plan: Plan, banks: Banks) -> Iterator[str]:
    """Notes that are longer than a bank holds them, and a click that goes against the metre."""
    study = plan.study
    written = (
        study.melody(getattr(entry, key))
        for table, keys in MELODY_KEYS.items()
        for entry in getattr(study, table)
        for key in keys
    )
    slowest = min(each.tempo for each in study.at_each_level)
    longest = max(note.duration for melody in written for note in melody.notes) * 60 / slowest
    if longest > (held := min(bank.longest_seconds for bank in banks.values())):
        yield (
            f"The longest note lasts {longest:.1f} s, but the bank holds a note for {held} s and "
            "then releases it. For longer notes, make a bank that holds them longer."
        )
    for number, standard in enumerate(study.standards, start=1):
        melody = study.melody(standard.notes)
        pattern = click_pattern(study, melody.metre)
        for position in standard.positions or study.positions or () if study.clicks else ():
            onset = melody.notes[min(position, len(melody)) - 1].onset
            click = onset / melody.bar_length * len(pattern)
            accented = _is_whole(click) and pattern[round(click) % len(pattern)] == "X"
            if {"X", "x"} <= {*pattern} and accented != _is_whole(onset / strong_pulse(melody)):
                yield (
                    f"rhythmic_salience follows the metre, but the click makes note {position} of "
                    f"standard {number} {'strong' if accented else 'weak'} against it. "
                    "Make `clicks` and `metre` agree, unless that is what you study."
                )
                return


def about_procedure(plan: Plan) -> Iterator[str]:
    """Long runs, exclusion rules that cannot apply, and a target too small for the design."""
    study = plan.study
    if plan.minutes > LONG_MINUTES:
        yield f"A run takes {plan.minutes:.0f} minutes. Raise `subsets` to share the trials out."
    if study.order == "fixed" and len(study.paradigm.orders[0]) > 2:
        yield (
            "The order is fixed, so a liking for the first or the last melody will look like an "
            "effect. Remove `order`, and it is balanced."
        )
    if "failed_checks" in study.exclusion.on and not (
        study.identical_checks or study.unrelated_checks
    ):
        yield "Exclusion is on failed_checks, but there are none. Set `identical_checks`."
    if "failed_headphones" in study.exclusion.on and not study.headphones.tests:
        yield "Exclusion is on failed_headphones, but there is no test. Set `headphones.tests`."
    needed = prod(len(levels) for name, levels in plan.factors.items() if name != BlockOrder.name)
    if (target := study.recruitment.target) and target < needed:
        yield (
            f"The target is {target} participants, but the sets, subsets and factors need {needed} "
            "for one full round. Raise `target`, or use fewer of those."
        )


def _outline(melody: Melody) -> object:
    """Equal for a melody and its transpositions, however long its notes ring."""
    return tuple(note[:2] for note in shape(melody))


def _outlines(pair: Pair) -> object:
    return frozenset(map(_outline, (pair.standard, pair.comparison)))


def _is_whole(number: float) -> bool:
    return isclose(number, round(number), abs_tol=1e-6)


def _some(things: Sequence[object]) -> str:
    return ", ".join(map(str, things[:MOST_NAMED])) + " and more" * (len(things) > MOST_NAMED)
