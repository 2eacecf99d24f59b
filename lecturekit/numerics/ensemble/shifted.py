"""Solve (G + μI)x = b for many shifts μ from one factorisation of G."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from .tridiagonal import spans, tridiagonalise

_AMPLE_SHIFT = 1e6  # below this ratio of ‖G‖ to μ, no better bound than μ is worth finding


@dataclass
class Systems:
    """N positive semi-definite m × m matrices G, each with a vector b and L rising shifts."""

    bordered: np.ndarray  # (N, m + 1, m + 1): G, with b as a row above it. Solving overwrites it.
    mu: np.ndarray  # (N, L)

    @property
    def G(self) -> np.ndarray:
        return self.bordered[:, 1:, 1:]

    @property
    def b(self) -> np.ndarray:
        return self.bordered[:, :1, 1:]


@dataclass
class Solution:
    """What is known of N systems at L shifts."""

    x: np.ndarray  # (N, L, m)
    df: np.ndarray  # (N, L): tr G(G + μI)⁻¹
    smallest: np.ndarray  # (N, L): a lower bound on the eigenvalues of G + μI
    largest: np.ndarray  # (N,): the Frobenius norm of G, an upper bound on its eigenvalues
    spectrum: tuple[np.ndarray, np.ndarray] | None = None  # V, w: (G + μI)⁻¹ = V diag(w) Vᵀ

    def inverse_form(
        self, rows: np.ndarray | None = None, chosen: slice = slice(None)
    ) -> np.ndarray:
        """aᵀ(G + μI)⁻¹a for each row a, as (N, L, rows). By default, the inverse's diagonal."""
        assert self.spectrum is not None
        vectors, inverse = (array[chosen] for array in self.spectrum)
        rotated = vectors.copy() if rows is None else rows @ vectors
        return inverse @ np.square(rotated, out=rotated).mT


def solve_shifted(stacks: list[Systems], keep_spectrum: bool) -> list[Solution]:
    """One solution for each stack. Their orders m must not fall."""
    if stacks[0].mu.shape[1] == 1:
        with suppress(np.linalg.LinAlgError):
            return [_by_cholesky(systems) for systems in stacks]
    if keep_spectrum:
        return [_by_eigenvectors(systems) for systems in stacks]
    return _by_tridiagonals(stacks)


def _frobenius(G: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("nij,nij->n", G, G))


def _by_eigenvectors(systems: Systems) -> Solution:
    """G = V diag(e) Vᵀ, so x = V diag(1/(e + μ)) Vᵀb."""
    e, V = np.linalg.eigh(systems.G)
    inverse = 1 / (e[:, None] + systems.mu[..., None])
    return Solution(
        x=(inverse * (systems.b @ V)) @ V.mT,
        df=np.vecdot(inverse, e[:, None]),
        smallest=np.maximum(e[:, :1] + systems.mu, 0),
        largest=np.linalg.norm(e, axis=1),
        spectrum=(V, inverse),
    )


def _by_cholesky(systems: Systems) -> Solution:
    """For one shift: G + μI = LLᵀ, so its inverse is VVᵀ with V = L⁻ᵀ."""
    G, b, mu = systems.G, systems.b, systems.mu
    factors = np.linalg.cholesky(G + mu[..., None] * np.eye(G.shape[1]))
    V = np.stack([lapack.dtrtri(L.T)[0] for L in factors])
    inverse = V @ V.mT
    return Solution(
        x=b @ V @ V.mT,
        df=np.einsum("nij,nij->n", inverse, G)[:, None],
        smallest=np.maximum(1 / _frobenius(inverse)[:, None], mu),
        largest=_frobenius(G),
        spectrum=(V, np.ones_like(b)),
    )


def _by_tridiagonals(stacks: list[Systems]) -> list[Solution]:
    """G = QTQᵀ with T tridiagonal, so x = Q(T + μI)⁻¹Qᵀb, which is O(m²) for each shift."""
    reductions = tridiagonalise([systems.bordered for systems in stacks])
    mu = np.concatenate([systems.mu for systems in stacks])
    places = spans(len(systems.mu) for systems in stacks)

    # Side by side, all the matrices share each step of the elimination.
    diagonal, beside = np.zeros((2, len(reductions[-1].diagonal), len(mu)))
    orders = np.empty(len(mu))
    for T, own in zip(reductions, places, strict=True):
        orders[own] = m = len(T.diagonal)
        diagonal[:m, own], beside[:m, own] = T.diagonal, T.beside
    z, df, pivots = _eliminate(diagonal, beside, orders, mu)

    largest = np.sqrt(np.sum(diagonal**2, axis=0) + 2 * np.sum(beside[1:] ** 2, axis=0))
    smallest = mu
    if not (largest < _AMPLE_SHIFT * mu[:, 0]).all():
        smallest = np.maximum(mu, _smallest_eigenvalue(beside, pivots)[:, None])
    z = z.transpose(1, 2, 0)
    return [
        Solution(T.rotate(z[own, :, : len(T.diagonal)]), df[own], smallest[own], largest[own])
        for T, own in zip(reductions, places, strict=True)
    ]


def _eliminate(
    diagonal: np.ndarray, beside: np.ndarray, orders: np.ndarray, mu: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gaussian elimination on each T + μI, from its last row up.

    It gives the solutions (m, N, L), the degrees of freedom (N, L), and the pivots at the first
    shift (m, N). The pivots multiply to the determinant, so tr (T + μI)⁻¹ is the sum of the
    derivatives of their logarithms in μ, and a row's share of df is 1 − μ pivot′/pivot.
    """
    z, pivots = np.empty((len(diagonal), *mu.shape)), np.full(diagonal.shape, np.inf)
    df, shares, losses = np.zeros((3, *mu.shape))
    # The orders rise, so the matrices that have a row j are those from some first one on.
    firsts = list(enumerate(np.searchsorted(orders, range(len(z)), "right").tolist()))
    for j, first in reversed(firsts):
        share, loss, ratio = shares[first:], losses[first:], z[j, first:]
        left = diagonal[j, first:, None] - loss
        pivot = left + mu[first:]
        pivots[j, first:] = pivot[:, 0]
        share -= 1  # in place, share = (left − loss × (1 − the share of the row below))/pivot
        share *= loss
        share += left
        share /= pivot
        df[first:] += share
        entry = np.repeat(-beside[j, first:, None], mu.shape[1], axis=1)
        np.divide(entry, pivot, out=ratio)
        np.multiply(entry, ratio, out=loss)
    z[0] *= -1
    for j, first in firsts[1:]:
        z[j, first:] *= z[j - 1, first:]
    return z, df, pivots


def _smallest_eigenvalue(beside: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """A lower bound for T + μI: 1 over the trace of its inverse, if it is positive definite."""
    inverse = 1 / pivots
    for (previous, entry), ratio in zip(pairwise(inverse), (beside / pivots)[1:] ** 2, strict=True):
        entry += ratio * previous
    return np.where((pivots > 0).all(axis=0), 1 / inverse.sum(axis=0), 0)
