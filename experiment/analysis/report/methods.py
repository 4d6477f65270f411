"""What every report says about its data: participants, stimuli, procedure and provenance."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import isfinite
from typing import TYPE_CHECKING

import numpy as np

from experiment.analysis.factors import study_of
from experiment.analysis.report.document import Block, Paragraph, Section, Staves, Table
from experiment.analysis.report.words import bounded, fixed, span
from experiment.analysis.tables.participants import Participants, Spread
from experiment.analysis.tables.ratings import Ratings
from experiment.analysis.tables.responses import Responses
from experiment.design.participation.quality import FLAGS
from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.melody import Melody
from experiment.music.reading import load_melody
from experiment.study_file.provenance import PAPER_STANDARD, model_made_note
from experiment.version import __version__
from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.analysis.results import Preregistration, Result
    from experiment.design.study import Study

_MOST_LISTED = 6  # keys, genders or reasons in one sentence
_MOST_PRINTED = 200  # standards
_MOST_DRAWN = 40  # standards
_MOST_NOTES = 80  # printed of one standard


def method_section(result: "Result") -> Section:
    """The paragraphs of a paper's method section, and the standards."""
    responses = result.responses
    paragraphs = {
        "Participants": on_data(result),
        "Stimuli": [*_on_stimuli(responses), on_model_made(responses)],
        "Procedure": _on_procedure(responses),
        "Analysis": [*result.method(), f"The analysis was run with melodylab {__version__}."],
    }
    texts = {lead: " ".join(sentences).strip() for lead, sentences in paragraphs.items()}
    blocks: list[Block] = [Paragraph(text, lead) for lead, text in texts.items() if text]
    standards = _standards(responses)
    blocks.append(_standards_table(standards))
    if len(standards) <= _MOST_DRAWN and all(len(melody) <= _MOST_NOTES for melody in standards):
        blocks.append(Staves({f"Standard {n}": melody for n, melody in enumerate(standards, 1)}))
    return Section("Method", blocks)


def on_data(result: "Result") -> Iterator[str]:
    """How many responses were used, from whom, and what was left out."""
    responses = result.responses
    used = counted(len(responses), "simulated " * responses.simulated + result.response_noun)
    if responses.has_pairs:
        used += f" of {counted(len(responses.pairs), 'pair')}"
    if people := responses.participants:
        yield f"The analysis used {used} from {_who(people, responses.simulated)}."
        yield from _on_participants(people)
    else:
        yield f"The analysis used {used}."
    if responses.left_out:
        yield f"Rows left out: {_tally(responses.left_out)}."


def _who(people: Participants, simulated: bool) -> str:
    who = counted(people.n, "simulated listener" if simulated else "participant")
    genders = dict(people.gender)
    if genders and (silent := people.n - sum(genders.values())):
        genders["gender not given"] = silent
    by_gender = f" ({_tally(genders, '{count} {name}', ', ')})" if genders else ""
    return who + by_gender


def _on_participants(people: Participants) -> Iterator[str]:
    if people.age:
        yield f"Their ages ranged from {_spread(people.age, people.n)}."
    if people.music_training:
        yield f"Their music training ranged from {_spread(people.music_training, people.n)}."
    if people.retest_r is not None:
        yield f"Test-retest reliability averaged r = {bounded(people.retest_r)}."
    if left_out := Counter(people.left_out.values()):
        verb = "was" if left_out.total() == 1 else "were"
        yield f"Another {left_out.total():,} {verb} left out: {_tally(left_out)}."
    kept = {id_: flags for id_, flags in people.flags.items() if id_ not in people.left_out}
    if kept:
        raised = Counter(FLAGS[flag] for flags in kept.values() for flag in flags)
        yield f"Flagged but kept: {counted(len(kept), 'participant')}, for {_tally(raised)}."


def _spread(spread: Spread, people: int) -> str:
    sd = f", SD = {fixed(spread.sd, 1)}" if isfinite(spread.sd) else ""
    some = f", n = {spread.n}" if spread.n < people else ""
    return f"{spread.lowest:g} to {spread.highest:g} years (M = {fixed(spread.mean, 1)}{sd}{some})"


def _tally(counts: Mapping[str, int], form: str = "{name} ({count})", joint: str = "; ") -> str:
    ranked = Counter(counts).most_common()
    if rest := sum(count for _, count in ranked[_MOST_LISTED:]):
        ranked[_MOST_LISTED:] = [("other", rest)]
    return joint.join(form.format(name=name[:80], count=f"{count:,}") for name, count in ranked)


def _standards(responses: Responses) -> list[Melody]:
    """The standards, or the melodies that were compared with each other, each in its key."""
    if responses.has_pairs:
        pairs = {rated.standard: rated.pair for rated in responses.pairs}.values()
        return [pair.standard.with_key(pair.home_key) for pair in pairs]
    if study := study_of(responses):
        return list(dict.fromkeys(map(study.standard_of, study.standards + study.melodies)))
    named = [name for name in ("standard", "a_notes", "b_notes", "c_notes") if responses.find(name)]
    melodies = []
    for text in dict.fromkeys(text for name in named for text in responses.levels(name).texts):
        with suppress(InputError):  # it may be a name and no melody
            melodies.append(load_melody(text, responses.folder))
    return melodies


