"""BLAS and LAPACK on each matrix of a stack, without Python's lock.

`scipy.linalg.lapack` holds the lock during most calls, so threads would take turns. The same
routines in `scipy.linalg.cython_lapack`, called through ctypes, run side by side.
"""

import ctypes
import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat

import numpy as np
from scipy import LowLevelCallable
from scipy.linalg import cython_blas, cython_lapack

_BLAS = {"dtrmm", "dtrsv"}  # these have no INFO
# SciPy's integers have 32 or 64 bits. With its low bytes first, the longer kind reads as either.
_integer = ctypes.c_int64 if sys.byteorder == "little" else ctypes.c_int


def call_on_each(name: str, *arguments: bytes | float | np.ndarray, work: int = 0) -> list[int]:
    """Call a routine once for each item along the arrays' first axis, and give each INFO.

    WORK and LWORK, of length ``work``, and INFO are appended. An int is passed as an INTEGER and a
    float as a DOUBLE. The arrays change in place. The routine gets only their addresses, so it sees
    a matrix transposed, and trusts the sizes given.
    """
    stacks = [argument for argument in arguments if isinstance(argument, np.ndarray)]
    for stack in stacks:
        if stack.dtype != np.float64 or not stack.flags.carray or len(stack) != len(stacks[0]):
            raise TypeError(f"{name} needs writable, contiguous float64 stacks of one length.")
    status = _integer()
    columns = [_addresses(argument) for argument in arguments]
    if work:
        columns += [repeat((ctypes.c_double * work)()), _addresses(work)]
    if name not in _BLAS:
        columns.append(repeat(ctypes.byref(status)))
    routine = _routine(name)
    return [routine(*addresses) or status.value for addresses in zip(*columns, strict=False)]


def _addresses(argument: bytes | float | np.ndarray) -> Iterable[object]:
    if isinstance(argument, bytes):
        return repeat(argument)
    if isinstance(argument, np.ndarray):
        start = ctypes.addressof(ctypes.c_double.from_buffer(argument.data))
        return range(start, start + argument.nbytes, argument.nbytes // len(argument))
    number = ctypes.c_double(argument) if isinstance(argument, float) else _integer(argument)
    return repeat(ctypes.byref(number))


@cache
def _routine(name: str) -> Callable[..., None]:
    exported = LowLevelCallable.from_cython(cython_blas if name in _BLAS else cython_lapack, name)
    reader = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    read_address = reader(("PyCapsule_GetPointer", ctypes.pythonapi))
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(exported.signature.split(",")))
    return prototype(read_address(exported.function, exported.signature.encode()))
