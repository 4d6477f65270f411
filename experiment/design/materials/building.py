"""Making a study's stimuli: its task gives items, and its factors share them out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from experiment.design.columns import KEY, STIMULUS, Column
from experiment.design.factors import FACTORS, conditions_by_name
from experiment.design.factors.counterbalancing import block_orders
from experiment.design.keys import limits
from experiment.design.materials.items import Item, Tune, transposition_name
from experiment.design.materials.labels import label_columns, labels_of
from experiment.design.materials.sources import Sources
from experiment.design.materials.unrelated import unrelated_to
from experiment.design.sounds import lay_out
from experiment.design.stimulus import Expects, Level, Part, Stimulus
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.words import listed

MOST_NAMED = 40  # standards, in a column's meaning


class TooLarge(InputError):
    """A study has more stimuli or notes than the limits."""


@dataclass(frozen=True)
class Materials:
    """All that is derived from a study. A stored study keeps this, so that it never changes."""

    stimuli: tuple[Stimulus, ...]
    training: tuple[Stimulus, ...]
    factors: dict[str, tuple[Level, ...]]
    primary_factors: tuple[str, ...]
    block_orders: tuple[tuple[int, ...], ...]
    factor_columns: tuple[Column, ...]
    stimulus_columns: tuple[Column, ...]
    labels: dict[str, str]  # the column of each of the lab's own labels


def make_materials(sources: Sources) -> Materials:
    """Derive a study's stimuli and factors. Raises TooLarge as soon as it passes a limit."""
    study = sources.study
    items = _limited(study.paradigm.items(sources))
    items.sort(key=lambda item: item.role != "main")
    used, levels = [], {}
    for factor in FACTORS:
        if offered := factor.levels(study, items):
            used.append(factor)
            levels[factor.name] = offered
        items = _limited(factor.distribute(study, items))
    builder = _Builder(sources, items)
    return Materials(
        stimuli=tuple(map(builder.stimulus, _limited([*items, *builder.checks.values()]))),
        training=tuple(builder.training.values()),
        factors=levels,
        primary_factors=tuple(factor.name for factor in used if factor.primary),
        block_orders=tuple(block_orders(len({item.block for item in items}))),
        factor_columns=tuple(factor.column(study) for factor in used),
        stimulus_columns=builder.columns,
        labels={label: column.name for label, column in builder.labels.items()},
    )


def _limited(items: Iterable[Item]) -> list[Item]:
    some, notes = [], 0
    for item in items:
        some.append(item)
        notes += sum(len(tune.melody) for tune in item.tunes)
        if len(some) > limits.STIMULI or notes > limits.ALL_NOTES:
            raise TooLarge(
                f"The stimuli pass the limit of {limits.STIMULI:,} sounds or {limits.ALL_NOTES:,} "
                "notes. Each order and each level that can be heard makes another sound. Use "
                "fewer or shorter melodies, or fewer variants or levels."
            )
    return some


