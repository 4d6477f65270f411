"""Bytes to text, for files that people save in any usual encoding."""


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows' Latin encoding, without a byte order mark."""
    if data.isascii():
        return data.decode()
    from bs4.dammit import UnicodeDammit  # slow to import

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
