"""The messages for mistakes in a study file, each with its place and its remedy."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError

from experiment.design.study import READER_KEYS, Study
from experiment.design.variations import VARIATIONS
from experiment.design.variations.variation import Variation
from experiment.errors import InputError
from experiment.study_file.toml_text import KeyPath, key_lines
from experiment.words import listed

MOST_SHOWN = 30
SIMILAR = 0.72  # below this, a guess at a misspelt key misleads more often than it helps

_UNSEEN = {code: repr(chr(code))[1:-1] for code in range(32)}  # control characters, as escapes
_SYNONYMS = {
    **dict.fromkeys(("instrument", "soundfont", "timbre"), "bank"),
    **dict.fromkeys(("participants", "subjects", "listeners", "sample_size", "n"), "target"),
    "bpm": "tempo",
    "isi": "gap",
    "tunes": "melodies",
    "time_signature": "metre",
}
_ELSEWHERE = {
    key: "For the number of participants, write `target` under [recruitment]."
    for key, meant in _SYNONYMS.items()
    if meant == "target"
} | {"trials": "Set the length of a run with `variants` or `subsets`."}
_REMEDIES = {
    "missing": "This key is missing. Add it.",
    "int_type": "Write a whole number, without quotes.",
    "int_parsing": "Write a whole number.",
    "int_from_float": "Write a whole number.",
    "float_type": "Write a number.",
    "float_parsing": "Write a number.",
    "finite_number": "Write an ordinary number.",
    "bool_type": "Write true or false.",
    "bool_parsing": "Write true or false.",
    "string_type": "Write text in quotes.",
    "string_too_short": "This is empty. Fill it in, or remove the line.",
    "string_too_long": "Shorten this to {max_length:,} characters.",
    "tuple_type": "Write a list in square brackets, or for tables a [[name]] above each.",
    "dict_type": 'Write a table of keys and values, like {{ 1 = "low", 5 = "high" }}.',
    "too_short": "The list is empty. Fill it in, or remove the line.",
    "too_long": "The limit is {max_length:,} entries. Use fewer.",
    "greater_than": "Write a number above {gt:,.10g}.",
    "greater_than_equal": "Write {ge:,.10g} or more.",
    "less_than_equal": "Write {le:,.10g} or less.",
    "literal_error": "Write {expected}.",
    "value_error": "{error}",
}


class Mistake(NamedTuple):
    """The path of a key in the study file, and what is wrong with it."""

    path: KeyPath
    message: str


def from_validation(
    error: ValidationError, model: type[BaseModel] = Study, at: KeyPath = (), keys: Any = None
) -> Iterator[Mistake]:
    """The mistakes that pydantic found in `keys`, which are a `model` that stands `at` a path."""
    problems = error.errors(include_url=False, include_input=False)[: MOST_SHOWN * 10]
    with_faulty_items = {problem["loc"][:end] for problem in problems for end in (-1, -2)}
    for problem in problems:
        inner, kind, context = problem["loc"], problem["type"], problem.get("ctx", {})
        path, table = at + inner, _model_at(model, inner[:-1], keys)
        if kind == "extra_forbidden":
            yield Mistake(path, _unknown_key(path, table))
        elif kind == "literal_error" and path == ("format",):
            yield Mistake(path, "This release reads format 1. Upgrade melodylab.")
        elif kind == "too_short" and inner in with_faulty_items:
            continue  # only because its items were refused
        elif kind == "too_short" and context["min_length"] > 1:
            yield Mistake(path, f"List {context['min_length']} or more, like [80, 160].")
        elif kind == "model_type":
            names = ", ".join(_keys(_model_at(model, inner)))
            yield Mistake(path, f"Write a table: a line with its [name], and below it: {names}.")
        elif kind in _REMEDIES:
            yield Mistake(path, _REMEDIES[kind].format(**context))
        else:
            field = table.model_fields.get(str(path[-1])) if path else None
            meaning = field.description if field else None
            yield Mistake(path, f"This will not do. {meaning or problem['msg']}")


def refusal(
    name: str, text: str, mistakes: Iterable[Mistake], origins: Mapping[KeyPath, str]
) -> InputError:
    """One error for all the mistakes. `origins` has the place of each value from another file."""
    lines = key_lines(text)
    told = []
    for path, message in dict.fromkeys(mistake for mistake in mistakes if mistake.message):
        starts = [path[:length] for length in range(len(path), 0, -1)]
        line = next((lines[start] for start in starts if start in lines), 0)
        origin = next((origins[start] for start in starts if start in origins), None)
        place = [origin] if origin else [name, f"line {line}" if line else "", _spelt(path)]
        told.append((line, f"{', '.join(filter(None, place))}: {message}".translate(_UNSEEN)))
    shown = [message for _, message in sorted(told, key=lambda entry: entry[0])[:MOST_SHOWN]]
    if len(told) > MOST_SHOWN:
        shown.insert(0, f"{name} has over {MOST_SHOWN} mistakes. These are the first.")
    elif len(told) > 1:
        shown.insert(0, f"{name} has {len(told)} mistakes.")
    return InputError("\n".join(shown))


def _spelt(path: KeyPath) -> str:
    """standards[2].key, counting from 1."""
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part[:60]}" for part in path)
    return "".join(parts).removeprefix(".").replace(".[key]", "")


def _unknown_key(path: KeyPath, table: type[BaseModel]) -> str:
    key = str(path[-1])[:60]
    if table is not Study and key in _keys(Study):
        return (
            f"This key has fallen into the table `{path[0]}`. "
            "Move it to the top of the file, above the first line that has a [table] name."
        )
    name = key.lower()
    if table is Study and name in _ELSEWHERE:
        return f"There is no such key. {_ELSEWHERE[name]}"
    tables = {each: _model_at(Study, (each,)) for each in Study.model_fields}
    homes = [each for each, model in tables.items() if model is not Study and key in _keys(model)]
    if homes and table is Study:
        return f"This key belongs in the table `{homes[0]}`. Move it there."
    if nearest := get_close_matches(_SYNONYMS.get(name, name), _keys(table), n=1, cutoff=SIMILAR):
        return f"There is no such key. Did you mean `{nearest[0]}`?"
    if homes and "labels" not in _keys(table):
        return f"This key belongs in the table `{homes[0]}`. Move it there."
    if table is Study:
        return 'There is no such key. The page "Study files" of the manual lists them all.'
    own = " Put a column of your own under `labels`." * ("labels" in _keys(table))
    return f"There is no such key. This table takes {listed(_keys(table))}.{own}"


def _keys(model: type[BaseModel]) -> list[str]:
    return [*model.model_fields, *READER_KEYS.get(model, ())]


def _model_at(model: type[BaseModel], path: KeyPath, keys: Any = None) -> type[BaseModel]:
    """The innermost table on this path. `keys` are the values, which tell a variation's kind."""
    for part in path:
        with suppress(LookupError, TypeError):
            keys = keys[part]
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
        if model is Variation and isinstance(keys, dict):
            model = VARIATIONS.get(str(keys.get("kind")), model)
    return model


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
