"""Both tridiagonal reductions, and the solutions built on them, against dense algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lecturekit.numerics.ensemble import tridiagonal
from lecturekit.numerics.ensemble.shifted import Systems, solve_shifted
from lecturekit.numerics.ensemble.unlocked import call_on_each

SPECTRA = {
    "spread": lambda m: np.linspace(1, 4, m),
    "decaying": lambda m: np.logspace(0, -18, m),
    "two values": lambda m: 1.0 + np.arange(m) % 2,
    "low rank": lambda m: 1.0 * (np.arange(m) < 2),
    "zero": np.zeros,
}
counts = st.sampled_from([1, tridiagonal.MIN_LANCZOS_MATRICES])
orders = st.lists(st.sampled_from([1, 2, 7, 48, 49, 70]), min_size=1, max_size=3).map(sorted)


def bordered(rng, count, m, spectrum, rotate=True, b_size=1.0):
    V = np.linalg.qr(rng.normal(size=(count, m, m)))[0] if rotate else np.eye(m)[None]
    A = np.zeros((count, m + 1, m + 1))
    A[:, 1:, 1:] = V * SPECTRA[spectrum](m) @ V.mT
    A[:, 0, 1:] = b_size * rng.normal(size=(count, m))
    return A


@given(
    counts,
    orders,
    st.sampled_from(list(SPECTRA)),
    st.booleans(),
    st.sampled_from([0, 1e-200, 1, 1e200]),
    st.sampled_from([1e-100, 1, 1e100]),
)
def test_the_reduction_is_orthogonal_and_restores_the_system(
    count, orders, spectrum, rotate, b_size, G_size
):
    rng = np.random.default_rng(0)
    stacks = [bordered(rng, count, m, spectrum, rotate, b_size) for m in orders]
    for A in stacks:
        A[:, 1:] *= G_size
    reductions = [tridiagonal.tridiagonalise(A.copy(), np.array([len(A.T) - 1])) for A in stacks]
    for A, m, (diagonal, beside, apply) in zip(stacks, orders, reductions, strict=True):
        identity = np.tile(np.eye(m), (count, 1, 1))
        Q = apply(identity).mT
        upper = beside.T[:, None] * np.eye(m, k=1)
        T = diagonal.T[:, None] * np.eye(m) + upper + upper.mT
        assert_allclose(Q.mT @ Q, identity, atol=1e-14)
        assert_allclose(Q @ T @ Q.mT, A[:, 1:, 1:], atol=5e-14 * G_size)
        assert_allclose(beside[0, :, None] * Q[..., 0], A[:, 0, 1:], atol=1e-13 * b_size + 1e-300)


@given(counts, orders, st.sampled_from(list(SPECTRA)), st.booleans(), st.integers(0, 3))
def test_solutions_and_their_bounds(count, orders, spectrum, keep_inverse, first):
    rng = np.random.default_rng(0)
    mu = np.array([1e-6, 1, 1e5, 1e14])[first:] * rng.uniform(1, 2, (count, 1))
    stacks = [bordered(rng, count, m, spectrum) for m in orders]
    systems = [Systems(A.copy(), np.array([m]), mu) for A, m in zip(stacks, orders, strict=True)]
    solutions = solve_shifted(systems, keep_inverse)
    for A, m, found in zip(stacks, orders, solutions, strict=True):
        shifted = A[:, None, 1:, 1:] + mu[..., None, None] * np.eye(m)
        x = np.linalg.solve(shifted, A[:, None, 0, 1:, None])[..., 0]
        e = SPECTRA[spectrum](m)
        assert (np.linalg.norm(found.x - x, axis=2) <= 1e-8 * np.linalg.norm(x, axis=2)).all()
        assert_allclose(found.df, np.sum(e / (e + mu[..., None]), axis=2), rtol=1e-8, atol=1e-200)
        assert (0.999 * mu <= found.smallest).all()
        assert (found.smallest <= 1.001 * (e.min() + mu)).all()
        assert_allclose(found.largest, np.linalg.norm(e), atol=1e-200)


@given(st.sampled_from(list(SPECTRA)), st.booleans())
def test_leading_blocks_are_solved_as_if_each_stood_alone(spectrum, rotate):
    orders, count = np.array([1, 2, 5, 6, 20]), 10
    A = bordered(np.random.default_rng(0), count, 20, spectrum, rotate)
    mu = orders.repeat(count)[:, None] * np.array([1e-4, 1])
    (found,) = solve_shifted([Systems(A.copy(), orders, mu)], keep_inverse=False)
    for system, shift in np.ndindex(mu.shape):
        m, matrix = orders[system // count], A[system % count]
        G, b = matrix[1 : m + 1, 1 : m + 1], matrix[0, 1 : m + 1]
        inverse = np.linalg.inv(G + mu[system, shift] * np.eye(m))
        assert_allclose(found.x[system, shift], np.pad(inverse @ b, (0, 20 - m)), atol=1e-7)
        assert_allclose(found.df[system, shift], np.trace(G @ inverse), atol=1e-10)


def test_lapack_reports_on_each_matrix_and_writes_only_to_whole_arrays():
    stack = np.array([np.diag([4.0, 9.0]), np.diag([4.0, -1.0]), np.eye(2)])
    assert call_on_each("dpotrf", b"L", 2, stack, 2) == [0, 2, 0]
    assert_allclose(stack[0], np.diag([2, 3]))
    with pytest.raises(TypeError, match="contiguous"):
        call_on_each("dpotrf", b"L", 2, stack[::2], 2)
