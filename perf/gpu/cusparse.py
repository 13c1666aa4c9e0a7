"""cusparseSpMM called directly, since torch.sparse does not choose its fastest algorithm for narrow rows."""

import ctypes
from ctypes import byref, c_float, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

ALGORITHMS = {"CSR_ALG1": 4, "CSR_ALG2": 6, "CSR_ALG3": 12}
NOT_TRANSPOSED, INDEX_32, BASE_ZERO, REAL_32, ROW_MAJOR = 0, 2, 0, 0, 2


@cache
def library() -> ctypes.CDLL:
    """The copy that PyTorch has loaded."""
    mapped = Path("/proc/self/maps").read_text().splitlines()
    return ctypes.CDLL(next(line[line.index("/") :] for line in mapped if "/libcusparse.so" in line))


def call(name: str, *arguments: object) -> None:
    if status := library()[f"cusparse{name}"](*arguments):
        raise RuntimeError(f"cusparse{name} failed with the status {status}")


def address(tensor: Any) -> c_void_p:
    return c_void_p(tensor.data_ptr())


class Product:
    """out += matrix @ x on the default stream, in f32 with i32 indices. Its buffer and preprocessing are made once."""

    def __init__(self, out: Any, matrix: Any, x: Any, algorithm: int) -> None:
        handle, sparse, source, target, size = c_void_p(), c_void_p(), c_void_p(), c_void_p(), c_size_t()
        self.csr = matrix.crow_indices(), matrix.col_indices(), matrix.values()
        call("Create", byref(handle))
        sizes = map(c_int64, (*matrix.shape, len(matrix.values())))
        call("CreateCsr", byref(sparse), *sizes, *map(address, self.csr), INDEX_32, INDEX_32, BASE_ZERO, REAL_32)
        for description, dense in ((source, x), (target, out)):
            sizes = map(c_int64, (*dense.shape, dense.stride(0)))
            call("CreateDnMat", byref(description), *sizes, address(dense), REAL_32, ROW_MAJOR)
        one = ctypes.pointer(c_float(1))
        operands = handle, NOT_TRANSPOSED, NOT_TRANSPOSED, one, sparse, source, one, target, REAL_32, algorithm
        call("SpMM_bufferSize", *operands, byref(size))
        self.buffer = x.new_empty(size.value // x.itemsize + 1)
        self.arguments, self.multiply = (*operands, address(self.buffer)), library().cusparseSpMM
        call("SpMM_preprocess", *self.arguments)

    def __call__(self) -> None:
        if status := self.multiply(*self.arguments):
            raise RuntimeError(f"cusparseSpMM failed with the status {status}")