def on_model_made(responses: Responses) -> str:
    """Says so if a language model composed any of the standards, and is empty otherwise."""
    return model_made_note(_standards(responses))


def _standards_table(standards: list[Melody]) -> Table:
    def row(number: int, melody: Melody) -> list[str]:
        words = format_melody(melody).split()
        notes = " ".join(words[:_MOST_NOTES]) + " …" * (len(words) > _MOST_NOTES)
        key = f"{melody.home_key}{' (estimated)' * melody.home_key.estimated}"
        composer = "a language model" * bool(model_made_note([melody]))
        return [
            f"{number}. {key}",
            notes,
            "Vempala and Russo" if notes == PAPER_STANDARD else composer,
        ]

    more = f" Only the first {_MOST_PRINTED} are printed." * (len(standards) > _MOST_PRINTED)
    return Table(
        "The standards",
        ["Key", "Notes", "Composed by"],
        [row(number, melody) for number, melody in enumerate(standards[:_MOST_PRINTED], start=1)],
        f"C4 is middle C. A number after a colon is a length in quarter notes.{more}",
        prose=True,
    )


def _on_stimuli(responses: Responses) -> Iterator[str]:
    if not (standards := _standards(responses)):
        return
    keys = [str(melody.home_key) for melody in standards]
    in_keys = listed(f"{keys.count(key)} in {key}" for key in sorted(set(keys)))
    yield (
        f"The stimuli were made from {counted(len(keys), 'standard')} of "
        f"{span([*map(len, standards)])} notes"
        + (f" ({in_keys})." if len(set(keys)) <= _MOST_LISTED else ".")
    )
    if "kind" in responses.column_names:
        kinds = [kind for kind in responses.levels("kind").texts if kind]
        yield f"The kinds of comparison were {listed(kinds[:20])}."
    elif responses.has_pairs:
        yield _on_comparisons(responses)
    if responses.has_pairs and responses.are_variants:
        shifts = sorted(set(responses.shifts.tolist()) - {0}, reverse=True)
        heard = [f"{'up' if s > 0 else 'down'} {counted(abs(s), 'semitone')}" for s in shifts]
        ways = ["in the same key"] * (0 in responses.shifts)
        ways += [f"transposed {listed(heard, 'or')}"] * bool(heard)
        yield f"Comparisons were {listed(ways)}."


def _on_comparisons(responses: Responses) -> str:
    variants = [rated for rated in responses.pairs if rated.moves]
    if not (responses.are_variants and variants):
        return f"Each was paired with other melodies, in {counted(len(responses.pairs), 'pair')}."
    each: dict[object, set[object]] = {}
    for rated in variants:
        each.setdefault(rated.standard, set()).add(rated.moves)
    counts = [len(rated.moves) for rated in variants]
    notes = sorted({note for rated in variants for note, _ in rated.moves})
    steps = [step for rated in variants for _, step in rated.moves]
    ways = listed(sorted({"up" if step > 0 else "down" for step in steps}, reverse=True), "or")
    changed = f"note {listed(notes, 'or')} was"
    if max(counts) > 1:
        changed = f"{span(counts)} of the notes {listed(notes)} were"
    return (
        f"Each standard had {span([len(own) for own in each.values()])} variants, in which "
        f"{changed} moved {ways} by {span([abs(step) for step in steps])} scale steps."
    )


def _on_procedure(responses: Responses) -> Iterator[str]:
    if responses.simulated:
        yield "The responses were simulated; nobody heard the stimuli."
    if study := study_of(responses):
        yield from _on_study(study)
    if responses.ids:
        counts = np.bincount(responses.participant)
        yield f"Each participant gave {span(counts[counts > 0].tolist())} of the responses."
    if isinstance(responses, Ratings):
        yield from _on_ratings(responses)


def _on_ratings(ratings: Ratings) -> Iterator[str]:
    if ratings.transposition_set is not None and ratings.ids and ratings.transposition_set.max():
        members = np.unique([ratings.transposition_set, ratings.participant], axis=1)[0]
        sizes = np.bincount(members).tolist()
        split = listed(sizes) if len(set(sizes)) > 1 and len(sizes) <= _MOST_LISTED else span(sizes)
        yield f"There were {len(sizes)} transposition sets, of {split} participants."
    lowest, highest, stated = ratings.scale
    if stated:
        yield f"Ratings ran from {lowest:g} (least similar) to {highest:g} (most similar)."
    else:
        yield f"Ratings ranged from {ratings.rating.min():g} to {ratings.rating.max():g}."


