"""Things in a valid study that its author probably did not mean."""

from collections.abc import Iterator
from math import isclose

from experiment.audio.bank import Bank
from experiment.design.plan import Plan
from experiment.design.sounds import click_pattern
from experiment.design.study import Study
from experiment.design.variants import positions_of
from experiment.measures.changes import strong_pulse
from experiment.music.melody import Melody

LONG_MINUTES = 60
MOST_NAMED = 10
VARIANT_KEYS = ("positions", "steps", "changes", "variants", "transpositions", "all_transpositions")


def about_melodies(plan: Plan) -> Iterator[str]:
    study = plan.study
    shapes: dict[object, int] = {}
    for number, standard in enumerate(study.standards, start=1):
        if (first := shapes.setdefault(_shape(study.melody(standard.notes)), number)) != number:
            yield f"Standard {number} is standard {first} transposed. Use another tune."

    owners = {_shape(s.pair.standard): (s.standard_name, "") for s in plan.main if not s.listed}
    clashes: dict[str, None] = {}
    for stimulus in plan.main:
        item = stimulus.standard_name, stimulus.variant
        owner = owners.setdefault(_shape(stimulus.pair.comparison), item)
        if owner != item and not stimulus.listed:
            clashes[f"{' '.join(item)} is {' '.join(owner).strip()}"] = None
    if clashes and len(shapes) == len(study.standards):
        yield (
            f"Some variants are the same tune as a standard or as another variant ({len(clashes)}, "
            f"such as: {next(iter(clashes))}). Make the standards differ more, or change `steps`."
        )


def about_listed_pairs(study: Study) -> Iterator[str]:
    firsts: dict[object, int] = {}
    for number, entry in enumerate(study.pairs, start=1):
        sound = study.melody(entry.standard).notes, study.melody(entry.comparison).notes
        if (first := firsts.setdefault(sound, number)) != number:
            yield f"Pair {number} is the same as pair {first}. Remove one, unless you mean it."

    pairs = enumerate(map(study.pair, study.pairs), start=1)
    if guesses := [f"{n} ({p.shift:+})" for n, p in pairs if p.variant_shift is None and p.shift]:
        yield (
            "The transposition was estimated from shared pitches for these pairs: "
            f"{', '.join(guesses[:MOST_NAMED])}{' and more' * (len(guesses) > MOST_NAMED)}. "
            "Give `transposition` where that is wrong; 0 means the same key."
        )

    if not study.standards:
        defaults = Study.model_fields
        if idle := [key for key in VARIANT_KEYS if getattr(study, key) != defaults[key].default]:
            yield f"Listed pairs are played as they are, so `{idle[0]}` does nothing. Remove it."


def _shape(melody: Melody) -> object:
    """Equal for a melody and its transpositions."""
    first = melody.notes[0]
    return tuple((note.pitch - first.pitch, note.onset - first.onset) for note in melody.notes)


def about_sound(plan: Plan, bank: Bank) -> Iterator[str]:
    study = plan.study
    melodies = {m for s in plan.stimuli.values() for m in (s.pair.standard, s.pair.comparison)}
    longest = max(note.duration for melody in melodies for note in melody.notes) * 60 / study.tempo
    if longest > bank.longest_seconds:
        yield (
            f"The longest note lasts {longest:.1f} s, but the bank holds a note for "
            f"{bank.longest_seconds} s and then releases it. For longer notes, make a bank with "
            "`melodylab bank --seconds`."
        )
    for number, standard in enumerate(study.standards, start=1):
        melody = study.melody(standard.notes)
        pattern = click_pattern(study, melody.metre)
        for position in positions_of(study, standard) if study.clicks else ():
            onset = melody.notes[position - 1].onset
            click = onset / melody.bar_length * len(pattern)
            accented = _is_whole(click) and pattern[round(click) % len(pattern)] == "X"
            if {"X", "x"} <= {*pattern} and accented != _is_whole(onset / strong_pulse(melody)):
                yield (
                    f"rhythmic_salience follows the metre, but the click makes note {position} of "
                    f"standard {number} {'strong' if accented else 'weak'} against it. "
                    "Make `clicks` and `metre` agree, unless that is what you study."
                )
                return


def _is_whole(number: float) -> bool:
    return isclose(number, round(number), abs_tol=1e-6)


def about_procedure(plan: Plan) -> Iterator[str]:
    study = plan.study
    if plan.minutes > LONG_MINUTES:
        yield f"A run takes {plan.minutes:.0f} minutes. Raise `subsets` to share the pairs out."
    if "failed_checks" in study.exclusion.on and not (
        study.identical_checks or study.unrelated_checks
    ):
        yield "Exclusion is on failed_checks, but there are none. Set `identical_checks`."
    if "failed_headphones" in study.exclusion.on and not study.headphones.tests:
        yield "Exclusion is on failed_headphones, but there is no test. Set `headphones.tests`."
    needed = (len(plan.sets) or 1) * study.subsets
    if (target := study.recruitment.target) and target < needed:
        yield (
            f"The target is {target} participants, but the sets and subsets need {needed} for one "
            "full round. Raise `target`, or lower `subsets`."
        )
