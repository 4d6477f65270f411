"""The formats in which people keep melodies."""
