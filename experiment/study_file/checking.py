"""What an experimenter should know about a valid study before running it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from experiment.audio.bank import load_bank
from experiment.design.plan import Plan
from experiment.music.formats.note_names import format_melody
from experiment.music.key import key_fits
from experiment.study_file import warnings
from experiment.study_file.loading import StudyFile
from experiment.study_file.separation import Separation, separate

HIGH_VIF = 2.5  # the predictor's standard error is then 1.6 times what it could be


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


@dataclass(frozen=True)
class Check:
    """Trials, blocks and training are those of one participant."""

    name: str
    stimuli: int
    trials: int
    trial_types: dict[str, int]
    blocks: int
    training: int
    minutes: float
    sets: int
    block_orders: int
    subsets: int
    key_fits: list[KeyFit]
    coded_items: int
    predictors: list[Separation]
    warnings: list[str]

    @property
    def vifs(self) -> dict[str, float | None]:
        return {entry.predictor: entry.vif for entry in self.predictors}


def check_study(study_file: StudyFile) -> Check:
    study, plan = study_file.study, Plan(study_file.study)
    training, trials = plan.schedule(plan.cells[0], seed=0)
    fits = list(_key_fits(plan))
    coded_items, predictors = separate(plan.main)
    found = [
        *_key_warnings(fits[: len(study.standards)]),
        *_predictor_warnings(plan, coded_items, predictors),
        *warnings.about_melodies(plan),
        *warnings.about_listed_pairs(study),
        *warnings.about_sound(plan, load_bank(study_file.bank)),
        *warnings.about_procedure(plan),
        *study.warnings(),
    ]
    return Check(
        name=study.name,
        stimuli=len(plan.stimuli),
        trials=len(trials),
        trial_types=dict(sorted(Counter[str](trial.type for trial in trials).items())),
        blocks=trials[-1].block,
        training=len(training),
        minutes=plan.minutes,
        sets=len(plan.sets) or 1,
        block_orders=len(plan.orders),
        subsets=study.subsets,
        key_fits=fits,
        coded_items=coded_items,
        predictors=predictors,
        warnings=found,
    )


def _key_fits(plan: Plan) -> Iterator[KeyFit]:
    study = plan.study
    given = {study.melody_and_key(entry) for entry in study.standards + study.pairs if entry.key}
    for name, pair in {stimulus.standard_name: stimulus.pair for stimulus in plan.main}.items():
        melody, key = pair.standard, pair.home_key
        fits = key_fits(melody)
        own, best = fits[key.on(key.tonic, key.mode)], max(fits, key=fits.__getitem__)
        yield KeyFit(
            standard=name,
            notes=format_melody(melody, key),
            key=str(key),
            estimated=(melody, key) not in given,
            r=own,
            best_key=str(best),
            fits=own == fits[best],
            ends_on_tonic=melody.pitches[-1] % 12 == key.tonic,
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
            "stability depend on the key, so give each its `key`."
        )


def _predictor_warnings(plan: Plan, coded: int, predictors: list[Separation]) -> Iterator[str]:
    items = len({(stimulus.standard_name, stimulus.variant) for stimulus in plan.main})
    if coded < items:
        yield (
            f"{items - coded} of {items} pairs are not changes of pitch within the scale, so the "
            "paper's predictors do not describe them. Fit on the parts of a measure, like this: "
            "--predictors whole_tune,distance."
        )
    if not predictors:
        return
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
