"""Who took part: the paper's summary, each one's quality flags, and who was left out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np

from experiment.analysis.stats.agreement import correlations_by
from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.sample import first_of_each, means_by, renumbered
from experiment.analysis.tables import cells, screening
from experiment.analysis.tables.table import Table
from experiment.design.participation.quality import FAST_MS, FLAGS, Exclusion, Flag, QualityMetrics
from experiment.design.participation.questions import MOST_YEARS

PERSON_COLUMNS = ("age", "gender", "music_training", "headphones_passed")
YEARS = ("age", "music_training")


@dataclass(frozen=True)
class Spread:
    """The number, mean, SD and range of some answers."""

    n: int
    mean: float
    sd: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class Participants:
    """`n` and the background concern those analysed; `flags` concerns everybody in the table."""

    n: int
    gender: dict[str, int] = field(default_factory=dict)
    age: Spread | None = None
    music_training: Spread | None = None
    unusable: dict[str, list[str]] = field(default_factory=dict)  # answers, by column
    retest_r: float | None = None  # between a trial and its repeat, averaged over participants
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by ID
    flags: dict[str, list[Flag]] = field(default_factory=dict)


def describe_participants(
    table: Table,
    ids: list[str],
    who: Ints,
    rating: Floats,
    reasons: tuple[list[str], Ints],
    exclusion: Exclusion,
    unrated: dict[str, str],
) -> Participants:
    """`unrated` has the people who are not in the table at all, each with the reason."""
    texts, reason = reasons
    kept = np.bincount(who, reason == 0) > 0
    gravest = np.zeros(len(ids), np.intp)
    np.maximum.at(gravest, who, reason)
    flags = map(exclusion.flags, _quality_metrics(table, who, rating))
    genders = Counter(map(_category, _answers(table, "gender", who, kept)))
    years = {name: _answers(table, name, who, kept) for name in YEARS}
    odd = {name: unusable_years(table[name].texts) for name in YEARS}
    usable = {name: [each for each in years[name] if each not in odd[name]] for name in YEARS}
    return Participants(
        n=int(kept.sum()),
        gender=dict(sorted(genders.items(), key=lambda entry: (-entry[1], entry[0]))),
        age=_spread(usable["age"]),
        music_training=_spread(usable["music_training"]),
        unusable={
            name: own for name in YEARS if (own := [a for a in years[name] if a in odd[name]])
        },
        retest_r=_retest(table, who, rating, kept[who] & ~np.isnan(rating)),
        left_out=unrated | {ids[place]: texts[gravest[place]] for place in np.flatnonzero(~kept)},
        flags={id_: raised for id_, raised in zip(ids, flags, strict=True) if raised},
    )


def people_without_answers(
    people: Table, only: Mapping[str, str], named: list[str]
) -> dict[str, str]:
    """From a dataset's table of participants, those who gave no answer, each with the reason.

    An ID is made of the `named` columns. A run that was started afresh is no further person.
    """
    absent = screening.matching(people, "trials_rated", "0")
    absent &= ~screening.matching(people, "status", "replaced")
    for asked, value in only.items():
        if name := people.find(asked):
            absent &= screening.matching(people, name, str(value))
    return {
        "/".join(people.text(name, row) for name in named): (
            "screened out" if people.text("status", row) == "screened_out" else "no rating given"
        )
        for row in np.flatnonzero(absent).tolist()
    }


def _quality_metrics(table: Table, who: Ints, rating: Floats) -> list[QualityMetrics]:
    def count(rows: Bools) -> list[int]:
        counts: list[int] = np.bincount(who, rows).astype(int).tolist()
        return counts

    main = (screening.trial_types(table) == 0) & ~np.isnan(rating)
    highest = np.full(who.max() + 1, -np.inf)
    np.maximum.at(highest, who[main], rating[main])
    columns = zip(
        count(screening.unfinished(table)),
        count(main),
        count(main & (rating < highest[who])),
        count(main & (cells.milliseconds(table) < FAST_MS)),
        count(table.read("check_passed", cells.failed, bool)),
        count(table.read("headphones_passed", cells.failed, bool)),
        count(table.read("excluded_reason", lambda text: FLAGS["too_fast"] in text, bool)),
        strict=True,
    )
    return [
        QualityMetrics(not unfinished, rated, varied > 0, fast, failed, headphones > 0, rushed > 0)
        for unfinished, rated, varied, fast, failed, headphones, rushed in columns
    ]


def _answers(table: Table, name: str, who: Ints, kept: Bools) -> list[str]:
    """One for each kept participant who gave one, in whichever of their rows it stands."""
    texts, codes = table[name]
    answer = np.zeros(len(kept), codes.dtype)
    np.maximum.at(answer, who, codes)
    return [texts[code] for code in answer[kept] if texts[code]]


def _category(answer: str) -> str:
    return normalize("NFKC", cells.typed_text(answer)).lower().rstrip(".")


def unusable_years(answers: list[str]) -> set[str]:
    """The answers that are no number of years: words, and numbers such as -1 or 99."""
    possible = {each for each in answers if 0 <= cells.number_or_nan(each) <= MOST_YEARS}
    return set(answers) - possible | cells.missing_codes(possible)


def _spread(answers: list[str]) -> Spread | None:
    values = np.array([cells.number(answer) for answer in answers])
    if not len(values):
        return None
    sd = float(values.std(ddof=1)) if len(values) > 1 else np.nan
    return Spread(len(values), float(values.mean()), sd, float(values.min()), float(values.max()))


def _retest(table: Table, who: Ints, rating: Floats, usable: Bools) -> float | None:
    kind = screening.trial_types(table)
    again = usable & (kind == screening.TRIAL_TYPES.index("repeat"))
    if not again.any() or not table.has("rating"):
        return None
    trial = table.groups([*screening.ORIGIN, "participant", "standard", "comparison"])
    first = usable & (kind == 0)
    both = (np.bincount(trial, first) * np.bincount(trial, again) > 0)[trial]
    if not both.any():
        return None
    first, again = first & both, again & both
    before, after = (means_by(renumbered(trial[rows]), rating[rows]) for rows in (first, again))
    r = correlations_by(renumbered(who[first][first_of_each(trial[first])]), before, after)
    return float(np.nanmean(r)) if np.isfinite(r).any() else None
