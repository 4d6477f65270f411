"""From the time for which keys are held to written lengths: articulation goes, and rests stay."""

from itertools import pairwise
from math import inf
from statistics import median

from experiment.music.melody import ROUNDING

DIVISIONS = (1, 2, 4, 3, 6, 8)  # of a quarter note, simplest first
LONGEST_BEFORE_REST = 0.75  # share of the time to the next note; a dotted note fills this much
SHORTEST_REST = 0.25  # quarter notes, after a note that fills more than that
SHORTEST_PLAYED_REST = 0.35  # quarter notes, where the touch varies
STEADY = 0.02  # typical deviation of the share, when a program shortened the notes
STACCATO = 0.6  # the largest share of a touch that a writer marks note by note
FEWEST_SHORTENED = 4  # notes, for their gaps to be a touch rather than rests


def written_lengths(
    onsets: list[float], held: list[float], exact: list[float | None] | None
) -> tuple[list[float], tuple[str, ...]]:
    """Each note's length, and a remark if notes were lengthened.

    `held` is how long each key was down, and `exact` the note value that equals it, if one does.
    It is None altogether if a person played the notes.
    """
    slots = [later - onset for onset, later in pairwise(onsets)]
    lengths = [length for length in exact or () if length]
    if len(lengths) == len(held) and not _articulated(lengths, slots):
        return lengths, ()
    if (lengths := _without_fixed_gap(held, slots)) and not _articulated(lengths, slots):
        return lengths, ()
    lengths, touch = _intended(lengths or held, slots, played=exact is None)
    remark = (
        f"Notes are held for about {touch:.0%} of their time. The gaps were read as articulation, "
        "and only longer ones as rests."
    )
    return lengths, (remark,) * (touch < 0.9)


def _articulated(lengths: list[float], slots: list[float]) -> bool:
    """Whether exact lengths are still a touch: notes overlap, or most stop early."""
    pairs = zip(lengths, slots, strict=False)
    gaps = [(slot - length, slot) for length, slot in pairs if abs(slot - length) > ROUNDING]
    if any(gap < 0 for gap, _ in gaps) or _mostly_shortened(lengths, slots):
        return True
    slight = [gap for gap, slot in gaps if gap < (1 - LONGEST_BEFORE_REST) * slot - ROUNDING]
    odd = sum(gap < SHORTEST_REST - ROUNDING or not _is_plain(gap) for gap in slight)
    return odd > 0 and (len(gaps) == len(slots) or 4 * odd > len(slots))


def _mostly_shortened(lengths: list[float], slots: list[float]) -> bool:
    """Whether most notes fill one share of their time, or are all as short as a staccato."""
    pairs = zip(lengths, slots, strict=False)
    short = [(length, length / slot) for length, slot in pairs if length < slot - ROUNDING]
    if len(short) < FEWEST_SHORTENED:
        return False
    usual = median(share for _, share in short)
    alike = sum(abs(share - usual) < STEADY or share <= 0.5 for _, share in short)
    return alike >= FEWEST_SHORTENED and 2 * alike > len(slots)


def _is_plain(length: float) -> bool:
    return any(abs(length * d - round(length * d)) < ROUNDING for d in DIVISIONS)


def _without_fixed_gap(lengths: list[float], slots: list[float]) -> list[float]:
    """The written lengths, if a program made every note shorter or longer by the same ticks."""
    gaps = [s - n for n, s in zip(lengths, slots, strict=False) if n > LONGEST_BEFORE_REST * s]
    if not gaps or abs(gap := median(gaps)) >= SHORTEST_REST:
        return []
    written = [length + gap for length in lengths]
    if not all(length > ROUNDING and _is_plain(length) for length in written):
        return []
    return list(map(min, (round(24 * length) / 24 for length in written), [*slots, inf]))


def _intended(
    lengths: list[float], slots: list[float], *, played: bool
) -> tuple[list[float], float]:
    """The written lengths, and the touch: the share of its time for which a note is held."""
    shares = [length / slot for length, slot in zip(lengths, slots, strict=False)]
    if len(shares) < FEWEST_SHORTENED:  # too few to tell a short touch from rests
        usual = [share for share in shares if share > LONGEST_BEFORE_REST] or [1.0]
    else:
        usual = [share for share in shares if share > 0.7 * median(shares)]
    detached = [share for share in usual if share < 1 - ROUNDING]
    if 4 * len(detached) > len(usual) and usual.count(1) > 1:  # a program holds slurred notes fully
        usual = detached
    typical = median(usual)
    spread = median(abs(share - typical) for share in usual) / typical
    touch, steady = min(typical, 1), spread < STEADY and not played
    least = touch * min(max(1 - 4 * spread, 0.6), LONGEST_BEFORE_REST + STEADY)

    intended = []
    for length, slot, share in zip(lengths, slots, shares, strict=False):
        rest = slot - length / touch
        if steady:
            before_rest = share <= least or rest > max(0.75 * SHORTEST_REST, 3 * STEADY * slot)
        else:
            before_rest = share <= least and rest >= SHORTEST_PLAYED_REST
        intended.append(min(_note_value(length, touch, steady), slot) if before_rest else slot)
    # A last note that is longer than every staccato note is none of them.
    unmarked = touch <= STACCATO and lengths[-1] > 1.5 * max(lengths[:-1]) and steady
    return [*intended, _note_value(lengths[-1], 1 if unmarked else touch, steady)], touch


def _note_value(held: float, touch: float, steady: bool) -> float:
    """The simplest length that this touch would hold for so long."""
    length = held / touch
    tolerance = min(0.1 * length, 0.12) if steady else 0.2 * length
    for division in DIVISIONS:
        if abs((value := round(length * division) / division) - length) <= tolerance:
            return value
        if touch > STACCATO and abs(held * division - round(held * division)) < ROUNDING:
            return held if steady and division <= 2 else max(value, 1 / division)
    return max(round(length * 8), 1) / 8
