"""Recognising an earlier export, so that a new one replaces nothing else."""

import csv
import io
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from experiment.files.writing import FileKind
from experiment.store.export.private import PAYMENT_HEADER, TYPED_HEADER

MANIFEST = "melodylab-export.json"
RATINGS_IN_DATASET = "data/*ratings_data.csv"
PARTICIPANTS_IN_DATASET = "data/*participants_data.csv"

_FIRST_BYTES = 1_000_000  # enough for a header and one row


class Origin(NamedTuple):
    """Whose ratings an export holds."""

    study: str
    source: str

    def __str__(self) -> str:
        return f"{self.study}'s {self.source} ratings"


def ratings_table(origin: Origin) -> FileKind:
    """An exported ratings table that these ratings may replace."""
    return FileKind(f"an exported table of {origin}", partial(may_replace, origin))


def zipped_dataset(origin: Origin) -> FileKind:
    """A zipped dataset that one of these ratings may replace."""
    return FileKind(f"an exported dataset of {origin}", partial(_may_replace_zip, origin))


def may_replace(origin: Origin, table: IO[bytes]) -> bool:
    """Whether this is an exported ratings table, and holds no other study's or source's people.

    So pilots and simulations can be replaced freely, and never replace participants.
    """
    header, first = _first_rows(table)
    if header[:3] != ["participant", "source", "study"]:
        return False
    return first[1:2] != ["participant"] or first[1:3] == [origin.source, origin.study]


def _may_replace_zip(origin: Origin, file: IO[bytes]) -> bool:
    try:
        with ZipFile(file) as archive:
            names = archive.namelist()
            found = [name for name in names if PurePosixPath(name).match(RATINGS_IN_DATASET)]
            if MANIFEST not in names or not found:
                return False
            with archive.open(found[0]) as table:
                return may_replace(origin, table)
    except BadZipFile:
        return False


def _begins_with(header: Sequence[str], table: IO[bytes]) -> bool:
    return _first_rows(table)[0][:3] == list(header[:3])


def _first_rows(table: IO[bytes]) -> tuple[list[str], list[str]]:
    rows = csv.reader(io.StringIO(table.read(_FIRST_BYTES).decode("utf-8-sig", "replace"), ""))
    try:
        return next(rows, []), next(rows, [])
    except csv.Error:
        return [], []


PAYMENTS = FileKind("a table of recruiter IDs", partial(_begins_with, PAYMENT_HEADER))
TYPED_TEXT = FileKind("a table of typed answers and notes", partial(_begins_with, TYPED_HEADER))
