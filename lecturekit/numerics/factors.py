"""The thin SVD X = U diag(s) Vᵀ, in the form that every ridge formula uses."""

import numpy as np
from numpy.typing import NDArray

from .inputs import Array

EPS = float(np.finfo(np.float64).eps)

# Linux's allocator keeps freed memory only up to the size of the largest array freed so far. After
# this one, temporaries reuse it. Fresh pages would cost more than the arithmetic done on them.
np.empty(2**21)


def centre(A: Array) -> tuple[Array, Array]:
    """A centred copy of A, and the mean of its rows.

    Subtracting a row first is exact for a constant column and for a large offset.
    """
    centred = A - A[0]
    shift = np.full(len(A), 1 / len(A)) @ centred
    centred -= shift
    return centred, A[0] + shift


def column_peaks(A: Array) -> Array:
    """The largest absolute value in each column, found without a copy of A."""
    return np.maximum(A.max(axis=0), -A.min(axis=0))


class Factors:
    """X = U diag(s) Vᵀ with s > 0. Subclasses leave the larger of U and V implicit."""

    # The factors describe ridge at this λ and above, and need not do so below it.
    least_lam = 0.0
    # The relative error that X's conditioning, its units aside, may leave in any fit to it.
    uncertainty = 0.0

    def __init__(self, U: Array, s: Array, V: Array, blur: Array) -> None:
        self.U, self.s, self.V = U, s, V
        self._blur = blur
        self.uncertainty = np.abs(blur).max(initial=0.0)

    def left_rows(self, rows: slice) -> Array:
        """U[rows]."""
        return self.U[rows]

    def coordinates(self, y: Array) -> Array:
        """Uᵀy."""
        return y @ self.U

    def combine_left(self, weights: Array) -> Array:
        """Σ weights[j] u_j."""
        return weights @ self.U.T

    def combine_right(self, weights: Array) -> Array:
        """Σ weights[j] v_j."""
        return weights @ self.V.T

    def blur(self, rows: NDArray[np.intp]) -> Array:
        """How far round-off in X could move these unit vectors off its column space."""
        return np.linalg.norm(self.U[rows] @ self._blur, axis=1)


class Filters:
    """What ridge on n rows does to each singular direction: arrays of shape (..., rank).

    No singular value is squared, so nothing overflows before the answer does.
    """

    def __init__(self, s: Array, n: int, lam: Array | float) -> None:
        root_penalty = np.sqrt(n) * np.sqrt(lam)[..., None]
        self._length = np.hypot(s, root_penalty)
        cosine = s / self._length
        self.kept = cosine**2  # s²/(s² + nλ)
        self.lost = (root_penalty / self._length) ** 2  # nλ/(s² + nλ)
        self.gain = cosine / self._length  # s/(s² + nλ)

    def relative_loss(self) -> Array:
        """``lost`` over its largest entry, which keeps a limit as λ → 0."""
        return (self._length.min(axis=-1, keepdims=True, initial=np.inf) / self._length) ** 2
