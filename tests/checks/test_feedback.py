import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import torch

from unrolled import reference
from unrolled.checks import CheckFailed, check, solved
from unrolled.checks.practice import train_to_add


def step(x, h, w):
    return np.tanh(w.W_h @ h + w.W_x @ x + w.b)


def blank(*_):
    raise NotImplementedError


@pytest.fixture
def said(capsys):
    def run(number, function, seed=0):
        check(number, function, seed=seed)
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("form", [list, tuple, pd.Series, torch.tensor, np.float32])
def test_any_form_of_the_right_answer_passes(form, said):
    assert "correct" in said("4.2", lambda a, b, c: form(step(a, b, c)))


def test_an_answer_may_overwrite_its_inputs(said):
    def in_place(x, h, w):
        h[:] = step(x, h, w)
        w.W_h *= 0
        return h

    assert "correct" in said("4.2", in_place)


def test_an_unknown_mistake_shows_the_input_the_expected_and_the_actual(said):
    seen = []

    def odd(x, h, w):
        seen.append((step(x, h, w), h))
        return step(x, h, w) + 1

    text = said("4.2", odd)
    expected, h = seen[0]
    with np.printoptions(precision=4, suppress=True):
        for line in (f"expected = {expected}", f"yours = {expected + 1}", f"h_prev = {h}"):
            assert line in text


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda *a: None, "`return` missing"),
        (lambda *a: step(*a)[:, None], "shape (2, 1), and should have (2,)"),
        (lambda *a: -3 * step(*a), "exactly -3 times"),
        (lambda x, h, w: w.W_y, "AttributeError"),
        (lambda x, h, w: np.vstack([x, h]), "np.vstack([x, h])"),
        (lambda x: x, "TypeError"),
    ],
)
def test_common_troubles_are_described(function, words, said):
    assert words in said("4.2", function)


def test_the_first_of_two_mistakes_is_named(said):
    def twice_wrong(x, h, w):
        g, z, h_tilde, _ = reference.ResetAfterGRU(**vars(w), b_h=0 * w.b).step(x, h)[2:]
        return g, z, h_tilde, (1 - z) * h + z * h_tilde

    assert "reset after the product" in said("8.2", twice_wrong)


def test_inputs_are_fresh_and_global_random_state_is_left_alone(said):
    before = torch.get_rng_state()
    assert len({said("4.4", lambda layer, x: x, seed=None) for _ in range(3)}) == 3
    assert torch.equal(before, torch.get_rng_state())


def test_solved_follows_the_latest_check(said):
    said("4.2", step)
    assert solved("4.2")
    said("4.2", blank)
    assert not solved("4.2")


@pytest.mark.parametrize("function", [blank, lambda *a: 0, lambda *a: 1 / 0])
def test_only_a_right_answer_earns_marks(function, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(CheckFailed, match=r"Exercise 4\.2: not"):
        check("4.2", function)


def test_a_warning_costs_no_marks(monkeypatch, capsys):
    def noisy(*inputs):
        warnings.warn("overflow", stacklevel=1)
        print("debugging", file=sys.stderr)
        return step(*inputs)

    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert check("4.2", noisy) is None
    assert capsys.readouterr() == ("Exercise 4.2: correct.\n", "")


@pytest.mark.parametrize("number", [4.2, "4.99", "99.1", "", "../4"])
def test_an_unknown_number_is_refused(number):
    with pytest.raises(ValueError, match="No check is numbered"):
        check(number, step)


def test_a_result_in_place_of_a_function_is_refused():
    with pytest.raises(TypeError, match="no brackets"):
        check("4.2", np.zeros(2))


def test_practice_learns_from_the_given_backward_step_alone():
    def forward(x, h, w):
        return reference.GRU(**vars(w)).step(x, h)[2:]

    def no_gradient(step, dh, w):
        return {name: 0 * value for name, value in vars(w).items()} | {"h_prev": dh}

    assert train_to_add(reference.GRU, forward, no_gradient, seed=0).iloc[-1] > 0.1
