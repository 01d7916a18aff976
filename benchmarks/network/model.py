"""The networks in PyTorch, and how they learn."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from labelled import LABELS
from torch import nn

from rhythmlab.acoustics.network import MANNERS

BATCH = 24
CROP_FRAMES = 256
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.05


class Layer(nn.Module):
    """A convolution over three frames, then a normalisation and a rectifier."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(inputs, outputs, 3, 1, dilation, dilation, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.norm(self.convolution(values)).relu()

    def arrays(self, name: str) -> dict[str, torch.Tensor]:
        """Its weights as `network` uses them, with the normalisation folded in."""
        merged = nn.utils.fuse_conv_bn_eval(self.convolution, self.norm)
        return {name: merged.weight.permute(2, 1, 0), f"{name}_bias": merged.bias}


class Layers(nn.Module):
    """What `through_layers` computes."""

    def __init__(self, inputs: int, channels: int, dilations: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.first = Layer(inputs, channels, 1)
        self.layers = nn.ModuleList(Layer(channels, channels, step) for step in dilations)
        self.last = nn.Conv1d(channels, outputs, 1)

    def hidden(self, values: torch.Tensor) -> torch.Tensor:
        hidden = self.first(values)
        for layer in self.layers:
            hidden = hidden + layer(hidden)
        return hidden

    def arrays(self) -> dict[str, np.ndarray]:
        found = self.first.arrays("first")
        for number, layer in enumerate(self.layers):
            found |= layer.arrays(f"layer{number}")
        found |= {"last": self.last.weight[:, :, 0].T, "last_bias": self.last.bias}
        return {name: values.detach().half().contiguous().numpy() for name, values in found.items()}


class Network(Layers):
    """It tells each frame's manner and its phone. The phones only help it to learn the manners."""

    def __init__(self, inputs: int, channels: int, dilations: Sequence[int]) -> None:
        super().__init__(inputs, channels, dilations, len(MANNERS))
        self.phones = nn.Conv1d(channels, len(LABELS), 1)

    def forward(self, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.hidden(values)
        return self.last(hidden), self.phones(hidden)


def learn(model: nn.Module, loss_of_a_batch: Callable[[], torch.Tensor], steps: int) -> None:
    model.train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    losses = []
    for step in range(1, steps + 1):
        loss = loss_of_a_batch()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % (steps // 10) == 0:
            print(f"step {step}: loss {np.mean(losses[-steps // 10 :]):.3f}", flush=True)
    model.eval()


def train(model: Network, inputs: np.ndarray, labels: np.ndarray, steps: int) -> None:
    """Fit the `model` on random stretches. `labels` has a column of manners and one of phones."""
    rng = np.random.default_rng(0)

    def loss() -> torch.Tensor:
        starts = rng.integers(len(labels) - CROP_FRAMES, size=(BATCH, 1))
        crops = starts + np.arange(CROP_FRAMES)
        manners, phones = model(torch.from_numpy(inputs[crops]).float().transpose(1, 2))
        right = torch.from_numpy(labels[crops]).long()
        of_manners = nn.functional.cross_entropy(manners, right[:, :, 0])
        return of_manners + nn.functional.cross_entropy(phones, right[:, :, 1])

    learn(model, loss, steps)
