"""The ratings table. It can have millions of rows, so the cells they share are encoded once."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import TextIO

from sqlalchemy import select

from experiment.design.columns import answer_cells
from experiment.files.csv_writing import csv_cell, write_encoded_csv
from experiment.store.database import db
from experiment.store.export.cells import iso_time
from experiment.store.export.selection import Selection, StoredStimulus
from experiment.store.export.tables import Cells, guarded, names_of, run_cells, stimulus_cells
from experiment.store.models import Run, Trial

_ROWS_AT_ONCE = 250  # more would outlive the garbage collector's quick passes
_TRIAL_FIELDS = {  # whole numbers, which every answered trial has
    "block": Trial.block,
    "trial": Trial.number,
    "response_ms": Trial.response_ms,
    "replays": Trial.replays,
    "interruptions": Trial.interruptions,
    "focus_losses": Trial.focus_losses,
}
_OWN = "rated_at", *_TRIAL_FIELDS

_cell = lru_cache(maxsize=50_000, typed=True)(csv_cell)


def write_ratings(selection: Selection, file: TextIO) -> None:
    """Write one row for each answer, with the cells of its run and its stimulus."""
    header = names_of(selection.layout.ratings)
    write_encoded_csv(file, header, _rows(selection, header))


class _Spans:
    """A row as spans of neighbouring columns, which depend on the run, on the answer or on neither.

    `in_order` takes the run's spans, then the answer's, and then the cells named in `_OWN`.
    """

    def __init__(self, header: list[str], of_answer: Cells) -> None:
        def owner(name: str) -> str:
            return name if name in _OWN else "answer" if name in of_answer else "run"

        spans = [(key, list(names)) for key, names in groupby(header, owner)]
        self.run = [names for key, names in spans if key == "run"]
        self.answer = [names for key, names in spans if key == "answer"]
        given = [*self.run, *self.answer, *([name] for name in _OWN)]
        self.in_order = itemgetter(*(given.index(names) for _, names in spans))


def _encoded(spans: list[list[str]], cells: Cells) -> tuple[str, ...]:
    return tuple(",".join([_cell(cells.get(name)) for name in span]) for span in spans)


def _answer_cells(stored: StoredStimulus, response: int, trial_type: str) -> Cells:
    study, stimulus = stored.version.study, stored.stimulus
    answer = answer_cells(study, stimulus.row, stimulus.correct, response, trial_type)
    return stimulus_cells(stored) | guarded(answer) | {"trial_type": trial_type}


def _rows(selection: Selection, header: list[str]) -> Iterator[Sequence[str]]:
    runs = {run.id: run for run in selection.runs}
    sounds = {stored.sound_id: stored for stored in selection.stimuli}
    spans = {}
    for version, stored in {each.version: each for each in selection.stimuli}.items():
        columns = dict.fromkeys(names_of(selection.plans[version.number].stimulus_columns))
        any_answer = _answer_cells(stored, version.study.choices[0].value, "main")
        spans[version] = _Spans(header, columns | any_answer)

    @cache
    def of_answer(sound_id: int, response: int, trial_type: str) -> tuple[str, ...]:
        stored = sounds[sound_id]
        return _encoded(spans[stored.version].answer, _answer_cells(stored, response, trial_type))

    fields = Trial.run_id, Trial.sound_id, Trial.response, Trial.type, Trial.rated_at
    query = (
        select(*fields, *_TRIAL_FIELDS.values())
        .where(Trial.run_id.in_(select(Run.id).where(selection.which)), Trial.response.is_not(None))
        .order_by(Trial.run_id, Trial.number)
        .execution_options(yield_per=_ROWS_AT_ONCE)
    )
    with db.session.connection().execute(query) as trials:
        for run_id, its_trials in groupby(chain.from_iterable(trials.partitions()), itemgetter(0)):
            run = runs[run_id]
            of_run = _encoded(spans[run.version].run, run_cells(selection, run))
            in_order = spans[run.version].in_order
            for _, sound_id, response, trial_type, rated_at, *own in its_trials:
                answer = of_answer(sound_id, response, trial_type)
                numbers = ["" if number is None else str(number) for number in own]
                yield in_order((*of_run, *answer, iso_time(rated_at) or "", *numbers))
