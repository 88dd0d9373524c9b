"""Exact sampling of many short utterances.

Utterances that have read the same symbols share one node of a prefix tree, whatever their
temperature, so the network runs once a node. Each still makes its own draw at every step.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wugbench.engine.errors import WugbenchError
from wugbench.engine.models import devices, draws
from wugbench.engine.models.alphabet import BOUNDARY, END, SPELLING, SYMBOLS, pack
from wugbench.engine.models.decoders import Decoder, TreeTooLargeError, open_decoder
from wugbench.engine.models.networks import Network
from wugbench.engine.progress import Progress, silent

LONGEST_WORD = 30
LONGEST_UTTERANCE = 10_000
MOST_ROWS = 2**21
"""Utterances in one tree, over all temperatures."""
_UNSPOKEN = SYMBOLS


@dataclass(frozen=True)
class Speech:
    """`forced` counts the words cut at 30 letters; `characters`, the letters and boundaries."""

    temperature: float
    utterances: list[str]
    forced: int
    characters: int


def sample(
    network: Network,
    lengths: Sequence[int] | NDArray[np.integer],
    temperatures: Sequence[float] = (1.0,),
    *,
    seed: draws.Seed = 0,
    prompts: Sequence[str] | None = None,
    progress: Progress = silent,
) -> list[Speech]:
    """For each temperature, one utterance of each of `lengths` words, each after its prompt."""
    words = np.asarray(lengths, np.int64)
    _check(words, temperatures, prompts)
    origins = [draws.origin(seed, t, prompts is not None) for t in temperatures]
    texts = np.empty((len(temperatures), len(words)), object)
    counts = np.zeros((2, len(temperatures)), np.int64)
    device = network.output.weight.device
    advice = "Free the device or choose another, then generate again."
    with devices.explaining_memory(device, advice), devices.selected(device), torch.no_grad():
        openings = _Openings(prompts, len(words))
        longest = openings.sizes + 1 + words * (LONGEST_WORD + 1) * len(temperatures)
        decoder = open_decoder(network, int(longest.sum()))
        # Like lengths finish together, and like prompts share nodes.
        order = np.lexsort((openings.alphabetical(), -words))
        # A Transformer holds every node of its tree, and an LSTM only the newest level.
        tree = 6 * words * len(temperatures) + openings.sizes
        held = tree if network.shape.heads else np.full_like(words, len(temperatures))
        likely_nodes = np.cumsum(held[order])
        spoken = np.cumsum(words[order]) * len(temperatures)
        done, budget = 0, float(decoder.capacity)
        while done < len(words):
            spent = likely_nodes[done - 1] if done else 0
            fitting = int(np.searchsorted(likely_nodes, spent + budget, "right")) - done
            chosen = order[done : done + max(1, min(fitting, MOST_ROWS // len(temperatures)))]
            cost = likely_nodes[done + len(chosen) - 1] - spent
            rows = _Rows(chosen, words, openings, temperatures, origins, device)
            try:
                symbols = _grow(decoder, rows)
            except TreeTooLargeError:
                if len(chosen) == 1:
                    raise MemoryError from None
                # The same draws are made again, so starting over favours no kind of utterance.
                budget = cost / 2
                continue
            budget = 0.75 * cost * decoder.capacity / decoder.used
            texts[:, chosen], said = _spell(symbols, len(temperatures))
            counts += [rows.forced.view(len(temperatures), -1).sum(1).tolist(), said]
            done += len(chosen)
            progress(int(spoken[done - 1]), int(spoken[-1]))
    return [
        Speech(temperature, text.tolist(), int(forced), int(characters))
        for temperature, text, forced, characters in zip(temperatures, texts, *counts, strict=True)
    ]


def _check(
    words: NDArray[np.int64], temperatures: Sequence[float], prompts: Sequence[str] | None
) -> None:
    if len(temperatures) == 0:
        raise WugbenchError("Give at least one temperature.")
    for temperature in temperatures:
        if not 0 < temperature < math.inf:
            raise WugbenchError(f"A temperature must be above 0 and finite, not {temperature}.")
    for length in words[(words < 1) | (words > LONGEST_UTTERANCE)][:1]:
        raise WugbenchError(
            f"An utterance must have 1 to {LONGEST_UTTERANCE:,} words, not {length:,}."
        )
    if prompts is not None and len(prompts) != len(words):
        raise WugbenchError(f"There are {len(prompts):,} prompts for {len(words):,} utterances.")


class _Openings:
    """The packed prompts, each with the boundary after its last word. No prompt has size 0."""

    def __init__(self, prompts: Sequence[str] | None, count: int) -> None:
        self.symbols = pack(prompts) if prompts else np.full(count, END, np.uint8)
        ends = np.flatnonzero(self.symbols == END)
        self.sizes = np.diff(ends, prepend=-1) - 1
        self.starts = ends - self.sizes

    def table(self, chosen: NDArray[np.int64], width: int) -> NDArray[np.uint8]:
        """Places by utterances. Past a prompt's end stands the end symbol."""
        places = np.minimum(np.arange(width)[:, None], self.sizes[chosen])
        return np.asarray(self.symbols[self.starts[chosen] + places], np.uint8)

    def alphabetical(self) -> NDArray[np.int64]:
        """A sort key from the first few symbols."""
        key = np.zeros(len(self.sizes), np.int64)
        for symbols in self.table(np.arange(len(key)), min(8, self.sizes.max(initial=0))):
            key = key * SYMBOLS + symbols
        return key


