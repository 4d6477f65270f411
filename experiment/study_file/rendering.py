"""A study's stimuli as files."""

from pathlib import Path

from experiment.audio.bank import load_bank
from experiment.audio.files import encode, samples_hash
from experiment.audio.mixer import mix
from experiment.audio.score import score_midi
from experiment.design.columns import STIMULUS_COLUMNS
from experiment.design.plan import Plan
from experiment.files.csv_writing import write_csv
from experiment.study_file.loading import StudyFile

HEADER = ("file", "midi", *STIMULUS_COLUMNS, "trial_type", "audio_sha256")


def render_study(study_file: StudyFile, folder: Path) -> int:
    """Writes a WAV and a MIDI file for each stimulus, and stimuli.csv. Returns their number."""
    plan, bank = Plan(study_file.study), load_bank(study_file.bank)
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, stimulus in plan.stimuli.items():
        score, wav, midi = plan.score(name), f"{name}.wav", f"{name}.mid"
        samples = mix(score, bank)
        (folder / wav).write_bytes(encode(samples, "wav"))
        (folder / midi).write_bytes(score_midi(score, bank.program))
        row = stimulus.columns() | {"file": wav, "midi": midi, "trial_type": stimulus.role}
        row["audio_sha256"] = samples_hash(samples)
        rows.append([row[column] for column in HEADER])
    with (folder / "stimuli.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(file, HEADER, rows)
    return len(rows)
