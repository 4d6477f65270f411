"""Working out the explore page's answers. It runs as a job, never in the server's process."""

import os
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from experiment.measures.comparing import compare_all, match
from experiment.measures.measures import MEASURES, Result
from experiment.measures.model import PUBLISHED, Model
from experiment.measures.pair import Pair
from experiment.music.formats.note_names import format_melody
from experiment.music.key import Key, estimate_key
from experiment.music.melody import Melody
from experiment.search.collection import Collection
from experiment.web.explore import collection_cache
from experiment.web.explore.inputs import FieldError, Inputs, concerning
from experiment.web.explore.melodies import built_in_melodies, in_turn, sound_notes
from experiment.web.explore.question import MAX_NOTES, OWN_MODEL, Question

Answer = dict[str, Any]

TOP = 10
MOST_SKIPPED_SHOWN = 500
PIANO = range(21, 109)


def answer_question(question: Question, folder: Path, cache: Path) -> Answer:
    """Answer a question whose uploads are in `folder`. A problem comes as `field` and `message`."""
    os.environ["MELODYLAB_CACHE"] = str(cache)  # a service's user may have no cache of its own
    inputs = Inputs(question, folder)
    try:
        return _compare(inputs) if question.task == "compare" else _search(inputs, cache)
    except FieldError as error:
        return {"field": error.field, "message": error.message}


def _compare(inputs: Inputs) -> Answer:
    standard, comparison = inputs.melody("standard"), inputs.melody("comparison")
    pair, model = Pair(standard, comparison, inputs.key()), inputs.model()
    measures: list[str | Model] = [model, *MEASURES] if model else [*MEASURES]
    results = compare_all(standard, comparison, measures=measures, key=pair.key)
    matching = match(standard, comparison)
    is_variant = pair.variant_shift is not None
    other_key = pair.home_key.transposed(pair.shift) if is_variant else estimate_key(comparison)
    both, both_fit = _sound(in_turn(standard, comparison))
    return {
        "standard": _shown(standard, pair.home_key, matching.standard_differs),
        "comparison": _shown(comparison, other_key, matching.comparison_differs),
        "both": both if both_fit else None,
        "shift": matching.shift,
        "measures": [_measure(name, result, model) for name, result in results.items()],
    }


def _measure(name: str, result: Result | str, model: Model | None) -> Answer:
    fitted = {"vempala-russo": PUBLISHED, OWN_MODEL: model}.get(name)
    return {
        "name": name,
        "scale": fitted.scale if fitted else (0, 1),
        "simulated": bool(fitted and fitted.simulated),
        **({"reason": result} if isinstance(result, str) else result._asdict()),
    }


def _search(inputs: Inputs, cache: Path) -> Answer:
    question = inputs.question
    query, key, model = inputs.melody("standard"), inputs.key(), inputs.model()
    measure = model if question.measure == OWN_MODEL else question.measure
    if measure is None:
        raise FieldError("model", "Choose a model file, or another measure.")
    with concerning("collection"):
        uploads = inputs.uploads("collection_file")
        digest = collection_cache.keep(uploads, cache) if uploads else question.collection_hash
        collection, skipped = _collection(cache, digest, question.collection_voice or None)
    with concerning("measure"):
        hits = collection.search(query, measure=measure, top=TOP, key=key)
    return {
        "standard": _shown(query, key or estimate_key(query), ()),
        "hits": [hit._asdict() | _hit(query, collection.melody(hit.name)) for hit in hits],
        "simulated": isinstance(measure, Model) and measure.simulated,
        "collection_hash": digest,
        "tunes": len(collection),
        "skipped_count": len(skipped),
        "skipped": skipped[:MOST_SKIPPED_SHOWN],
    }


def _collection(cache: Path, digest: str, voice: str | None) -> tuple[Collection, list[str]]:
    if digest:
        return collection_cache.read(cache / f"{digest}.zip", voice)
    groups = built_in_melodies().values()
    return Collection.of({name: notes for group in groups for name, notes in group.items()}), []


def _hit(query: Melody, tune: Melody) -> Answer:
    """Differences are marked only in the passage that matches, as a query may be an excerpt."""
    if len(tune) > MAX_NOTES:  # matching it takes seconds, and its picture is cut short anyway
        return _shown(tune, estimate_key(tune), ()) | {"passage": (1, len(tune))}
    matching = match(query, tune)
    paired = [place for _, place in matching.pairs] or [0, len(tune) - 1]
    marked = [place for place in matching.comparison_differs if paired[0] <= place <= paired[-1]]
    return _shown(tune, estimate_key(tune), marked) | {"passage": (paired[0] + 1, paired[-1] + 1)}


def _shown(melody: Melody, key: Key, marked: Sequence[int]) -> Answer:
    # The server imports this module too, and has no use for verovio.
    from experiment.music.notation.engraving import staff_svg

    sound, is_whole = _sound(melody)
    svg = staff_svg(melody, key, marked=marked)
    return {
        "notes": format_melody(melody, key),
        "length": len(melody),
        "key": str(key),
        "marked": [place + 1 for place in marked],
        "picture": f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}",
        "sound": sound,
        "sound_is_whole": is_whole,
    }


def _sound(melody: Melody) -> tuple[str | None, bool]:
    return sound_notes(melody) if set(melody.pitches) <= set(PIANO) else (None, False)
