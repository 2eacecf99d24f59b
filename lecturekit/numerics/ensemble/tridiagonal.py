"""G = QTQᵀ, with T tridiagonal and Q orthogonal, such that a given b lies along Q's first column.

This is the first step of an eigendecomposition, and a fifth of its work. The input is a list of
stacks of bordered matrices, of shape (N, m + 1, m + 1): G, with b in a row above it.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..factors import EPS
from .unlocked import call_on_each

# Given this many matrices this small, NumPy on all at once beats LAPACK on each in turn.
MIN_LANCZOS_MATRICES = 50
MAX_LANCZOS_ORDER = 40

_BREAKDOWN = 1e-12
_TINY = 1e-300
# These must have nothing to do with the data, so their seed is not one that people use.
_ARBITRARY = np.random.default_rng(8_675_941).normal(size=(MAX_LANCZOS_ORDER, MAX_LANCZOS_ORDER))

_BLOCK = 8  # reflections that LAPACK handles at once
_MIN_BLOCKED_ORDER = 64
_BLOCK_WORK = 65 * 64  # what LAPACK sets aside before it will apply them in blocks


class Tridiagonal(NamedTuple):
    """The reductions of one stack."""

    diagonal: np.ndarray  # (m, N)
    beside: np.ndarray  # (m, N): ±‖b‖, then the entry to the left of each later diagonal one
    rotate: Callable[[np.ndarray], np.ndarray]  # takes rows z, of shape (N, L, m), to rows Qz


def tridiagonalise(stacks: list[np.ndarray]) -> list[Tridiagonal]:
    """Reduce stacks of rising order, each by the quicker method. They may be overwritten."""
    small = [A for A in stacks if A.shape[1] - 1 <= MAX_LANCZOS_ORDER]
    rows = sum(len(A) * A.shape[1] for A in small)
    if not small or rows < MIN_LANCZOS_MATRICES * small[-1].shape[1]:
        return [_by_reflections(A) for A in stacks]
    return _by_lanczos(small) + [_by_reflections(A) for A in stacks[len(small) :]]


def spans(lengths: Iterable[int]) -> list[slice]:
    """Where pieces of these lengths lie, once they are joined."""
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def _by_reflections(bordered: np.ndarray) -> Tridiagonal:
    """LAPACK's Householder reduction. Its first reflection turns b onto the first axis."""
    A = np.ascontiguousarray(bordered, float)
    N, order, _ = A.shape
    d, e, weights = np.empty((3, N, order))
    call_on_each("dsytrd", b"L", order, A, order, d, e, weights, work=_BLOCK * order)

    def rotate(z: np.ndarray) -> np.ndarray:
        wanted = z.shape[1]
        L = wanted + -wanted % 8  # whole vector registers are quicker
        x = np.zeros((N, order, L))
        x[:, 1:, :wanted] = z.mT
        work = _BLOCK * L + _BLOCK_WORK if order > _MIN_BLOCKED_ORDER else L
        call_on_each("dormtr", b"R", b"L", b"T", L, order, A, order, weights, x, L, work=work)
        return x[:, 1:, :wanted].mT

    return Tridiagonal(d.T[1:], e.T[:-1], rotate)


def _by_lanczos(stacks: list[np.ndarray]) -> list[Tridiagonal]:
    """Pad the matrices to one order, so that each NumPy call serves them all."""
    orders = np.repeat([A.shape[1] - 1 for A in stacks], [len(A) for A in stacks])
    blocks = [(own, slice(orders[own.start])) for own in spans(map(len, stacks))]
    G, b = np.zeros((len(orders), orders[-1], orders[-1])), np.zeros((len(orders), orders[-1]))
    for A, (own, m) in zip(stacks, blocks, strict=True):
        G[own, m, m], b[own, m] = A[:, 1:, 1:], A[:, 0, 1:]

    # At unit size, no square overflows or underflows.
    G_size, b_size = np.abs(np.einsum("nii->n", G)) + _TINY, np.abs(b).max(axis=1) + _TINY
    G *= 1 / G_size[:, None, None]
    diagonal, beside, Q = _lanczos(G, b / b_size[:, None], orders)
    diagonal *= G_size
    beside[0] *= b_size
    beside[1:] *= G_size
    return [
        Tridiagonal(diagonal[m, own], beside[m, own], partial(_combine, Q[own, m, m]))
        for own, m in blocks
    ]


def _lanczos(G: np.ndarray, b: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, ...]:
    """Orthonormalise b, Gb, G²b, …. That gives T, and the columns of Q, here stored as rows."""
    N, m = b.shape
    Q, T = np.zeros((N, m + 1, m)), np.zeros((m, N, 1, 2))
    w = b[:, None]
    for j, done in enumerate(np.searchsorted(orders, range(m), "right").tolist()):
        w, vectors, row = w[done - N :], Q[done:, : j + 2], T[j, done:]
        if j:  # round-off leaves traces of earlier vectors, which would grow
            _remove(vectors[:, 1:-1], w)
        length = np.sqrt(np.vecdot(w, w))
        if length.min() < _BREAKDOWN:
            # The sequence has run out. A nudge the size of round-off finds a new direction.
            spent = length[:, 0] < _BREAKDOWN
            nudge = EPS * _ARBITRARY[j, :m] * (np.arange(m) < orders[done:][spent, None, None])
            earlier = vectors[spent, :-1]
            w[spent] = _remove(earlier, _remove(earlier, w[spent] + nudge))
            length = np.sqrt(np.vecdot(w, w))
        q = np.multiply(w, 1 / length[..., None], out=vectors[:, -1:])
        w = q @ G[done:]
        row[..., 0], row[..., 1] = length, np.vecdot(w, q)
        w -= row @ vectors[:, -2:]
    return T[..., 0, 1], T[..., 0, 0], Q[:, 1:]


def _remove(vectors: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Take from w, in place, its parts along these orthonormal rows."""
    w -= (w @ vectors.mT) @ vectors
    return w


def _combine(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ vectors
