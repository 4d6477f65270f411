"""The `notes` command, and the options of every command that reads a melody."""

from typing import TYPE_CHECKING

import click

from experiment.words import counted

if TYPE_CHECKING:
    from experiment.music.melody import Melody

voice_option = click.option(
    "--voice",
    help='In a file with several voices: "part:2", "track:2", "channel:1", the name of a voice, '
    'or "top" for the highest line.',
)
pickup_option = click.option(
    "--pickup",
    metavar="QUARTERS",
    help="The quarter notes before the first bar line, such as 1 or 1/2. MIDI seldom says.",
)


def read_melody(
    text: str, voice: str | None = None, pickup: str | None = None, *, option: str = "--voice"
) -> "Melody":
    """Read a MELODY argument, and show its warnings. `option` is the one that chose its voice."""
    from experiment.music.reading import is_melody_file, load_melody
    from experiment.music.voices import VoiceNeeded

    try:
        melody = load_melody(text, voice=voice, pickup=pickup)
    except VoiceNeeded as error:
        raise click.ClickException(error.advice(option + " {}")) from None
    for warning in melody.warnings:
        name = text if is_melody_file(text) or len(text) <= 30 else f"{text[:27]}..."
        click.echo(f"Warning: {name}: {warning}", err=True)
    return melody


@click.command()
@click.argument("text", metavar="MELODY")
@voice_option
@pickup_option
@click.option("--key", help='The key, such as "D dorian", if the melody\'s own is wrong.')
@click.option(
    "--csv",
    "as_csv",
    is_flag=True,
    help="Print pitch,onset,duration,name, in quarter notes from the first note.",
)
def notes(text: str, voice: str | None, pickup: str | None, key: str | None, as_csv: bool) -> None:
    """Show the notes read from a score, a MIDI file or note names.

    A note lasts an eighth unless a colon gives its length in quarter notes; r is a rest.

    \b
    Examples:
      melodylab notes chorale.musicxml --voice Soprano
      melodylab notes "book.abc#7" --csv
      melodylab notes tune.mid --voice top --pickup 1
      melodylab notes "G minor 3/4 D4:1 | G4:1. F#4 G4:1 | r:1 Bb4:2"
    """
    from experiment.music.key import Key

    melody = read_melody(text, voice, pickup).with_key(Key.parse(key) if key else None)
    (_write_csv if as_csv else _show)(melody)


def _write_csv(melody: "Melody") -> None:
    for remark in melody.remarks:
        click.echo(remark, err=True)
    start = melody.notes[0].onset
    rows = (
        f"{pitch},{onset - start:.12g},{duration:.12g},{name}"
        for (pitch, onset, duration), name in zip(melody.notes, melody.names, strict=True)
    )
    click.echo("\n".join(["pitch,onset,duration,name", *rows]))


def _show(melody: "Melody") -> None:
    from experiment.music.formats.note_names import format_melody

    key, quarters = melody.home_key, melody.pickup
    pickup = f", with a pickup of {quarters:.4g} quarter note{'s' * (quarters != 1)}"
    if melody.title:
        click.echo(melody.title)
    click.echo(
        f"{counted(len(melody), 'note')} in {melody.metre[0]}/{melody.metre[1]}"
        f"{pickup if quarters else ''}; {'estimated key' if key.estimated else 'key'} {key}"
    )
    click.echo("\n".join([format_melody(melody, barred=True), *melody.remarks, ""]))
    click.echo(f"{'note':>4}  {'pitch':<6}{'MIDI':>4}{'bar':>6}{'quarter':>9}{'length':>8}")
    for number, (note, name) in enumerate(zip(melody.notes, melody.names, strict=True), start=1):
        bar = melody.bar_at(note.onset)
        click.echo(
            f"{number:>4}  {name:<6}{note.pitch:>4}{bar.number:>6}"
            f"{note.onset - bar.start + 1:>9.4g}{note.duration:>8.4g}"
        )


COMMANDS: list[click.Command] = [notes]
