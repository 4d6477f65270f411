"""Reading and writing MIDI files."""
