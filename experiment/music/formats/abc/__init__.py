"""Tunes in ABC notation, as the ABC standard 2.1 defines it."""
