"""Every function takes a valid call, and refuses it once any one argument is spoiled."""

import subprocess

import pytest

from .arguments import Flags, Handle, Out
from .calls import CALLS
from .library import ERROR, FUNCTIONS, PATH, check, lib, outcome

# What an accessor gives for a wrong argument, if not 0 or NULL.
BLANKS = {"ixv_error_message": b"", "ixv_error_operation": b"", "ixv_error_label": b""}
BLANKS |= {"ixv_error_functor_array": -1, "ixv_error_operand": -1}


class Call:
    """The valid call of a function, with a role for each parameter that the header declares."""

    def __init__(self, name, world):
        self.name, self.world, self.types = name, world, dict(FUNCTIONS[name].parameters)
        self.can_fail = FUNCTIONS[name].result == ERROR or isinstance(self, ScopeCall)
        described = CALLS[name](world)
        self.gives = None if self.can_fail else described.pop("gives")
        self.refused = described.pop("refused", 0)
        self.roles = {parameter: described.pop(parameter, None) or self.usual(parameter) for parameter in self.types}
        assert not described, f"{name} has no such parameters"
        for parameter, role in self.roles.items():
            role.pack(self.types[parameter])
        self.outs = {parameter: role for parameter, role in self.roles.items() if isinstance(role, Out)}

    def usual(self, parameter):
        if parameter == "queue":
            return Handle(self.world.queue)
        if parameter == "flags":
            return Flags(0)
        assert parameter.split("_")[-1] == "out", f"calls.py gives `{parameter}` of {self.name} no role"
        return Out(self.types[parameter])

    def make(self, **changed):
        for out in self.outs.values():
            out.soil()
        return getattr(lib, self.name)(*(changed.get(name, role.value) for name, role in self.roles.items()))

    def complaints(self, parameter, wrong):
        """Makes the call with a wrong value, and yields what is amiss with the way it ends."""
        result = self.make(**{parameter: wrong.value})
        if not self.can_fail:
            if result not in ([BLANKS[self.name]] if self.name in BLANKS else [0, None]):
                yield f"it gives {result!r}"
            return
        code, message = outcome(result)
        expected = wrong.quotes or f"`{parameter}`"
        if code not in wrong.codes:
            yield f"the code is {code}: {message}"
        elif expected not in message:
            yield f"{expected} is not in: {message}"
        for name, out in self.outs.items():
            if name != parameter and not out.is_clear():
                yield f"`*{name}` is not cleared"

    def succeed(self):
        result = self.make()
        if not self.can_fail:
            assert result == self.gives
            return
        code, message = outcome(result)
        assert code == self.refused, message
        for out in () if code else self.outs.values():
            out.collect(self.world)
        check(lib.ixv_sync(self.world.queue))


class ScopeCall(Call):
    """A call in a scope of its own, whose end gives the error."""

    def usual(self, parameter):
        return Handle(None) if parameter == "scope" else super().usual(parameter)

    def make(self, **changed):
        if "scope" not in self.types:
            return lib.ixv_scope_end(super().make(**changed))
        scope = changed["scope"] if "scope" in changed else lib.ixv_scope_begin(self.world.queue)
        result = super().make(**changed | {"scope": scope})
        if FUNCTIONS[self.name].result == ERROR:
            return result
        error = lib.ixv_scope_end(scope)
        if FUNCTIONS[self.name].result.pointers:
            assert bool(result) != bool(error), f"{self.name} must give NULL just if it fails: {changed}"
        return error


def test_every_function_of_the_header_has_a_call():
    assert sorted(CALLS) == sorted(FUNCTIONS)


def test_the_library_exports_just_the_functions_of_the_header():
    symbols = subprocess.run(["nm", "-D", "--defined-only", PATH], capture_output=True, text=True, check=True).stdout
    assert sorted(line.split()[-1] for line in symbols.splitlines()) == sorted(FUNCTIONS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_wrong_argument_is_refused_and_harms_nothing(name, world):
    """The valid call comes last, so it also shows that the others took nothing over and left the queue working."""
    call = (ScopeCall if name.startswith("ixv_scope_") else Call)(name, world)
    complaints = [
        f"{name}, when `{parameter}` is {wrong.what}: {complaint}"
        for parameter, role in call.roles.items()
        for wrong in role.wrong(world, call.types[parameter])
        for complaint in call.complaints(parameter, wrong)
    ]
    assert world.is_unchanged()
    assert not world.releases, "a call that failed gave memory back"
    call.succeed()
    if complaints:
        pytest.fail("\n".join(complaints), pytrace=False)
