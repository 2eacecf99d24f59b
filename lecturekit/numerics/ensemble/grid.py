"""A grid as it was asked for, and as it is computed: without repeats, and rising."""

import numpy as np

from .totals import Estimates


class Grid:
    """The distinct ensemble ``counts``, ``sizes`` and ``lams``, and the way back from them."""

    def __init__(self, members: np.ndarray, k: np.ndarray, lam: np.ndarray) -> None:
        self.counts, count_index = np.unique(members, return_inverse=True)
        self.sizes, size_index = np.unique(k, return_inverse=True)
        self.lams, lam_index = np.unique(lam, return_inverse=True)
        self._cells = np.ix_(count_index.ravel(), size_index.ravel(), lam_index.ravel())
        self._shape = members.shape + k.shape + lam.shape

    def arrange(self, *parts: list[Estimates]) -> Estimates:
        """The estimates with axes (members, k, lam), in the order and the shapes asked for.

        Each part covers the next run of sizes, and has one entry for each count.
        """
        found = {}
        for name in parts[0][0]:
            stacks = [np.stack([estimates[name] for estimates in part]) for part in parts]
            values = np.concatenate(stacks, axis=1)
            found[name] = values[self._cells].reshape(self._shape + values.shape[3:])
        return found
