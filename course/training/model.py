"""A network dressed as the denoiser that the exercises call: `model(x_t, t)` gives logits."""

import torch
from torch import Tensor, nn

from course.data.dataset import Vocabulary
from course.training.hardware import Hardware
from course.training.networks import PictureNetwork, TextNetwork
from course.training.objective import linear_alpha_bars
from course.training.presets import Preset


class Model(nn.Module):
    alpha_bars: Tensor

    def __init__(
        self, vocabulary: Vocabulary, preset: Preset, chain: str, hardware: Hardware
    ) -> None:
        super().__init__()
        self.vocabulary, self.T, self.chain, self.hardware = vocabulary, preset.T, chain, hardware
        kind = PictureNetwork if vocabulary.picture else TextNetwork
        self.network = kind(vocabulary.K, vocabulary.L, preset.shape)
        self.register_buffer("alpha_bars", linear_alpha_bars(preset.T), persistent=False)
        self.to(hardware.device)  # built on the CPU, so a seed gives the same start everywhere

    def forward(self, x_t: Tensor, t: Tensor) -> Tensor:
        """Logits for x_0, (B, L, K). They are float32 whatever the network computed them in."""
        kept = self.alpha_bars[t].expand(len(x_t))
        # MASKs show how noisy x_t is, so that network is not told t. This is what lets it infill,
        # where t says "all masked" and half of the tokens are there.
        noise = torch.zeros_like(kept) if self.chain == "absorbing" else 2 - 4 * kept
        with self.hardware.autocast():
            logits = self.network(x_t, noise).float()
        if self.chain == "absorbing":
            return logits
        # The token in view is evidence for itself, by odds that the network need not learn.
        evidence = torch.log1p(self.vocabulary.K * kept / (1 - kept))
        at = x_t[..., None]
        return logits.scatter_add(-1, at, evidence[:, None, None].expand_as(at))
