"""Starting a gated layer with its memory open."""

import torch

from unrolled.nn.stack import directions, weights_of
from unrolled.options import require_whole


def set_forget_bias(layer: torch.nn.RNNBase, bias: float = 1.0) -> None:
    """Give an LSTM's forget gates, or a GRU's update gates, the same bias, in place."""
    for b_x, b_h in _biases(layer):
        b_x[1], b_h[1] = bias, 0


def chrono_initialise(layer: torch.nn.RNNBase, longest: int) -> None:
    """Draw the units' memory spans uniformly at random from 2 to `longest` steps, in place.

    A unit that keeps σ(b) of its state each step has a span of 1 / (1 − σ(b)) = 1 + eᵇ
    (Tallec and Ollivier, 2018).
    """
    require_whole(2, longest=longest)
    for b_x, b_h in _biases(layer):
        b_x[1], b_h[1] = torch.empty_like(b_x[1]).uniform_(1, longest - 1).log(), 0
        if layer.mode == "LSTM":  # i = 1 − f, as in a GRU, so that c_t starts as an average
            b_x[0], b_h[0] = -b_x[1], 0


def _biases(layer: torch.nn.RNNBase) -> list[list[torch.Tensor]]:
    """Both biases of every layer and direction, as writable views with a row for each gate."""
    if layer.mode not in ("GRU", "LSTM") or not layer.bias:
        raise ValueError(f"{layer} has no gate biases to set: use a GRU or LSTM with bias=True.")
    return [
        [b.detach().view(-1, layer.hidden_size) for b in weights_of(layer, depth, reverse)[2:]]
        for depth in range(layer.num_layers)
        for reverse in directions(layer)
    ]
