"""Reading TOML, and finding the line on which a key stands, which tomllib does not tell."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from experiment.errors import InputError

KeyPath = tuple[str | int, ...]

_STRING = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}|'
    r"'''(?:[^']|'(?!''))*+'{3,5}|"
    r'"(?:[^"\\\n]|\\.)*+"|'
    r"'[^'\n]*+'"
)
_SCALAR = r"\d{4}-\d\d-\d\d \d[\w:.+-]*|[\w+-][\w:.+-]*"  # or a dotted key
_TOKEN = re.compile(rf"#.*|{_STRING}|{_SCALAR}|[][{{}},=\n]")
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """The keys in a text. Raises InputError with the line and the likely cause."""
    try:
        if _DEEP_KEY.search(text):  # tomllib takes quadratic time over these
            raise RecursionError
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(_explain(str(error), text, name)) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name}: A value is nested too deeply or has too many digits. Is this a study file?"
        ) from None


def _explain(error: str, text: str, name: str) -> str:
    cause, _, place = error.rpartition(" (at ")
    lines = text.split("\n")
    found = re.match(r"line (\d+)", place)
    number = int(found[1]) if found else len(lines)
    line = lines[number - 1]
    if re.search("[\u201c\u201d\u201e\u2018\u2019«»]", line):
        remedy = 'Replace the curly quotes with straight ones ("), in a plain-text editor.'
    elif re.search("[\xa0\u202f\u200b\ufeff\u2013\u2212]", line):
        remedy = "It holds a special space or dash, as from a word processor. Type it again."
    elif line.startswith("```"):
        remedy = "Remove the lines of ``` that were copied with the example."
    elif "overwrite" in cause or "twice" in cause:
        remedy = "This is already set above. Remove one of the two."
    elif "\\" in line:
        remedy = "Write / in place of \\ in a file's name."
    elif re.search(r"=\s*\d+,\d", line):
        remedy = "Write a decimal point, like 1.5, or a list in brackets, like [4, 5]."
    elif not found:
        remedy = "Close the quotes or brackets that are left open."
    else:
        remedy = 'Write key = value, with "text" in quotes, [lists] in brackets, true or false.'
    return f"{name}, line {number}: This is not valid TOML ({cause[:100]}). {remedy}"


def key_lines(text: str) -> dict[KeyPath, int]:
    """The line of each table, key and list item in valid TOML."""
    lines: dict[KeyPath, int] = {}
    headings: Counter[KeyPath] = Counter()
    tokens = _tokens(text)

    def read_key(first: str, end: str) -> KeyPath:
        rest = takewhile(lambda token: token != end, (token for token, _ in tokens))
        return tuple(part for token in (first, *rest) for part in token.strip("\"'.").split("."))

    def read_entry(table: KeyPath, first: str) -> None:
        path = table + read_key(first, "=")
        read_value(path, *next(tokens))

    def read_value(path: KeyPath, first: str, line: int) -> None:
        lines.setdefault(path, line)
        index = 0
        for token, at in tokens if first in "[{" else ():
            if token in "]}":
                break
            if token == ",":
                index += 1
            elif first == "[":
                read_value((*path, index), token, at)
            else:
                read_entry(path, token)

    table: KeyPath = ()
    for token, line in tokens:
        if token != "[":
            read_entry(table, token)
            continue
        if (first := next(tokens)[0]) == "[":  # [[name]]: one table of a list
            name = read_key(next(tokens)[0], "]")
            table = (*name, headings[name])
            headings[name] += 1
            next(tokens)
        else:
            table = read_key(first, "]")
        lines.setdefault(table[:1], line)
        lines.setdefault(table, line)
    return lines


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if token[0] not in "#\n":
            yield token, line
        line += token.count("\n")
