"""Solve (G + μI)x = b for many shifts μ from one factorisation of G."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from ..workers import side_by_side
from .tridiagonal import MAX_LANCZOS_ORDER, suits_lanczos, tridiagonalise
from .unlocked import call_on_each

_DWARFED = 1e-5  # the ratio of ‖G‖ to μ below which two terms of a series give ten digits


@dataclass
class Systems:
    """N = S × B systems: the leading blocks, of S orders, of B positive semi-definite matrices G.

    The last order is m. There are others only where `can_nest` allows.
    """

    bordered: np.ndarray  # (B, m + 1, m + 1): G, with b as a row above it. Solving overwrites it.
    orders: np.ndarray  # (S,)
    mu: np.ndarray  # (N, L), rising

    @property
    def G(self) -> np.ndarray:
        return self.bordered[:, 1:, 1:]

    @property
    def b(self) -> np.ndarray:
        return self.bordered[:, :1, 1:]


@dataclass
class Solution:
    """What is known of N systems at L shifts."""

    x: np.ndarray  # (N, L, m), padded with zeros
    df: np.ndarray  # (N, L): tr G(G + μI)⁻¹
    smallest: np.ndarray  # (N, L): a lower bound on the eigenvalues of G + μI
    largest: np.ndarray  # (N,): the Frobenius norm of G, an upper bound on its eigenvalues
    inverse: tuple[np.ndarray, np.ndarray] | None = None  # V, w: (G + μI)⁻¹ = V diag(w) Vᵀ

    def inverse_form(
        self, rows: np.ndarray | None = None, chosen: slice = slice(None)
    ) -> np.ndarray:
        """aᵀ(G + μI)⁻¹a for each row a, as (N, L, rows). By default, the inverse's diagonal."""
        assert self.inverse is not None
        vectors, weights = (array[chosen] for array in self.inverse)
        rotated = vectors.copy() if rows is None else rows @ vectors
        return weights @ np.square(rotated, out=rotated).mT


def solve_shifted(stacks: list[Systems], keep_inverse: bool) -> list[Solution]:
    """One solution for each stack. Their orders must not fall."""
    # Lanczos's many short calls would only fight over Python's lock.
    threads = bool(stacks[-1].orders[-1] > MAX_LANCZOS_ORDER)
    if stacks[0].mu.shape[1] == 1:
        return side_by_side(_for_one_shift, stacks, threads)
    if keep_inverse:
        return side_by_side(_by_eigenvectors, stacks, threads)
    return _by_tridiagonals(stacks, threads)


def can_nest(count: int, order: int, shifts: int, keep_inverse: bool) -> bool:
    """Whether so many systems, up to this order, may be given as leading blocks of a few."""
    return shifts > 1 and not keep_inverse and suits_lanczos(count, order)


def _by_eigenvectors(systems: Systems) -> Solution:
    """G = V diag(e) Vᵀ, so x = V diag(1/(e + μ)) Vᵀb."""
    e, V = np.linalg.eigh(systems.G)
    inverse = 1 / (e[:, None] + systems.mu[..., None])
    return Solution(
        x=(inverse * (systems.b @ V)) @ V.mT,
        df=np.vecdot(inverse, e[:, None]),
        smallest=np.maximum(e[:, :1] + systems.mu, 0),
        largest=np.linalg.norm(e, axis=1),
        inverse=(V, inverse),
    )


def _for_one_shift(systems: Systems) -> Solution:
    """By Cholesky, if it can: G + μI = RᵀR, so its inverse is VVᵀ with V = R⁻¹."""
    G, mu, m = systems.G, systems.mu, int(systems.orders[0])
    V = G * np.tri(m).T
    V.reshape(len(V), -1)[:, :: m + 1] += mu
    if any(call_on_each("dpotrf", b"L", m, V, m)):
        return _by_eigenvectors(systems)
    call_on_each("dtrtri", b"L", b"N", m, V, m)
    trace = np.einsum("nij,nij->n", V, V)[:, None]
    largest = np.sqrt(np.einsum("nij,nij->n", G, G))
    return Solution(
        x=systems.b @ V @ V.mT,
        df=_degrees_of_freedom(systems.orders, trace, np.einsum("nii->n", G), largest, mu),
        smallest=np.maximum(1 / trace, mu),
        largest=largest,
        inverse=(V, np.ones_like(systems.b)),
    )


