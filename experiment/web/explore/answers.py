"""Working out the explore page's answers. It runs as a job, never in the server's process."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from experiment.measures.comparing import compare_all, match, passages, usual_range
from experiment.measures.measure import Measure, Result
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.passages import Passage, in_bars
from experiment.measures.table import TABLE
from experiment.music.formats.note_names import format_melody
from experiment.music.melody import Melody
from experiment.search.collection import Collection, Hit
from experiment.study_file.provenance import model_made_note
from experiment.web.explore import collection_cache
from experiment.web.explore.inputs import OWN_MODEL, FieldError, Question, concerning
from experiment.web.explore.melodies import built_in_melodies, in_turn, sound_notes

Answer = dict[str, Any]

TOP = 10
MOST_DIFFERING = 0.6  # of the notes of either melody, for the two to count as aligned
MOST_PASSAGES_SHOWN = 3
MOST_SKIPPED_SHOWN = 500
MOST_SPOKEN = 40  # notes in a picture's description


def answer_question(question: Question, cache: Path) -> Answer:
    """What the page's template shows, or a `problem`, with the files' `menus`."""
    os.environ["MELODYLAB_CACHE"] = str(cache)  # a service's user may have no cache of its own
    givens = {"standard": question.standard, "comparison": question.comparison}
    if question.task == "search":
        del givens["comparison"]
    menus = {f"{f}_{name}": menu for f, g in givens.items() for name, menu in g.menus().items()}
    try:
        melodies = []
        for field, given in givens.items():
            with concerning(field):
                melodies.append(given.melody())
        if question.task == "search":
            return _search(question, melodies[0], cache) | {"menus": menus}
        return _compare(question, melodies[0], melodies[1], cache) | {"menus": menus}
    except FieldError as error:
        return {"problem": vars(error), "menus": menus}


def _compare(question: Question, standard: Melody, comparison: Melody, cache: Path) -> Answer:
    pair, own = Pair(standard, comparison), question.own_measure()
    measures = ({OWN_MODEL: own} if own else {}) | TABLE
    results = compare_all(standard, comparison, measures=measures.values())
    matching, shared = match(standard, comparison), passages(standard, comparison)
    comparison = comparison.with_key(pair.comparison_key)
    digest = _collection_hash(question, cache)
    among = _collection(question, cache, digest)[0] if digest else None
    # Where most notes differ, marks would only claim a correspondence that is not there.
    aligned = len(matching.standard_differs) <= MOST_DIFFERING * len(standard) or (
        len(matching.comparison_differs) <= MOST_DIFFERING * len(comparison)
    )
    aligned = aligned or pair.variant_shift is not None
    both, both_fit = sound_notes(in_turn(standard, comparison))
    return {
        "standard": _shown(standard, matching.standard_differs if aligned else ()),
        "comparison": _shown(comparison, matching.comparison_differs if aligned else ()),
        "aligned": aligned,
        "collection_hash": digest,
        "among": among and len(among),
        "both": both if both_fit else None,
        "shift": matching.shift,
        "stretch": matching.stretch,
        "passages": [
            _passage(standard, comparison, p, among) for p in shared[:MOST_PASSAGES_SHOWN]
        ],
        "passage_count": len(shared),
        "measures": [_score(measures[name], result, pair) for name, result in results.items()],
        "provenance": model_made_note([standard]),
    }


def _score(measure: Measure, result: Result | str, pair: Pair) -> Answer:
    facts = {name: getattr(measure, name) for name in ("name", "meaning", "scale", "simulated")}
    if isinstance(result, str):
        return facts | {"reason": result}
    unrelated = usual_range(pair.standard, pair.comparison, measure=measure.name)
    return facts | result._asdict() | {"caution": result.caution, "unrelated": unrelated}


def _passage(
    standard: Melody, comparison: Melody, passage: Passage, among: Collection | None
) -> Answer:
    ours, theirs = standard.passage(passage.standard), comparison.passage(passage.comparison)
    matching = match(ours, theirs)
    return {
        "score": passage.score,
        "shift": passage.shift,
        "holders": among.holders(standard, comparison, passage) if among else None,
        "standard": _shown(standard, matching.standard_differs, passage.standard),
        "comparison": _shown(comparison, matching.comparison_differs, passage.comparison),
    }


def _search(question: Question, query: Melody, cache: Path) -> Answer:
    measure = question.own_measure() if question.measure == OWN_MODEL else TABLE[question.measure]
    if measure is None:
        raise FieldError("model", "Choose a model file, or another measure.")
    digest = _collection_hash(question, cache)
    collection, skipped = _collection(question, cache, digest)
    try:
        hits = collection.search(query, measure=measure, top=TOP)
    except OutOfRange as error:
        advice = "Or choose another measure, such as alignment."
        raise FieldError("measure", f"{error} {advice}") from None
    tunes = [collection.melody(hit.name) for hit in hits]
    return {
        "standard": _shown(query),
        "hits": [_hit(query, collection, hit) for hit in hits],
        "meaning": measure.meaning,
        "search_notes": measure.search_notes(query, tunes),
        "simulated": measure.simulated,
        "provenance": "" if digest else model_made_note(_built_in_standards()),
        "collection_hash": digest,
        "tunes": len(collection),
        "needs_voice": collection.needs_voice,
        "skipped_count": len(skipped),
        "skipped": skipped[:MOST_SKIPPED_SHOWN],
    }


def _built_in_standards() -> list[str]:
    return [group[name] for name, group in built_in_melodies().items()]


def _collection_hash(question: Question, cache: Path) -> str:
    with concerning("collection"):
        uploads = question.collection
        return collection_cache.keep(uploads, cache) if uploads else question.collection_hash


def _collection(question: Question, cache: Path, digest: str) -> tuple[Collection, list[str]]:
    if digest:
        with concerning("collection"):
            return collection_cache.read(cache / f"{digest}.zip", question.collection_voice or None)
    groups = built_in_melodies().values()
    return Collection.of({name: notes for group in groups for name, notes in group.items()}), []


def _hit(query: Melody, collection: Collection, hit: Hit) -> Answer:
    """A hit is shown by the passage that matches the query, with a few bars around it."""
    tune, passage = collection.melody(hit.name), collection.passage(query, hit.name)
    if passage is None:
        return hit._asdict() | _shown(tune)
    matching = match(query.passage(passage.standard), tune.passage(passage.comparison))
    return hit._asdict() | _shown(tune, matching.comparison_differs, passage.comparison)


def _shown(melody: Melody, marked: Sequence[int] = (), passage: range | None = None) -> Answer:
    """A melody or one passage of it, to read and to hear. `marked` counts from that passage."""
    # The server imports this module too, and has no use for verovio.
    from experiment.music.notation.engraving import staff_html

    part = melody.passage(passage) if passage else melody
    first = passage.start if passage else 0
    if passage:  # the length of its last note depends on what follows, and plays no part
        marked = [n for n in marked if n != len(passage) - 1]
    alt = f"Staff notation of {' '.join(part.names[:MOST_SPOKEN])}"
    alt += " and so on." if len(part) > MOST_SPOKEN else "."
    if marked:
        alt += f" Differing notes: {', '.join(str(n + 1) for n in marked[:MOST_SPOKEN])}."
    sound, is_whole = sound_notes(part)
    return {
        "notes": format_melody(melody, barred=True),
        "title": melody.title,
        "length": len(melody),
        "key": str(melody.home_key),
        "estimated": melody.home_key.estimated,
        "remarks": melody.remarks,
        "warnings": melody.warnings,
        "marked": len(marked),
        "picture": staff_html(melody, alt=alt, marked=[first + n for n in marked], passage=passage),
        "bars": passage and in_bars((melody.bar_of(passage[0]), melody.bar_of(passage[-1]))),
        "passage_length": len(part),
        "sound": sound,
        "sound_is_whole": is_whole,
    }
