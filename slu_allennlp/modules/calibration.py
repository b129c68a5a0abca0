"""Temperature scaling: one number that makes confidences match accuracy on held-out rows."""

import math

import torch
from scipy.optimize import minimize_scalar

from slu_allennlp.modules.intent_heads import IntentLabels


def fit_temperature(labels: IntentLabels, scores: torch.Tensor, targets: torch.Tensor) -> float:
    """`scores` and `targets` have shape (rows, intents)."""
    # As in Platt scaling, n rows without an error are no proof of more than (n + 1) / (n + 2).
    smoothing = 1 / (int(targets.amax(-1).sum()) + 2)

    def loss(log_temperature: float) -> float:
        scaled = scores / math.exp(log_temperature)
        return labels.cross_entropy(scaled, targets, smoothing).sum().item()

    best = minimize_scalar(loss, bounds=(-5, 3), method="bounded", options={"xatol": 1e-3})
    return math.exp(best.x)
