"""How long each cell takes to learn the adding problem, given far more than the book's budget."""

from timing import record, use_one_core

use_one_core()

import pandas as pd

from unrolled.adding import learn_to_add

RUNS = [("rnn", "default", 50, 0.01), ("rnn", "default", 50, 0.001), ("gru", "default", 50, 0.01)]
RUNS += [("lstm", "default", 200, 0.01), ("lstm", "chrono", 200, 0.01)]


def steps_needed(cell: str, start: str, T: int, rate: float, seed: int) -> float:
    for budget in (4000, 15_000):  # a longer run begins with the same steps
        errors = learn_to_add(
            cell, T, start=start, seed=seed, steps=budget, learning_rate=rate
        ).errors
        if errors.min() < 0.03:
            break
    return errors.index[errors < 0.03].min()


if __name__ == "__main__":
    rows = [
        dict(zip(["cell", "start", "T", "learning rate"], run, strict=True))
        | {f"seed {seed}": steps_needed(*run, seed) for seed in range(3)}
        for run in RUNS
    ]
    record("patience", {"Steps until the MSE is below 0.03": pd.DataFrame(rows)})
