"""Random numbers that belong to an utterance, whatever batch or device it is sampled in.

They are the SplitMix64 sequence, which can be read at any place. Each utterance has its own
stretch of it, so draws are independent although utterances share the network's work.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from wugbench.engine.errors import WugbenchError

STRETCH = 2**20

Seed = int | Sequence[int]


def _signed(value: int) -> int:
    return value - 2**64 if value >= 2**63 else value


_STRIDE = _signed(0x9E3779B97F4A7C15)
_ROUNDS = ((30, _signed(0xBF58476D1CE4E5B9)), (27, _signed(0x94D049BB133111EB)))


def seed_sequence(seed: Seed, *purpose: int) -> np.random.SeedSequence:
    try:
        return np.random.SeedSequence(seed, spawn_key=purpose)
    except ValueError as error:
        raise WugbenchError(f"The seed must be 0 or more, not {seed}.") from error


def origin(seed: Seed, temperature: float, prompted: bool) -> int:
    """Where a condition's part of the sequence starts."""
    bits = int(np.float64(temperature).view(np.uint64))
    return _signed(int(seed_sequence(seed, prompted, bits).generate_state(1, np.uint64)[0]))


def uniform(places: Tensor) -> Tensor:
    """The numbers in [0, 1) at these places of the sequence."""
    state = places * _STRIDE
    for shift, factor in _ROUNDS:
        # The mask makes the shift of a signed number a logical one.
        state = (state ^ ((state >> shift) & (2 ** (64 - shift) - 1))) * factor
    return ((state >> 40) & (2**24 - 1)) * 2.0**-24
