"""Gram matrices of nested subsamples, which grow by the rows that each size adds."""

from collections.abc import Iterator

import numpy as np

SMALL_PRODUCT = 10**6  # multiplications, up to which OpenBLAS has a quicker kernel


def growing_grams(
    rows: np.ndarray, sizes: np.ndarray, first: int, numbers: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """The Gram matrices of rows[:, :k] for each k in sizes[first:], a few sizes at a time.

    ``rows`` has shape (B, largest k, m). Each item is a slice of S sizes and their matrices, of
    shape (S, B, m, m) and with about so many ``numbers``, which the caller may overwrite.
    """
    B, _, m = rows.shape
    step = 1 + numbers // (B * m * m)
    seen, total = 0, np.zeros(())
    for start in range(first, len(sizes), step):
        group = slice(start, min(start + step, len(sizes)))
        grams = np.empty((group.stop - start, B, m, m))
        for gram, k in zip(grams, sizes[group].tolist(), strict=True):
            new = rows[:, seen:k]
            # Given one array twice NumPy uses the symmetry, which pays only in a large product.
            np.matmul(new.mT, new.copy() if new[0].size * m < SMALL_PRODUCT else new, out=gram)
            gram += total
            seen, total = k, gram
        total = total.copy()
        yield group, grams
