"""The Python samples of the manual run, and an expression whose comment is a Python literal has that value."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import ixview as ix

ROOT = Path(__file__).parents[3]


def samples():
    for page in ("README.md", "docs/python.md", "docs/torch.md"):
        text = (ROOT / page).read_text()
        for found in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, found.start(1))
            marks = [pytest.mark.torch] if "torch" in found[1] else []
            yield pytest.param(page, "\n" * line + found[1], id=f"{page}:{line}", marks=marks)


def readers_names():
    """What a sample may leave to its reader."""
    arrays = {name: np.ones(4) for name in ("x", "acc")} | {name: np.ones(3) for name in ("w", "y", "values")}
    return {"np": np, "ix": ix} | arrays | {name: np.array([0, 3, 3]) for name in ("idx", "src", "dst")}


def promised(line):
    try:
        return [ast.literal_eval(line.partition("  # ")[2])]
    except (SyntaxError, ValueError):
        return []


@pytest.mark.parametrize(("page", "source"), list(samples()))
def test_a_sample_runs(request, page, source):
    names = readers_names()
    if "torch" in source:
        names["torch"] = request.getfixturevalue("torch" if '"cuda"' in source else "any_torch")
    if "pyarrow" in source:
        pytest.importorskip("pyarrow", reason="pyarrow is not installed")
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Expr) and (value := promised(source.splitlines()[statement.end_lineno - 1])):
            assert [eval(compile(ast.Expression(statement.value), page, "eval"), names)] == value
        else:
            exec(compile(ast.Module([statement], []), page, "exec"), names)
