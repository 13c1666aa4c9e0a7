"""Whether two strided arrays share memory."""

import math
from functools import lru_cache

# The address of the first element, the bytes in one, the shape, and the strides in elements. The host and the GPUs
# have one address space, so no device is needed to tell two apart.
Region = tuple[int, int, tuple[int, ...], tuple[int, ...]]


def span(region: Region, period: int = 0) -> tuple[int, int]:
    """The first byte and the one after the last, leaving out the axes whose step is a multiple of `period` bytes."""
    start, size, shape, strides = region
    end = start + size
    for count, stride in zip(shape, strides, strict=True):
        if not period or stride * size % period:
            reach = stride * size * (count - 1)
            start, end = (start + reach, end) if reach < 0 else (start, end + reach)
    return start, end


def _steps(region: Region) -> list[int]:
    _, size, shape, strides = region
    return [abs(stride) * size for count, stride in zip(shape, strides, strict=True) if count > 1 and stride]


def _interleave(a: Region, b: Region, period: int) -> bool:
    """Whether the two keep to different parts of each period, as x[0::2] and x[1::2] or two blocks of columns do."""
    (a_start, a_end), (b_start, b_end) = span(a, period), span(b, period)
    return a_end - a_start <= (b_start - a_start) % period <= period - (b_end - b_start)


@lru_cache(maxsize=1024)
def may_overlap(a: Region, b: Region) -> bool:
    """For regions that are not empty. It can say yes of two whose steps interleave in some irregular way."""
    (a_start, a_end), (b_start, b_end) = span(a), span(b)
    if a_end <= b_start or b_end <= a_start:
        return False
    steps = _steps(a) + _steps(b)
    return not any(_interleave(a, b, period) for period in {*steps, math.gcd(*steps)} if period)
