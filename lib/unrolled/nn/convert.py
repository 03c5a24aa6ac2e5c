"""Moving weights between the production layers and the reference cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from unrolled import reference
from unrolled.nn.layers import GRU, LSTM, RNN
from unrolled.nn.stack import weights_of
from unrolled.reference.cell import bias_name
from unrolled.reference.layers import Layer

# torch stacks each cell's blocks in this order. "" is the candidate, or the RNN's only block.
_BLOCKS: dict[type[reference.Cell], tuple[str, ...]] = {
    reference.RNN: ("",),
    reference.GRU: ("g", "z", ""),
    reference.ResetAfterGRU: ("g", "z", ""),
    reference.LSTM: ("i", "f", "", "o"),
}


def to_reference(
    module: torch.nn.RNNBase, *, layer: int = 0, reverse: bool = False
) -> reference.Cell:
    """A float64 copy of one direction of one layer of an `unrolled.nn` or `torch.nn` module.

    `layer` counts from 0, and `reverse` picks the direction that reads backwards.
    """
    if module.proj_size:
        raise ValueError("The reference LSTM has no projection: build the layer with proj_size=0.")
    if not 0 <= layer < module.num_layers or (reverse and not module.bidirectional):
        raise ValueError(f"{module} has no weights for layer={layer}, reverse={reverse}.")
    kind: type[reference.Cell] = reference.LSTM
    arguments: dict[str, Any] = {}
    if isinstance(module, torch.nn.RNN):
        kind, arguments = reference.RNN, {"activation": module.nonlinearity}
    elif isinstance(module, torch.nn.GRU):
        kind = reference.ResetAfterGRU if getattr(module, "reset_after", True) else reference.GRU

    gates = _BLOCKS[kind]
    blocks = [
        np.split(w.detach().cpu().double().numpy(), len(gates))
        for w in weights_of(module, layer, reverse)
    ]
    for gate, W_x, W_h, b_x, b_h in zip(gates, *blocks, strict=True):
        arguments |= {f"W_x{gate}": W_x, f"W_h{gate}": W_h, bias_name(gate): b_x + b_h}
        if kind is reference.ResetAfterGRU and not gate:
            arguments |= {"b": b_x, "b_h": b_h}  # the reset gate stands between these two
    return kind(**arguments)


def from_reference(layers: reference.Cell | Sequence[Layer], **options: Any) -> RNN | GRU | LSTM:
    """A production layer with the weights of one cell, or of a list as `reference.stacked` takes.

    It is float64 unless `options`, which go to its constructor, name another `dtype`.
    """
    layers = [layers] if isinstance(layers, reference.Cell) else layers
    grid = [[layer] if isinstance(layer, reference.Cell) else list(layer) for layer in layers]
    kinds = {(type(c), getattr(c, "activation", ""), len(row)) for row in grid for c in row}
    if len(kinds) != 1:
        raise ValueError("All layers of a torch module need the same cell and directions.")
    cell = grid[0][0]
    H, d = cell.W_x.shape
    options = {"dtype": torch.float64, **options}
    options |= {"num_layers": len(grid), "bidirectional": len(grid[0]) == 2}
    module: RNN | GRU | LSTM
    with torch.random.fork_rng(devices=[]):  # the constructor draws weights that we overwrite
        if isinstance(cell, reference.RNN):
            if cell.activation == "sigmoid":
                raise ValueError("torch has no sigmoid RNN: use activation='tanh' or 'relu'.")
            module = RNN(d, H, nonlinearity=cell.activation, **options)
        elif isinstance(cell, reference.GRU):
            module = GRU(d, H, reset_after=isinstance(cell, reference.ResetAfterGRU), **options)
        else:
            module = LSTM(d, H, **options)

    state: dict[str, torch.Tensor] = {}
    for layer, row in enumerate(grid):
        for suffix, cell in zip((f"_l{layer}", f"_l{layer}_reverse"), row, strict=False):
            state |= {name + suffix: w for name, w in _stacked_weights(cell).items()}
    module.load_state_dict(state)
    return module


def _stacked_weights(cell: reference.Cell) -> dict[str, torch.Tensor]:
    w, gates, zero = cell.weights, _BLOCKS[type(cell)], np.zeros_like(cell.b)
    blocks = {
        "weight_ih": [w[f"W_x{gate}"] for gate in gates],
        "weight_hh": [w[f"W_h{gate}"] for gate in gates],
        "bias_ih": [w[bias_name(gate)] for gate in gates],
        "bias_hh": [zero if gate else w.get("b_h", zero) for gate in gates],
    }
    return {name: torch.from_numpy(np.concatenate(parts)) for name, parts in blocks.items()}
