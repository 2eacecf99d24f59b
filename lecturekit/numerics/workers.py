"""Where tasks run: on threads by default, on processes or a cluster if joblib is told so."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import TypeVar

import joblib
from joblib.parallel import ParallelBackendBase, ThreadingBackend, get_active_backend

Item = TypeVar("Item")
Result = TypeVar("Result")

WAITING_BYTES = 2**27  # of results that are finished but not yet consumed
WAITING_TASKS = 2**12

# Within a task, whether it is the only one. None outside.
_alone: ContextVar[bool | None] = ContextVar("alone", default=None)


def inside_task() -> bool:
    return _alone.get() is not None


def dispatch(
    task: Callable[[Item], Result], items: Sequence[Item], result_bytes: int
) -> Iterator[Result]:
    """Yield ``task(item)`` for each item in order, from the workers that joblib is set to use."""
    task = partial(_run_task, task, len(items) == 1)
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


def side_by_side(
    task: Callable[[Item], Result], items: Sequence[Item], threads: bool = True
) -> list[Result]:
    """Do the short parts of a task. If it is the only task, idle cores help on ``threads``."""
    helpers = min(_thread_count(), len(items)) - 1 if threads and _alone.get() else 0
    if helpers < 1:
        return [task(item) for item in items]
    results: dict[int, Result] = {}
    unstarted = deque(enumerate(items))

    def work(take: Callable[[], tuple[int, Item]]) -> None:
        for number, item in _until_empty(take):
            results[number] = task(item)

    with ThreadPoolExecutor(helpers) as pool:
        # NumPy keeps its settings for floating-point errors in the context.
        shares = [pool.submit(copy_context().run, work, unstarted.pop) for _ in range(helpers)]
        try:
            work(unstarted.popleft)
        finally:
            unstarted.clear()
    for share in shares:
        share.result()
    return [results[number] for number in range(len(items))]


def _requested() -> tuple[ParallelBackendBase, int]:
    """joblib's backend and number of jobs. By default every core, unless an outer loop has them."""
    backend, n_jobs = get_active_backend()
    default = 1 if backend.nesting_level else -1
    backend, _ = get_active_backend(prefer="threads")
    return backend, default if n_jobs is None else n_jobs


def _thread_count() -> int:
    backend, n_jobs = _requested()
    return backend.effective_n_jobs(n_jobs) if isinstance(backend, ThreadingBackend) else 1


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


def _until_empty(take: Callable[[], Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield take()
