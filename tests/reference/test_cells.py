import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unrolled import reference as ref

KINDS = {
    "tanh": (ref.RNN, {}),
    "relu": (ref.RNN, {"activation": "relu"}),
    "sigmoid": (ref.RNN, {"activation": "sigmoid"}),
    "gru": (ref.GRU, {}),
    "gru-after": (ref.ResetAfterGRU, {}),
    "lstm": (ref.LSTM, {}),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def make(kind, d=2, H=3, seed=0):
    cls, options = KINDS[kind]
    return cls.random(d, H, seed=seed, **options)


def normal(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


@every_kind
@given(
    T=st.integers(1, 4),
    batch=st.sampled_from([(), (1,), (2,)]),
    d=st.integers(1, 2),
    H=st.integers(1, 3),
    seed=st.integers(0, 10**6),
)
def test_bptt_equals_finite_differences(kind, T, batch, d, H, seed):
    errors = ref.check_gradients(make(kind, d, H, seed), normal(T, *batch, d, seed=seed))
    assert max(errors.values()) < 1e-6


def test_the_gradient_check_catches_a_wrong_backward_pass():
    class Forgetful(ref.RNN):
        def step_backward(self, step, dh):
            right = super().step_backward(step, dh)
            return right._replace(state=(0 * right.state[0],))

    assert ref.check_gradients(Forgetful.random(2, 3, seed=0), normal(5, 2))["W_h"] > 1e-2


def test_gates_are_visible_and_obey_the_equations():
    gru, lstm = (ref.unroll(make(kind), normal(5, 2)) for kind in ("gru", "lstm"))
    assert gru.g.shape == (5, 3)
    assert np.allclose(gru.h, gru.z * gru.h_prev + (1 - gru.z) * gru.h_tilde)
    assert np.allclose(lstm.c, lstm.f * lstm.c_prev + lstm.i * lstm.c_tilde)
    assert np.allclose(lstm.h, lstm.o * np.tanh(lstm.c))
    assert np.array_equal(pickle.loads(pickle.dumps(lstm)).c, lstm.c)


@every_kind
def test_a_run_can_be_resumed_from_its_state(kind):
    cell, x = make(kind), normal(7, 2)
    rest = ref.unroll(cell, x[3:], ref.unroll(cell, x[:3]).state)
    assert np.array_equal(rest.h, ref.unroll(cell, x).h[3:])


@every_kind
@pytest.mark.parametrize("tau", [1, 3, 7, 50])
def test_truncation_holds_each_chunks_first_state_fixed(kind, tau):
    cell, x, dh = make(kind), normal(7, 2), normal(7, 3, seed=2)
    starts = {t: ref.unroll(cell, x[:t]).state if t else None for t in range(0, 7, tau)}

    def loss():
        return sum(
            np.sum(dh[t : t + tau] * ref.unroll(cell, x[t : t + tau], state).h)
            for t, state in starts.items()
        )

    got = ref.truncated_bptt(cell, ref.unroll(cell, x), dh, tau)
    assert np.allclose(got.weights["W_h"], ref.finite_differences(loss, cell.W_h), atol=1e-7)
    assert np.allclose(got.x, ref.finite_differences(loss, x), atol=1e-7)


@every_kind
def test_influence_is_the_jacobian(kind):
    cell, x = make(kind), normal(6, 2)
    got = ref.influence(cell, ref.unroll(cell, x), t=3)
    for unit in range(3):
        expected = ref.finite_differences(lambda i=unit: ref.unroll(cell, x).h[3, i], x)
        assert np.allclose(got[:, unit], expected, atol=1e-8)
    assert not got[4:].any()


def test_sigmoid_keeps_its_tails_and_never_overflows():
    assert np.allclose(ref.sigmoid(np.array([-700.0])), np.exp(-700), rtol=1e-12, atol=0)
    assert list(ref.sigmoid(np.array([-1e9, 0, 1e9]))) == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ref.unroll(make("tanh", d=1), np.zeros(5)), r"x\[:, None\]"),
        (lambda: ref.unroll(make("tanh"), np.zeros((5, 3))), r"\(T, 2\)"),
        (lambda: ref.unroll(make("tanh"), np.zeros((0, 2))), "T ≥ 1"),
        (lambda: ref.unroll(make("tanh"), [[0, 0], [0, np.nan]]), r"1 NaN.*x\[1\]"),
        (lambda: ref.unroll(make("lstm"), normal(5, 2), (np.zeros(3),)), r"\(h, c,\)"),
        (lambda: make("gru").step(np.zeros(2), np.zeros((3, 1))), r"shape \(3,\)"),
        (lambda: ref.RNN(W_x=[[1], [1]], W_h=np.eye(2), b=[[0], [0]]), r"b has shape \(2, 1\)"),
        (lambda: ref.RNN.random(1, 1, seed=0, activation="gelu"), "activation must be"),
        (lambda: ref.bptt(make("tanh"), ref.unroll(make("tanh"), normal(3, 2)), [1, 1, 1]), "dh"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
