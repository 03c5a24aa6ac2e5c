"""Standardising, so that no model depends on the units of its data."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Scale:
    """A mean and a standard deviation for a series, or for each column of a table."""

    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        # Work in units of the largest value: squares of 1e200 overflow, and of 1e-200 vanish.
        # This also makes a constant series exactly ±1, so that its spread is exactly zero.
        size = np.abs(values).max(axis=0)
        size = np.where(size > 0, size, 1)
        mean, sd = (values / size).mean(axis=0), (values / size).std(axis=0)
        return cls(mean * size, np.where(sd > 1e-15, sd, 1) * size)

    def ignoring(self, columns: np.ndarray) -> Self:
        """A scale that turns every value in the marked columns into zero."""
        return type(self)(self.mean, np.where(columns, np.inf, self.sd))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.sd

    def undo(self, values: np.ndarray) -> np.ndarray:
        return values * self.sd + self.mean
