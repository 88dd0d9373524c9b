"""Running a network down a prefix tree, one level at a time, each distinct prefix once."""

import copy
import sys
import warnings
from abc import ABC, abstractmethod

import torch
from torch import Tensor
from torch.nn import functional

from wugbench.engine.models.alphabet import END
from wugbench.engine.models.devices import can_compile
from wugbench.engine.models.networks import Block, Lstm, Network, Transformer

CPU_MEMORY = 2**29
CPU_TILE = 512
"""Nodes that a CPU works on at once, so that their activations stay in its cache."""
CPU_FEW, GPU_FEW = 12, 2048
"""With so few utterances left, a step costs more to start than to compute."""


class TreeTooLargeError(Exception):
    """The tree has outgrown the decoder's memory; fewer utterances at once will fit."""


def cell(
    gates: Tensor,
    offsets: Tensor,
    kinds: Tensor,
    old_cells: Tensor,
    parents: Tensor,
    cells: Tensor,
    states: Tensor,
) -> None:
    """Fill `cells` and `states` with an LSTM step on `gates` plus the rows `kinds` of `offsets`."""
    gates += offsets if len(offsets) == 1 else offsets.index_select(0, kinds)
    write, keep, new, show = gates.chunk(4, 1)
    # tanh(x) = 2 sigmoid(2x) - 1, and one sigmoid over all four gates is the quickest.
    new *= 2
    gates.sigmoid_()
    torch.index_select(old_cells, 0, parents, out=cells)
    cells.mul_(keep).addcmul_(write, new, value=2).sub_(write)
    torch.add(cells, cells, out=states).sigmoid_().mul_(2).sub_(1).mul_(show)


def attend(queries: Tensor, memory: Tensor, paths: Tensor) -> Tensor:
    """Each node's attention over the slots of `memory` on its path.

    `queries` is nodes x heads x size, and `memory` is slots x (key, value) x heads x size.
    """
    keys, values = memory[paths].permute(2, 0, 3, 1, 4)
    return functional.scaled_dot_product_attention(queries[:, :, None], keys, values)[:, :, 0]


def attend_sparsely(queries: Tensor, memory: Tensor, paths: Tensor) -> Tensor:
    """As `attend`, through two CPU operations that read `memory` without copying it."""
    nodes, heads, size = queries.shape
    rows = memory.view(-1, size)
    keys = (paths[:, None] * (2 * heads) + torch.arange(heads)[:, None]).flatten(0, 1)
    starts = torch.arange(0, keys.numel() + 1, paths.shape[1])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        scores = torch.sparse_csr_tensor(
            starts,
            keys.flatten(),
            torch.zeros(keys.numel()),
            (nodes * heads, len(rows)),
            check_invariants=False,
        )
    torch.sparse.sampled_addmm(scores, queries.flatten(0, 1), rows.T, alpha=size**-0.5, out=scores)
    weights = scores.values().view(keys.shape).softmax(1)
    mixed = functional.embedding_bag(keys, rows[heads:], mode="sum", per_sample_weights=weights)
    return mixed.view(queries.shape)


