"""Keeping an earlier export that holds people or answers which this instance lacks.

It may be their only copy, as when the instance is a new one, or was restored from an older backup.
"""

import codecs
import csv
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile
from zipfile import Path as ZipPath

from sqlalchemy import select

from experiment.errors import InputError
from experiment.store.database import db
from experiment.store.export.kinds import PARTICIPANTS_IN_DATASET, RATINGS_IN_DATASET
from experiment.store.models import Run
from experiment.store.runs.erasure import erasures_in, participant_mark
from experiment.words import counted


def require_nothing_lost(path: Path) -> None:
    """Raise InputError unless this instance holds, or has erased, all that the export here holds.

    `path` is a table, a zipped dataset or a folder that an export is about to replace.
    """
    try:
        earlier = _answers_at(path)
    except (csv.Error, BadZipFile, ValueError):
        raise InputError(f"{path} is damaged, so it was left as it is. Move it away.") from None
    if not earlier:
        return
    held = {run.participant: run.rated for run in db.session.execute(_HELD)}
    erased = erasures_in(db.session.connection())
    unknown = [who for who in earlier if who not in held and participant_mark(who) not in erased]
    more = sum(max(0, answers - held[who]) for who, answers in earlier.items() if who in held)
    if unknown or more:
        lost = counted(len(unknown), "participant") if unknown else counted(more, "answer")
        raise InputError(
            f"{path} holds {lost} that this instance does not have, so it was left as it is. "
            "Is this the right instance, and not a new one or an older copy? If so, export under "
            "another name."
        )


_HELD = select(Run.participant, Run.rated)


def _answers_at(path: Path) -> Mapping[str, int]:
    if path.is_dir():
        return _answers_in_dataset(path)
    if not path.is_file() or not path.stat().st_size:
        return {}
    if path.suffix.lower() == ".zip":
        with ZipFile(path) as archive:
            return _answers_in_dataset(ZipPath(archive))
    with path.open("rb") as table:
        return _answers_in_table(table)


def _answers_in_dataset(dataset: Path | ZipPath) -> Mapping[str, int]:
    """The participants table is much the shorter, and also has those with no answer."""
    folder = dataset / "data"
    for pattern in PARTICIPANTS_IN_DATASET, RATINGS_IN_DATASET:
        for path in folder.iterdir() if folder.is_dir() else ():
            if Path("data", path.name).match(pattern):
                with path.open("rb") as table:
                    return _answers_in_table(table)
    return {}


def _answers_in_table(table: IO[bytes]) -> Mapping[str, int]:
    """Each participant's number of answers, from any of the tables that begin with their ID."""
    rows = csv.reader(codecs.iterdecode(table, "utf-8-sig", "replace"))
    header = next(rows, [])
    has_sources = header[1:2] == ["source"]  # pilots and simulations may be replaced freely
    people = (row for row in rows if row and (row[1:2] == ["participant"] or not has_sources))
    if "trials_rated" in header:
        named = (dict(zip(header, row, strict=False)) for row in people)
        return {row[header[0]]: int(row.get("trials_rated") or 0) for row in named}
    if has_sources:
        return Counter(row[0] for row in people)
    return {row[0]: 0 for row in people}
