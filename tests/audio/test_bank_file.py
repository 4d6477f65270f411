import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.audio.bank import load_bank
from experiment.audio.bank_file import MAX_BYTES
from experiment.audio.files import encode
from experiment.errors import InputError
from tests.audio.measuring import RATE, lone_note

TONE = (8000 * np.sin(np.arange(1.5 * RATE) * 2 * np.pi * 440 / RATE)).astype(np.int16)
MANIFEST = {"version": 1, "program": 5, "seconds": 1, "about": {}, "gains": {"69": [0.5] * 101}}
FILES = {"click.flac": encode(TONE[:9600], "flac"), "notes/69.flac": encode(TONE, "flac")}


def bank_file(files=None, compression=zipfile.ZIP_STORED, **fields):
    """Version 1 of the format, written out here so that it stays readable."""
    file = io.BytesIO()
    members = {"bank.json": json.dumps(MANIFEST | fields), **FILES, **(files or {})}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


GOOD = bank_file()


def test_a_version_1_file_plays():
    bank = load_bank(GOOD)
    assert (bank.program, bank.pitches, bank.longest_seconds) == (5, (69,), 1)
    assert np.abs(lone_note(bank, 69, 1)[:RATE] - TONE[:RATE] / 2).max() <= 0.5


DAMAGED = {
    "empty": b"",
    "a SoundFont": b"RIFF\0\0\0\0sfbk",
    "cut short": GOOD[:-100],
    "compressed": bank_file(compression=zipfile.ZIP_DEFLATED),
    "many files": bank_file({str(number): b"" for number in range(300)}),
    "no manifest": bank_file({"bank.json": "[]"}),
    "nested manifest": bank_file({"bank.json": "[" * 100_000}),
    "no keys": bank_file(gains={}),
    "missing key": bank_file(gains={"70": [1] * 101}),
    "few gains": bank_file(gains={"69": [1]}),
    "nan gains": bank_file(gains={"69": [float("nan")] * 101}),
    "too long": bank_file(seconds=10**6),
    "short note": bank_file({"notes/69.flac": encode(TONE[:100], "flac")}),
    "stereo": bank_file({"notes/69.flac": encode(np.column_stack([TONE, TONE]), "flac")}),
    "not sound": bank_file({"click.flac": b"<html>"}),
}


@pytest.mark.parametrize("fault", DAMAGED)
def test_a_damaged_bank_is_refused(fault):
    with pytest.raises(InputError, match=r"damaged.*Make the bank again"):
        load_bank(DAMAGED[fault])


def test_a_broken_sound_under_a_valid_checksum_is_refused_when_played():
    bank = load_bank(bank_file({"notes/69.flac": FILES["notes/69.flac"][:2000]}))
    with pytest.raises(InputError, match="damaged"):
        lone_note(bank, 69)


def test_an_oversized_or_newer_bank_says_so():
    with pytest.raises(InputError, match="limit of 40 MB"):
        load_bank(bytes(MAX_BYTES + 1))
    with pytest.raises(InputError, match="newer melodylab"):
        load_bank(bank_file(version=2))


@settings(max_examples=400)
@given(st.integers(-250, 100) | st.integers(0, len(GOOD) - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_no_sound(place, flip):
    data = bytearray(GOOD)
    data[place] ^= flip
    try:
        bank = load_bank(bytes(data))
    except InputError:
        return
    assert np.array_equal(lone_note(bank, 69), lone_note(load_bank(GOOD), 69))
