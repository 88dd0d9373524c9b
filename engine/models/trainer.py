"""One network learning one text: its batches, updates and validation."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wugbench.engine.models.devices import can_compile, mixed_precision, tuned
from wugbench.engine.models.networks import Network, Transformer, build, surprisal
from wugbench.engine.models.optimiser import Optimiser
from wugbench.engine.models.settings import Recipe, Shape, training_characters

# cuDNN's LSTM works in float16, where the gradients of a mean loss would round to zero.
LOSS_SCALE = 1024.0
EAGER_UPDATES = 3
WORTH_COMPILING = 1e16
"""Operations in a run that is long enough to win back the time that torch.compile takes."""


@torch.no_grad()
def bits_per_char(
    network: Network, symbols: Tensor, context: int, limit: int | None = None
) -> tuple[float, int]:
    """Mean surprisal in blocks of `context`, and the characters scored.

    A text longer than `limit` is scored on blocks spread evenly through it.
    """
    context = min(context, len(symbols) - 1)
    blocks = symbols.unfold(0, context + 1, context)
    rest = [symbols[None, len(blocks) * context :]]
    if limit is not None and len(symbols) - 1 > max(limit, context):
        chosen = np.linspace(0, len(blocks) - 1, max(1, limit // context)).round()
        blocks, rest = blocks[chosen.astype(np.int64).tolist()], []
    batch = 2**18 if symbols.is_cuda else 2**12 if network.shape.heads else 2**15
    parts = [p for p in (*torch.split(blocks, max(1, batch // context)), *rest) if p.shape[1] > 1]
    with mixed_precision(symbols.device):
        bits = sum(surprisal(network, part).item() for part in parts)
    characters = sum(part[:, 1:].numel() for part in parts)
    return bits / characters, characters


class Trainer:
    """An update's batch, and on a CPU its dropout, follow from the seed and its number."""

    def __init__(
        self,
        symbols: NDArray[np.uint8],
        shape: Shape,
        recipe: Recipe,
        seed: int,
        device: torch.device,
    ) -> None:
        self.recipe, self.seed, self.device = recipe, seed, device
        self.update = 0
        cut = training_characters(len(symbols))
        packed = torch.from_numpy(symbols).to(device)
        self.text, self.held_out = packed[:cut], packed[cut - 1 :]
        self._blocks = (cut - 1) // recipe.block
        self._places = torch.arange(recipe.block + 1, device=device)
        self.network = build(shape, recipe, seed).to(device)
        self.scored = build(shape, recipe, seed).to(device).eval().requires_grad_(False)
        self.optimiser = Optimiser(self.network, recipe)
        self._epoch, self._epoch_starts = 0, self._shuffle(0)
        self._starts = torch.zeros(recipe.rows, dtype=torch.int64, device=device)
        self._average_share = torch.zeros((), device=device)
        self._loss = torch.zeros((), device=device)
        self._graph: torch.cuda.CUDAGraph | None = None
        self._updates_made = 0

    def compile_if_long(self, seconds: float | None = None) -> None:
        """Fuse the Transformer's blocks. They are alike, so one compilation serves them all."""
        work = self.recipe.characters * self.network.shape.training_flops(self.recipe.block)
        long = work > WORTH_COMPILING and (seconds is None or seconds > 60)
        if long and isinstance(self.network, Transformer) and can_compile(self.device):
            for block in self.network.layers:
                block.compile(dynamic=False)

    def step(self) -> float:
        """Make the next update, and return its loss in bits per character."""
        epoch, batch = divmod(self.update, self._blocks // self.recipe.rows)
        if epoch != self._epoch:
            self._epoch, self._epoch_starts = epoch, self._shuffle(epoch)
        self._starts.copy_(self._epoch_starts[batch])
        self._average_share.fill_(self.recipe.average_share(self.update))
        self.optimiser.schedule(self.update)
        # Seeding a GPU is slow, as cuDNN then rebuilds its dropout state.
        if self.device.type == "cpu" or self._updates_made == 0:
            self._seed_dropout()
        if tuned(self.device):
            self._replay()
        else:
            self._learn()
        self.update += 1
        self._updates_made += 1
        return self._loss.item()

    def validate(self, limit: int | None = None) -> tuple[float, int]:
        return bits_per_char(self.scored, self.held_out, self.recipe.context, limit)

    def state(self) -> dict[str, Tensor]:
        """The live tensors: save them, or copy saved ones into them."""
        weights = self.network.state_dict(prefix="newest.")
        return weights | self.scored.state_dict(prefix="scored.") | self.optimiser.state()

    def _shuffle(self, epoch: int) -> Tensor:
        """Where each row of each update starts. The fast recipe cuts new blocks every epoch."""
        random = np.random.default_rng([self.seed, 0, epoch])
        rows, block = self.recipe.rows, self.recipe.block
        order = random.permutation(self._blocks)[: self._blocks // rows * rows]
        shift = 0 if self.recipe.name == "paper" else random.integers(block)
        starts = (order * block + shift) % (len(self.text) - block)
        return torch.from_numpy(starts.reshape(-1, rows)).to(self.device)

    def _seed_dropout(self) -> None:
        seed = int(np.random.default_rng([self.seed, 1, self.update]).integers(2**63))
        if self.device.type == "cpu":
            torch.default_generator.manual_seed(seed)
        else:
            torch.manual_seed(seed)

    def _learn(self) -> None:
        self.network.zero_grad()
        self._loss.zero_()
        blocks = self.text[self._starts[:, None] + self._places]
        # Off CUDA, attention with dropout stores every score, so long blocks go a few at a time.
        whole = blocks.is_cuda or not self.network.shape.heads
        scale = LOSS_SCALE if blocks.is_cuda else 1.0
        rows = len(blocks) if whole else max(1, 2048 // self.recipe.block)
        for part in torch.split(blocks, rows):
            with mixed_precision(self.device):
                loss = surprisal(self.network, part) / self.recipe.batch
            torch.autograd.backward(loss * (scale * np.log(2)))
            self._loss += loss.detach()
        parameters: list[Tensor] = list(self.network.parameters())
        if blocks.is_cuda:
            gradients = [p.grad for p in parameters if p.grad is not None]
            for gradient in gradients:
                gradient.nan_to_num_(0.0, 0.0, 0.0)  # a float16 overflow is not a divergence
            torch._foreach_div_(gradients, scale)
        if self.recipe.name != "paper":
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=blocks.is_cuda)
        self.optimiser.step()
        with torch.no_grad():
            for average, newest in zip(self.scored.parameters(), parameters, strict=True):
                average.lerp_(newest, self._average_share)

    def _replay(self) -> None:
        """Run the whole update as one CUDA graph, once a few eager ones have warmed it up."""
        if self._updates_made == 0:
            self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        if self._updates_made < EAGER_UPDATES:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._learn()
            torch.cuda.synchronize()
            return
        if self._graph is None:
            self.network.zero_grad()
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._learn()
        self._graph.replay()
