"""A study's stimuli as files."""

import io
from pathlib import Path

from experiment.audio.files import WAV_FILE, encode, samples_hash
from experiment.audio.mixer import mix
from experiment.audio.score import MIDI_FILE, score_midi
from experiment.design.sounds import sound_of
from experiment.files.csv_writing import as_text, write_csv
from experiment.files.writing import FileKind
from experiment.study_file.loading import StudyFile

TABLE = "stimuli.csv"
STIMULI_TABLE = FileKind("a table of stimuli", lambda file: file.read(10) == b"file,midi,")


def render_study(study_file: StudyFile, folder: Path) -> int:
    """Write a WAV and a MIDI file for each stimulus, and stimuli.csv. Returns their number."""
    plan = study_file.plan
    STIMULI_TABLE.check(folder / TABLE)
    for name in plan.stimuli:
        WAV_FILE.check(folder / f"{name}.wav")
        MIDI_FILE.check(folder / f"{name}.mid")
    rows = []
    for name, stimulus in plan.stimuli.items():
        sound, wav, midi = sound_of(plan.study, stimulus), f"{name}.wav", f"{name}.mid"
        score, bank = sound.score, study_file.loaded_banks[sound.bank]
        samples = mix(score, bank)
        WAV_FILE.write(folder / wav, encode(samples, "wav"))
        MIDI_FILE.write(folder / midi, score_midi(score, bank.program))
        cells = (as_text(cell) if isinstance(cell, str) else cell for cell in stimulus.row.values())
        rows.append([wav, midi, *cells, stimulus.role, samples_hash(samples)])
    names = (as_text(column.name) for column in plan.stimulus_columns)
    table = io.StringIO(newline="")
    write_csv(table, ["file", "midi", *names, "trial_type", "audio_sha256"], rows)
    STIMULI_TABLE.write(folder / TABLE, table.getvalue())
    return len(rows)
