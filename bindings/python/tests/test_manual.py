"""The Python samples of the manual run, and an expression whose comment is a Python literal has that value."""

import ast
import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import ixview as ix

ROOT = Path(__file__).parents[3]


def samples():
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")]):
        if path.name == "c.md":  # its sample uses no package, and runs with the C samples
            continue
        page, text = str(path.relative_to(ROOT)), path.read_text()
        for found in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, found.start(1))
            marks = [pytest.mark.torch] if "torch" in found[1] else []
            yield pytest.param(page, "\n" * line + found[1], id=f"{page}:{line}", marks=marks)


def promised(line):
    try:
        return [ast.literal_eval(line.partition("  # ")[2])]
    except (SyntaxError, ValueError):
        return []


@pytest.mark.parametrize(("page", "source"), list(samples()))
def test_a_sample_runs(request, page, source):
    names = {"np": np, "ix": ix}
    if "torch" in source:
        names["torch"] = request.getfixturevalue("torch" if '"cuda"' in source else "any_torch")
    if "torch_geometric" in source:
        pytest.importorskip("torch_geometric", reason="PyTorch Geometric is not installed")
    if "pyarrow" in source:
        pytest.importorskip("pyarrow", reason="pyarrow is not installed")
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Expr) and (value := promised(source.splitlines()[statement.end_lineno - 1])):
            assert [eval(compile(ast.Expression(statement.value), page, "eval"), names)] == value
        else:
            exec(compile(ast.Module([statement], []), page, "exec"), names)


def check_session(page, device, names):
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
    session = session.replace('device = "cuda"', f"device = {device!r}")
    steps = doctest.DocTestParser().get_doctest(session, names, page.name, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(steps)
    assert (failed, attempted) == (0, page.read_text().count(">>> "))


def test_the_tutorial_prints_what_it_shows(device):
    check_session(ROOT / "docs/tutorial.md", device, {})


@pytest.mark.parametrize("page", ["scatter.md", "fused.md"])
def test_the_plans_in_the_manual_are_real_ones(page):
    check_session(ROOT / "docs" / page, "cpu", {"np": np, "ix": ix})


def test_the_manual_counts_kernels_rightly():
    rows = re.findall(r"^\| `(.*)` \| (\d) \|", (ROOT / "docs/fused.md").read_text(), re.MULTILINE)
    assert rows
    for statements, kernels in rows:
        names = {name: ix.array(np.ones(3)) for name in "xyvrf"} | {"i": np.array([1, 1, 0]), "j": np.array([2, 0, 0])}
        with ix.fused() as step:
            exec(statements, names)
        assert step.kernels == int(kernels), statements


def test_the_reference_has_every_public_name():
    words = set(re.findall(r"\w+", (ROOT / "docs/python-reference.md").read_text()))
    assert set(ix.__all__) - words == set()
