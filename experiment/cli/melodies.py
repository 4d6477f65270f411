"""Commands on melodies: `notes`, `compare` and `search`."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from experiment.measures.pair import Pair
    from experiment.search.collection import Hit

Item = TypeVar("Item")

MEASURE_HELP = "vempala-russo, mongeau-sankoff, rhythm-contour, alignment, or a file from `fit`."

voice_option = click.option(
    "--voice",
    help='In MIDI with several voices: "track:2", "channel:1", or "top" for the top line.',
)
key_option = click.option(
    "--key", help='The key of the first melody, such as "C major". Otherwise it is estimated.'
)


@click.command()
@click.argument("melody")
@voice_option
@click.option(
    "--csv", "as_csv", is_flag=True, help="MIDI numbers, and quarter notes from the first."
)
def notes(melody: str, voice: str | None, as_csv: bool) -> None:
    """Show the notes read from a MIDI file or from note names.

    A note lasts an eighth unless a colon gives its length in quarter notes; r is a rest.

    \b
    Examples:
      melodylab notes tune.mid --voice top
      melodylab notes "3/4 G4:1 F#4 G4 r:1 Bb4:3" --csv
    """
    from experiment.music.formats.note_names import format_melody, pitch_name
    from experiment.music.key import estimate_key
    from experiment.music.melody import exact
    from experiment.music.reading import load_melody

    read = load_melody(melody, voice=voice)
    if as_csv:
        click.echo("pitch,onset,duration")
        for pitch, onset, duration in read.notes:
            click.echo(f"{pitch},{onset - read.notes[0].onset:.12g},{duration:.12g}")
        return
    key = estimate_key(read)
    click.echo(f"{len(read)} notes in {read.metre[0]}/{read.metre[1]}; estimated key {key}")
    click.echo(f"{format_melody(read, key)}\n")
    click.echo(f"{'note':>4}  {'pitch':<6}{'MIDI':>4}{'bar':>6}{'quarter':>9}{'length':>8}")
    for number, (pitch, onset, duration) in enumerate(read.notes, start=1):
        bar, quarter = divmod(exact(onset), exact(read.bar_length))
        click.echo(
            f"{number:>4}  {pitch_name(pitch, key):<6}{pitch:>4}{bar + 1:>6}"
            f"{float(quarter + 1):>9.4g}{duration:>8.4g}"
        )


@click.command()
@click.argument("standard", metavar="MELODY")
@click.argument("comparison", metavar="MELODY")
@key_option
@click.option("--measure", "measures", multiple=True, help=f"{MEASURE_HELP} [default: all four]")
@voice_option
@click.option("--matches", is_flag=True, help="Also show which notes belong together.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def compare(
    standard: str,
    comparison: str,
    key: str | None,
    measures: tuple[str, ...],
    voice: str | None,
    matches: bool,
    as_json: bool,
) -> None:
    """Compare two melodies by every measure that applies. The standard comes first.

    \b
    Examples:
      melodylab compare "G4 F4 G4 A4 F4 E4 D4 C4" "G4 F4 G4 G4 F4 E4 D4 C4"
      melodylab compare theme.mid variation.mid --measure alignment --matches
    """
    from experiment.measures.comparing import as_melody, as_pair, compare_all, match
    from experiment.measures.measures import MEASURES

    pair = as_pair(as_melody(standard, voice=voice), as_melody(comparison, voice=voice), key)
    melodies = pair.standard, pair.comparison
    found = compare_all(*melodies, measures=measures or MEASURES, key=pair.key)
    results = {name: each for name, each in found.items() if not isinstance(each, str)}
    reasons = [
        f"{name} does not apply. {why}" for name, why in found.items() if name not in results
    ]
    if not results:
        raise click.ClickException("\n".join(reasons))
    _warn_of_simulation(measures)
    origin = "given" if key else "estimated; give --key if it is wrong"
    click.echo(f"Key: {pair.home_key} ({origin}). Transposition: {pair.shift:+d}.", err=as_json)
    if as_json:
        document = {name: result._asdict() for name, result in results.items()}
        if matches:
            document.setdefault("alignment", {})["matches"] = match(*melodies)._asdict()
        click.echo(json.dumps(document, indent=2))
    else:
        for name, (similarity, parts) in results.items():
            click.echo(f"\n{name:<24} {similarity:.3f}")
            for part, value in parts.items():
                click.echo(f"  {part:<22} {round(value, 3):g}")
        if matches:
            _show_matches(pair)
    for reason in reasons:
        click.echo(reason if as_json else f"\n{reason}", err=as_json)


def _show_matches(pair: "Pair") -> None:
    from experiment.measures.alignment.matching import match_notes
    from experiment.music.formats.note_names import pitch_name

    matching = match_notes(pair)
    old = [pitch_name(pitch, pair.home_key) for pitch in pair.standard.pitches]
    new = [pitch_name(p, pair.home_key.transposed(matching.shift)) for p in pair.comparison.pitches]
    click.echo(f"\n{'standard':<12}comparison")
    next_old = next_new = 0
    for i, j in [*matching.pairs, (len(old), len(new))]:
        for alone in range(next_old, i):
            click.echo(f"{alone + 1:>4} {old[alone]:<7}{'':<12}left out")
        for alone in range(next_new, j):
            click.echo(f"{'':<12}{alone + 1:>4} {new[alone]:<7}added")
        if i < len(old):
            remark = "differs" if i in matching.standard_differs else ""
            click.echo(f"{i + 1:>4} {old[i]:<7}{j + 1:>4} {new[j]:<7}{remark}".rstrip())
        next_old, next_new = i + 1, j + 1


@click.command()
@click.argument("queries", metavar="MELODY...", nargs=-1, required=True)
@click.option(
    "--in", "paths", metavar="PATH", multiple=True, required=True, help="A folder or zip of MIDI."
)
@click.option("--measure", default="alignment", show_default=True, help=MEASURE_HELP)
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Tunes to list.")
@key_option
@voice_option
@click.option("--csv", "as_csv", is_flag=True, help="Print query,rank,file,score.")
def search(
    queries: tuple[str, ...],
    paths: tuple[str, ...],
    measure: str,
    top: int,
    key: str | None,
    voice: str | None,
    as_csv: bool,
) -> None:
    """Find the tunes most similar to a whole melody or to an excerpt.

    With alignment, a tune that resembles the best hits is ranked higher, so scores can differ
    from those of `compare`.

    \b
    Examples:
      melodylab search tune.mid --in folksongs.zip
      melodylab search "C4 C4 G4 G4 A4 A4 G4:1 F4 F4 E4 E4" --in songs --in hymns --csv
    """
    from experiment.measures.comparing import as_key, as_melody
    from experiment.measures.measures import load_measure
    from experiment.measures.pair import OutOfRange
    from experiment.search.collection import Collection

    # A mistake should show before a long first indexing.
    melodies = [as_melody(query, voice=voice) for query in queries]
    home, chosen = as_key(key), load_measure(measure)
    collection = Collection.read(*paths, voice=voice, progress=_with_progress_bar)
    for reason in collection.skipped:
        click.echo(f"Skipped {_printable(reason)}", err=True)
    _warn_of_simulation([measure])
    found = []
    for query, melody in zip(queries, melodies, strict=True):
        try:
            found.append((query, collection.search(melody, measure=measure, top=top, key=home)))
        except OutOfRange as reason:
            click.echo(f"{chosen.name} does not apply to {query[:80]}. {reason}", err=True)
    if found:
        (_write_hits if as_csv else _show_hits)(found)
    if chosen.search_note:
        click.echo(chosen.search_note, err=True)
    if len(found) < len(queries):
        sys.exit(1)


def _write_hits(found: list[tuple[str, list["Hit"]]]) -> None:
    from experiment.files.csv_writing import as_text, write_csv

    rows = (
        (as_text(query), rank, as_text(name), round(score, 6))
        for query, hits in found
        for rank, (name, score) in enumerate(hits, start=1)
    )
    write_csv(sys.stdout, ("query", "rank", "file", "score"), rows)


def _show_hits(found: list[tuple[str, list["Hit"]]]) -> None:
    for query, hits in found:
        click.echo(query)
        for rank, (name, score) in enumerate(hits, start=1):
            click.echo(f"{rank:>4}  {score:.3f}  {_printable(name)}")


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _with_progress_bar(files: Sequence[Item]) -> Iterator[Item]:
    label = f"Indexing {len(files):,} file{'s' * (len(files) != 1)}"
    with click.progressbar(files, label=label, file=sys.stderr, update_min_steps=20) as bar:
        yield from bar


def _warn_of_simulation(measures: Sequence[str]) -> None:
    from experiment.measures.measures import load_measure

    for measure in map(load_measure, measures):
        if measure.simulated:
            click.echo(f"{measure.name} was fitted on simulated ratings.", err=True)


COMMANDS: list[click.Command] = [notes, compare, search]
