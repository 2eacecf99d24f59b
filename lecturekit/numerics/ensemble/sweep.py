"""One pass over the members, with the estimates read off as the ensemble grows."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from math import ceil, log2

import numpy as np

from ..parallel import run_each
from ..threads import one_blas_thread
from .design import Design
from .grid import Grid
from .members import fit_members, fit_rows
from .sampling import permutation
from .totals import Estimates, Totals

# Small members are batched, until their arrays have about this many numbers.
BATCH_NUMBERS = 4_000_000


def sweep(
    X: np.ndarray,
    y: np.ndarray,
    k: np.ndarray,
    lam: np.ndarray,
    members: np.ndarray,
    seed: int,
    fit_intercept: bool,
    progress: bool,
    loo: bool,
) -> Estimates:
    """Every estimate, with axes (members, k, lam) in the order and the shapes given."""
    n, grid = len(y), Grid(members, k, lam)
    sizes, counts = grid.sizes, grid.counts
    with one_blas_thread():
        design = Design(X, y, sizes[sizes < n], grid.lams, int(counts[-1]), fit_intercept)
        parts = []
        if sizes[0] < n:
            parts.append(list(_grow(design, counts, seed, progress, loo)))
        if sizes[-1] == n:
            parts.append([_plain_ridge(design, loo)] * len(counts))
    return {"_x_mean": design.x_mean} | grid.arrange(*parts)


def _grow(
    design: Design, counts: np.ndarray, seed: int, progress: bool, loo: bool
) -> Iterator[Estimates]:
    """The estimates of the first M members, for each M in ``counts``."""
    (n, p), cells = design.X.shape, len(design.sizes) * len(design.lams)
    per_row = 1 + design.fit_intercept * len(design.sizes) + loo * cells
    numbers = (4 * int(design.sizes[-1]) + 3 * cells) * p + n * per_row  # in one member's arrays
    batches = _batches(int(counts[-1]), numbers)
    step = len(batches[-1])
    results = run_each(
        partial(fit_members, design, seed, loo),
        batches,
        unit="member" if step == 1 else "batch",
        progress=progress,
        result_bytes=8 * step * (n + cells * (p + loo * n)),
    )

    totals, wanted = Totals(design, loo), set(counts.tolist())
    with closing(results):
        for batch, fits in zip(batches, results, strict=True):
            for stop in sorted(wanted.intersection(m + 1 for m in batch) | {batch.stop}):
                totals.add(fits, slice(totals.members - batch.start, stop - batch.start))
                if stop in wanted:
                    yield _with_lone_subsamples(totals.estimates(), design, seed)


def _batches(members: int, numbers: int) -> list[range]:
    """Equal shares of the members: a power of two of them, which cores divide evenly.

    They depend on the problem alone, so that sums round alike for any number of workers.
    """
    count = min(members, 2 ** max(0, ceil(log2(members * numbers / BATCH_NUMBERS))))
    return [range(i * members // count, (i + 1) * members // count) for i in range(count)]


def _with_lone_subsamples(found: Estimates, design: Design, seed: int) -> Estimates:
    """Where all members have the same rows, the poster's GCV is one fit's, which may be a limit."""
    for size in np.flatnonzero(found["covered"][:, 0] == design.sizes):
        k = design.sizes[size]
        if found["df"][size].max() > 0.99 * k:
            found["gcv"][size] = fit_rows(design, permutation(len(design.y), 0, seed)[:k]).gcv
    return found


def _plain_ridge(design: Design, loo: bool) -> Estimates:
    """At k = n every member is the same fit."""
    n = len(design.y)
    path = fit_rows(design, np.arange(n))
    level = np.full(len(design.lams), design.y_origin + design.fit_intercept * design.y.mean())
    found = {
        "coef": path.coef,
        "df": path.df1,
        "train_error": path.train_error,
        "covered": np.full(len(design.lams), n),
        "gcv": path.gcv,
        "corrected_gcv": path.gcv,
        "full_gcv": path.gcv,
        "_level": level,
        "_even_coef": path.coef,
        "_even_level": level,
    }
    if loo:
        found["_loo"] = path.loo
    return {name: values[None] for name, values in found.items()}
