"""torch.nn's calling conventions (layers, directions, dropout, layouts) around one recurrence."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

Weights = tuple[Tensor, Tensor, Tensor, Tensor]
State = tuple[Tensor, ...]  # h, and c for an LSTM, each of shape (1, B, H); empty means zeros
Recurrence = Callable[[Tensor, State, Weights, Any], tuple[Tensor, State]]


def directions(module: torch.nn.RNNBase) -> list[bool]:
    """For each direction of a layer, whether it reads in reverse."""
    return [False, True] if module.bidirectional else [False]


def weights_of(module: torch.nn.RNNBase, layer: int, reverse: bool) -> Weights:
    """W_x, W_h and torch's two biases (zero without bias) for one direction of one layer."""
    suffix = f"_l{layer}_reverse" if reverse else f"_l{layer}"
    W_x, W_h = getattr(module, "weight_ih" + suffix), getattr(module, "weight_hh" + suffix)
    if not module.bias:
        return W_x, W_h, W_h.new_zeros(len(W_h)), W_h.new_zeros(len(W_h))
    return W_x, W_h, getattr(module, "bias_ih" + suffix), getattr(module, "bias_hh" + suffix)


def run_stack(module: torch.nn.RNNBase, recurrence: Recurrence, input: Any, hx: Any) -> Any:
    """What `module(input, hx)` returns, with `recurrence` as each direction of each layer."""
    if isinstance(input, PackedSequence):
        return _run_packed(module, recurrence, input, hx)
    if input.dim() not in (2, 3):
        raise ValueError(
            f"The input must have shape (T, d), or 3 dimensions with a batch; "
            f"got {tuple(input.shape)}."
        )
    batch_axis = 0 if module.batch_first else 1
    if input.dim() == 2:
        hx = map_state(hx, lambda part: part.unsqueeze(1))
        output, last = run_stack(module, recurrence, input.unsqueeze(batch_axis), hx)
        return output.squeeze(batch_axis), map_state(last, lambda part: part.squeeze(1))

    _check(module, input, hx, None)
    x = input.transpose(0, 1) if module.batch_first else input
    output, last = _run_layers(module, recurrence, x, hx, None)
    return output.transpose(0, 1) if module.batch_first else output, last


def _run_packed(
    module: torch.nn.RNNBase, recurrence: Recurrence, input: PackedSequence, hx: Any
) -> Any:
    data, batch_sizes, sorted_indices, unsorted_indices = input
    _check(module, data, hx, batch_sizes)
    hx = None if hx is None else module.permute_hidden(hx, sorted_indices)
    real = (torch.arange(int(batch_sizes[0])) < batch_sizes[:, None]).to(data.device)
    x = data.new_zeros(*real.shape, module.input_size).index_put((real,), data)
    output, last = _run_layers(module, recurrence, x, hx, real[..., None])
    packed = PackedSequence(output[real], batch_sizes, sorted_indices, unsorted_indices)
    return packed, module.permute_hidden(last, unsorted_indices)


def _run_layers(
    module: torch.nn.RNNBase, recurrence: Recurrence, x: Tensor, hx: Any, real: Tensor | None
) -> tuple[Tensor, Any]:
    if x.shape[0] == 0:
        raise RuntimeError("The sequence is empty: it needs at least one step.")
    first = () if hx is None else (hx,) if isinstance(hx, Tensor) else tuple(hx)
    if module.num_layers == 1 and not module.bidirectional:  # nothing to split or to join
        x, last = recurrence(x, first, weights_of(module, 0, False), real)
        return x, last if len(last) > 1 else last[0]

    lasts: list[State] = []
    for layer in range(module.num_layers):
        if layer and module.dropout:
            x = torch.nn.functional.dropout(x, module.dropout, module.training)
        outputs = []
        for reverse in directions(module):
            state = tuple(part[len(lasts), None] for part in first)
            weights = weights_of(module, layer, reverse)
            h, last = recurrence(_flip(x, reverse), state, weights, _flip(real, reverse))
            outputs.append(_flip(h, reverse))
            lasts.append(last)
        x = torch.cat(outputs, dim=-1) if module.bidirectional else outputs[0]
    last = tuple(torch.cat(parts) for parts in zip(*lasts, strict=True))
    return x, last if len(last) > 1 else last[0]


def _flip(sequence: Any, reverse: bool) -> Any:
    return sequence.flip(0) if reverse and sequence is not None else sequence


def _check(module: torch.nn.RNNBase, input: Tensor, hx: Any, batch_sizes: Tensor | None) -> None:
    if hx is None:
        module.check_input(input, batch_sizes)
    else:
        module.check_forward_args(input, hx, batch_sizes)


def map_state(hx: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """Apply `change` to h, or to both parts of an LSTM's (h, c)."""
    if hx is None:
        return None
    return change(hx) if isinstance(hx, Tensor) else tuple(map(change, hx))