class _Builder:
    """Turns items into stimuli, and makes the attention checks and training sounds for them."""

    def __init__(self, sources: Sources, items: list[Item]) -> None:
        self.sources, self.study, self.task = sources, sources.study, sources.study.paradigm
        study = self.study
        self._conditions = conditions_by_name()
        self._studies: dict[str, Study] = {}
        self._trains = any(each.training for each in study.at_each_level)
        counts: dict[Expects, int] = {
            "same": study.identical_checks,
            "different": study.unrelated_checks,
        }
        self._expected = [expects for expects, count in counts.items() if count]
        self.training: dict[str, Stimulus] = {}
        self.checks: dict[str, Item] = {}
        for expects in self._expected:
            hosts = {self._check_name(i, expects): i for i in items if i.role == "main"}
            self.checks |= {name: self._check(host, expects) for name, host in hosts.items()}

        heard = dict.fromkeys(name for item in items[:1] for name in item.settings)
        own = (
            STIMULUS,
            *(_key_column(sources) if each == KEY else each for each in self.task.columns(study)),
            *(self._conditions[name].column(study) for name in heard),
        )
        self.labels = label_columns(study, (labels_of(study, item) for item in items), own)
        self.columns = (*own, *self.labels.values())

    def stimulus(self, item: Item) -> Stimulus:
        name, played = self._name(item), self.task.played(item)
        cells = {**self.task.row(item), **item.settings, STIMULUS.name: name}
        labels = labels_of(self.study, item).items()
        cells |= {self.labels[key].name: value for key, value in labels if key in self.labels}
        is_main = item.role == "main"
        return Stimulus(
            name=name,
            role=item.role,
            melodies=tuple(map(_part, self.task.roles(item), played)),
            seconds=self._seconds(item, played),
            settings=dict(item.settings),
            row={column.name: cells.get(column.name) for column in self.columns},
            correct=self.task.correct(self.study, item) if item.expects else None,
            expects=item.expects,
            group=item.group,
            shift=item.shift,
            heard_by=dict(item.heard_by),
            block=item.block,
            drawn=item.drawn,
            checks={each: self._check_name(item, each) for each in self._expected if is_main},
            training=self._training(item) if is_main and self._trains else (),
        )

    def _name(self, item: Item, stem: str | None = None) -> str:
        is_ordered = self.study.order == "balanced" and item.role != "practice"
        order = f"_order{item.order + 1}" * is_ordered
        return (stem or item.name) + order + self._suffix(item)

    def _suffix(self, item: Item) -> str:
        levels = item.settings.items()
        return "".join(self._conditions[name].suffix(self.study, level) for name, level in levels)

    def _seconds(self, item: Item, tunes: tuple[Tune, ...]) -> float:
        if (suffix := self._suffix(item)) not in self._studies:
            self._studies[suffix] = self.study.for_assignment(item.settings)
        return lay_out(self._studies[suffix], [tune.melody for tune in tunes]).seconds

    def _check_name(self, host: Item, expects: Expects) -> str:
        return self._name(host, _check_stem(host, expects))

    def _check(self, host: Item, expects: Expects) -> Item:
        """The attention check that sounds most like a main item."""
        standard, same = host.standard, expects == "same"
        shift = 0 if same else host.shift
        copy = Tune("identical", standard.melody.transposed(shift), "same")
        unrelated = Tune("unrelated", unrelated_to(standard.melody).transposed(shift), "unrelated")
        return replace(
            host,
            name=_check_stem(host, expects),
            tunes=self.task.check(standard, copy, unrelated, same),
            shift=shift,
            role="check",
            expects=expects,
            labels={},
            heard_by={},
            block=0,
        )

    def _training(self, item: Item) -> tuple[str, ...]:
        """Participants are trained on the standard, or on all of a trial's `melodies`."""
        names = []
        for tune in item.tunes:
            if tune is item.standard or tune in self.sources.melodies:
                name = f"training_{self.sources.numbered(tune.melody)[0]}{self._suffix(item)}"
                if name not in self.training:
                    parts, seconds = (_part("standard", tune),), self._seconds(item, (tune,))
                    settings = dict(item.settings)
                    self.training[name] = Stimulus(name, "training", parts, seconds, settings)
                names.append(name)
        return tuple(names)


def _key_column(sources: Sources) -> Column:
    if not (names := sources.estimated_keys):
        return KEY
    which = listed(names) if len(names) <= MOST_NAMED else f"{len(names):,} standards"
    return KEY._replace(meaning=f"{KEY.meaning} It was estimated from the notes for {which}.")


def _check_stem(host: Item, expects: Expects) -> str:
    kind = "identical" if expects == "same" else f"unrelated_{transposition_name(host.shift)}"
    return f"{host.group}_{kind}"


def _part(label: str, tune: Tune) -> Part:
    return Part(label, tune.notes, str(tune.melody.home_key), tune.melody.pitches, tune.marked)
