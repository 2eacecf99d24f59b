"""Independent tasks: on threads by default, on processes or a cluster if joblib is told so."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, TextIO, TypeVar

import joblib
import numpy as np
from joblib.parallel import ParallelBackendBase, ThreadingBackend, get_active_backend
from tqdm import tqdm

from .inputs import as_count
from .threads import one_blas_thread

Item = TypeVar("Item")
Result = TypeVar("Result")
Seed = int | np.random.Generator | None

PROGRESS_DELAY = 2.0  # seconds
WAITING_BYTES = 2**27  # of results that are finished but not yet consumed
WAITING_TASKS = 2**12

# Within a task, whether it is the only one. None outside.
_alone: ContextVar[bool | None] = ContextVar("alone", default=None)


def repeat(
    experiment: Callable[[np.random.Generator], Any],
    repeats: int,
    seed: Seed = 0,
    *,
    progress: bool = True,
) -> Any:
    """Run a random experiment many times, in parallel, and stack its results.

    Each run has its own stream of random numbers, fixed by ``seed`` and the run's number. So the
    results do not depend on the workers, and asking for more repeats keeps the earlier ones.
    Runs share the machine's cores as threads unless ``joblib.parallel_config`` says otherwise.

    Parameters
    ----------
    experiment : callable
        ``experiment(rng)`` returns a number or an array, or a tuple or dict of them. It should
        draw only from ``rng``, and neither plot nor change anything outside itself.
    repeats : int
        The number of runs.
    seed : int, numpy.random.Generator or None
        ``None`` gives different runs at each call.
    progress : bool
        Whether a long job shows a progress bar.

    Returns
    -------
    ndarray, or tuple or dict of ndarray
        What ``experiment`` returns, with a new first axis of length ``repeats``.

    Examples
    --------
    >>> repeat(lambda rng: rng.normal(size=3), 10).shape
    (10, 3)
    """
    streams = np.random.default_rng(as_seed(seed)).spawn(as_count(repeats, "repeats"))
    return _stack(list(run_each(experiment, streams, unit="run", progress=progress)))


def _stack(results: Sequence[Any]) -> Any:
    first = results[0]
    if first is None:
        raise ValueError("experiment returned None: end it with `return` and what it measured.")
    if isinstance(first, Mapping):
        return {key: _stack([result[key] for result in results]) for key in first}
    if isinstance(first, tuple):
        return tuple(_stack(column) for column in zip(*results, strict=True))
    if len(shapes := {np.shape(result) for result in results}) > 1:
        raise ValueError(
            f"experiment returned arrays of shapes {sorted(shapes)}: return one shape every time."
        )
    return np.array(results)


def as_seed(seed: Seed) -> int:
    """A seed as an integer. A generator is asked for one, and ``None`` gives a fresh one."""
    if seed is None or isinstance(seed, np.random.Generator):
        return int(np.random.default_rng(seed).integers(2**63))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(
            f"seed is {seed!r}: pass a whole number (0 or more), a numpy Generator or None."
        )
    return int(seed)


def run_each(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    unit: str = "task",
    progress: bool = True,
    result_bytes: int = 1,
) -> Generator[Result, None, None]:
    """Yield ``task(item)`` for each item in order, computed in parallel with one BLAS thread each.

    ``result_bytes``, the rough size of one result, limits how far the workers run ahead.
    After an interrupt or an error no further task starts. Called from within a task, it runs
    serially and silently, since the cores are already busy.
    """
    if _alone.get() is not None:
        yield from (task(item) for item in items)  # `map` would end early on a StopIteration
        return
    screen = _watched_stream() if progress else None
    bar = tqdm(
        total=len(items),
        unit=unit,
        delay=PROGRESS_DELAY,
        leave=False,
        file=screen,
        disable=screen is None,
    )
    with one_blas_thread(), bar:
        for result in _dispatch(partial(_run_task, task, len(items) == 1), items, result_bytes):
            bar.update()
            yield result


def side_by_side(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Do the short parts of a task. If it is the only task, the idle cores help."""
    backend, n_jobs = _requested()
    if len(items) < 2 or not (_alone.get() and isinstance(backend, ThreadingBackend)):
        return [task(item) for item in items]
    results: dict[int, Result] = {}
    unstarted = deque(enumerate(items))

    def work(take: Callable[[], tuple[int, Item]]) -> None:
        for number, item in _until_empty(take):
            results[number] = task(item)

    helpers = min(backend.effective_n_jobs(n_jobs), len(items)) - 1
    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        # NumPy keeps its settings for floating-point errors in the context.
        shares = [pool.submit(copy_context().run, work, unstarted.pop) for _ in range(helpers)]
        work(unstarted.popleft)
    for share in shares:
        share.result()
    return [results[number] for number in range(len(items))]


def _until_empty(take: Callable[[], Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield take()


def _requested() -> tuple[ParallelBackendBase, int]:
    """joblib's backend and number of jobs. By default every core, unless an outer loop has them."""
    backend, n_jobs = get_active_backend()
    default = 1 if backend.nesting_level else -1
    backend, _ = get_active_backend(prefer="threads")
    return backend, default if n_jobs is None else n_jobs


def _dispatch(
    task: Callable[[Item], Result], items: Sequence[Item], result_bytes: int
) -> Iterator[Result]:
    backend, n_jobs = _requested()
    on_threads = isinstance(backend, ThreadingBackend)
    if on_threads and len(items) == 1:
        yield task(items[0])
        return
    window = min(WAITING_BYTES // result_bytes, WAITING_TASKS)
    window = max(window, backend.effective_n_jobs(n_jobs), 1)
    windows = (items[start : start + window] for start in range(0, len(items), window))
    if not on_threads:
        with joblib.Parallel(n_jobs, return_as="generator") as parallel:
            for waiting in windows:
                yield from parallel(map(joblib.delayed(task), waiting))
    elif (workers := backend.effective_n_jobs(n_jobs)) > 1:
        for waiting in windows:
            yield from _on_threads(task, waiting, backend, workers)
    else:
        yield from (task(item) for item in items)


def _on_threads(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    backend: ThreadingBackend,
    workers: int,
) -> Iterator[Result]:
    """What joblib's threads would do, but without their wait of 10 ms between looks for results.

    That is as long as a small sweep. The standard library's executor would hold up an exit.
    """
    results: deque[Future[Result]] = deque(Future() for _ in items)
    unstarted = deque(zip(items, results, strict=True))

    def work() -> None:
        with joblib.parallel_config(backend.get_nested_backend()[0]):
            for item, result in _until_empty(unstarted.popleft):
                try:
                    result.set_result(task(item))
                except BaseException as error:
                    unstarted.clear()
                    result.set_exception(error)

    try:
        for _ in range(min(workers, len(items))):
            threading.Thread(target=work, daemon=True).start()
        while results:
            yield results.popleft().result()
    finally:
        unstarted.clear()


def _run_task(task: Callable[[Item], Result], alone: bool, item: Item) -> Result:
    token = _alone.set(alone)
    try:
        return task(item)
    finally:
        _alone.reset(token)


def _watched_stream() -> TextIO | None:
    """Where a person would see a bar: a terminal or a live notebook, but no log or batch run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        live = kernel.get_parent().get("content", {}).get("allow_stdin")
        return sys.stdout if live else None  # Jupyter leaves a pink strip where stderr was used
    return sys.stderr if sys.stderr is not None and sys.stderr.isatty() else None
