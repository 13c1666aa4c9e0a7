"""Seeded random blocks do what the model does, which is also what their statements do one by one."""

import random

import pytest

from . import nodes
from .abi import LibraryError, Queue, raw
from .block import OpenError
from .block_generator import BlockGenerator
from .block_runner import run_block
from .runner import describe, run
from .statement import Evaluation, Store
from .test_random import ONLY, SCALE

# The size of the loops, IXVIEW_PATH, the queue's options, and how many blocks the interpreter, compiled code and a
# GPU each get. For the last two, a block costs two compiles on average.
FAMILIES = {
    "plain": ("small", "fastest", {}, (200, 8, 64)),
    "ordered": ("small", "fastest", {"ordered": True}, (80, 3, 20)),
    "prepared": ("small", "fastest", {"prepares": True}, (40, 1, 8)),
    "aggregated": ("small", "aggregated", {}, (0, 0, 24)),
    "binned": ("small", "binned", {}, (30, 2, 24)),
    "medium": ("medium", "fastest", {}, (6, 2, 20)),
    "medium-binned": ("medium", "binned", {}, (8, 3, 8)),
    "medium-in-turns": ("medium", "owned", {"ordered": True}, (0, 4, 4)),
    "large": ("large", "fastest", {}, (1, 1, 8)),
    "prepared-in-order": ("small", "grouped", {"prepares": True}, (20, 0, 40)),
    "reproducible": ("small", "fastest", {"reproducible": True}, (20, 0, 20)),
}
BATCHES = 1 if ONLY else 4


@pytest.fixture(params=["cpu", "compiled", "gpu"])
def back_end(request):
    return request.param


@pytest.fixture
def device(back_end, make_queue, monkeypatch):
    device = make_queue(back_end).device
    monkeypatch.setenv("IXVIEW_COMPILE", "always" if back_end == "compiled" else "never")
    return device


def seeds_of(family, count, batch):
    first = 100_000 * list(FAMILIES).index(family)
    return [int(ONLY)] if ONLY else range(first + batch, first + (count and max(round(count * SCALE), 1)), BATCHES)


def check_block(queue, seed, size):
    """Draws until a block has one right result."""
    rng = random.Random(seed)
    while True:
        generator = BlockGenerator(rng, queue, size)
        statements = generator.statements()
        try:
            return run_block(queue, generator.program, statements, generator.change)
        except OpenError:
            continue
        except Exception as error:
            raise AssertionError(f"IXVIEW_TEST_SEED={seed}\n{describe(*statements)}\n{error}") from error


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize("family", FAMILIES)
def test_random_blocks_match_the_model(back_end, device, family, batch, monkeypatch):
    size, path, options, counts = FAMILIES[family]
    monkeypatch.setenv("IXVIEW_PATH", path)
    for seed in seeds_of(family, counts[["cpu", "compiled", "gpu"].index(back_end)], batch):
        check_block(Queue(device, **options), seed, size)


def statement_with_parts(rng, queue):
    """A fault in a stack may skip more than its own element, so a statement that has both is no use."""
    while True:
        generator = BlockGenerator(rng, queue)
        shape = generator.shape
        src = generator.stack(shape, 2) if len(shape) > 1 and rng.random() < 0.5 else generator.fold(shape, 2)
        try:
            dst = generator.place(shape, True)
            statement = Evaluation("copy", src) if rng.random() < 0.4 else Store(dst, rng.choice([None, "add"]), src)
        except nodes.RefusedError:
            continue
        is_free = isinstance(statement, Evaluation) or statement.order_cannot_matter()
        made = {}
        nodes.anew([src, dst], made)
        is_strict = any(check.strict for check in src.checks + dst.checks)
        may_be_open = 0 in shape or is_strict or any(node.call[0] == "stack" for node in made)
        if is_free and not (may_be_open and any(map(nodes.may_fault, made))):
            return generator.program, statement


@pytest.mark.parametrize("batch", range(BATCHES))
def test_stacks_and_lazy_reductions_match_the_model_outside_blocks(back_end, device, batch):
    for seed in seeds_of("plain", {"cpu": 150, "compiled": 4, "gpu": 48}[back_end], batch):
        queue = Queue(device)
        program, statement = statement_with_parts(random.Random(seed), queue)
        try:
            run(queue, program, statement)
        except Exception as error:
            if not (isinstance(error, LibraryError) and error.code == raw.IXV_ERROR_LIMIT):
                raise AssertionError(f"IXVIEW_TEST_SEED={seed}\n{describe(statement)}\n{error}") from error
