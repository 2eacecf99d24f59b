"""The SVD of X, with a rank and an accuracy that do not depend on the columns' units."""

import numpy as np
import scipy.linalg

from .factors import EPS, Factors, column_peaks
from .inputs import Array
from .threads import one_blas_thread

# An ordinary SVD loses up to this factor in accuracy to columns of unequal size.
MAX_SCALE_RATIO = 1e3
_MAX_RESIDUAL = 1e-11
_CLEAR_EIGENVALUE = 1e-12  # of a Gram matrix, as a share of its trace


def svd_factors(X: Array, mean: Array | None = None) -> Factors:
    """Factorise X, cutting the directions that round-off alone could explain.

    ``mean`` is what centring took from the columns, whose round-off X still carries.
    """
    (n, p), centred = X.shape, mean is not None
    tolerance = rank_tolerance(X)
    norms = _column_norms(X)
    inherited = np.zeros(p) if mean is None else offset_noise(mean, n)
    live = norms > inherited
    if not live.any():
        return Factors(np.empty((n, 0)), np.empty(0), np.empty((p, 0)), np.empty((0, 0)))

    scale = (norms + inherited / tolerance)[live]
    graded = scale.max() / MAX_SCALE_RATIO > scale.min()
    if not graded:
        scale[:] = scale.max()
    equilibrated = X.compress(live, axis=1)
    equilibrated /= scale
    if graded and _rows_are_independent(equilibrated, centred):
        # There is nothing to cut, so any basis of the column space will do.
        U = scipy.linalg.helmert(n).T if centred else np.eye(n)
        s, Vt, blur = np.ones(n - centred), U.T @ equilibrated, np.zeros(n - centred)
    else:
        U, s, Vt = _lapack_svd(equilibrated)
        cut = tolerance * max(s[0], 1.0)
        rank = min(np.count_nonzero(s > cut), n - centred)
        U, s, Vt, blur = U[:, :rank], s[:rank], Vt[:rank], cut / s[:rank]
        if centred:
            U -= U.mean(axis=0)  # round-off tilts the weak directions towards the constant vector
    del equilibrated

    if graded and len(s):
        Vt *= s[:, None] * scale
        rotation, s, Vt = graded_svd(Vt, tolerance * scale)
        U, blur = U @ rotation, rotation.T * blur
    else:
        s, blur = s * scale[0], np.diag(blur)
    V = np.zeros((p, len(s)))
    V[live] = Vt.T
    return Factors(U, s, V, blur)


def rank_tolerance(X: Array) -> float:
    """The share of the largest singular value that round-off alone can reach."""
    return EPS * max(*X.shape, 32)


def offset_noise(mean: Array, n: int) -> Array:
    """A bound on the norm of the round-off that each column had before it was centred."""
    return EPS * np.abs(mean) * (np.sqrt(n) + np.sqrt(len(mean)))


def _rows_are_independent(A: Array, centred: bool) -> bool:
    """Whether they clearly are, centring aside. The columns' norms are at most 1."""
    n, p = A.shape
    if n - centred > p:
        return False
    gram = A @ A.T + centred / n
    gram[np.diag_indices(n)] -= _CLEAR_EIGENVALUE * p
    try:
        np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        return False
    return True


def _column_norms(X: Array) -> Array:
    peak = column_peaks(X)
    bounded = X / np.where(peak > 0, peak, 1.0)
    return peak * np.sqrt(np.einsum("ij,ij->j", bounded, bounded))


def _lapack_svd(A: Array) -> tuple[Array, Array, Array]:
    if A.shape[0] < A.shape[1]:  # LAPACK is quicker on the tall transpose
        V, s, Ut = _lapack_svd(A.T)
        return Ut.T, s, V.T
    try:
        return np.linalg.svd(A, full_matrices=False)
    except np.linalg.LinAlgError:
        return _gesvd(A)


@one_blas_thread()
def _gesvd(A: Array) -> tuple[Array, Array, Array]:
    return scipy.linalg.svd(A, full_matrices=False, check_finite=False, lapack_driver="gesvd")


def graded_svd(B: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The SVD of a matrix of full row rank, accurate however its columns are scaled.

    After a pivoted QR the entries fall from the top left corner, and QR iteration (gesvd) then
    finds even the smallest singular triples accurately. The quicker gesdd often does, and is kept
    if it has.
    """
    Q, R = _denoised_qr(B, noise)
    order = np.argsort(-np.abs(R).max(axis=0))
    R = R[:, order]
    V, s, Ut = _lapack_svd(R.T)
    if (np.abs(R @ V - Ut.T * s) >= _MAX_RESIDUAL * s).any():
        V, s, Ut = _gesvd(R.T)
    return Q @ Ut.T, s, V[np.argsort(order)].T


@one_blas_thread()
def _denoised_qr(B: Array, noise: Array) -> tuple[Array, Array]:
    """B = QR, largest columns first, ending each column once the rest of it is below its noise.

    Otherwise the round-off between two copies of a large column would pass for a cheap way to
    fit what a small column explains, and the minimum-norm fit would use it.
    """
    Q, R, order = scipy.linalg.qr(B, mode="economic", pivoting=True, check_finite=False)
    remainder = np.cumsum((R / noise[order])[::-1] ** 2, axis=0)[::-1]
    R[remainder <= 1] = 0.0
    sound = int(np.cumprod(R.diagonal() != 0).sum())
    R = R[:, np.argsort(order)]
    if not R[sound:].any():
        return Q[:, :sound], R[:sound]
    # A pivot was round-off, so the smaller columns after it are factorised again.
    Q_rest, R_rest = _denoised_qr(R[sound:], noise)
    return np.hstack([Q[:, :sound], Q[:, sound:] @ Q_rest]), np.vstack([R[:sound], R_rest])
