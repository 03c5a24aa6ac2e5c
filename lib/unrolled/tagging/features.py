"""What the tagger is told about a word, as row numbers of one embedding table."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np


def features(word: str) -> list[str]:
    """The word itself, then its shape and its affixes, which also describe words never seen."""
    lower = word.lower()
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1\1+", r"\1\1", shape)  # "Unrolled" is "Xxx"
    suffixes = [f"suffix{k} {lower[-k:]}" for k in range(1, 6)]
    prefixes = [f"prefix{k} {lower[:k]}" for k in range(1, 4)]
    return [f"word {lower}", f"shape {shape}", *suffixes, *prefixes]


class Vocabulary:
    """Numbers the features of the training words. Row 0 stands for any other."""

    def __init__(self, words: Iterable[str], *, spelling: bool) -> None:
        self.kept = slice(None if spelling else 1)
        counts: Counter[str] = Counter()
        for word, count in Counter(words).items():
            for feature in features(word)[self.kept]:
                counts[feature] += count
        # An affix seen once says nothing that its one word does not.
        counts = Counter({f: n for f, n in counts.items() if n > 1 or f.startswith("word")})
        self.rows = {feature: row for row, feature in enumerate(counts, start=1)}
        self.counts = np.array([0, *counts.values()])

    def encode(self, words: Iterable[str]) -> np.ndarray:
        """A row of feature numbers for each word."""
        words = list(words)
        known = {w: [self.rows.get(f, 0) for f in features(w)[self.kept]] for w in set(words)}
        return np.array([known[word] for word in words])
