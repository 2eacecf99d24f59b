"""The SVD by way of the smaller Gram matrix: fast, but it squares the condition number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .factors import EPS, Factors, Filters, column_peaks
from .inputs import Array
from .svd import graded_svd, offset_noise, rank_tolerance

# The relative error is at most about EPS times the condition number of Gram + nλ.
MAX_CONDITION = 1e7
_MAX_ONE_PASS_CONDITION = 1e5
_MAX_TWO_PASS_CONDITION = 1e13


@dataclass
class PrimalFactors(Factors):
    """From XᵀX, with U = XW left implicit."""

    X: Array
    W: Array
    s: Array
    V: Array
    sensitivity: Array  # row i's leverage is uncertain by EPS Σ sensitivity[j] U[i, j]²
    least_lam: float = 0.0

    def left_rows(self, rows: slice) -> Array:
        return self.X[rows] @ self.W

    def coordinates(self, y: Array) -> Array:
        # One step of iterative refinement wins back the digits that XᵀX lost in the least fit.
        z = y @ self.X @ self.W
        fitted = Filters(self.s, len(y), self.least_lam).kept * z
        return fitted + (y - self.combine_left(fitted)) @ self.X @ self.W

    def combine_left(self, weights: Array) -> Array:
        return weights @ self.W.T @ self.X.T


@dataclass
class DualFactors(Factors):
    """From XXᵀ, with V = XᵀU/s left implicit."""

    X: Array
    U: Array
    s: Array
    uncertainty: float = 0.0

    @cached_property
    def V(self) -> Array:  # type: ignore[override]
        return self.X.T @ (self.U / self.s)

    def blur(self, rows: NDArray[np.intp]) -> Array:
        return self.uncertainty * np.linalg.norm(self.U[rows] * (self.s.min() / self.s), axis=1)

    def combine_right(self, weights: Array) -> Array:
        return self.combine_left(weights / self.s) @ self.X


def gram_factors(X: Array, mean: Array | None, least_lam: float) -> Factors | None:
    """Factors that are accurate for λ ≥ ``least_lam``, or None if the spectrum rules that out.

    ``mean`` is what centring took from the columns, if they were centred.
    """
    n, p = X.shape
    centred = mean is not None
    dual = n - centred <= p
    with np.errstate(all="ignore"):
        gram = X @ X.T if dual else X.T @ X
        if not 1e-100 < gram.trace() < 1e100:
            return None
    noise = np.zeros(p) if mean is None else offset_noise(mean, n)
    try:
        if dual:
            return _dual(X, gram, noise, least_lam, centred)
        return _primal(X, gram, noise, least_lam) or _equilibrated_primal(X, gram, noise)
    except np.linalg.LinAlgError:
        return None


def _dual(X: Array, gram: Array, noise: Array, least_lam: float, centred: bool) -> Factors | None:
    n = len(X)
    if centred:
        # Give the constant vector a negative eigenvalue, so that it sorts first and can be dropped.
        gram -= gram.trace() / n**2
    squares, U = np.linalg.eigh(gram)
    squares, U = squares[centred:], U[:, centred:]
    s = _roots_if_safe(squares, n * least_lam, noise)
    return _dual_of_lower_rank(X, squares, U, noise) if s is None else DualFactors(X, U, s)


def _dual_of_lower_rank(X: Array, squares: Array, U: Array, noise: Array) -> Factors | None:
    """Drop the eigenvalues that are 0 because rows repeat or depend on others, if X confirms it."""
    tolerance = rank_tolerance(X)
    zeros = np.count_nonzero(squares < tolerance * squares[-1])
    null, U = U[:, :zeros], U[:, zeros:]
    s = _roots_if_safe(squares[zeros:], 0.0, noise) if 0 < zeros < len(squares) else None
    if s is None:
        return None
    # Squaring has tilted the two subspaces towards each other. X itself shows by how much.
    tilt = null.T @ X @ X.T @ U / s**2
    null, U = null - U @ tilt.T, U + null @ tilt
    peaks = column_peaks(X)
    if np.linalg.norm(null.T @ X / np.where(peaks > 0, peaks, 1.0)) > tolerance:
        return None
    return DualFactors(X, U, s, tolerance * s[-1] / s[0])


def _primal(X: Array, gram: Array, noise: Array, least_lam: float) -> Factors | None:
    penalty = len(X) * least_lam
    if gram.diagonal().min() + penalty < gram.diagonal().max() / MAX_CONDITION:
        return None
    squares, V = np.linalg.eigh(gram)
    s = _roots_if_safe(squares, penalty, noise)
    if s is None:
        return None
    sensitivity = (s[-1] * Filters(s, len(X), least_lam).gain) ** 2
    return PrimalFactors(X, V / s, s, V, sensitivity, least_lam)


def _equilibrated_primal(X: Array, gram: Array, noise: Array) -> Factors | None:
    """Write X = QB with Q = XW orthonormal, whatever the columns' units, then factorise B."""
    scale = np.sqrt(gram.diagonal())
    if scale.min() < 1e-100:
        return None
    squares, E = np.linalg.eigh(gram / scale / scale[:, None])
    roots = _roots_if_safe(squares, 0.0, noise / scale, _MAX_TWO_PASS_CONDITION)
    if roots is None:
        return None
    W, B = E / roots / scale[:, None], roots[:, None] * E.T * scale
    condition = squares[-1] / squares[0]
    if condition > _MAX_ONE_PASS_CONDITION:
        # Q is only roughly orthonormal, but its own Gram matrix is well-conditioned and mends that.
        blocks = (rows @ W for rows in np.array_split(X, 8))
        L = np.linalg.cholesky(sum(Q.T @ Q for Q in blocks))
        W, B, condition = np.linalg.solve(L, W.T).T, L.T @ B, np.sqrt(condition)
    rotation, s, Vt = graded_svd(B, EPS * scale)
    return PrimalFactors(X, W @ rotation, s, Vt.T, np.full(len(s), condition))


def _roots_if_safe(
    squares: Array, penalty: float, noise: Array, limit: float = MAX_CONDITION
) -> Array | None:
    """The singular values, if the least of them or the penalty stands clear of round-off."""
    smallest = max(squares[0], 0.0) + penalty
    if smallest < squares[-1] / limit or np.sqrt(smallest * EPS) < noise.max():
        return None
    return np.sqrt(np.maximum(squares, EPS**2 * squares[-1]))
