import multiprocessing
import os
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given, settings

import experiment
from experiment import Collection, InputError, Melody, OutOfRange, write_midi
from experiment.measures.alignment import ranking
from experiment.measures.model import Equation, Model
from experiment.music.formats.note_names import parse_melody
from experiment.search import parsing
from tests.music.midi_files import zipped
from tests.music.strategies import damaged, stretched

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"


def random_tune(seed, count=None):
    rng = random.Random(seed)
    names = ["C4", "D4", "E4", "F4", "G4", "A4", "B4", "C5", "D5"]
    notes = range(count or rng.randint(20, 60))
    return parse_melody(" ".join(rng.choice(names) + rng.choice(["", "", ":1"]) for _ in notes))


def varied(melody, places):
    return melody.with_pitches([p + 3 * (n in places) for n, p in enumerate(melody.pitches)])


TUNES = {f"{seed}.mid": random_tune(seed) for seed in range(400)}  # more than one shortlist
COLLECTION = Collection.of(TUNES)
FILES = {name: write_midi(TUNES[name]) for name in ("0.mid", "1.mid", "2.mid")}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MELODYLAB_CACHE", str(tmp_path / "cache"))
    (tmp_path / "tunes").mkdir()
    for name, data in FILES.items():
        (tmp_path / "tunes" / name).write_bytes(data)
    return tmp_path / "tunes"


def read(*paths):
    """The collection, and the names of the files that had to be read for it."""
    opened = []
    collection = Collection.read(*paths, progress=lambda files: opened.extend(files) or files)
    return collection, [file.name for file in opened]


@pytest.mark.parametrize("name", ["7.mid", "123.mid", "399.mid"])
def test_whole_tunes_and_excerpts_are_found_with_no_option(name):
    tune = stretched(TUNES[name], 2).transposed(-5)
    assert COLLECTION.search(tune)[0] == (name, 1)
    assert COLLECTION.search(varied(tune, {2, 9, 15}))[0].name == name
    assert COLLECTION.search(Melody(tune.notes[5:11] + tune.notes[12:19]))[0].name == name


def test_a_distant_variant_is_raised_by_a_near_one_but_stays_below_it():
    tune = random_tune("family", 40)
    near, far = varied(tune, range(0, 40, 5)), varied(tune, {*range(0, 40, 5), *range(2, 40, 5)})
    hits = Collection.of(TUNES | {"far": far, "near": near}).search(tune)
    assert hits[0] == ("near", experiment.compare(tune, near).similarity)
    assert hits[1].name == "far"
    assert hits[1].score > experiment.compare(tune, far).similarity


def test_a_large_collection_lowers_tunes_of_stock_figures_but_not_a_copy(monkeypatch):
    monkeypatch.setattr(ranking, "FEWEST_FOR_STOCK", 50)
    monkeypatch.setattr(ranking, "PULL", 0)
    stock, rare = "G4 F4 G4 A4 F4 E4 D4 D4", "G4 F4 B4 A4 F4 E4 D4 C4"
    tunes = {f"stock {n}": stock for n in range(50)} | {"rare": rare, "copy": PRINTED}
    scores = dict(Collection.of(tunes).search(PRINTED, top=52))
    assert scores["stock 0"] < experiment.compare(PRINTED, stock).similarity
    assert scores["rare"] > experiment.compare(PRINTED, rare).similarity
    assert scores["copy"] == 1


def test_tunes_far_longer_than_the_query_are_not_raised():
    query = "C4 D4 E4 G4 F4 E4 D4 C4"
    tunes = {name: TUNES[name] for name in TUNES if len(TUNES[name]) > 32}
    hits = Collection.of(tunes).search(query)
    assert [hit.score for hit in hits] == [
        experiment.compare(query, TUNES[hit.name]).similarity for hit in hits
    ]


def test_workers_read_a_large_collection_as_one_process_would(folder, monkeypatch):
    monkeypatch.setattr(parsing, "FILES_FOR_A_WORKER", 2)
    monkeypatch.setattr(parsing, "BATCH", 2)
    (folder / "1a.mid").write_bytes(b"not MIDI")
    collection = Collection.read(folder)
    assert {name: collection.melody(name) for name in collection.names} == {
        name: TUNES[name] for name in FILES
    }
    assert [reason.split(":")[0] for reason in collection.skipped] == ["1a.mid"]


def test_top_may_ask_for_everything():
    scores = [hit.score for hit in COLLECTION.search(PRINTED, top=1000)]
    assert len(scores) == 400
    assert scores == sorted(scores, reverse=True)


PARTS = Equation(1, {"downbeat": 2, "distance": -0.1, "pitch_match": 3, "excerpt": 1})
MEASURES = [
    "mongeau-sankoff",
    "rhythm-contour",
    Model({"all": PARTS}),
    Model({"same_key": PARTS, "transposed": Equation(0, {"whole_tune": 5})}),
]


@pytest.mark.parametrize("measure", MEASURES)
def test_other_measures_rank_as_they_compare(measure):
    query = random_tune("query", 30)
    tunes = dict(list(TUNES.items())[:60]) | {"variant": varied(query, {3}).transposed(2)}
    scores = {n: experiment.compare(query, tune, measure=measure)[0] for n, tune in tunes.items()}
    hits = Collection.of(tunes).search(query, measure=measure)
    assert [hit.score for hit in hits] == pytest.approx(sorted(scores.values())[::-1][:10])
    assert [hit.score for hit in hits] == pytest.approx([scores[hit.name] for hit in hits])


