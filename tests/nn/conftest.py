from functools import partial

import pytest

from unrolled import nn

LAYERS = {
    "tanh": nn.RNN,
    "relu": partial(nn.RNN, nonlinearity="relu"),
    "gru": partial(nn.GRU, reset_after=False),
    "gru-after": nn.GRU,
    "lstm": nn.LSTM,
}


@pytest.fixture(params=LAYERS, scope="module")
def kind(request):
    """The constructor of each kind of layer in turn."""
    return LAYERS[request.param]
