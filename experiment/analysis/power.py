"""Before the data: the chance that a study finds each effect, and the models that it will fit.

Both come from a rehearsal, in which simulated listeners take the study, so they follow what `fit`
really does with its design.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from experiment.analysis.report import terminal
from experiment.analysis.report.document import Paragraph, Section, Table
from experiment.analysis.report.words import CONDITIONS, label, percent
from experiment.analysis.results import plain
from experiment.analysis.simulation import simulated_responses
from experiment.analysis.stats.jackknife import FEWEST_STANDARDS
from experiment.analysis.stats.power import Assumptions, Effect, Size, chance
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tasks import ANALYSES
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.errors import InputError

PARTICIPANTS = (10, 22, 40, 80, 160)
USUAL_PARTICIPANTS = 22  # for a study with no target: the paper's number
_REHEARSED = (24, 400)  # the fewest and the most listeners
# Ways to grow a study: the factors for its listeners, its standards and its responses.
_GROWTH = {
    "as_planned": (1, 1, 1),
    "twice_the_listeners": (2, 1, 2),
    "twice_the_standards": (1, 2, 2),
    "twice_the_standards_shared_out": (1, 2, 1),
}


@dataclass(frozen=True)
class Chances:
    """`power` has a row for each number of melodies, and a column for each of participants.

    `growth` has the power of the study as planned, and when it is doubled in different ways.
    """

    slope: float
    unit: str
    power: list[list[float | None]]
    growth: dict[str, float]


@dataclass(frozen=True)
class Power:
    """`conditions` has each effect's chances under its condition or its family of tests."""

    study: str
    participants: list[int]
    melodies: list[int]
    planned: Size
    slope_sd: float
    standard_sd: float
    conditions: dict[str, dict[str, Chances]]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What the command prints as JSON."""
        result: dict[str, Any] = plain(self)
        return result

    def summary(self) -> str:
        """What the command prints for people."""
        return terminal.as_text(self._sections(), self.notes)

    def _sections(self) -> Iterator[Section]:
        titles = {name: dict(CONDITIONS).get(name, label(name)) for name in self.conditions}  # type: ignore[call-overload]
        units = {each.unit for effects in self.conditions.values() for each in effects.values()}
        opening = (
            f"The chance that {self.study} finds each effect on the right side. For a slope, that "
            "means a 95% interval that excludes zero. Other tests allow for their number. N is the "
            f"number of participants. Sizes are in {' or '.join(sorted(filter(None, units)))}. "
            f"Each slope differs between listeners with an SD of {self.slope_sd:g}, and between "
            f"standards with an SD of {self.standard_sd:g}."
        )
        yield Section("", [Paragraph(opening)])
        header = ["Effect (size)", "Melodies", *(f"N={n}" for n in self.participants)]
        for group, effects in self.conditions.items():
            rows = [
                [f"{name} ({chances.slope:+g})" * (melodies == self.melodies[0]), str(melodies)]
                + [percent(share, 0) for share in row]
                for name, chances in effects.items()
                for melodies, row in zip(self.melodies, chances.power, strict=True)
            ]
            yield Section(titles[group], [Table("", header, rows)])
        yield Section("More listeners or more standards?", list(self._on_growth(titles)))

    def _on_growth(self, titles: dict[str, str]) -> Iterator[Table | Paragraph]:
        listeners, standards = self.planned.listeners, self.planned.standards
        header = ["Effect", f"N={listeners}, {standards} melodies", f"N={2 * listeners}"]
        header += [f"{2 * standards} melodies", f"{2 * standards} shared out"]
        groups = {
            titles[group]: [
                [name, *(percent(share, 0) for share in each.growth.values())]
                for name, each in effects.items()
            ]
            for group, effects in self.conditions.items()
        }
        yield Table("", header, groups)
        every = [each.growth for effects in self.conditions.values() for each in effects.values()]
        planned, by_listeners, by_standards, shared_out = (
            percent(fmean(each[way] for each in every), 0) for way in _GROWTH
        )
        yield Paragraph(
            f"The mean chance is {planned} as planned. It is {by_listeners} with twice the "
            f"listeners, and {by_standards} with twice the melodies, which makes each session "
            f"longer. With twice the melodies shared out among the same listeners, so that nobody "
            f"has more trials, it is {shared_out}."
        )


def power(
    study: Study,
    *,
    participants: Sequence[int] = (),
    melodies: Sequence[int] = (),
    effects: Mapping[str, float] | None = None,
    slope_sd: float = Assumptions.slope_sd,
    standard_sd: float | None = None,
    seed: int = 0,
) -> Power:
    """The chance of finding each effect that `fit` will test, by the size of the study.

    `effects` adds to or replaces the assumed sizes. `standard_sd` is half of `slope_sd` unless it
    is given. More or fewer melodies are taken to be like the study's own, with as many trials each.
    """
    plan = Plan(study)
    standard_sd = slope_sd / 2 if standard_sd is None else standard_sd
    responses = rehearsal(plan)
    found = ANALYSES[study.task].effects(
        responses, Assumptions(effects or {}, slope_sd, standard_sd)
    )
    if not found:
        raise InputError(
            f"{study.name} has no effect to look for: it has too few different trials for `fit` to "
            "test any, or every assumed size is zero."
        )
    own = len(study.melodies) or len({stimulus.group for stimulus in plan.main})
    simulated = Size(len(responses.ids), own, len(responses))
    planned = _resized(simulated, _target(study), own)
    melodies = sorted(set(melodies or (max(own // 2, 1), own, 2 * own, 4 * own)))
    participants = sorted(set(participants or (*PARTICIPANTS, planned.listeners)))
    fewest = study.subsets * study.standard_sets  # listeners who together hear every trial

    def chances(effect: Effect) -> Chances:
        grid = [
            [
                chance(effect, simulated, _resized(simulated, n, count), seed)
                if n >= fewest
                else None
                for n in participants
            ]
            for count in melodies
        ]
        growth = {
            way: chance(effect, simulated, _grown(planned, *factors), seed)
            for way, factors in _GROWTH.items()
        }
        return Chances(effect.size, effect.unit, grid, growth)

    conditions: dict[str, dict[str, Chances]] = {}
    for effect in found:
        conditions.setdefault(effect.group, {})[effect.name] = chances(effect)
    notes = ["Sizes that are neither published nor given by you are our own guesses."]
    if min(*melodies, own) < FEWEST_STANDARDS:
        notes.append(
            f"With fewer than {FEWEST_STANDARDS} melodies, an effect is shown for those melodies "
            "only. That is easier than showing it for melodies in general."
        )
    return Power(
        study.name, participants, melodies, planned, slope_sd, standard_sd, conditions, notes
    )


def planned_models(study: Study) -> list[str]:
    """Markdown paragraphs on the models that `fit` will use, for a preregistration."""
    return ANALYSES[study.task].planned_models(rehearsal(Plan(study)))


def rehearsal(plan: Plan) -> Responses:
    """The responses of simulated listeners who fill the design's cells evenly."""
    in_a_round = len(plan.assignments)
    in_a_round *= len(plan.study.recruitment.groups) or 1
    fewest, most = _REHEARSED
    listeners = in_a_round * max(-(-fewest // in_a_round), 2)
    return simulated_responses(plan, min(listeners, max(most, plan.study.subsets)), seed=0)


def _target(study: Study) -> int:
    in_groups = sum(group.target or 0 for group in study.recruitment.groups.values())
    wanted = study.recruitment.target or in_groups or USUAL_PARTICIPANTS
    return max(wanted, study.subsets * study.standard_sets, 2)


def _resized(size: Size, listeners: int, standards: int) -> Size:
    growth = listeners / size.listeners * standards / size.standards
    return Size(listeners, standards, round(size.responses * growth))


def _grown(size: Size, listeners: int, standards: int, responses: int) -> Size:
    return Size(size.listeners * listeners, size.standards * standards, size.responses * responses)
