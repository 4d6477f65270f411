"""What an experimenter should know about a valid study before running it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from experiment.design.materials.sources import Sources
from experiment.design.stimulus import Level
from experiment.design.study import Study
from experiment.music.formats.note_names import format_melody
from experiment.music.key import key_fits
from experiment.study_file import warnings
from experiment.study_file.collinearity import Separation, separate
from experiment.study_file.loading import StudyFile
from experiment.study_file.provenance import study_note
from experiment.words import counted, listed


class KeyFit(NamedTuple):
    """`r` is the correlation with the Krumhansl-Kessler profile of the standard's key."""

    standard: str
    notes: str
    key: str
    estimated: bool
    r: float
    best_key: str
    fits: bool  # no other of the 24 keys correlates better
    ends_on_tonic: bool
    source: str | None
    title: str | None


@dataclass(frozen=True)
class Check:
    """A summary of a study. Trials, blocks and training are those of one participant."""

    name: str
    task: str
    stimuli: int
    trials: int
    trial_types: dict[str, int]
    blocks: int
    training: int
    minutes: float
    sets: int
    block_orders: int
    subsets: int
    factors: dict[str, tuple[Level, ...]]  # between participants
    groups: list[str]  # by an answer, each with its rule and target
    screening: list[str]  # the reasons for which people are screened out
    questionnaires: list[str]  # each with its size and its subscales
    kinds: dict[str, int]  # of variation, with the main stimuli that have each
    labels: list[str]  # the columns of the lab's own labels
    key_fits: list[KeyFit]
    coded_items: int
    predictors: list[Separation]
    provenance: str  # which melodies a language model composed; empty if none
    warnings: list[str]

    @property
    def vifs(self) -> dict[str, float | None]:
        """Each predictor's variance inflation factor."""
        return {entry.predictor: entry.vif for entry in self.predictors}


def check_study(study_file: StudyFile) -> Check:
    """Summarise a study that has loaded, and list what its author may not have meant."""
    study, plan = study_file.study, study_file.plan
    training, trials = plan.schedule(plan.assignments[0], seed=0)
    fits = list(_key_fits(plan.sources))
    is_like_the_paper = study.is_scale and not (study.variations or study.melodies)
    coded_items, predictors = separate(plan.main) if is_like_the_paper else (0, [])
    found = [
        *study_file.warnings,
        *warnings.about_bars(study),
        *_key_warnings(fits[: len(study.standards)]),
        *(warnings.about_predictors(plan, coded_items, predictors) if is_like_the_paper else ()),
        *warnings.about_variants(plan),
        *warnings.about_listed_pairs(plan),
        *warnings.about_unused_keys(study),
        *warnings.about_columns(plan),
        *warnings.about_sound(plan, study_file.loaded_banks),
        *warnings.about_procedure(plan),
        *study.warnings(),
    ]
    return Check(
        name=study.name,
        task=study.task,
        stimuli=len(plan.stimuli),
        trials=len(trials),
        trial_types=dict(sorted(Counter[str](trial.type for trial in trials).items())),
        blocks=trials[-1].block,
        training=len(training),
        minutes=plan.minutes,
        sets=len(plan.factors["transposition_set"]),
        block_orders=len(plan.factors["block_order"]),
        subsets=study.subsets,
        factors=plan.factors,
        groups=list(_groups(study)),
        screening=list(_screening(study)),
        questionnaires=list(_questionnaires(study)),
        kinds=dict(Counter(str(s.row["kind"]) for s in plan.main if "kind" in s.row)),
        labels=list(plan.materials.labels.values()),
        key_fits=fits,
        coded_items=coded_items,
        predictors=predictors,
        provenance=study_note(study),
        warnings=list(dict.fromkeys(found)),
    )


def _groups(study: Study) -> Iterator[str]:
    for name, group in study.recruitment.groups.items():
        yield f"{name}: {group}" + f" (target {group.target})" * bool(group.target)


def _screening(study: Study) -> Iterator[str]:
    yield from map(str, study.recruitment.screen_out)
    if study.recruitment.groups:
        yield "no group fits"
    if study.headphones.tests and study.headphones.screen_out:
        yield "a headphone test is failed"


def _questionnaires(study: Study) -> Iterator[str]:
    for each in study.questionnaires:
        reversed_items = sum(item.reverse for item in each.items)
        scores = listed([column.name for column in each.score_columns] or ["none"])
        size = counted(len(each.items), "item")
        yield f"{each.name}: {size}, {reversed_items} reversed; scores: {scores}"


def _key_fits(sources: Sources) -> Iterator[KeyFit]:
    study, seen = sources.study, set()
    for entry in study.entries:
        melody = study.standard_of(entry)
        if (name := sources.numbered(melody)[0]) in seen:
            continue
        seen.add(name)
        key, fits = melody.home_key, key_fits(melody)
        own, best = fits[key.on(key.tonic, key.quality)], max(fits, key=fits.__getitem__)
        yield KeyFit(
            standard=getattr(entry, "name", None) or name,
            notes=format_melody(melody),
            key=str(key),
            estimated=bool(entry.key_estimated or not entry.key),
            r=own,
            best_key=str(best),
            fits=own == fits[best],
            ends_on_tonic=melody.pitches[-1] % 12 == key.tonic,
            source=getattr(entry, "source", None),
            title=getattr(entry, "title", None),
        )


def _key_warnings(fits: list[KeyFit]) -> Iterator[str]:
    for number, fit in enumerate(fits, start=1):
        if not fit.fits:
            yield (
                f"Standard {number} fits {fit.best_key} better than {fit.key}, so listeners may "
                "hear another tonic. Check its `key`, or use more of the tonic chord's notes."
            )
    if estimated := [f"{n} ({fit.key})" for n, fit in enumerate(fits, start=1) if fit.estimated]:
        yield (
            f"Keys were estimated for these standards: {', '.join(estimated)}. Variants and tonal "
            "stability depend on the key, so check each, and give a listed standard its `key`."
        )
