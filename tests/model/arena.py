"""Buffers laid end to end between guard bytes, so that one comparison shows any stray write."""

from dataclasses import dataclass

import numpy as np

from .abi import Handle, check, int64s, lib, raw

GUARD = 64  # also the alignment of a buffer with no skew


@dataclass
class Buffer:
    arena: "Arena"
    offset: int
    elements: np.ndarray


class Arena:
    """Holds its buffers as NumPy arrays, which the model reads and writes."""

    def __init__(self, on_host):
        self.on_host = on_host
        self.buffers = []
        self.size = GUARD

    def add(self, elements, skew=0):
        buffer = Buffer(self, self.size + skew, np.array(elements).ravel())
        self.buffers.append(buffer)
        self.size += (skew + elements.nbytes + GUARD - 1) // GUARD * GUARD + GUARD
        return buffer

    def image(self):
        """The bytes that the model expects, in aligned memory."""
        room = np.full(self.size + GUARD, 0xA5, np.uint8)
        image = room[-room.ctypes.data % GUARD :][: self.size]
        for buffer in self.buffers:
            image[buffer.offset :][: buffer.elements.nbytes] = buffer.elements.view(np.uint8)
        return image


class Placed:
    """The library's copy of an arena: on the queue's device, or on the host."""

    def __init__(self, arena, queue):
        self.queue, self.image = queue, arena.image()
        self.device, self.address, self.array = raw.IXV_CPU, self.image.ctypes.data, None
        if not arena.on_host:
            staged = Handle("wrap", raw.IXV_CPU, 0, self.address, raw.IXV_U8, 1, int64s([arena.size]), None, 0)
            self.array = Handle("copy", queue, staged)
            self.device, self.address = queue.device, lib.ixv_array_data(self.array)

    def read(self):
        if self.array:
            self.image = np.empty_like(self.image)
            check(lib.ixv_read(self.queue, self.array, self.image.ctypes.data, self.image.size))
        return self.image

    def write(self, image):
        self.image[:] = image
        if self.array:
            staged = Handle(
                "wrap", raw.IXV_CPU, 0, self.image.ctypes.data, raw.IXV_U8, 1, int64s([image.size]), None, 0
            )
            check(lib.ixv_assign(self.queue, self.array, staged, 0))
