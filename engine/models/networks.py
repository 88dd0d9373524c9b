"""The character LSTM and Transformer, initialised as the authors' toolkit, fairseq, does it."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from wugbench.engine.models.alphabet import SYMBOLS
from wugbench.engine.models.settings import Recipe, Shape


class Lstm(nn.Module):
    def __init__(self, shape: Shape, recipe: Recipe) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(SYMBOLS, shape.width)
        self.dropout = nn.Dropout(recipe.dropout)
        self.layers = nn.LSTM(shape.width, shape.inner, shape.layers, dropout=recipe.dropout)
        self.projection = nn.Linear(shape.inner, shape.width)
        self.output = nn.Linear(shape.width, SYMBOLS)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)
        if recipe.name != "paper":  # with such faint inputs, learning is slow to start
            nn.init.normal_(self.embedding.weight)

    def forward(self, symbols: Tensor) -> Tensor:
        """Logits of the symbol after each of `symbols`, which is rows by time."""
        states, _ = self.layers(self.dropout(self.embedding(symbols.T)))
        logits: Tensor = self.output(self.projection(self.dropout(states)))
        return logits.transpose(0, 1)


class Block(nn.Module):
    def __init__(self, shape: Shape, recipe: Recipe) -> None:
        super().__init__()
        self.heads = shape.heads
        self.attention_dropout = recipe.attention_dropout
        self.dropout = nn.Dropout(recipe.dropout)
        self.attention_norm = nn.LayerNorm(shape.width)
        self.query_key_value = nn.Linear(shape.width, 3 * shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.feed_norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.inner)
        self.contract = nn.Linear(shape.inner, shape.width)
        nn.init.xavier_uniform_(self.query_key_value.weight)
        nn.init.xavier_uniform_(self.mix.weight)
        nn.init.zeros_(self.mix.bias)

    def forward(self, stream: Tensor) -> Tensor:
        projected = self.query_key_value(self.attention_norm(stream))
        query, key, value = (
            part.transpose(1, 2) for part in projected.unflatten(2, (3, self.heads, -1)).unbind(2)
        )
        dropout = self.attention_dropout if self.training else 0.0
        attended = functional.scaled_dot_product_attention(
            query, key, value, dropout_p=dropout, is_causal=True
        )
        return self.finish(stream, attended.transpose(1, 2).flatten(2))

    def finish(self, stream: Tensor, attended: Tensor) -> Tensor:
        """Everything after attention, which training and sampling do alike."""
        stream = stream + self.dropout(self.mix(attended))
        expanded = self.expand(self.feed_norm(stream)).relu_()
        return torch.add(stream, self.dropout(self.contract(expanded)))


class Transformer(nn.Module):
    positions: Tensor

    def __init__(self, shape: Shape, recipe: Recipe) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(SYMBOLS, shape.width)
        self.dropout = nn.Dropout(recipe.dropout)
        self.layers = nn.ModuleList(Block(shape, recipe) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.output = nn.Linear(shape.width, SYMBOLS, bias=False)
        for table in (self.embedding.weight, self.output.weight):
            nn.init.normal_(table, std=shape.width**-0.5)
        speeds = torch.logspace(0, -4, shape.width // 2)
        angles = torch.outer(torch.arange(recipe.context), speeds)
        self.register_buffer("positions", torch.cat([angles.sin(), angles.cos()], 1), False)

    def embed(self, symbols: Tensor, places: int | slice) -> Tensor:
        letters: Tensor = self.embedding(symbols)
        return torch.add(self.positions[places], letters, alpha=math.sqrt(self.shape.width))

    def forward(self, symbols: Tensor) -> Tensor:
        """Logits of the symbol after each of `symbols`, which is rows by time."""
        stream = self.dropout(self.embed(symbols, slice(symbols.shape[1])))
        for block in self.layers:
            stream = block(stream)
        logits: Tensor = self.output(self.norm(stream))
        return logits


Network = Lstm | Transformer


def build(shape: Shape, recipe: Recipe, seed: int = 0) -> Network:
    """A new network on the CPU, so that a seed gives the same weights on every device."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return (Lstm if shape.model == "lstm" else Transformer)(shape, recipe)


def surprisal(network: Network, blocks: Tensor) -> Tensor:
    """Summed cross-entropy, in bits, of each row of `blocks` after its first symbol."""
    blocks = blocks.long()
    logits = network(blocks[:, :-1]).float().flatten(0, 1)
    nats = functional.cross_entropy(logits, blocks[:, 1:].flatten(), reduction="none")
    return nats.sum() / math.log(2)
