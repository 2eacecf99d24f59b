"""Cholesky factors of single matrices, for the routes at λ = 0."""

import numpy as np
from scipy.linalg import lapack

from .unlocked import call_on_each

_ILL_CONDITION = 1e6  # a subsample's is higher, and would often pass MAX_CONDITION


def leading_cholesky(gram: np.ndarray) -> np.ndarray:
    """R with RᵀR the largest leading block that has such a factor. Ignore its lower triangle."""
    R = np.array(gram, float, order="C")
    if not len(R):
        return R
    (failed_at,) = call_on_each("dpotrf", b"L", len(R), R[None], len(R))
    return leading_cholesky(gram[: failed_at - 1, : failed_at - 1]) if failed_at else R


def is_ill_conditioned(gram: np.ndarray) -> bool:
    """Whether the Gram matrices of subsamples are likely to be too ill-conditioned to use."""
    R = leading_cholesky(gram)
    return len(R) < len(gram) or gram.max() > _ILL_CONDITION * smallest_eigenvalue(R)


def smallest_eigenvalue(R: np.ndarray) -> float:
    """LAPACK's estimate of 1/‖(RᵀR)⁻¹‖₁, a little below the smallest eigenvalue of RᵀR."""
    # The estimate can overlook two nearly equal rows, but their pivot gives them away.
    return min(lapack.dpocon(R.T, 1.0, uplo="L")[0], R.diagonal().min() ** 2)
