"""Checks that involve more than one key of a study file."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from experiment.audio.bank import Bank
from experiment.audio.mixer import mix
from experiment.design.factors.counterbalancing import transposition_sets
from experiment.design.plan import Plan
from experiment.design.sounds import Sound, sound_of
from experiment.design.study import MELODY_KEYS, Study
from experiment.errors import InputError
from experiment.music.formats.note_names import pitch_name
from experiment.music.key import C_MAJOR
from experiment.study_file.messages import Mistake
from experiment.study_file.size_limits import paths_of_groups
from experiment.words import counted

DENSE_SECONDS = 0.1  # onsets closer than this overlap enough that the sum could clip

Banks = dict[str | None, Bank]  # by hash; None is the piano


def key_mistakes(study: Study, banks: Banks) -> list[Mistake]:
    """The mistakes that can be seen before any stimulus is made."""
    return list(_sources(study)) or [
        *_standards(study),
        *_melodies(study),
        *_sets(study),
        *_conditions(study),
        *_written_range(study, banks),
    ]


def sound_mistakes(plan: Plan, banks: Banks) -> list[Mistake]:
    """The stimuli that the note banks cannot play."""
    return list(_derived_range(plan, banks)) or list(_clipping(plan, banks))


def _sources(study: Study) -> Iterator[Mistake]:
    task, size = study.paradigm, len(study.paradigm.orders[0])
    if not (study.standards or study.pairs or study.melodies):
        remedy = 'Add `standards`, `pairs`, `melodies`, or based_on = "replication".'
        yield Mistake((), f"The study has no melodies. {remedy}")
    for key in () if task.takes_pairs else MELODY_KEYS.keys() - {"melodies"}:
        if getattr(study, key):
            remedy = f"List them under `melodies`, and remove `{key}`."
            yield Mistake((key,), f"The {task.name} task compares whole melodies. {remedy}")
    if 0 < len(study.melodies) < size:
        yield Mistake(("melodies",), f"A trial plays {size} melodies. List {size} or more.")


def _standards(study: Study) -> Iterator[Mistake]:
    first_seen: dict[object, int] = {}
    for index, standard in enumerate(study.standards):
        melody, number, here = study.standard_of(standard), index + 1, ("standards", index)
        if (first := first_seen.setdefault(melody.notes, number)) != number:
            yield Mistake(
                here, f"This is the same melody as standard {first}. Change or remove it."
            )
        for place, variation in enumerate(study.variations_of(standard)):

            def path(key: str, place: int = place, index: int = index) -> tuple[str | int, ...]:
                if study.variations and getattr(study.variations[place], key):
                    return "variations", place, key
                has_own = study.standards[index].positions and key != "variants"
                return ("standards", index, "positions") if has_own else (key,)

            positions, changes = variation.positions or (), variation.changes or (1,)
            if max(positions, default=0) > len(melody):
                yield Mistake(
                    path("positions"),
                    f"Standard {number} has {counted(len(melody), 'note')}, so note "
                    f"{positions[-1]} cannot change. Lower `positions`, or give this standard "
                    "positions of its own.",
                )
            if changes[-1] > len(positions):
                yield Mistake(
                    path("changes"),
                    f"A variant cannot change {counted(changes[-1], 'note')} when `positions` "
                    f"lists {len(positions)}. List more positions, or lower `changes`.",
                )
            if (variation.variants or len(changes)) < len(changes):
                remedy = f"Raise it to {len(changes)} or more."
                yield Mistake(
                    path("variants"), f"Each number in `changes` needs a variant. {remedy}"
                )
            if standard.positions or study.positions or study.variations[place].positions:
                problems = (variation.problem(melody, at) for at in positions if at <= len(melody))
                if problem := next(filter(None, problems), None):
                    yield Mistake(here, problem)


def _melodies(study: Study) -> Iterator[Mistake]:
    firsts: dict[object, int] = {}
    for index, entry in enumerate(study.melodies):
        number, name = index + 1, entry.name or f"melody{index + 1}"
        if (first := firsts.setdefault(study.melody(entry.notes).notes, number)) != number:
            yield Mistake(("melodies", index), f"This is the same as melody {first}. Remove one.")
        elif (first := firsts.setdefault(name.casefold(), number)) != number:
            remedy = "Give one of them another `name`."
            yield Mistake(("melodies", index), f'Melody {first} is also named "{name}". {remedy}')


def _sets(study: Study) -> Iterator[Mistake]:
    shifts = {shift for shift in study.transpositions if shift}
    if study.sets and (study.all_transpositions or len(shifts) < 2 or not study.standards):
        reason = "Sets share out two or more transpositions of `standards` between participants"
        yield Mistake(("sets",), f"{reason}, which this study does not do. Remove `sets`.")
        return
    mistakes = []
    for index, entries in enumerate(study.sets):
        if unknown := set(entries) - shifts:
            remedy = f"Use {' or '.join(map(str, sorted(shifts)))}, as in `transpositions`."
            mistakes.append(
                Mistake(("sets", index), f"{min(unknown)} cannot be in a set. {remedy}")
            )
        if len(study.standards) % len(entries):
            message = f"This set has {len(entries)} entries for {len(study.standards)} standards."
            mistakes.append(Mistake(("sets", index), f"{message} Give one for each standard."))
    yield from mistakes
    if study.sets and not mistakes:
        sets = transposition_sets(study)
        if len(sets) < len(study.sets):
            yield Mistake(("sets",), "Two sets are the same. Remove one.")
        if unused := shifts - set(chain(*sets)):
            remedy = "Put it in a set, or take it out of `transpositions`."
            yield Mistake(("sets",), f"Nobody would hear transposition {min(unused)}. {remedy}")


def _conditions(study: Study) -> Iterator[Mistake]:
    for name in sorted(study.between.keys() & study.within.keys()):
        yield Mistake(("within", name), "This is under [between] too. Remove one of the two.")
    varied = study.between | study.within
    if study.bank and "bank" in varied:
        yield Mistake(("bank",), "The bank is a factor, so this one is never heard. Remove it.")
    if "rest_bars" in varied and (study.gap is not None or "gap" in varied):
        yield Mistake(("gap",), "`gap` replaces `rest_bars`, which is a factor. Remove one.")
    if study.standard_sets > 1 and study.melodies:
        remedy = "Use `subsets` to share out the trials of `melodies`."
        yield Mistake(("standard_sets",), f"This shares out standards. {remedy}")


def _written_range(study: Study, banks: Banks) -> Iterator[Mistake]:
    for table, keys in MELODY_KEYS.items():
        for index, entry in enumerate(getattr(study, table)):
            pitches = {pitch for key in keys for pitch in study.melody(getattr(entry, key)).pitches}
            if problem := _unplayable(pitches, banks):
                what = "This pair" if len(keys) > 1 else "This melody"
                remedy = "Move the melody, or use another `bank`."
                yield Mistake((table, index), f"{what} {problem} {remedy}")


def _derived_range(plan: Plan, banks: Banks) -> Iterator[Mistake]:
    paths, told = paths_of_groups(plan), set()
    for stimulus in plan.stimuli.values():
        pitches = {pitch for part in stimulus.melodies for pitch in part.pitches}
        if stimulus.group not in told and (problem := _unplayable(pitches, banks)):
            told.add(stimulus.group)
            if stimulus.role == "check":
                key = "identical_checks" if stimulus.expects == "same" else "unrelated_checks"
                remedy = "Move the melody away from the edge of that range."
                yield Mistake((key,), f"The check {stimulus.name} {problem} {remedy}")
                return
            yield Mistake(
                paths.get(stimulus.group, ()),
                f"With its variants and transpositions, this {problem} "
                "Move the melody, or use another `bank`.",
            )


def _unplayable(pitches: set[int], banks: Banks) -> str | None:
    for bank in banks.values():
        if missing := pitches.difference(bank.pitches):
            note, low, high = (
                pitch_name(pitch, C_MAJOR) if 0 <= pitch <= 127 else "a note outside MIDI's range"
                for pitch in (min(missing), min(bank.pitches), max(bank.pitches))
            )
            return f"needs {note}, which the note bank ({low} to {high}) cannot play."
    return None


def _clipping(plan: Plan, banks: Banks) -> Iterator[Mistake]:
    one_each = {(each.group, *each.settings.values()): each for each in plan.stimuli.values()}
    densest = min((sound_of(plan.study, each) for each in one_each.values()), key=_closest_onsets)
    if _closest_onsets(densest) < DENSE_SECONDS:
        try:
            mix(densest.score, banks[densest.bank])
        except InputError as error:
            yield Mistake(("tempo",), str(error))


def _closest_onsets(sound: Sound) -> float:
    tracks: Sequence[list[float]] = [n[1] for n in sound.notes], [c[0] for c in sound.clicks]
    return min(b - a for track in tracks for a, b in pairwise(track)) * 60 / sound.tempo
