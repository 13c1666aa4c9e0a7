"""Seeded random programs do what the model does."""

import os

import pytest

from .generator import generate
from .runner import describe, run

SCALE = float(os.environ.get("IXVIEW_TEST_SCALE", "1"))
ONLY = os.environ.get("IXVIEW_TEST_SEED")
BATCHES = 1 if ONLY else 40
# On a GPU nearly every program compiles a kernel or two.
PROGRAMS = {"cpu": 2000, "portable": 400, "gpu": 800}


@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_programs_match_the_model(queue, batch, request):
    count = round(PROGRAMS[request.node.callspec.params["queue"]] * SCALE)
    for seed in [int(ONLY)] if ONLY else range(batch, max(count, BATCHES), BATCHES):
        program, statement = generate(seed, queue.any_order)
        try:
            run(queue, program, statement)
        except Exception as error:
            raise AssertionError(f"IXVIEW_TEST_SEED={seed}\n{describe(statement)}\n{error}") from error
