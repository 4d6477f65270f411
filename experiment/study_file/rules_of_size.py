"""Studies that are too large, or too small for their procedure."""

from collections.abc import Iterator

from experiment.design import limits
from experiment.design.balance import Cell
from experiment.design.plan import Plan
from experiment.design.sounds import seconds_of
from experiment.design.study import Study
from experiment.design.variants import variant_counts
from experiment.study_file.toml_text import KeyPath
from experiment.study_file.validation import Mistake


def size_mistakes(study: Study) -> Iterator[Mistake]:
    """By arithmetic alone, before any variant is made. Attention checks count as stimuli."""
    shifts = len(study.transpositions)
    checks = bool(study.identical_checks) + shifts * bool(study.unrelated_checks)
    groups: list[tuple[KeyPath, int, str, str]] = []
    for index, standard in enumerate(study.standards):
        count = sum(variant_counts(study, standard).values()) * shifts + checks
        groups.append((("standards", index), count, standard.notes, standard.notes))
    checks = bool(study.identical_checks) + bool(study.unrelated_checks)
    for table, entries in ("pairs", study.pairs), ("practice_pairs", study.practice_pairs):
        first = {entry.standard: index for index, entry in enumerate(entries)}
        for index, entry in enumerate(entries):
            count = 1 + checks * (table == "pairs" and first[entry.standard] == index)
            groups.append(((table, index), count, entry.standard, entry.comparison))

    remedy = "Use fewer melodies, positions, steps or changes, or set `variants` to a sample size."
    if (stimuli := sum(count for _, count, _, _ in groups)) > limits.STIMULI:
        many = f"{stimuli:,}" if stimuli < 10**9 else "billions of"
        yield Mistake((), f"This makes {many} stimuli; the limit is {limits.STIMULI:,}. {remedy}")
        return
    notes, all_seconds = 0, 0.0
    for path, count, *names in groups:
        first_melody, second_melody = map(study.melody, names)
        seconds = seconds_of(study, first_melody, second_melody)
        notes += count * (len(first_melody) + len(second_melody))
        all_seconds += count * seconds
        if seconds > limits.STIMULUS_SECONDS:
            yield Mistake(
                path,
                f"A trial would last {seconds:,.0f} s; the limit is {limits.STIMULUS_SECONDS} s. "
                "Shorten the melody or raise the tempo.",
            )
    if all_seconds > limits.ALL_SECONDS or notes > limits.ALL_NOTES:
        yield Mistake(
            (),
            f"The stimuli hold {all_seconds / 3600:,.1f} hours and {notes:,} notes; the limits are "
            f"{limits.ALL_SECONDS // 3600} hours and {limits.ALL_NOTES:,} notes. {remedy}",
        )


def procedure_mistakes(plan: Plan) -> Iterator[Mistake]:
    study = plan.study
    if (cells := (len(plan.sets) or 1) * len(plan.orders) * study.subsets) > limits.CELLS:
        yield Mistake(
            ("subsets",) if study.subsets > 1 else ("blocks",),
            f"Sets, block orders and subsets make {cells:,} groups of participants; the limit is "
            f"{limits.CELLS:,}. Use fewer of one of them.",
        )
        return
    shares = [plan.stimuli_of(Cell(1, 1, subset + 1)) for subset in range(study.subsets)]
    fewest, largest = min(map(len, shares)), max(shares, key=len)
    if not fewest:
        most = sum(map(bool, shares))
        yield Mistake(("subsets",), f"Some subsets would be empty. Write {most} or less.")
        return
    for key in "blocks", "practice", "repeats":
        if isinstance(count := getattr(study, key), int) and count > fewest:
            remedy = f"Write {fewest} or less."
            yield Mistake((key,), f"A participant has only {fewest} main trials. {remedy}")
    extras = study.practice + study.identical_checks + study.unrelated_checks + study.repeats
    training = study.training * len({stimulus.standard_name for stimulus in largest})
    if (trials := len(largest) + len(study.practice_pairs) + extras + training) > limits.TRIALS:
        yield Mistake(
            (),
            f"A participant would hear {trials:,} trials and training sounds; the limit is "
            f"{limits.TRIALS:,}. Raise `subsets`, or lower `training`.",
        )
