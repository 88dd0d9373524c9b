"""Adam, joined in the fast recipe by Muon. No step reads the host, so a CUDA graph can hold it."""

import math
import warnings
from collections import defaultdict

import torch
from torch import Tensor

from wugbench.engine.models.networks import Network
from wugbench.engine.models.settings import Recipe

MOMENTUM = 0.9


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of a stack of matrices near 1 (Jordan et al. 2024, Muon)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    result: Tensor = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    if result.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False):
        result = result.bfloat16()
    for _ in range(5):
        gram = result @ result.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        result = torch.baddbmm(result, polynomial, result, beta=3.4445)
    return result


class Optimiser:
    """torch's own Muon is not used: it cannot be captured, and its bfloat16 crawls on CPUs."""

    def __init__(self, network: Network, recipe: Recipe) -> None:
        self.recipe = recipe
        device = network.output.weight.device
        hidden = [p for p in network.layers.parameters() if p.ndim == 2 and recipe.matrix_rate]
        self.others = [p for p in network.parameters() if all(p is not h for h in hidden)]
        self.stacks: dict[str, list[Tensor]] = defaultdict(list)
        for matrix in hidden:
            self.stacks["x".join(map(str, matrix.shape))].append(matrix)
        self.momenta = {name: torch.stack(s).detach().zero_() for name, s in self.stacks.items()}
        self.rate = torch.zeros((), device=device)
        self.adam = torch.optim.AdamW(
            self.others,
            lr=self.rate,
            betas=(0.9, 0.98),
            weight_decay=0.0 if hidden else recipe.weight_decay,
            fused=True,
            capturable=device.type == "cuda",
        )
        # Made now, so that loading a checkpoint is a copy into tensors that exist.
        for parameter in self.others:
            self.adam.state[parameter] = {
                "step": torch.zeros((), device=device),
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
            }

    def schedule(self, update: int) -> None:
        self.rate.fill_(self.recipe.rate * self.recipe.rate_share(update))

    @torch.no_grad()
    def step(self) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*capturable=True")  # the updates before capture
            self.adam.step()
        rate = self.rate * (self.recipe.matrix_rate / self.recipe.rate)
        for name, matrices in self.stacks.items():
            gradients = torch.stack([m.grad for m in matrices if m.grad is not None])
            momentum = self.momenta[name].lerp_(gradients, 1 - MOMENTUM)
            # This size gives a step the root mean square of a typical Adam step.
            size = 0.2 * math.sqrt(max(matrices[0].shape))
            steps = orthogonalise(gradients.lerp_(momentum, MOMENTUM))
            torch.mul(steps, -size * rate, out=gradients)
            torch._foreach_mul_(matrices, 1 - rate * self.recipe.weight_decay)
            torch._foreach_add_(matrices, gradients.unbind())

    def state(self) -> dict[str, Tensor]:
        adam = {
            f"adam.{number}.{name}": tensor
            for number, parameter in enumerate(self.others)
            for name, tensor in self.adam.state[parameter].items()
        }
        return adam | {f"muon.{name}": momentum for name, momentum in self.momenta.items()}
