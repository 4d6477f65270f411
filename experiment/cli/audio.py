"""The command that makes a note bank."""

import sys
from pathlib import Path

import click

from experiment.errors import InputError


@click.command()
@click.argument("soundfont", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--program",
    type=click.IntRange(0, 127),
    default=0,
    show_default=True,
    help="The instrument, counted from 0: in General MIDI 0 is a piano and 73 a flute.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    required=True,
    help="The bank file to write.",
)
@click.option(
    "--seconds",
    type=click.IntRange(1, 10),
    default=4,
    show_default=True,
    help="The longest that a note can be held.",
)
@click.option(
    "--shipped-click", is_flag=True, help="Use the shipped click, for a SoundFont without drums."
)
def bank(soundfont: Path, program: int, out: Path, seconds: int, shipped_click: bool) -> None:
    """Make a note bank from a SoundFont, for a study with another instrument.

    Each key is rendered once with FluidSynth, then tuned and levelled. Serving the bank needs
    neither FluidSynth nor the SoundFont.

    \b
    Example:
      melodylab bank FluidR3_GM.sf2 --program 73 --out flute.bank
    """
    from experiment.audio.bank import load_bank
    from experiment.audio.bank_file import BANK_FILE_KIND
    from experiment.audio.making.soundfont_bank import PIANO_KEYS, NoClick, make_bank
    from experiment.music.formats.note_names import pitch_name
    from experiment.music.key import C_MAJOR

    BANK_FILE_KIND.check(out)
    with click.progressbar(
        length=len(PIANO_KEYS), label="Rendering", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        try:
            data = make_bank(
                soundfont,
                program,
                seconds=seconds,
                shipped_click=shipped_click,
                on_key=lambda: bar.update(1),
            )
        except NoClick as error:
            raise InputError(f"{error} Add --shipped-click to use the piano bank's.") from None
    pitches = load_bank(data).pitches
    BANK_FILE_KIND.write(out, data)
    names = {key: pitch_name(key, C_MAJOR) for key in range(pitches[0], pitches[-1] + 1)}
    click.echo(
        f"Wrote {out} ({len(data) / 1e6:.1f} MB): {len(pitches)} keys from {names[pitches[0]]} "
        f"to {names[pitches[-1]]}, each held for up to {seconds} s.",
        err=True,
    )
    if gaps := [name for key, name in names.items() if key not in pitches]:
        click.echo(f"Left out as silent, or not tunable or levellable: {' '.join(gaps)}", err=True)


COMMANDS: list[click.Command] = [bank]
