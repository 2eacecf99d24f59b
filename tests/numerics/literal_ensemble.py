"""An ensemble by its definition: one SVD per member, size, penalty and left-out row."""

import numpy as np


def ridge(X, y, penalty, fit_intercept):
    """Coefficients, intercept and degrees of freedom at the absolute penalty ``penalty``."""
    if not len(y):
        return np.zeros(X.shape[1]), 0.0, 0.0
    x_mean, y_mean = (X.mean(axis=0), y.mean()) if fit_intercept else (np.zeros(X.shape[1]), 0.0)
    U, s, Vt = np.linalg.svd(X - x_mean, full_matrices=False)
    keep = s > 1e-12 * np.linalg.norm(X)
    U, s, Vt = U[:, keep], s[keep], Vt[keep]
    coef = (s / (s**2 + penalty) * ((y - y_mean) @ U)) @ Vt
    return coef, y_mean - x_mean @ coef, fit_intercept + np.sum(s**2 / (s**2 + penalty))


def ensemble(X, y, subsamples, lam, fit_intercept, loo=True):
    """The attributes of one cell of the grid. Estimates that are 0/0 are left out."""
    n, (M, k) = len(y), subsamples.shape
    fits = [ridge(X[rows], y[rows], k * lam, fit_intercept) for rows in subsamples]
    coefs, intercepts, dfs = map(np.array, zip(*fits, strict=True))
    residuals = y - coefs @ X.T - intercepts[:, None]
    squares, d = residuals.mean(axis=0) ** 2, dfs.mean()
    union = np.unique(subsamples)
    found = {"coef": coefs.mean(axis=0), "intercept": intercepts.mean(), "df": d}
    found["covered"] = len(union)
    if d < len(union) - 1e-4:
        found["gcv"] = squares[union].mean() / (1 - d / len(union)) ** 2
    if d < n - 1e-4:
        found["train_error"] = squares.mean()
        risks = np.sum(residuals**2, axis=1) / (n - 2 * dfs + dfs**2 / k)
        correction = (d / (n - d)) ** 2 * (n / k - 1) * risks.mean() / M
        found["corrected_gcv"] = squares.mean() / (1 - d / n) ** 2 - correction
        if M > 1:
            pairs = (residuals @ residuals.T)[np.triu_indices(M, 1)]
            found["full_gcv"] = pairs.mean() / n / (1 - d / n) ** 2
    if loo:
        for member, rows in enumerate(subsamples):
            for i in rows:
                rest = rows[rows != i]
                coef, intercept, _ = ridge(X[rest], y[rest], k * lam, fit_intercept)
                residuals[member, i] = y[i] - X[i] @ coef - intercept
        found["loo"] = np.mean(residuals.mean(axis=0) ** 2)
    return found


def assert_matches_refits(grid, X, y, fit_intercept, loo=True, tolerance=1e-7):
    """Compare every cell of a (K, L) grid with literal refits."""
    for size, k in enumerate(grid.k):
        for penalty, lam in enumerate(grid.lam):
            expected = ensemble(X, y, grid.subsamples(k), lam, fit_intercept, loo)
            for name, value in expected.items():
                error = np.linalg.norm(getattr(grid, name)[size, penalty] - value)
                allowed = tolerance * np.linalg.norm(value) + 1e-12
                if name == "full_gcv":
                    round_off = 1e-9 * expected["train_error"] / (1 - expected["df"] / len(y)) ** 2
                    if abs(value) < round_off:  # its products cancel to 0, which has no digits
                        allowed += round_off
                assert error <= allowed, f"{name} at k={k}, lam={lam}: off by {error} in {value}"
