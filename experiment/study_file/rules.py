"""Mistakes that lie between keys."""

from collections.abc import Iterator
from itertools import chain

from experiment.audio.bank import Bank
from experiment.design.counterbalancing import transposition_sets
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.design.variants import positions_of
from experiment.music.formats.note_names import pitch_name
from experiment.music.key import Key
from experiment.study_file.rules_of_size import procedure_mistakes, size_mistakes
from experiment.study_file.rules_of_sound import mixing_mistakes, range_mistakes
from experiment.study_file.validation import Mistake


def find_mistakes(study: Study, bank: Bank) -> list[Mistake]:
    if not study.standards and not study.pairs:
        remedy = 'Add `standards`, `pairs`, or based_on = "replication".'
        return [Mistake((), f"The study has no melodies. {remedy}")]
    if too_large := list(size_mistakes(study)):
        return too_large
    mistakes = [*_standards(study), *_sets(study), *range_mistakes(study, bank)]
    return mistakes or [*procedure_mistakes(plan := Plan(study)), *mixing_mistakes(plan, bank)]


def _standards(study: Study) -> Iterator[Mistake]:
    first_seen: dict[object, int] = {}
    for index, standard in enumerate(study.standards):
        (melody, key), positions = study.melody_and_key(standard), positions_of(study, standard)
        number, here = index + 1, ("standards", index)
        if (first := first_seen.setdefault(melody.notes, number)) != number:
            yield Mistake(
                here, f"This is the same melody as standard {first}. Change or remove it."
            )
        if positions[-1] > len(melody):
            yield Mistake(
                (*here, "positions") if standard.positions else ("positions",),
                f"Standard {number} has {len(melody)} notes, so note {positions[-1]} cannot "
                "change. Lower `positions`, or give this standard positions of its own.",
            )
        if study.changes[-1] > len(positions):
            yield Mistake(
                (*here, "positions") if standard.positions else ("changes",),
                f"A variant cannot change {study.changes[-1]} notes when `positions` lists "
                f"{len(positions)}. List more positions, or lower `changes`.",
            )
        pitches = melody.pitches
        for position in positions:
            if position <= len(melody) and key.step_of(pitch := pitches[position - 1]) is None:
                yield Mistake(
                    here,
                    f"Note {position}, {pitch_name(pitch, key)}, is not in the scale of {key}, so "
                    f"it cannot move by scale steps. {_key_remedy(key, pitch)}",
                )
                break
    if study.variants is not None and study.variants < len(study.changes):
        remedy = f"Raise it to {len(study.changes)} or more."
        yield Mistake(("variants",), f"Each number in `changes` needs a variant. {remedy}")


def _key_remedy(key: Key, pitch: int) -> str:
    other = Key(key.spelling, key.mode, not key.harmonic)
    if other.step_of(pitch) is not None:
        return f'Write key = "{other}", or change the note or `positions`.'
    return "Change `key`, the note or `positions`."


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
