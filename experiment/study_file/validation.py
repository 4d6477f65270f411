"""Mistakes in a study file, each told with its place and its remedy."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError

from experiment.design.study import READER_KEYS, Study
from experiment.errors import InputError
from experiment.study_file.toml_text import KeyPath, key_lines

MOST_SHOWN = 30

_UNSEEN = {code: repr(chr(code))[1:-1] for code in range(32)}  # control characters, as escapes
_SYNONYMS = {"bpm": "tempo", "melodies": "standards", "instrument": "bank", "soundfont": "bank"}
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
    path: KeyPath
    message: str


def from_validation(error: ValidationError) -> Iterator[Mistake]:
    problems = error.errors(include_url=False, include_input=False)[: MOST_SHOWN * 10]
    with_faulty_items = {problem["loc"][:end] for problem in problems for end in (-1, -2)}
    for problem in problems:
        path, kind, context = problem["loc"], problem["type"], problem.get("ctx", {})
        if kind == "extra_forbidden":
            yield Mistake(path, _unknown_key(path))
        elif kind == "literal_error" and path == ("format",):
            yield Mistake(path, "This release reads format 1. Upgrade melodylab.")
        elif kind == "too_short" and path in with_faulty_items:
            continue  # only because its items were refused
        elif kind == "model_type":
            keys = ", ".join(_keys(_model_at(path)))
            yield Mistake(path, f"Write a table: a line with its [name], and below it: {keys}.")
        elif kind in _REMEDIES:
            yield Mistake(path, _REMEDIES[kind].format(**context))
        else:
            field = _model_at(path[:-1]).model_fields.get(str(path[-1])) if path else None
            meaning = field.description if field else None
            yield Mistake(path, f"This will not do. {meaning or problem['msg']}")


def refusal(
    name: str, text: str, mistakes: Iterable[Mistake], origins: Mapping[KeyPath, str]
) -> InputError:
    """`origins` has the place of each value that came from another file."""
    lines = key_lines(text)
    told = []
    for path, message in dict.fromkeys(mistakes):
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


def _unknown_key(path: KeyPath) -> str:
    key, table = str(path[-1])[:60], _model_at(path[:-1])
    if table is not Study and key in _keys(Study):
        return (
            f"This key has fallen into the table `{path[0]}`. "
            "Move it to the top of the file, above the first line that has a [table] name."
        )
    homes = [name for name in Study.model_fields if key in _keys(_model_at((name,)))]
    if homes := [home for home in homes if _model_at((home,)) is not Study]:
        return f"This key belongs in the table `{homes[0]}`. Move it there."
    nearest = get_close_matches(
        _SYNONYMS.get(key.lower(), key.lower()), _keys(table), n=1, cutoff=0
    )[0]
    return f"There is no such key. Did you mean `{nearest}`?"


def _keys(model: type[BaseModel]) -> list[str]:
    return [*model.model_fields, *READER_KEYS.get(model, ())]


def _model_at(path: KeyPath) -> type[BaseModel]:
    """The innermost table on this path."""
    model: type[BaseModel] = Study
    for part in path:
        if field := model.model_fields.get(str(part)):
            kinds: list[Any] = [field.annotation, *get_args(field.annotation)]
            inner = (k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel))
            model = next(inner, model)
    return model
