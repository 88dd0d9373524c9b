"""Bytes to text."""

import unicodedata
from pathlib import Path

from wugbench.engine.errors import WugbenchError

MAX_FILE_BYTES = 2**30
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
# CHAT, terminals and DOS put these control codes in text, where they would pass for binary data.
_CODES_AS_SPACES = bytes.maketrans(b"\x01\x02\x07\x15\x1a\x1b", b" " * 6)


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise WugbenchError(f"{name}: larger than 1 GiB, the limit for one file. Split it up.")


def decode(data: bytes, name: str) -> str:
    """Text with composed accents and `\\n` line ends. `name` is for messages."""
    import chardet

    if not data:
        raise WugbenchError(f"{name}: the file is empty.")
    sample = data.translate(_CODES_AS_SPACES)
    found = chardet.detect(sample, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise WugbenchError(f"{name}: this is not a text file. Save it as UTF-8 text.")
    try:
        text = data.decode(found)
    except UnicodeError as error:
        raise WugbenchError(f"{name}: its encoding is damaged. Save it as UTF-8.") from error
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_bytes(path: Path, name: str) -> bytes:
    try:
        check_size(path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise WugbenchError(f"{name}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path, str(path)), str(path))
