"""The route for penalties: one factorisation of a Gram matrix per member and size.

Many members and sizes are solved together, so that small problems do not spend their time in
Python. The Gram matrix is shifted by μ = kλ.
"""

from collections.abc import Iterator

import numpy as np

from ..gram import MAX_CONDITION
from .design import Design, Fits
from .grams import growing_grams
from .shifted import Solution, Systems, solve_shifted

# Sizes are solved together until their matrices have about this many numbers.
GROUP_NUMBERS = 2**21


def fit_penalised(design: Design, fits: Fits) -> None:
    """Fill in the fits whose shifted Gram matrix is well conditioned."""
    group: list[_Dual | _Primal] = []
    for problem in _problems(design, fits.order):
        group.append(problem)
        full = sum(waiting.systems.bordered.size for waiting in group) > GROUP_NUMBERS
        if full or problem.sizes.stop == len(design.sizes):
            group.sort(key=lambda waiting: waiting.systems.bordered.shape[1])
            stacks = [waiting.systems for waiting in group]
            solutions = solve_shifted(stacks, keep_spectrum=fits.loo_shift is not None)
            for waiting, solution in zip(group, solutions, strict=True):
                waiting.record(solution, fits)
            group.clear()


def _problems(design: Design, order: np.ndarray) -> Iterator["_Dual | _Primal"]:
    X, y = design.X[order], design.y[order]
    if design.dual_count:
        kernel = np.stack([design.kernel(rows[: design.dual_rows]) for rows in order])
        for size in range(design.dual_count):
            yield _Dual(design, size, X, y, kernel)
    if design.dual_count < len(design.sizes):
        rows = np.concatenate([y[..., None], X], axis=2)  # so that Xᵀy borders XᵀX
        del X
        for sizes, bordered in growing_grams(rows, design.sizes, design.dual_count):
            yield _Primal(design, sizes, rows, bordered)


class _Dual:
    """One size k ≤ p: β = Xᵀα with (K + μ)α = y, where K = XXᵀ is k × k."""

    def __init__(
        self, design: Design, size: int, X: np.ndarray, y: np.ndarray, kernel: np.ndarray
    ) -> None:
        k = design.sizes[size]
        self.sizes, self.X, self.centred = slice(size, size + 1), X[:, :k], design.fit_intercept
        self.mu = k * design.lams
        self.systems = Systems(np.zeros((len(X), k + 1, k + 1)), self.mu[None].repeat(len(X), 0))
        K, b = self.systems.G, self.systems.b
        K[:], b[:] = kernel[:, :k, :k], y[:, None, :k]
        self.removed = 0.0  # the norm of what centring takes from K, whose round-off stays
        if self.centred:
            # Centring gives the constant vector eigenvalue 0. Lift it to c, and take it out later.
            self.c = np.einsum("bii->b", K)[:, None] / k
            weights = np.full(k, 1 / k)
            means = K @ weights
            mean = means @ weights
            self.removed = k * mean
            means -= (mean[:, None] + self.c / k) / 2
            K -= means[:, None, :]
            K -= means[:, :, None]
            b -= (b @ weights)[..., None]

    def record(self, solution: Solution, fits: Fits) -> None:
        size, k, mu = self.sizes.start, self.X.shape[1], self.mu
        alpha, df = solution.x, solution.df
        if self.centred:
            alpha = alpha - alpha @ np.full((k, 1), 1 / k)
            df = df + mu / (self.c + mu)
        np.matmul(alpha, self.X, out=fits.coef[:, size])
        fits.df[:, size] = df
        margin = MAX_CONDITION * solution.smallest

        if fits.loo_shift is not None:
            # Row i's residual is μα_i, and its leave-one-out residual α_i / ((K + μ)⁻¹)_ii.
            diagonal = solution.inverse_form()
            if self.centred:
                diagonal -= 1 / (k * (self.c + mu))[..., None]
            fits.loo_shift[:, :k, size] = (alpha / diagonal - mu[:, None] * alpha).mT
            # A small diagonal entry magnifies the error in α.
            margin *= np.sqrt(solution.smallest * diagonal.min(axis=2))
        fits.solved[:, size] = (solution.largest + self.removed)[:, None] < margin


class _Primal:
    """Several sizes k > p: (G + μ)β = Xᵀy, where G = XᵀX is p × p. ``rows`` hold y, then X."""

    def __init__(
        self, design: Design, sizes: slice, rows: np.ndarray, bordered: np.ndarray
    ) -> None:
        self.sizes, self.rows, self.centred = sizes, rows, design.fit_intercept
        k = self.k = design.sizes[sizes]
        self.removed = 0.0
        if self.centred:
            weights = (np.arange(k[-1]) < k[:, None]) / k[:, None]
            self.means = (weights @ rows[:, : k[-1]]).swapaxes(0, 1)
            sums = self.means * k[:, None, None]
            bordered -= np.einsum("sbi,sbj->sbij", sums, self.means)
            self.removed = np.vecdot(sums[..., 1:], self.means[..., 1:]).ravel()
        mu = k.repeat(len(rows))[:, None] * design.lams
        self.systems = Systems(bordered.reshape(-1, *bordered.shape[2:]), mu)

    def record(self, solution: Solution, fits: Fits) -> None:
        B = len(self.rows)

        def by_member(values: np.ndarray) -> np.ndarray:
            return values.reshape(-1, B, *values.shape[1:]).swapaxes(0, 1)

        fits.coef[:, self.sizes] = by_member(solution.x)
        fits.df[:, self.sizes] = by_member(solution.df) + self.centred
        margin = MAX_CONDITION * solution.smallest

        if fits.loo_shift is not None:
            for step, k in enumerate(self.k):
                own, rows = slice(step * B, (step + 1) * B), self.rows[:, :k]
                if self.centred:
                    rows = rows - self.means[step, :, None]
                X, y = rows[..., 1:], rows[:, None, :, 0]
                leverage = solution.inverse_form(X, own) + self.centred / k
                shift = (y - solution.x[own] @ X.mT) * leverage / (1 - leverage)
                fits.loo_shift[:, :k, self.sizes.start + step] = shift.mT
                margin[own] *= 1 - leverage.max(axis=2)
        fits.solved[:, self.sizes] = by_member((solution.largest + self.removed)[:, None] < margin)
