"""Trains a variational autoencoder (Kingma and Welling, ICLR 2014)."""

import torch
from torch import nn

from campaign.core.arrays import Floats

_BATCH = 128
_RATE = 5e-3
_DECODER_VARIANCE = 0.1  # of a descriptor about its reconstruction, where its whole variance is 1


def train(x: Floats, components: int, width: int, steps: int) -> list[Floats]:
    """From centred x (N, D): the encoder's weights (D, width), biases (width,), and weights to
    the latent means (width, components)."""
    rows = torch.tensor(x, dtype=torch.float32)
    columns = x.shape[1]
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        first, second = nn.Linear(columns, width), nn.Linear(width, 2 * components)
        encoder = nn.Sequential(first, nn.Tanh(), second)
        decoder = nn.Sequential(nn.Linear(components, width), nn.SiLU(), nn.Linear(width, columns))
        parameters = [*encoder.parameters(), *decoder.parameters()]
        optimizer = torch.optim.Adam(parameters, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=steps)
        for _ in range(steps):
            batch = rows[torch.randint(len(rows), (_BATCH,))]
            mean, log_variance = encoder(batch).chunk(2, dim=1)
            latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
            misfit = (decoder(latent) - batch).square().sum() / _DECODER_VARIANCE
            divergence = (mean.square() + log_variance.exp() - log_variance).sum()
            optimizer.zero_grad()
            (misfit + divergence).backward()
            optimizer.step()
            schedule.step()
    layers = first.weight.T, first.bias, second.weight[:components].T
    return [layer.detach().numpy() for layer in layers]