class _Rows:
    """The chosen utterances at every temperature, temperature by temperature."""

    def __init__(
        self,
        chosen: NDArray[np.int64],
        words: NDArray[np.int64],
        openings: _Openings,
        temperatures: Sequence[float],
        origins: list[int],
        device: torch.device,
    ) -> None:
        def tiled(values: NDArray[np.integer]) -> Tensor:
            return torch.from_numpy(values).to(device).tile(len(temperatures))

        def repeated(values: Sequence[float]) -> Tensor:
            return torch.tensor(values, device=device).repeat_interleave(len(chosen))

        sizes = openings.sizes[chosen]
        self.shortest_prompt = int(sizes.min())
        self.prompts = tiled(openings.table(chosen, int(sizes.max())))
        self.words = tiled(words[chosen])
        # Draws are numbered from the end of the prompt.
        self.places = repeated(origins) + tiled(chosen * draws.STRETCH - sizes)
        self.coldness = repeated([min(max(1 / float(t), 1e-30), 1e30) for t in temperatures])
        self.forced = torch.zeros_like(self.words)


def _draw(logits: Tensor, coldness: Tensor, letters: Tensor, uniform: Tensor) -> Tensor:
    """One symbol for each row, by inverting its distribution function."""
    empty = letters == 0
    logits[:, BOUNDARY].masked_fill_(empty, -math.inf)
    logits -= logits.amax(1, keepdim=True)
    # Symbols by rows: a sum down 27 long lines is much quicker than along many short ones.
    below = logits.mul_(coldness[:, None]).exp_().T.contiguous().cumsum(0)
    symbols = (below[:-1] <= uniform * below[-1]).sum(0)
    symbols -= (empty & (symbols == BOUNDARY)).long()  # only rounding can lead here
    return symbols.masked_fill_(letters == LONGEST_WORD, BOUNDARY)


def _descend(decoder: Decoder, nodes: Tensor, symbols: Tensor) -> tuple[Tensor, Tensor]:
    """Move each row from its node along its symbol. Return the new nodes and their logits."""
    edges, nodes = torch.unique(nodes * SYMBOLS + symbols, return_inverse=True)
    return nodes, decoder.advance(edges // SYMBOLS, edges % SYMBOLS)


def _grow(decoder: Decoder, rows: _Rows) -> Tensor:
    """Sample all rows to their ends. Return what they said, as rows by steps."""
    live = torch.arange(len(rows.words), device=decoder.device)
    words, nodes, letters = rows.words, torch.zeros_like(live), torch.zeros_like(live)
    symbols = torch.full_like(live, BOUNDARY)
    read: list[tuple[Tensor, Tensor]] = []
    said: list[Tensor] = []
    soundness = torch.zeros((), device=decoder.device)
    depth = decoder.used = 0
    decoder.reset()
    while len(live):
        if depth == decoder.context:
            # The Transformer knows no later position, so it goes on from the newer half.
            decoder.reset()
            nodes, depth = torch.zeros_like(live), decoder.context // 2
            for earlier_live, earlier in read[-depth:]:
                kept = earlier[torch.searchsorted(earlier_live, live)]
                nodes, _ = _descend(decoder, nodes, kept.long())
        nodes, logits = _descend(decoder, nodes, symbols)
        soundness += logits.sum()
        step, depth = len(read), depth + 1
        read.append((live, symbols.byte()))
        if step < rows.shortest_prompt:
            symbols = rows.prompts[step].long()
            continue
        uniform = draws.uniform(rows.places[live] + step)
        symbols = _draw(logits[nodes], rows.coldness[live], letters, uniform)
        rows.forced.index_add_(0, live, (letters == LONGEST_WORD).long())
        spoken = symbols
        if step < len(rows.prompts):
            given = rows.prompts[step][live]
            spoken = symbols.masked_fill(given != END, _UNSPOKEN)
            symbols = torch.where(given != END, given, symbols)
        letters = (letters + 1) * (spoken < BOUNDARY)
        words = words - (spoken == BOUNDARY).long()
        line = torch.full_like(rows.words, _UNSPOKEN, dtype=torch.uint8)
        said.append(line.index_copy_(0, live, spoken.masked_fill(words == 0, END).byte()))
        going = words.nonzero()[:, 0]
        live, words, nodes, letters, symbols = torch.stack([live, words, nodes, letters, symbols])[
            :, going
        ]
    if not soundness.isfinite():
        raise WugbenchError("The model's output is not a number. Train it again.")
    return torch.stack(said, 1)


def _spell(symbols: Tensor, temperatures: int) -> tuple[list[list[str]], list[int]]:
    """Each temperature's utterances, and its number of characters."""
    table = SPELLING.ljust(256)
    texts = [
        part[part != _UNSPOKEN].cpu().numpy().tobytes().translate(table).decode()
        for part in symbols.chunk(temperatures)
    ]
    return [text.splitlines() for text in texts], [len(text) for text in texts]
