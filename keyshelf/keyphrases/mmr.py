"""Maximal marginal relevance: a list that is both relevant and varied."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from keyshelf.encoders.protocol import Vectors

Scores = NDArray[np.floating]
ROWS_AT_ONCE = 512  # a thesis has too many candidates for the whole square of their cosines


def mmr(relevance: Scores, likeness_to: Callable[[int], Scores], diversity: float, top: int) -> list[int]:
    """Next, the highest λ·relevance − (1 − λ)·likeness to any one chosen, where λ = 1 − diversity."""
    chosen = [int(relevance.argmax())]
    likeness = np.full(len(relevance), -np.inf)
    while len(chosen) < min(top, len(relevance)):
        likeness = np.maximum(likeness, likeness_to(chosen[-1]))
        margins = (1 - diversity) * relevance - diversity * likeness
        margins[chosen] = -np.inf
        chosen.append(int(margins.argmax()))
    return chosen


def published_order(scores: Scores, vectors: Vectors, diversity: float | None, top: int) -> list[int]:
    """The best by score, or with some diversity by the MMR of EmbedRank++."""
    if not diversity or len(scores) < 2:
        return np.argsort(-scores, kind="stable")[:top].tolist()
    mean, spread = _cosines_to_others(vectors)
    return mmr(
        normalised(scores, scores.mean(), scores.std()),
        lambda chosen: normalised(vectors @ vectors[chosen], mean, spread),
        diversity,
        top,
    )


def normalised(cosines: Scores, mean: Scores | float, spread: Scores | float) -> Scores:
    """EmbedRank++ takes n = (cos − min) ÷ max, then 0.5 + (n − mean) ÷ σ, which cancels the first step."""
    return 0.5 + (cosines - mean) / np.maximum(spread, 1e-6)


def _cosines_to_others(vectors: Vectors) -> tuple[Scores, Scores]:
    """The mean and the standard deviation of each candidate's cosines to the others."""
    means, spreads = [], []
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        cosines = vectors[start : start + ROWS_AT_ONCE] @ vectors.T
        np.fill_diagonal(cosines[:, start:], np.nan)
        means.append(np.nanmean(cosines, axis=1))
        spreads.append(np.nanstd(cosines, axis=1))
    return np.concatenate(means), np.concatenate(spreads)