class Decoder(ABC):
    """The state of the newest level of a tree. `used` of its `capacity` nodes have been needed."""

    context = sys.maxsize

    def __init__(self, network: Network, node_values: int, most_nodes: int) -> None:
        self.device = network.output.weight.device
        cuda = self.device.type == "cuda"
        # As fast as bfloat16, and eight times nearer the float32 logits.
        self.dtype = torch.float16 if cuda else torch.float32
        # Of the total, not of what is free: batches, and so rounding, must not depend on others.
        memory = torch.cuda.mem_get_info(self.device)[1] // 6 if cuda else CPU_MEMORY
        self.capacity = min(most_nodes, memory // (node_values * self.dtype.itemsize))
        self.fused = can_compile(self.device)
        self.tile = CPU_TILE if self.device.type == "cpu" else 2**17 if self.fused else 2**11
        self.few = CPU_FEW if self.device.type == "cpu" else GPU_FEW
        self.used = 0

    def _empty(self, *size: int) -> Tensor:
        return torch.empty(size, dtype=self.dtype, device=self.device)

    def _claim(self, nodes: int) -> None:
        if nodes > self.capacity:
            raise TreeTooLargeError
        self.used = max(self.used, nodes)

    def _tiles(self, nodes: int) -> list[slice]:
        return [slice(at, min(at + self.tile, nodes)) for at in range(0, nodes, self.tile)]

    @abstractmethod
    def reset(self) -> None:
        """Go back to the root: node 0, which has read nothing."""

    @abstractmethod
    def advance(self, parents: Tensor, symbols: Tensor) -> Tensor:
        """Make the next level, and return its logits for the letters and the word boundary."""


class LstmDecoder(Decoder):
    def __init__(self, network: Lstm, most_nodes: int) -> None:
        shape = network.shape
        super().__init__(network, 4 * shape.layers * shape.inner, most_nodes)
        self.old, self.new = self._empty(2, shape.layers, 2, self.capacity, shape.inner)
        self.alike = torch.zeros(self.tile, dtype=torch.int64, device=self.device)
        self.cell = cell
        if self.fused:
            from wugbench.engine.models import kernels

            self.cell = kernels.cell
        self.layers = []
        for number in range(shape.layers):
            below, recurrent, bias, recurrent_bias = (
                getattr(network.layers, f"{name}_l{number}")
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            offsets = (bias + recurrent_bias)[None]
            if number == 0:  # its input is one of 28 embeddings, so the product is a table
                offsets = offsets + network.embedding.weight @ below.T
            below, recurrent = (w.T.to(self.dtype).contiguous() for w in (below, recurrent))
            self.layers.append((below, recurrent, offsets))
        self.output = (network.output.weight @ network.projection.weight).to(self.dtype).T
        self.output_bias: Tensor = network.output(network.projection.bias)[:END]

    def reset(self) -> None:
        self.old[:, :, 0] = 0

    def advance(self, parents: Tensor, symbols: Tensor) -> Tensor:
        self._claim(len(parents))
        logits = []
        for tile in self._tiles(len(parents)):
            above, kinds, lower = parents[tile], symbols[tile], None
            for (below, recurrent, offsets), old, new in zip(
                self.layers, self.old, self.new[:, :, tile], strict=True
            ):
                gates = old[0].index_select(0, above) @ recurrent
                if lower is not None:
                    gates.addmm_(lower, below)
                self.cell(gates, offsets, kinds, old[1], above, new[1], new[0])
                lower, kinds = new[0], self.alike[: len(above)]
            logits.append(self.new[-1, 0, tile] @ self.output)
        self.old, self.new = self.new, self.old
        return torch.cat(logits)[:, :END] + self.output_bias


class TransformerDecoder(Decoder):
    """Keys and values are stored once a node; `paths` lists each newest node's ancestors."""

    def __init__(self, network: Transformer, most_nodes: int) -> None:
        shape = network.shape
        super().__init__(network, 2 * shape.layers * shape.width, most_nodes)
        self.network = copy.deepcopy(network).to(self.dtype).eval()
        self.blocks = [block for block in self.network.layers if isinstance(block, Block)]
        self.context = len(network.positions)
        self.memory = self._empty(
            shape.layers, self.capacity, 2, shape.heads, shape.width // shape.heads
        )
        self.attend = attend_sparsely if self.device.type == "cpu" else attend
        if self.fused:
            from wugbench.engine.models import kernels

            self.attend = kernels.attend

    def reset(self) -> None:
        self.paths = torch.zeros((1, 0), dtype=torch.int64, device=self.device)
        self.stored = 0

    def advance(self, parents: Tensor, symbols: Tensor) -> Tensor:
        first, self.stored = self.stored, self.stored + len(parents)
        self._claim(self.stored)
        slots = torch.arange(first, self.stored, device=self.device)
        self.paths = torch.cat([self.paths.index_select(0, parents), slots[:, None]], 1)
        network, width = self.network, self.network.shape.width
        logits = []
        for tile in self._tiles(len(parents)):
            paths = self.paths[tile]
            stream = network.embed(symbols[tile], paths.shape[1] - 1)
            for block, memory in zip(self.blocks, self.memory, strict=True):
                normed = block.attention_norm(stream)
                weight, bias = block.query_key_value.weight, block.query_key_value.bias
                fresh = memory[first + tile.start : first + tile.stop].flatten(1)
                torch.addmm(bias[width:], normed, weight[width:].T, out=fresh)
                queries = torch.addmm(bias[:width], normed, weight[:width].T)
                attended = self.attend(queries.view(-1, *memory.shape[2:]), memory, paths)
                stream = block.finish(stream, attended.flatten(1))
            logits.append(network.output(network.norm(stream)))
        return torch.cat(logits)[:, :END].float()


def open_decoder(network: Network, most_nodes: int) -> Decoder:
    """A decoder with room for `most_nodes`, or for as many as its share of memory holds."""
    if isinstance(network, Lstm):
        return LstmDecoder(network, most_nodes)
    return TransformerDecoder(network, most_nodes)