def test_the_papers_measure_ranks_only_variants():
    variants = {"up": PRINTED.replace("A4", "B4"), "down": PRINTED.replace("A4", "G4")}
    hits = Collection.of(TUNES | variants).search(PRINTED, measure="vempala-russo")
    assert hits == [("up", 3.61), ("down", 3.27)]
    with pytest.raises(OutOfRange, match="No tune"):
        COLLECTION.search(PRINTED, measure="vempala-russo")


def test_threads_and_workers_get_the_same_hits():
    queries = [TUNES[f"{seed}.mid"] for seed in range(8)]
    expected = [COLLECTION.search(query) for query in queries]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Collection.of(TUNES).search, queries)) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        assert worker.submit(COLLECTION.search, queries[0]).result() == expected[0]


def test_the_index_notices_added_changed_and_removed_files(folder):
    assert read(folder)[1] == list(FILES)
    assert read(folder)[1] == []
    (folder / "0.mid").unlink()
    before = (folder / "1.mid").stat()
    (folder / "1.mid").write_bytes(write_midi(TUNES["1.mid"].transposed(1)))  # of the same size
    os.utime(folder / "1.mid", ns=(before.st_atime_ns, before.st_mtime_ns + 10**9))
    (folder / "more").mkdir()
    (folder / "more" / "NEW.MID").write_bytes(FILES["0.mid"])
    collection, opened = read(folder)
    assert opened == ["1.mid", "more/NEW.MID"]
    assert {name: collection.melody(name) for name in collection.names} == {
        "1.mid": TUNES["1.mid"].transposed(1),
        "2.mid": TUNES["2.mid"],
        "more/NEW.MID": TUNES["0.mid"],
    }
    assert len(list(folder.rglob("*"))) == 4  # nothing was written into the collection


def test_an_archive_is_indexed_by_its_members(folder):
    archive = folder.with_suffix(".zip")
    archive.write_bytes(zipped(FILES | {"__MACOSX/._0.mid": b"x", "notes.txt": b"x"}))
    assert read(archive)[0].skipped == ()
    archive.write_bytes(zipped(FILES | {"2.mid": FILES["0.mid"]}))
    collection, opened = read(archive)
    assert (opened, collection.melody("2.mid")) == (["2.mid"], TUNES["0.mid"])
    assert len(set(read(archive, folder, folder)[0].names)) == 6


def test_unreadable_files_are_named_every_time_and_hidden_ones_never(folder):
    (folder / "page.mid").write_text("<html>")
    (folder / "._0.mid").write_text("resource fork")
    (folder / "link.mid").symlink_to("nowhere")
    (folder / "circle").symlink_to(folder)
    for _ in range(2):
        collection = Collection.read(folder)
        assert collection.names == tuple(FILES)
        assert [reason.split(":")[0] for reason in collection.skipped] == ["link.mid", "page.mid"]


def test_a_damaged_or_unwritable_cache_costs_only_time(folder, monkeypatch):
    read(folder)
    (cache,) = (folder.parent / "cache").iterdir()
    for damage in cache.read_bytes()[:500], b"", b"text":
        cache.write_bytes(damage)
        assert read(folder)[1] == list(FILES)
    monkeypatch.setenv("MELODYLAB_CACHE", str(cache / "inside-a-file"))
    assert len(read(folder)[0]) == 3


def test_oversized_members_and_archives_are_refused():
    collection = Collection.from_zip(zipped(FILES | {"big.mid": bytes(2_000_000)}), "up.zip")
    assert "big.mid: it is larger than the limit" in collection.skipped[0]
    with pytest.raises(InputError, match=r"up\.zip: an archive may hold up to"):
        Collection.from_zip(zipped({f"{n}.mid": bytes(10**6) for n in range(201)}), "up.zip")


@settings(max_examples=200)
@given(damaged(zipped(FILES)))
def test_a_damaged_archive_gives_true_melodies_or_a_message(data):
    with suppress(InputError):
        collection = Collection.from_zip(data, "up.zip")
        assert all(collection.melody(name) in TUNES.values() for name in collection.names)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, experiment.measures.loading; print({'numba', 'mido'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    assert all(getattr(experiment, name) for name in dir(experiment))


BOOK = """X:3
T:The Dorian
M:3/4
L:1/4
K:Ddor
A | d2 ^c | d e f | [M:2/4] e d |]

X:10
M:4/4
L:1/8
K:Gb
GABc d2 _f2 | e8 |]

X:11
K:C
"""


def test_a_file_of_several_tunes_is_a_collection_that_keeps_what_was_written(folder):
    (folder / "book.abc").write_text(BOOK)
    assert Collection.read(folder / "book.abc").names == ("book.abc#3", "book.abc#10")
    for _ in "read", "cached":
        collection = Collection.read(folder)
        assert [reason.split(":")[0] for reason in collection.skipped] == ["book.abc#11"]
        for name in collection.names[-2:]:
            kept, written = collection.melody(name), experiment.load_melody(folder / name)
            assert (kept, kept.names, kept.key) == (written, written.names, written.key)
            assert kept.barrings == written.barrings
        assert (
            collection.titles["book.abc#3"] == collection.melody("book.abc#3").title == "The Dorian"
        )
    (folder / "book.abc").write_text(BOOK.replace("X:10", "X:4"))
    assert Collection.read(folder).names == (*FILES, "book.abc#3", "book.abc#4")


def test_a_chosen_voice_does_not_make_tunes_of_one_voice_unreadable(folder):
    assert Collection.read(folder, voice="Soprano").names == tuple(FILES)


def test_the_shortest_query_finds_the_tunes_that_hold_it():
    query = Melody(TUNES["7.mid"].notes[3:7])
    assert ("7.mid", 0.95) in COLLECTION.search(query, top=30)
