"""The 28 symbols that the networks see, and text packed as one byte a symbol."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.errors import WugbenchError

SPELLING = b"abcdefghijklmnopqrstuvwxyz \n"
BOUNDARY = 26
END = 27
SYMBOLS = 28

_UNKNOWN = 255
_CODES = bytes(SPELLING.find(byte) % 256 for byte in range(256))


def pack(lines: Sequence[str]) -> NDArray[np.uint8]:
    """Letters, a boundary after each word and an end symbol after each of the cleaned `lines`."""
    text = " \n".join([*lines, ""]).replace("_", " ")
    symbols = np.frombuffer(bytearray(text, "ascii", "replace").translate(_CODES), np.uint8)
    gaps = symbols >= BOUNDARY
    # In clean text the only two gaps in a row are the boundary and the end that close a line.
    doubled = np.count_nonzero(gaps[1:] & gaps[:-1]) + np.count_nonzero(gaps[:1])
    ends = np.count_nonzero(symbols == END)
    if symbols.max(initial=0) == _UNKNOWN or not doubled == ends == len(lines):
        bad = next(line for line in lines if not re.fullmatch("[a-z]+([ _][a-z]+)*", line))
        raise WugbenchError(
            f"The models read only words of a to z with single spaces, not {bad[:60]!r}. "
            "Clean the text first."
        )
    return symbols