def _on_study(study: "Study") -> Iterator[str]:
    if tests := study.headphones.tests:
        names = listed(f"the {'Huggins pitch' if t == 'huggins' else t} test" for t in tests)
        ending = ", and those who failed went no further" * study.headphones.screen_out
        yield f"Headphones were checked with {names}{ending}."
    if groups := study.recruitment.groups:
        yield f"By their answers, participants formed the groups {listed(groups)}."
    varied = study.between | study.within
    for who, table in ("participants", study.between), ("each participant's trials", study.within):
        for name, levels in table.items():
            yield f"The factor {name} varied between {who}: {listed(map(_level, levels), 'or')}."
    if study.training and "training" not in varied:
        yield f"In training, each standard was played {counted(study.training, 'time')}."
    yield _on_trial(study, varied)
    if study.order == "balanced":
        yield "The order of the melodies within a trial was balanced."
    again = (
        f"could be replayed {counted(study.replays, 'time')}" if study.replays else "was heard once"
    )
    yield f"A trial {again}, and its answer was followed by a pause of {study.pause:g} s."
    if isinstance(study.blocks, int):
        yield f"Trials were shuffled for each participant, in {counted(study.blocks, 'block')}."
    else:
        yield (
            f"Trials were blocked by {study.blocks}, in counterbalanced order, and shuffled "
            "within each block."
        )
    extras = {
        "practice trial": study.practice + len(study.practice_pairs),
        "attention check": study.identical_checks + study.unrelated_checks,
        "repeated trial": study.repeats,
    }
    if any(extras.values()):
        said = listed(counted(count, noun) for noun, count in extras.items() if count)
        yield f"A run also had {said}, not counted among the analysed responses."
    if study.subsets > 1:
        yield f"Each participant heard one of {study.subsets} subsets of the trials."
    if study.standard_sets > 1:
        yield f"Each participant heard one of {study.standard_sets} sets of the standards."
    if study.exclusion.on:
        grounds = listed((FLAGS[flag] for flag in study.exclusion.on), "or")
        yield f"The study's rules excluded participants for {grounds}."


def _level(level: object) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)[:40]


def _on_trial(study: "Study", varied: Mapping[str, object]) -> str:
    """The sound of a trial, without what the study's factors vary."""
    clicking = study.clicks is None or "x" in study.clicks.lower()
    apart = f"{study.gap:g} s" if study.gap is not None else counted(study.rest_bars, "bar")
    parts = {
        "gap": f", {apart} apart," * ("rest_bars" not in varied),
        "": " in a web browser",
        "bank": f", on a sampled {'instrument' if study.bank else 'piano'}",
        "tempo": f", at {study.tempo:g} quarter notes a minute",
        "clicks": ", over a click" * clicking,
    }
    sound = "".join(text for key, text in parts.items() if key not in varied)
    return f"Each trial played {len(study.melody_labels)} melodies{sound}."


def data_quality(responses: Responses) -> Section:
    """The rows and participants that were left out, and those that were flagged."""
    blocks: list[Block] = [
        Paragraph("Every row of the table had an answer, and none was excluded.")
    ]
    if responses.left_out:
        rows = [["Analysed", f"{len(responses):,}"]]
        rows += [[f"Left out: {why}", f"{count:,}"] for why, count in responses.left_out.items()]
        note = "A row that has several reasons is counted once."
        blocks = [Table("Rows of the table", ["Rows", "Count"], rows, note)]
    if (people := responses.participants) and (people.flags or people.left_out):
        rows = [
            [
                id_,
                "; ".join(FLAGS[flag] for flag in people.flags.get(id_, [])) or "none",
                f"Left out ({people.left_out[id_]})" if id_ in people.left_out else "Kept",
            ]
            for id_ in [*people.left_out | people.flags]
        ]
        note = "A flag excludes nobody unless the study's rules or the experimenter say so."
        title, header = (
            "Participants who were flagged or left out",
            ["Participant", "Flags", "Outcome"],
        )
        blocks.append(Table(title, header, rows, note, prose=True))
    elif people:
        flags = "; ".join(FLAGS.values())
        blocks.append(Paragraph(f"As far as the table shows, nobody has a quality flag ({flags})."))
    return Section("Data quality", blocks)


def on_plan(preregistration: "Preregistration | None") -> str:
    """Whether the data's design is the preregistered one. Empty if none was given."""
    if preregistration is None:
        return ""
    said = {
        True: "The data's design matches the preregistration. Its hash covers the design, and not "
        "the file's text.",
        False: "The data's design does NOT match the preregistration. Report what was changed.",
        None: "It is not known whether the design matches the preregistration, as no study file "
        "came with the data. Analyse the exported dataset of one version to find out.",
    }[preregistration.matches]
    if departures := preregistration.departures:
        said += f" This analysis DEPARTS from the planned one: {'; '.join(departures)}."
    return said


def provenance(result: "Result") -> dict[str, str]:
    """What identifies the data, the design and the software."""
    from experiment.study_file.preregistration import preregistration_hash

    responses = result.responses
    facts = {"Data": responses.file_name, "Table's SHA-256": responses.sha256}
    facts |= {name.replace("_", " ").capitalize(): v for name, v in responses.origin.items()}
    if study := study_of(responses):
        facts["Design's hash"] = preregistration_hash(study)
    if result.preregistration:
        facts["Preregistered hash"] = result.preregistration.hash
    return facts | {"Software": f"melodylab {__version__}"}
