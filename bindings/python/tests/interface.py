"""The package's public interface, as lines of text. Run this file to append the new ones to interface.txt."""

import importlib
import inspect
from pathlib import Path
from typing import get_args

RECORD = Path(__file__).with_name("interface.txt")
MODULES = ("ixview", "ixview.torch")
# What Python itself puts in a class, which varies with its version.
MACHINERY = {"__annotate__", "__annotate_func__", "__weakref__", "__dict__"}


def _signature(name, function):
    """A line for what every call must give, and one for each parameter with a default, so that more can be added."""
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    yield f"{name}{inspect.Signature([each for each in bare if each.default is each.empty])}"
    for position, each in enumerate(bare):
        if each.default is not each.empty:
            yield f"{name} takes {each}" + ("" if each.kind is each.KEYWORD_ONLY else f" at position {position}")


def _members(kind):
    for base in kind.__mro__:
        if not base.__module__.startswith("ixview"):
            continue
        yield from (field for field in inspect.get_annotations(base) if not field.startswith("_"))
        for name in vars(base).keys() - MACHINERY:
            member = getattr(kind, name)
            if name.startswith("_") and not name.endswith("__"):
                continue
            if isinstance(member, property):
                yield name
            elif inspect.isroutine(member):
                yield from [name] if name.startswith("__") else _signature(name, member)


def _describe(name, value):
    if inspect.isclass(value):
        yield f"class {name}"
        bases = [base.__name__ for base in value.__mro__[1:]] if issubclass(value, Exception) else []
        yield from (f"{name} is {base}" for base in bases if base != "object" and "Exception" not in base)
        yield from (f"{name}.{member}" for member in _members(value))
    elif inspect.isfunction(value):
        yield from _signature(name, value)
    else:
        yield from (f"{name} has {choice!r}" for choice in get_args(value))


def current(module_name):
    module = importlib.import_module(module_name)
    return {f"{module_name}: {line}" for name in module.__all__ for line in _describe(name, getattr(module, name))}


def recorded(module_name):
    return {line for line in RECORD.read_text().splitlines() if line.startswith(f"{module_name}: ")}


if __name__ == "__main__":
    additions = [line for name in MODULES for line in sorted(current(name) - recorded(name))]
    with RECORD.open("a") as record:
        record.writelines(f"{line}\n" for line in additions)
    print(f"Appended {len(additions)} lines to {RECORD}.")
