"""cusparseSpMM called directly, since torch.sparse does not choose its fastest algorithm for narrow rows."""

import ctypes
from ctypes import byref, c_float, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ALGORITHMS = {"CSR_ALG1": 4, "CSR_ALG2": 6, "CSR_ALG3": 12, "COO_ALG4": 5}  # the other three suit column-major data
REAL_32, TYPES = 0, {"torch.float32": 0, "torch.bfloat16": 14}
NOT_TRANSPOSED, INDEX_32, BASE_ZERO, ROW_MAJOR, NOT_SUPPORTED = 0, 2, 0, 2, 10


class Matrix(NamedTuple):
    """A square one, sorted by row and then by column, with i32 indices."""

    offsets: Any
    rows: Any
    columns: Any
    values: Any


@cache
def library() -> ctypes.CDLL:
    """The copy that PyTorch has loaded."""
    mapped = Path("/proc/self/maps").read_text().splitlines()
    return ctypes.CDLL(next(line[line.index("/") :] for line in mapped if "/libcusparse.so" in line))


def call(name: str, *arguments: object) -> None:
    if status := library()[f"cusparse{name}"](*arguments):
        failure = NotImplementedError if status == NOT_SUPPORTED else RuntimeError
        raise failure(f"cusparse{name} failed with the status {status}")


@cache
def handle() -> c_void_p:
    made = c_void_p()
    call("Create", byref(made))
    return made


def address(tensor: Any) -> c_void_p:
    return c_void_p(tensor.data_ptr())


class Product:
    """matrix @ x on the default stream, summed in f32. Its result, buffer and preprocessing are made once.

    An algorithm that does not take the type raises NotImplementedError.
    """

    def __init__(self, matrix: Matrix, x: Any, algorithm: str) -> None:
        sparse, source, target, size = c_void_p(), c_void_p(), c_void_p(), c_size_t()
        self.matrix, self.x, self.out, dtype = matrix, x, x.new_ones(x.shape), TYPES[str(x.dtype)]
        sizes = map(c_int64, (len(x), len(x), len(matrix.values)))
        entries = address(matrix.columns), address(matrix.values), INDEX_32
        if algorithm.startswith("CSR"):
            call("CreateCsr", byref(sparse), *sizes, address(matrix.offsets), *entries, INDEX_32, BASE_ZERO, dtype)
        else:
            call("CreateCoo", byref(sparse), *sizes, address(matrix.rows), *entries, BASE_ZERO, dtype)
        for description, dense in ((source, x), (target, self.out)):
            sizes = map(c_int64, (*dense.shape, dense.stride(0)))
            call("CreateDnMat", byref(description), *sizes, address(dense), dtype, ROW_MAJOR)
        alpha, beta = ctypes.pointer(c_float(1)), ctypes.pointer(c_float(0))
        product = alpha, sparse, source, beta, target
        operands = handle(), NOT_TRANSPOSED, NOT_TRANSPOSED, *product, REAL_32, ALGORITHMS[algorithm]
        call("SpMM_bufferSize", *operands, byref(size))
        self.buffer = x.new_empty(size.value // x.itemsize + 1)
        self.arguments = *operands, address(self.buffer)
        call("SpMM_preprocess", *self.arguments)
        self()

    def __call__(self) -> Any:
        call("SpMM", *self.arguments)
        return self.out
