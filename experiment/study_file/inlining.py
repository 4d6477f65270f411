"""Puts the contents of the files that a study names in place of their names."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from experiment.audio.bank import load_bank
from experiment.design.keys import limits
from experiment.design.keys.fields import PIANO
from experiment.design.study import MELODY_KEYS
from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.reading import is_melody_file, melody_from_bytes, read_tunes, split_tune
from experiment.music.voices import VoiceNeeded
from experiment.study_file.cutting import Cut, cut_standards, title_of
from experiment.study_file.item_table import read_items
from experiment.study_file.messages import MOST_SHOWN, Mistake, from_validation
from experiment.study_file.pair_table import KNOWN, read_pairs
from experiment.study_file.publishing import BANK_FILE, level_bank_file
from experiment.study_file.sources import Source
from experiment.study_file.toml_text import KeyPath, parse_toml

Entry = dict[str, Any]


class Inliner:
    """Changes `keys` in place. A name that cannot be read stays, and becomes a mistake."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, bytes] = {}
        self._melodies: dict[tuple[str, str | None, str | None], Melody] = {}
        self.mistakes: list[Mistake] = []
        self.warnings: list[str] = []
        self.origins: dict[KeyPath, str] = {}  # the place of each value from another file
        self.banks: dict[str, bytes] = {}
        self.keyed_by_file: set[KeyPath] = set()  # the entries whose key their file gave

    def inline(self, keys: dict[str, Any]) -> None:
        """Read every file that the keys name."""
        if isinstance(name := keys.get("text"), str):
            with self._noting("text"):
                words = parse_toml(self._source.text(name), name)
                keys["text"] = words["text"] if isinstance(words.get("text"), dict) else words
                self.origins["text",] = name
        self._inline_items(keys.get("questionnaires"))
        self._inline_banks(keys)
        for table in MELODY_KEYS:
            with self._noting(table):
                self._inline_melodies(keys, table)

    @contextmanager
    def _noting(self, *path: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.mistakes.append(Mistake(path, str(error)))
        except ValidationError as error:
            self.mistakes += from_validation(error, Cut, path)
            self.mistakes.append(Mistake(path, ""))  # so that nothing more is said of it

    def _inline_items(self, questionnaires: Any) -> None:
        for index, entry in enumerate(questionnaires if isinstance(questionnaires, list) else []):
            if isinstance(entry, dict) and isinstance(name := entry.get("items"), str):
                path = "questionnaires", index, "items"
                with self._noting(*path):
                    items = dict(read_items(self._source.read(name), name))
                    entry["items"] = list(items.values())
                    for place, (row, item) in enumerate(items.items()):
                        for column in item:
                            self.origins[*path, place, column] = f"{name}, row {row}, {column}"

    def _inline_banks(self, keys: dict[str, Any]) -> None:
        if keys.get("bank") == PIANO:
            del keys["bank"]
        if isinstance(name := keys.get("bank"), str):
            with self._noting("bank"):
                keys["bank"] = self._bank_hash(name, BANK_FILE)
        for table in "between", "within":
            levels = keys[table].get("bank") if isinstance(keys.get(table), dict) else None
            if isinstance(levels, list) and all(isinstance(name, str) for name in levels):
                levels = _named(levels)
            if isinstance(levels, dict) and len(levels) <= limits.LEVELS:
                with self._noting(table, "bank"):
                    keys[table]["bank"] = {
                        level: name
                        if name == PIANO
                        else self._bank_hash(name, level_bank_file(name))
                        for level, name in zip(levels, map(str, levels.values()), strict=True)
                    }

    def _bank_hash(self, name: str, file_for_hash: str) -> str:
        is_hash = name.startswith("sha256:")
        data = self._source.bank(file_for_hash if is_hash else name)
        found = f"sha256:{sha256(data).hexdigest()}"
        if is_hash and found != name:
            raise InputError(f"{file_for_hash} is another bank. Give the right file's name here.")
        load_bank(data)
        self.banks[found] = data
        return found

    def _inline_melodies(self, keys: dict[str, Any], table: str) -> None:
        given, melody_keys = keys.get(table), MELODY_KEYS[table]
        is_pairs, folder, advice = len(melody_keys) > 1, "", 'voice = "{}"'
        files: dict[int, str] = {}  # of the entries that come from one
        if is_pairs and isinstance(given, str):
            keys[table] = self._pair_table(table, given)
            folder, advice = posixpath.dirname(given.replace("\\", "/")), '{} in a column "voice"'
        elif not is_pairs and isinstance(given, dict) and "notes" not in given:
            keys[table] = cut_standards(Cut.model_validate(given), self._source)
            files = {i: entry["source"].rpartition(", ")[0] for i, entry in enumerate(keys[table])}
        elif not is_pairs and isinstance(given, str):
            keys[table] = self._collection(table, given)
            files = {index: entry["source"] for index, entry in enumerate(keys[table])}
        entries = keys.get(table)
        if not isinstance(entries, list) or len(entries) > limits.STIMULI:
            return
        if not is_pairs:
            entries[:] = [
                {"notes": entry} if isinstance(entry, str) else entry for entry in entries
            ]
        for index, entry in enumerate(entries):
            if isinstance(entry, dict):
                had_key = "key" in entry
                voice, pickup = (_text(entry.pop(key, None)) for key in ("voice", "pickup"))
                for key in melody_keys:
                    if isinstance(name := entry.get(key), str) and is_melody_file(name):
                        files[index] = name
                        with self._noting(table, index, key):
                            name = posixpath.join(folder, name.strip())
                            self._put(self._melody(name, voice, pickup, advice), entry, key, name)
                if "key" in entry and not had_key:
                    self.keyed_by_file.add((table, index))
        if table == "melodies":
            _name_melodies(entries, files)

    def _melody(self, name: str, voice: str | None, pickup: str | None, advice: str) -> Melody:
        if (name, voice, pickup) not in self._melodies:
            if len(self.mistakes) > MOST_SHOWN:
                raise InputError("This file was not read.")
            if (file := split_tune(name)[0]) not in self._files:
                self._files[file] = self._source.read(file)
            try:
                melody = melody_from_bytes(self._files[file], name, voice=voice, pickup=pickup)
            except VoiceNeeded as error:
                raise InputError(error.advice(advice)) from None
            self._melodies[name, voice, pickup] = melody
        return self._melodies[name, voice, pickup]

    def _put(self, melody: Melody, entry: Entry, key: str, name: str) -> None:
        """Write a file's melody into an entry, with the file's key unless the entry has one."""
        if key != "comparison":
            if melody.key and "key" not in entry:
                entry |= {"key": str(melody.key), "key_estimated": melody.key.estimated or None}
            with suppress(InputError):  # the key's own check will say what is wrong
                melody = melody.with_key(Key.parse(str(entry.get("key"))))
        if key == "notes":
            entry.setdefault("title", title_of(melody))
        entry[key] = format_melody(melody)
        self.warnings += (f"{name}: {warning}" for warning in melody.warnings)

    def _collection(self, table: str, name: str) -> list[Entry]:
        entries: list[Entry] = []
        with self._source.collection(name) as files:
            for file_name, read in files:
                for tune, melody in read_tunes(read(), file_name):
                    if isinstance(melody, InputError):
                        raise InputError(f"{melody} Mend it, or take it out of {name}.")
                    if len(entries) == limits.STANDARDS:
                        raise InputError(
                            f"{name} has over {limits.STANDARDS} tunes. To cut some from it, write "
                            f'{table} = {{ collection = "{name}", count = 12 }}.'
                        )
                    self.origins[table, len(entries)] = f"{name}, {tune}"
                    entries.append({"source": tune})
                    self._put(melody, entries[-1], "notes", tune)
        if not entries:
            raise InputError(f"{name} holds no melody files. Check its name.")
        return entries

    def _pair_table(self, table: str, name: str) -> list[Entry]:
        pairs = read_pairs(self._source.read(name), name)
        for index, row in enumerate(pairs):
            self.origins[table, index] = f"{name}, row {row}"
            for column in KNOWN:
                self.origins[table, index, column] = f"{name}, row {row}, {column}"
        return list(pairs.values())


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _named(files: list[str]) -> dict[str, str]:
    """Each file under a name of its own: "tunes/ode.mid" is "ode", unless another is too."""

    def short(file: str) -> str:
        path, tune = split_tune(file.strip())
        stem = posixpath.splitext(posixpath.basename(path.replace("\\", "/")))[0]
        return f"{stem}#{tune}" if tune else stem

    names = list(map(short, files))
    if len({name.casefold() for name in names}) < len(names):
        names = (
            files
            if len(set(files)) == len(files)
            else [f"{n} ({i + 1})" for i, n in enumerate(names)]
        )
    return dict(zip(names, files, strict=True))


def _name_melodies(entries: list[Any], files: dict[int, str]) -> None:
    """Name each melody from a file after its title, or after the file if the title is shared."""
    unnamed = {index: file for index, file in files.items() if "name" not in entries[index]}
    file_names = list(_named(list(unnamed.values())))
    given = (
        entry.get("name") or entry.get("title") for entry in entries if isinstance(entry, dict)
    )
    uses = Counter(str(name).casefold() for name in given)
    uses.update(name.casefold() for name in file_names)
    for index, file_name in zip(unnamed, file_names, strict=True):
        title = str(entries[index].get("title") or "")
        entries[index]["name"] = title if title and uses[title.casefold()] == 1 else file_name
