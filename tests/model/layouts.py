"""Random shapes and strides, weighted toward those that select a special path."""

import math

BLOCK_EDGES = [size + step for size in (32, 64, 128, 256, 512, 1024, 2048, 4096) for step in (-1, 0, 1)]
THREADED = 2**17  # above this many elements the CPU uses its thread pool


def shape(rng):
    """The shape of a statement."""
    style = rng.choices(["small", "deep", "empty", "block", "rows", "tiles", "large"], [38, 8, 9, 12, 16, 15, 2])[0]
    if style == "small":
        return tuple(rng.randint(1, 6) for _ in range(rng.randint(0, 4)))
    if style == "deep":
        return tuple(rng.choice([1, 2, 2, 3]) for _ in range(rng.randint(5, 8)))
    if style == "empty":
        sizes = [0] + [rng.randint(0, 4) for _ in range(rng.randint(0, 3))]
        return tuple(rng.sample(sizes, len(sizes)))
    if style == "block":
        return (*rng.choice([(), (), (2,), (3,)]), rng.choice(BLOCK_EDGES), *rng.choice([(), (), (), (2,), (3,)]))
    if style == "rows":
        return (*(rng.randint(1, 9) for _ in range(rng.randint(0, 2))), 4 * rng.choice([1, 2, 3, 4, 8, 12, 16, 33]))
    if style == "tiles":
        sizes = [16, 17, 20, 31, 33, 48, 63, 64, 65, 68, 100, 132]
        return (*rng.choice([(), (), (), (2,)]), rng.choice(sizes), rng.choice(sizes))
    rows = rng.choice([1, 1, 3, 363, 1100, 40000])
    return (rows, THREADED // rows + rng.randint(1, 40))[rows == 1 :]


def narrower(rng, shape):
    """A shape that broadcasts to this one."""
    if rng.random() < 0.65:
        return shape
    return tuple(1 if rng.random() < 0.3 else n for n in shape[rng.randint(0, len(shape)) :])


def refactored(rng, shape):
    """Another shape with as many elements."""
    count = math.prod(shape)
    if count == 0:
        sizes = [0] + [rng.randint(0, 3) for _ in range(rng.randint(0, 2))]
    else:
        sizes = []
        for _ in range(rng.randint(0, 3)):
            sizes.append(rng.choice([n for n in range(1, 70) if count % n == 0]))
            count //= sizes[-1]
        sizes.append(count)
    return tuple(rng.sample(sizes, len(sizes)))


def strides(rng, shape, writable, regular):
    """A regular layout is dense, in row-major order or transposed."""
    order = list(range(len(shape)))
    style = rng.random()
    if style < 0.12:
        order.reverse()
    elif style < 0.27:
        order[-2:] = order[-2:][::-1]
    elif style < 0.37 and not regular:
        rng.shuffle(order)
    result, span = [0] * len(shape), 1
    is_dense = regular or rng.random() < 0.4
    for axis in reversed(order):
        stride = span
        if not is_dense:
            stride = span * rng.choice([1, 1, 1, 2]) + rng.choice([0, 0, 0, 1, 4])
            if not writable and rng.random() < 0.15:
                stride = rng.choice([0, 0, 1])
        span = max(span, stride * max(shape[axis], 1))
        result[axis] = -stride if not is_dense and rng.random() < 0.25 else stride
    return tuple(result)


def reach(shape, strides):
    """How many elements a layout covers before its first one, and in all."""
    if 0 in shape:
        return 0, 0
    steps = [stride * (n - 1) for n, stride in zip(shape, strides, strict=True)]
    return -sum(step for step in steps if step < 0), 1 + sum(map(abs, steps))
