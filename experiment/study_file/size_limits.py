"""Studies that are too large, or too small for their procedure."""

from collections.abc import Iterator
from math import prod

from experiment.design.keys import limits
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.study_file.messages import Mistake
from experiment.study_file.toml_text import KeyPath
from experiment.words import counted

_REMEDY = "Use fewer melodies, positions, steps or changes, or set `variants` to a sample size."


def variant_mistakes(study: Study) -> Iterator[Mistake]:
    """Too many variants, found by arithmetic before any is made."""
    stimuli = notes = 0
    for standard in study.standards:
        variants = sum(sum(each.counts().values()) for each in study.variations_of(standard))
        stimuli += variants * len(study.transpositions)
        notes += variants * len(study.transpositions) * 2 * len(study.melody(standard.notes))
    if stimuli > limits.STIMULI:
        many = f"{stimuli:,}" if stimuli < 10**9 else "billions of"
        many = "up to " * bool(study.variations) + many  # some changes will not suit a standard
        yield Mistake((), f"This makes {many} stimuli; the limit is {limits.STIMULI:,}. {_REMEDY}")
    elif notes > limits.ALL_NOTES:
        limit = f"the limit is {limits.ALL_NOTES:,} notes"
        yield Mistake((), f"The stimuli hold {notes:,} notes; {limit}. {_REMEDY}")


def plan_mistakes(plan: Plan) -> list[Mistake]:
    """Sounds that are too long, and runs that are too long or too short."""
    if not plan.main:
        return [
            Mistake(
                (),
                "The study has no trials. Give each standard more variants or comparisons: widen "
                "`positions`, or the sizes of its `variations`.",
            )
        ]
    return list(_length_mistakes(plan)) or list(_procedure_mistakes(plan))


def paths_of_groups(plan: Plan) -> dict[str, KeyPath]:
    """Where the standard of each group of stimuli is first written in the study file."""
    study, sources = plan.study, plan.sources
    paths: dict[str, KeyPath] = {}
    for table in "standards", "pairs", "melodies":
        for index, entry in enumerate(getattr(study, table)):
            paths.setdefault(sources.numbered(study.standard_of(entry))[0], (table, index))
    return paths


def _length_mistakes(plan: Plan) -> Iterator[Mistake]:
    stimuli = plan.stimuli.values()
    too_long = {s.group: s.seconds for s in stimuli if s.seconds > limits.STIMULUS_SECONDS}
    paths = paths_of_groups(plan) if too_long else {}
    for group, seconds in too_long.items():
        yield Mistake(
            paths.get(group, ("practice_pairs",)),
            f"A trial would last {seconds:,.0f} s; the limit is {limits.STIMULUS_SECONDS} s. "
            "Shorten the melody or raise the tempo.",
        )
    if (seconds := sum(stimulus.seconds for stimulus in stimuli)) > limits.ALL_SECONDS:
        limit = f"the limit is {limits.ALL_SECONDS // 3600} hours"
        yield Mistake((), f"The stimuli last {seconds / 3600:,.1f} hours; {limit}. {_REMEDY}")


def _procedure_mistakes(plan: Plan) -> Iterator[Mistake]:
    study = plan.study
    if (cells := prod(map(len, plan.factors.values()))) > limits.CELLS:
        yield Mistake(
            ("subsets",) if study.subsets > 1 else ("blocks",),
            f"Sets, orders, subsets and factors make {cells:,} groups of participants; the limit "
            f"is {limits.CELLS:,}. Use fewer of one of them.",
        )
        return
    if study.standard_sets > (standards := len({stimulus.group for stimulus in plan.main})):
        yield Mistake(("standard_sets",), f"Some sets would be empty. Write {standards} or less.")
        return
    shares = plan.shares
    fewest, largest = min(map(len, shares)), max(shares, key=len)
    if not fewest:
        most = max(1, study.subsets * sum(map(bool, shares)) // len(shares))
        yield Mistake(("subsets",), f"Some subsets would be empty. Write {most} or less.")
        return
    for key in "blocks", "practice", "repeats":
        if isinstance(count := getattr(study, key), int) and count > fewest:
            remedy = f"Write {fewest} or less."
            yield Mistake((key,), f"A run has only {counted(fewest, 'main trial')}. {remedy}")
    extras = study.practice + study.identical_checks + study.unrelated_checks + study.repeats
    rounds = max(each.training for each in study.at_each_level)
    training = rounds * len({name for stimulus in largest for name in stimulus.training})
    if (trials := len(largest) + len(study.practice_pairs) + extras + training) > limits.TRIALS:
        yield Mistake(
            (),
            f"A participant would hear {trials:,} trials and training sounds; the limit is "
            f"{limits.TRIALS:,}. Raise `subsets`, or lower `training`.",
        )