def _by_tridiagonals(stacks: list[Systems], threads: bool) -> list[Solution]:
    """G = QTQᵀ with T tridiagonal, so x = Q(T + μI)⁻¹Qᵀb, which is O(m²) for each shift."""
    reductions = side_by_side(
        lambda systems: tridiagonalise(systems.bordered, systems.orders), stacks, threads
    )
    mu = np.concatenate([systems.mu for systems in stacks])
    orders = np.concatenate([systems.orders.repeat(len(systems.bordered)) for systems in stacks])
    ends = accumulate((len(systems.mu) for systems in stacks), initial=0)
    places = [slice(*span) for span in pairwise(ends)]

    # Side by side, all the matrices share each step of the elimination.
    diagonal, beside = np.zeros((2, orders[-1], len(mu)))
    for T, own in zip(reductions, places, strict=True):
        m = len(T.diagonal)
        diagonal[:m, own], beside[:m, own] = T.diagonal, T.beside
    z, trace, definite = _eliminate(diagonal, beside, orders, mu)

    largest = np.sqrt(np.sum(diagonal**2, axis=0) + 2 * np.sum(beside[1:] ** 2, axis=0))
    df = _degrees_of_freedom(orders[:, None], trace, diagonal.sum(axis=0), largest, mu)
    # If round-off has made T + μI indefinite, its trace says nothing, and the bound is μ.
    smallest = np.where(definite[:, None], np.maximum(1 / trace, mu), mu)

    def solution(stack: int) -> Solution:
        T, own = reductions[stack], places[stack]
        x = T.rotate(z[: len(T.diagonal), own].transpose(1, 2, 0))
        return Solution(x, df[own], smallest[own], largest[own])

    return side_by_side(solution, range(len(stacks)), threads)


def _eliminate(
    diagonal: np.ndarray, beside: np.ndarray, orders: np.ndarray, mu: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gaussian elimination on each T + μI, from its last row up.

    It gives the solutions (m, N, L), tr (T + μI)⁻¹, and whether the least shift is enough to make
    T positive definite. That trace is the derivative in μ of log det (T + μI), and the pivots
    multiply to the determinant, so it is the sum of their slopes pivot′/pivot.
    """
    z, least_pivots = np.empty((len(diagonal), *mu.shape)), np.ones(diagonal.shape)
    trace, slopes, losses = np.zeros((3, *mu.shape))
    diagonal, negated = diagonal[..., None], -beside[..., None]
    # The orders rise, so the matrices that have a row j are those from some first one on.
    firsts = list(enumerate(np.searchsorted(orders, range(len(z)), "right").tolist()))
    for j, first in reversed(firsts):
        slope, loss, ratio = slopes[first:], losses[first:], z[j, first:]
        pivot = diagonal[j, first:].repeat(mu.shape[1], axis=1)
        pivot -= loss
        pivot += mu[first:]
        least_pivots[j, first:] = pivot[:, 0]
        slope *= loss
        slope += 1
        slope /= pivot
        trace[first:] += slope
        entry = negated[j, first:].repeat(mu.shape[1], axis=1)
        np.divide(entry, pivot, out=ratio)
        np.multiply(entry, ratio, out=loss)
    z[0] *= -1
    for j, first in firsts[1:]:
        z[j, first:] *= z[j - 1, first:]
    return z, trace, least_pivots.min(axis=0) > 0


def _degrees_of_freedom(
    m: np.ndarray, inverse_trace: np.ndarray, trace: np.ndarray, norm: np.ndarray, mu: np.ndarray
) -> np.ndarray:
    """m − μ tr (G + μI)⁻¹. Where μ dwarfs G that cancels, and its series in G/μ takes over."""
    ratio = norm[:, None] / mu
    return np.where(ratio < _DWARFED, trace[:, None] / mu - ratio**2, m - mu * inverse_trace)
