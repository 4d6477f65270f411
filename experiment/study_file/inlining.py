"""Puts the contents of the files that a study names in place of their names."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from experiment.design import limits
from experiment.design.entries import ListedPair
from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.reading import is_midi_name, melody_from_midi
from experiment.study_file.pair_table import read_pairs
from experiment.study_file.sources import Source
from experiment.study_file.toml_text import KeyPath, parse_toml
from experiment.study_file.validation import MOST_SHOWN, Mistake

BANK_FILE = "study.bank"  # where a study that gives its bank as a hash finds it
MELODY_KEYS = {
    "standards": ("notes",),
    "pairs": ("standard", "comparison"),
    "practice_pairs": ("standard", "comparison"),
}


class Inliner:
    """Changes `keys` in place. A name that cannot be read stays, and becomes a mistake."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._notes: dict[tuple[str, str | None], str] = {}
        self.mistakes: list[Mistake] = []
        self.origins: dict[KeyPath, str] = {}
        self.bank: bytes | None = None

    def inline(self, keys: dict[str, Any]) -> None:
        if isinstance(name := keys.get("text"), str):
            with self._noting("text"):
                words = parse_toml(self._source.text(name), name)
                keys["text"] = words["text"] if isinstance(words.get("text"), dict) else words
                self.origins["text",] = name
        if isinstance(name := keys.get("bank"), str):
            with self._noting("bank"):
                keys["bank"] = self._bank_hash(name)
        for table, melody_keys in MELODY_KEYS.items():
            folder = ""
            if table != "standards" and isinstance(name := keys.get(table), str):
                with self._noting(table):
                    keys[table] = self._pairs(table, name)
                    folder = posixpath.dirname(name.replace("\\", "/"))
            if isinstance(entries := keys.get(table), list) and len(entries) <= limits.STIMULI:
                for index, entry in enumerate(entries):
                    if table == "standards" and isinstance(entry, str):
                        entries[index] = entry = {"notes": entry}
                    if isinstance(entry, dict):
                        self._melodies((table, index), entry, melody_keys, folder)

    @contextmanager
    def _noting(self, *path: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.mistakes.append(Mistake(path, str(error)))

    def _bank_hash(self, name: str) -> str:
        is_hash = name.startswith("sha256:")
        self.bank = self._source.bank(BANK_FILE if is_hash else name)
        found = f"sha256:{sha256(self.bank).hexdigest()}"
        if is_hash and found != name:
            raise InputError(f"{BANK_FILE} is another bank. Give the right file's name here.")
        return found

    def _melodies(
        self, path: KeyPath, entry: dict[str, Any], melody_keys: tuple[str, ...], folder: str
    ) -> None:
        voice = str(entry.pop("voice")) if "voice" in entry else None
        for key in melody_keys:
            if isinstance(name := entry.get(key), str) and is_midi_name(name):
                with self._noting(*path, key):
                    entry[key] = self._midi(posixpath.join(folder, name.strip()), voice)

    def _midi(self, name: str, voice: str | None) -> str:
        if (name, voice) not in self._notes:
            if len(self.mistakes) > MOST_SHOWN:
                raise InputError("This file was not read.")
            try:
                melody = melody_from_midi(self._source.read(name), name, voice=voice)
            except InputError as error:  # in a study file, the option --voice is a key
                message = re.sub(r"--voice ([\w:]+)", r'voice = "\1"', str(error))
                raise InputError(message.replace("--voice", "`voice`")) from None
            self._notes[name, voice] = format_melody(melody)
        return self._notes[name, voice]

    def _pairs(self, table: str, name: str) -> list[dict[str, Any]]:
        pairs: list[dict[str, Any]] = []
        for row, pair in read_pairs(self._source.read(name), name):
            self.origins[table, len(pairs)] = f"{name}, row {row}"
            for column in pair.keys() | ListedPair.model_fields.keys():
                self.origins[table, len(pairs), column] = f"{name}, row {row}, {column}"
            pairs.append(pair)
        return pairs
