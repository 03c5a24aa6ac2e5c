"""The production layers: same constructor, call, `state_dict` and results as torch.nn's."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import torch

from unrolled.nn.reset_before import reset_before_gru
from unrolled.nn.routing import suits_kernel
from unrolled.nn.stack import run_stack


class _Layer(torch.nn.RNNBase):
    """Sends ordinary CPU work to the compiled kernels, and everything else to torch."""

    @property
    def _cell(self) -> str:
        """The name of this layer's file in `kernels`."""
        return {"RNN_TANH": "rnn", "RNN_RELU": "relu", "LSTM": "lstm"}[self.mode]

    def forward(self, input: Any, hx: Any = None) -> Any:
        """Return (output, last state), with torch.nn's shapes."""
        if suits_kernel(self, input, hx):
            from unrolled.nn.autograd import run_compiled  # numba loads only once it is needed

            return run_compiled(self, self._cell, input, hx)
        if self._cell == "gru":
            return run_stack(self, reset_before_gru, input, hx)
        return super().forward(input, hx)

    def __prepare_scriptable__(self) -> torch.nn.Module:
        """TorchScript gets torch's own layer, with the same weights."""
        if self._cell == "gru":
            raise NotImplementedError("torch has no such GRU to script: use torch.export instead.")
        twin = copy(self)
        twin.__class__ = getattr(torch.nn, self.mode.partition("_")[0])
        return twin


class RNN(_Layer, torch.nn.RNN):
    """Elman's network; see `torch.nn.RNN`."""


class LSTM(_Layer, torch.nn.LSTM):
    """The long short-term memory network; see `torch.nn.LSTM`."""


class GRU(_Layer, torch.nn.GRU):
    """The gated recurrent unit; see `torch.nn.GRU`.

    `reset_after=False` gives the book's form, which applies the reset gate before the product
    with W_h. A `state_dict` does not record the form: load it into a layer of the same form.
    """

    def __init__(self, *args: Any, reset_after: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reset_after = reset_after

    @property
    def _cell(self) -> str:
        return "gru_after" if self.reset_after else "gru"

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, reset_after={self.reset_after}"


# The layers by the names that models take them under. "gru" is the book's form.
CELLS: dict[str, Callable[..., torch.nn.RNNBase]] = {
    "rnn": RNN,
    "gru": partial(GRU, reset_after=False),
    "lstm": LSTM,
}
