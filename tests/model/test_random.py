"""Seeded random programs do what the model does."""

import os

import pytest

from .abi import Queue
from .generator import generate
from .runner import describe, run

SCALE = float(os.environ.get("IXVIEW_TEST_SCALE", "1"))
ONLY = os.environ.get("IXVIEW_TEST_SEED")
BATCHES, PATH_BATCHES = (1, 1) if ONLY else (40, 4)
# On a GPU nearly every program compiles a kernel or two.
PROGRAMS = {"cpu": 2000, "portable": 400, "gpu": 600}
PATH_PROGRAMS = {"cpu": 200, "portable": 12, "gpu": 64}

# What IXVIEW_PATH asks for, and the queue's options. A back end that lacks a path takes another.
PATHS = {
    "aggregated": ("aggregated", {}),
    "binned": ("binned", {}),
    "partitioned": ("partitioned", {}),
    "owned": ("owned", {}),
    "grouped": ("grouped", {}),
    "prepared": ("fastest", {"prepares": True}),
    "prepared-grouped": ("grouped", {"prepares": True}),
    "ordered": ("fastest", {"ordered": True}),
    "prepared-ordered": ("fastest", {"ordered": True, "prepares": True}),
    "reproducible": ("fastest", {"reproducible": True}),
}


def run_programs(queue, seeds, scatters):
    for seed in [int(ONLY)] if ONLY else seeds:
        program, statement = generate(seed, queue.any_order, scatters)
        try:
            run(queue, program, statement)
        except Exception as error:
            raise AssertionError(f"IXVIEW_TEST_SEED={seed}\n{describe(statement)}\n{error}") from error


@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_programs_match_the_model(queue, batch, request):
    count = round(PROGRAMS[request.node.callspec.params["queue"]] * SCALE)
    run_programs(queue, range(batch, max(count, BATCHES), BATCHES), scatters=False)


@pytest.mark.parametrize("batch", range(PATH_BATCHES))
@pytest.mark.parametrize("path", PATHS)
def test_each_path_matches_the_model(queue, path, batch, request, monkeypatch):
    preference, options = PATHS[path]
    monkeypatch.setenv("IXVIEW_PATH", preference)
    count = round(PATH_PROGRAMS[request.node.callspec.params["queue"]] * SCALE)
    first = 100_000 * (1 + list(PATHS).index(path))
    seeds = range(first + batch, first + max(count, PATH_BATCHES), PATH_BATCHES)
    run_programs(Queue(queue.device, **options), seeds, scatters=path != "prepared")
