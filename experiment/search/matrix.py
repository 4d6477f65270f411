"""The similarity of every pair of tunes in a collection, and its CSV file."""

import csv
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import isnan
from pathlib import Path
from typing import BinaryIO

import numpy as np

from experiment.errors import InputError
from experiment.files.csv_writing import as_text, write_csv
from experiment.files.writing import FileKind
from experiment.measures.measure import Measure
from experiment.measures.pair import OutOfRange
from experiment.measures.tunes import Floats, Tunes

MAX_TUNES = 5_000
MAX_NOTES = 500_000
MOST_THREADS = 8
CORNER = "tune"  # the heading of the column of names

Progress = Callable[[Sequence[int]], Iterable[int]]  # wraps the numbers of the rows


def check_size(tunes: int, notes: int = 0) -> None:
    """Raise InputError if a matrix of so many tunes and notes is past the limits."""
    if tunes > MAX_TUNES or notes > MAX_NOTES:
        found = f"{tunes:,} tunes" if tunes > MAX_TUNES else f"{notes:,} notes"
        raise InputError(
            f"A matrix may have up to {MAX_TUNES:,} tunes and {MAX_NOTES:,} notes, and this "
            f"collection has {found}. Choose a part of it."
        )


def similarities(measure: Measure, tunes: Tunes, progress: Progress = iter) -> Floats:
    """A symmetric matrix, with NaN for each pair that the measure does not apply to."""
    check_size(len(tunes), len(tunes.pitch))
    numbers = range(len(tunes))

    def each_tune(row_of: Callable[[int], Floats]) -> Floats:
        first = row_of(0)  # before the threads start, so that the tunes are prepared only once
        rows = np.empty((len(tunes), *first.shape))
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
        try:
            later = (threads.map if measure.thread_safe else map)(row_of, numbers[1:])
            for number in progress(numbers):
                rows[number] = next(later) if number else first
        finally:
            threads.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for every row
        return rows

    matrix = measure.matrix(tunes, each_tune)
    if np.isnan(matrix).all():
        raise OutOfRange(f"No pair is within the range of {measure.name}. {measure.limits}")
    return matrix


def write_matrix(path: Path, names: Sequence[str], matrix: Floats) -> None:
    """Write a square table with the names down and across, and an empty cell for NaN."""
    labels = [as_text(name) for name in names]
    rows = (
        [label, *(None if isnan(score) else score for score in row.round(6).tolist())]
        for label, row in zip(labels, matrix, strict=True)
    )
    with (
        MATRIX.writing(path) as unfinished,
        unfinished.open("w", encoding="utf-8", newline="") as f,
    ):
        write_csv(f, [CORNER, *labels], rows)


def _is_matrix(file: BinaryIO) -> bool:
    """Its first column and its first row begin with the same name."""
    lines = (file.readline(2_000_000).decode(errors="replace") for _ in range(2))
    try:
        header, first = csv.reader(lines)
    except (csv.Error, ValueError):
        return False
    return bool(first) and header[:2] == [CORNER, first[0]]


MATRIX = FileKind("a similarity matrix", _is_matrix)
