"""The commands that compare melodies: `compare`, `search` and `matrix`."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from experiment.cli.notes import pickup_option, read_melody, voice_option
from experiment.words import counted

if TYPE_CHECKING:
    from experiment.measures.measure import Measure
    from experiment.search.collection import Collection

Item = TypeVar("Item")

MEASURE_HELP = "The name of a measure, such as opti3, or a model file from `fit`."
COLLECTION_HELP = "A folder, a zip archive, or a file of several tunes."

measure_option = click.option(
    "--measure", default="alignment", show_default=True, help=MEASURE_HELP
)
collection_voice_option = click.option(
    "--collection-voice",
    metavar="VOICE",
    help="The voice to take where a tune of the collection has several.",
)
key_option = click.option(
    "--key", help='The key of the first melody, such as "C major", if its own is wrong or unknown.'
)


@click.command()
@click.argument("standard", metavar="MELODY")
@click.argument("comparison", metavar="MELODY")
@click.option("--measure", "measures", multiple=True, help=f"{MEASURE_HELP} [default: all]")
@click.option("--parts", is_flag=True, help="Show each measure's parts, as --measure does.")
@click.option("--matches", is_flag=True, help="Also show which notes belong together.")
@click.option("--passages", is_flag=True, help="Also show the passages that the two share.")
@click.option(
    "--among", metavar="PATH", multiple=True, help="Say how unusual the pair is in this collection."
)
@key_option
@voice_option
@pickup_option
@click.option("--comparison-key", metavar="KEY", help="The key of the second melody.")
@click.option(
    "--comparison-voice",
    metavar="VOICE",
    help="The voice of the second melody, if not that of --voice.",
)
@click.option(
    "--comparison-pickup", metavar="QUARTERS", help="Its pickup, if not that of --pickup."
)
@collection_voice_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def compare(
    standard: str,
    comparison: str,
    measures: tuple[str, ...],
    parts: bool,
    matches: bool,
    passages: bool,
    among: tuple[str, ...],
    key: str | None,
    voice: str | None,
    pickup: str | None,
    comparison_key: str | None,
    comparison_voice: str | None,
    comparison_pickup: str | None,
    collection_voice: str | None,
    as_json: bool,
) -> None:
    """Compare two melodies by every measure that applies. The standard comes first.

    \b
    Examples:
      melodylab compare "G4 F4 G4 A4 F4 E4 D4 C4" "G4 F4 G4 G4 F4 E4 D4 C4"
      melodylab compare theme.mxl variation.mid --measure alignment --matches
      melodylab compare song.mid "book.abc#7" --passages --among folksongs.zip
    """
    from experiment.cli.comparison import Comparison
    from experiment.measures.comparing import as_pair
    from experiment.measures.loading import load_measures
    from experiment.measures.table import MEASURES

    pair = as_pair(
        read_melody(standard, voice, pickup),
        read_melody(
            comparison,
            comparison_voice or voice,
            comparison_pickup or pickup,
            option="--comparison-voice",
        ),
        key,
        comparison_key,
    )
    chosen = load_measures(measures or MEASURES)
    found = Comparison(pair, chosen, _read_collection(among, collection_voice) if among else None)
    if not found.results:
        raise click.ClickException("\n".join(found.reasons))
    for measure in chosen.values():
        _warn_of_simulation(measure)
    click.echo(found.heading(), err=as_json)
    if as_json:
        click.echo(json.dumps(found.as_dict(matches=matches, passages=passages), indent=2))
    else:
        click.echo(f"\n{found.scores(parts=parts or bool(measures))}")
        if matches:
            click.echo(f"\n{found.matches()}")
        if passages:
            click.echo(f"\n{found.passages()}")
    for note in [*found.cautions, *found.reasons]:
        click.echo(note if as_json else f"\n{note}", err=as_json)


@click.command()
@click.argument("queries", metavar="MELODY...", nargs=-1, required=True)
@click.option("--in", "paths", metavar="PATH", multiple=True, required=True, help=COLLECTION_HELP)
@measure_option
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Tunes to list.")
@click.option("--passages", is_flag=True, help="Also show the bars in which each hit matches best.")
@key_option
@voice_option
@pickup_option
@collection_voice_option
@click.option("--csv", "as_csv", is_flag=True, help="Print query,rank,file,score.")
def search(
    queries: tuple[str, ...],
    paths: tuple[str, ...],
    measure: str,
    top: int,
    passages: bool,
    key: str | None,
    voice: str | None,
    pickup: str | None,
    collection_voice: str | None,
    as_csv: bool,
) -> None:
    """Find the tunes most similar to a whole melody or to an excerpt.

    With alignment, a tune that resembles the best hits is ranked higher, so scores can differ
    from those of `compare`. To find a borrowed phrase, rank by `--measure passage`.

    \b
    Examples:
      melodylab search tune.mid --in folksongs.zip
      melodylab search "C4 C4 G4 G4 A4 A4 G4:1 F4 F4 E4 E4" --in songs --in hymns.abc --csv
      melodylab search song.mxl --in folksongs.zip --measure passage --passages
    """
    from experiment.cli.hits import Search, show_hits, write_hits
    from experiment.measures.comparing import as_key
    from experiment.measures.loading import load_measure
    from experiment.measures.pair import OutOfRange

    # A mistake should show before a long first indexing.
    melodies = [read_melody(query, voice, pickup).with_key(as_key(key)) for query in queries]
    chosen = load_measure(measure)
    collection = _read_collection(paths, collection_voice or voice)
    _warn_of_simulation(chosen)
    searches, notes = [], []
    for query, melody in zip(queries, melodies, strict=True):
        try:
            hits = collection.search(melody, measure=chosen, top=top)
            best = [collection.passage(melody, hit.name) if passages else None for hit in hits]
        except OutOfRange as reason:
            click.echo(f"{chosen.name} does not apply to {query[:80]}. {reason}", err=True)
            continue
        searches.append(Search(query, hits, best))
        notes += chosen.search_notes(melody, (collection.melody(hit.name) for hit in hits))
    if searches and as_csv:
        write_hits(searches, passages=passages)
    elif searches:
        show_hits(searches, collection.titles)
    for note in dict.fromkeys(notes):
        click.echo(note, err=True)
    if len(searches) < len(queries):
        sys.exit(1)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@measure_option
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE.csv", help="The matrix.")
@click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE.html",
    help="A page with the ordered heat map and a map of the tunes.",
)
@voice_option
def matrix(
    paths: tuple[str, ...], measure: str, out: Path | None, report: Path | None, voice: str | None
) -> None:
    """Score every pair of tunes in a folder, a zip archive, or a file of several tunes.

    \b
    Examples:
      melodylab matrix folksongs.zip --out similarity.csv --report similarity.html
      melodylab matrix book.abc --measure opti3 --out opti3.csv
    """
    import numpy as np

    from experiment.analysis.report.matrix import MATRIX_REPORT, matrix_report
    from experiment.measures.loading import load_measure
    from experiment.search.matrix import MATRIX, check_size, write_matrix
    from experiment.search.sources import count_files

    if not (out or report):
        raise click.UsageError("Give --out FILE.csv, --report FILE.html, or both.")
    if out and report and out.resolve() == report.resolve():
        raise click.UsageError("Give --out and --report different files.")
    for kind, path in (MATRIX, out), (MATRIX_REPORT, report):
        if path:
            kind.check(path)
    chosen = load_measure(measure)
    check_size(count_files(map(Path, paths)))  # before they are read, which takes a while
    collection = _read_collection(paths, voice, "--voice")
    _warn_of_simulation(chosen)
    scores = collection.matrix(chosen, progress=_progress_bar("Comparing", "tune"))
    if not chosen.symmetric:
        click.echo(
            f"Order can matter to {chosen.name}, so each cell is the mean of both.", err=True
        )
    if empty := int(np.isnan(np.triu(scores)).sum()):
        click.echo(f"Left empty, as out of range: {counted(empty, 'pair')}.", err=True)
    if out:
        write_matrix(out, collection.names, scores)
    if report:
        labels = [
            f"{title} ({name})" if title else name for name, title in collection.titles.items()
        ]
        MATRIX_REPORT.write(report, matrix_report(labels, scores, chosen))
    for path in filter(None, (out, report)):
        click.echo(f"Wrote {path}: {counted(len(collection), 'tune')}.", err=True)


def _read_collection(
    paths: Sequence[str], voice: str | None, option: str = "--collection-voice"
) -> "Collection":
    from experiment.cli.hits import printable
    from experiment.search.collection import Collection

    collection = Collection.read(*paths, voice=voice, progress=_progress_bar("Indexing", "file"))
    for reason in collection.skipped:
        click.echo(f"Skipped {printable(reason)}", err=True)
    if collection.needs_voice:
        click.echo(f"To read the files with several voices, give {option}.", err=True)
    return collection


def _progress_bar(verb: str, noun: str) -> Callable[[Sequence[Item]], Iterator[Item]]:
    def with_bar(items: Sequence[Item]) -> Iterator[Item]:
        label, steps = f"{verb} {counted(len(items), noun)}", len(items) // 200 + 1
        with click.progressbar(items, label=label, file=sys.stderr, update_min_steps=steps) as bar:
            yield from bar

    return with_bar


def _warn_of_simulation(measure: "Measure") -> None:
    if measure.simulated:
        click.echo(f"{measure.name} was fitted on simulated ratings.", err=True)


COMMANDS: list[click.Command] = [compare, search, matrix]
