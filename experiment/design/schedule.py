"""The order in which one participant hears things."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice, pairwise
from random import Random
from typing import Literal, NamedTuple

from experiment.design.sampling import draw_in_turn, shuffled
from experiment.design.stimulus import Expects, Stimulus
from experiment.design.study import Study

TrialType = Literal["main", "practice", "check", "repeat"]
Block = list[Stimulus]

SHUFFLES = 50  # tried in search of an order in which no sound directly follows itself


class Trial(NamedTuple):
    """One place in a run: the name of its stimulus, its block, and why it is there."""

    stimulus: str
    block: int  # practice is block 0
    type: TrialType


class Schedule(NamedTuple):
    """The names of a run's training sounds, and its trials, in order."""

    training: tuple[str, ...]
    trials: tuple[Trial, ...]


def training_rounds(sounds: Sequence[str], rounds: int, rng: Random) -> tuple[str, ...]:
    """Shuffled rounds of all the sounds, in which none directly follows itself."""
    order: list[str] = []
    for _ in range(rounds):
        turn = shuffled(sounds, rng)
        order += turn[::-1] if order[-1:] == turn[:1] else turn
    return tuple(order)


def split_at_random(stimuli: Block, count: int, rng: Random) -> list[Block]:
    """Blocks of equal size, each with its share of every right answer, condition and standard."""
    mixed = sorted(shuffled(stimuli, rng), key=lambda s: (s.expects or "", s.shift != 0, s.group))
    return [mixed[block::count] for block in range(count)]


def practice_trials(study: Study, own: Block, main: Block, rng: Random) -> list[Trial]:
    """The lab's own pairs, then others that are drawn anew for each participant.

    They are drawn from the main trials, unless the task has made some for the purpose.
    """
    made = [stimulus for stimulus in own if stimulus.drawn]
    conditions = defaultdict(list)
    for stimulus in made or main:
        conditions[stimulus.expects or stimulus.shift != 0].append(stimulus)
    drawn = draw_in_turn(conditions.values(), study.practice, rng)
    if made:
        drawn = shuffled(drawn, rng)  # or the right answers would alternate
    listed = [stimulus for stimulus in own if not stimulus.drawn]
    return [Trial(stimulus.name, 0, "practice") for stimulus in (*listed, *drawn)]


def block_trials(study: Study, blocks: list[Block], rng: Random) -> list[Trial]:
    """Checks and repeats are spread over the blocks and shuffled in like any other trial."""
    names = [[stimulus.name for stimulus in block] for block in blocks]
    placed = [[(number, s) for s in block] for number, block in enumerate(blocks)]
    for number, stimulus in draw_in_turn(placed, study.repeats, rng):
        names[number].append(stimulus.name)

    # An identical pair is in the same key, so it would stand out in a transposed block.
    same_key = [[(number, s) for number, s in block if s.shift == 0] for block in placed]
    kinds: list[tuple[Expects, int, list[list[tuple[int, Stimulus]]]]] = [
        ("same", study.identical_checks, same_key if any(same_key) else placed),
        ("different", study.unrelated_checks, placed),
    ]
    checks = set()
    for expects, count, hosts in kinds:
        for number, host in islice(cycle(draw_in_turn(hosts, count, rng)), count):
            names[number].append(host.checks[expects])
            checks.add(names[number][-1])

    trials, heard = [], set()
    for number, block in enumerate(names, start=1):
        for name in _apart(block, rng):
            # Of two copies, the one that the shuffle happened to put later is the repeat.
            kind: TrialType = "check" if name in checks else "repeat" if name in heard else "main"
            trials.append(Trial(name, number, kind))
            heard.add(name)
    return trials


def _apart(names: list[str], rng: Random) -> list[str]:
    for _ in range(SHUFFLES):
        names = shuffled(names, rng)
        if all(first != second for first, second in pairwise(names)):
            break
    return names
