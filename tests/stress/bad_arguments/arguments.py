"""The roles that an argument can have. Each holds a good value, and lists the wrong ones."""

import ctypes
from dataclasses import dataclass

from bindings.generate import HANDLES

from .library import IXV, c_list, check, ctypes_type, int64s, lib
from .world import ABSENT_GPU, ARROW_SIZE, RELEASE

INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX = -(2**31), 2**31 - 1, -(2**63), 2**63 - 1
NOT_SIZES = {
    "int32_t": [INT32_MIN, -2, -1, INT32_MAX],
    "int64_t": [INT64_MIN, INT32_MIN, -1, 2**56 + 1, 2**61, INT64_MAX],
}
OF_A_NUMBER = (IXV.ERROR_ARGUMENT, IXV.ERROR_SHAPE, IXV.ERROR_RANGE, IXV.ERROR_OVERFLOW, IXV.ERROR_LIMIT)


@dataclass
class Wrong:
    """A value to refuse. The message must name the argument in backquotes, unless the value is wrong only beside
    another argument, as a position past an array's end is. Then it must have the text `quotes`."""

    value: object
    what: str
    codes: tuple = (IXV.ERROR_ARGUMENT,)
    quotes: str = ""


NULL = Wrong(None, "NULL")


@dataclass
class Free:
    """Has no wrong value that the library could tell from a right one. Also the base of the other roles."""

    value: object

    def pack(self, c_type):
        """Completes the value, once the header has said its type."""

    def wrong(self, world, c_type):
        return []


@dataclass
class Choice(Free):
    """One of a few constants. Numbers that are right only in their low bits are among the wrong ones."""

    allowed: object

    def wrong(self, world, c_type):
        numbers = [*range(-2, 130), INT32_MIN, INT32_MAX, self.value + 2**8, self.value + 2**16]
        codes = IXV.ERROR_ARGUMENT, IXV.ERROR_TYPE
        return [Wrong(number, str(number), codes) for number in numbers if number not in self.allowed]


@dataclass
class Flags(Free):
    allowed: int = 0

    def wrong(self, world, c_type):
        wrong = [1 << bit for bit in range(32) if not self.allowed >> bit & 1] + [2**32 - 1]
        wrong += [IXV.CLIP | IXV.WRAP, IXV.STRICT | IXV.SKIP, IXV.STATE_BY_VALUE | IXV.STATE_BY_REFERENCE]
        return [Wrong(self.value | bits, hex(bits)) for bits in wrong]


@dataclass
class DeviceId(Free):
    must_exist: bool = True

    def wrong(self, world, c_type):
        wrong = [Wrong(number, str(number), (IXV.ERROR_DEVICE,)) for number in (INT32_MIN, -1)]
        for number in (ABSENT_GPU, INT32_MAX) if self.must_exist or not world.on_gpu else ():
            wrong.append(Wrong(number, str(number), (IXV.ERROR_DEVICE,), str(number) if world.on_gpu else ""))
        return wrong


@dataclass
class Size(Free):
    """A count, which is neither negative nor huge."""

    also_wrong: tuple = ()
    also_right: tuple = ()

    def wrong(self, world, c_type):
        numbers = [*NOT_SIZES[c_type.base], *self.also_wrong]
        return [Wrong(number, str(number), OF_A_NUMBER) for number in numbers if number not in self.also_right]


@dataclass
class Within(Free):
    """A number whose range another argument sets: an axis of an array, or a position along one."""

    outside: tuple = ()

    def wrong(self, world, c_type):
        numbers = self.outside or NOT_SIZES[c_type.base]
        return [Wrong(number, str(number), OF_A_NUMBER, str(number)) for number in numbers]


class Step(Within):
    def wrong(self, world, c_type):
        return [*super().wrong(world, c_type), Wrong(0, "0")]


class Pointer(Free):
    def wrong(self, world, c_type):
        return [NULL]


class Elements(Free):
    """The address of 64-bit elements."""

    def wrong(self, world, c_type):
        return [NULL, *(Wrong(self.value + shift, f"misaligned by {shift}") for shift in (1, 4))]


@dataclass
class Text(Free):
    not_these: tuple = ()

    def wrong(self, world, c_type):
        return [NULL, *(Wrong(text, repr(text), (IXV.ERROR_ARGUMENT, IXV.ERROR_TYPE)) for text in self.not_these)]


class Stream(Free):
    """On a GPU, a wrong one is a wild pointer."""

    def wrong(self, world, c_type):
        return [] if world.on_gpu else [Wrong(world.block(), "a stream for the CPU")]


class Foreign(Free):
    """One of Arrow's structures."""

    def wrong(self, world, c_type):
        return [NULL, Wrong(world.block(), "released")]


class Handle(Free):
    """A handle that is only described or asked about, so it may be on any device."""

    takes_prepared = False

    def wrong(self, world, c_type):
        wrong = [NULL, Wrong(world.block(), "zeroed memory")]
        wrong += [Wrong(world.one_of_each[kind], kind) for kind in HANDLES if kind != c_type.base]
        if c_type.base == "ixv_array" and not self.takes_prepared:
            wrong.append(Wrong(world.prepared, "a prepared index"))
        return wrong


class AnyArray(Handle):
    takes_prepared = True


class Prepared(AnyArray):
    def wrong(self, world, c_type):
        return [*super().wrong(world, c_type), Wrong(world.vector, "memory")]


class Used(Handle):
    """A handle whose memory the call uses, or joins to other memory, so it may not be on another GPU."""

    def wrong(self, world, c_type):
        wrong = super().wrong(world, c_type)
        for gpu in [ABSENT_GPU] if world.on_gpu else [0, ABSENT_GPU]:
            far = world.declared_on(IXV.CUDA, gpu, self.value if c_type.base == "ixv_array" else world.vector)
            if c_type.base == "ixv_table":
                far = world.column_of(far)
            if c_type.base == "ixv_functor":
                far = world.make("functor_bind", self.value, 1, c_list(ctypes.c_void_p, [far]))
            wrong.append(Wrong(far, f"on GPU {gpu}", (IXV.ERROR_DEVICE,), f"CUDA device {gpu}"))
        return wrong


class UsedIndex(Used):
    takes_prepared = True


class Destination(Used):
    def wrong(self, world, c_type):
        host = Wrong(world.declared_on(IXV.CPU, 0, self.value), "on the host", (IXV.ERROR_DEVICE,), "the CPU")
        return super().wrong(world, c_type) + [host] * world.on_gpu


class Variable(Free):
    """The address of a variable whose handle the call takes over."""

    def wrong(self, world, c_type):
        stray = world.held(ctypes.c_void_p(world.block()))
        return [Wrong(world.scalar, "the handle itself"), Wrong(stray, "that of zeroed memory")]


class OrNull(Free):
    """Another role, for which NULL is right too."""

    def __init__(self, role):
        self.role = role

    def pack(self, c_type):
        self.role.pack(c_type)
        self.value = self.role.value

    def wrong(self, world, c_type):
        return [wrong for wrong in self.role.wrong(world, c_type) if wrong is not NULL]


class List(Free):
    """The address of several entries, each of which is spoiled in turn."""

    def __init__(self, *entries):
        self.entries = entries

    def pack(self, c_type):
        self.entry_type = type(c_type)(c_type.base, c_type.pointers[:-1])
        self.item_type = ctypes.c_char_p if c_type.base == "char" else ctypes_type(self.entry_type)
        self.value = c_list(self.item_type, [entry.value for entry in self.entries])

    def wrong(self, world, c_type):
        wrong = [NULL]
        for place, entry in enumerate(self.entries):
            for bad in entry.wrong(world, self.entry_type):
                items = c_list(self.item_type, list(self.value))
                items[place] = bad.value
                wrong.append(Wrong(items, f"entry {place} is {bad.what}", bad.codes, bad.quotes))
        return wrong


class Out(Pointer):
    """Where a result goes. It is filled with ones before each call."""

    def __init__(self, c_type):
        self.c_type = c_type
        self.value = ctypes.create_string_buffer(8 if len(c_type.pointers) > 1 else 4)

    def soil(self):
        ctypes.memset(self.value, 0xFF, len(self.value))

    def is_clear(self):
        return not any(self.value.raw)

    def collect(self, world):
        """Checks the result of a call that succeeded, and gives it to the world to release."""
        assert set(self.value.raw) != {0xFF}, "no result was written"
        if len(self.c_type.pointers) == 1:
            return
        address = ctypes.c_void_p.from_buffer(self.value).value
        assert address, "the result is NULL"
        if self.c_type.base in HANDLES:
            world.keep(address)
        elif self.c_type.base == "void":
            world.make("from_dlpack", address, 0)


class OptionalOut(Out):
    """A result that the caller need not ask for."""

    def __init__(self):
        pass

    def pack(self, c_type):
        super().__init__(c_type)

    def wrong(self, world, c_type):
        return []


class ArrowOut(Out):
    """An Arrow structure to fill in. A clear one has no release callback."""

    RELEASE_OFFSETS = (("ArrowSchema", 56), ("ArrowArray", 64), ("ArrowArrayStream", 24))

    def __init__(self, structure, takes_null=True):
        self.value, self.takes_null = ctypes.create_string_buffer(ARROW_SIZE), takes_null
        self.release = ctypes.c_void_p.from_buffer(self.value, dict(self.RELEASE_OFFSETS)[structure])

    def wrong(self, world, c_type):
        return [] if self.takes_null else [NULL]

    def is_clear(self):
        return not self.release

    def collect(self, world):
        assert self.release.value not in (None, 2**64 - 1), "no result was written"
        RELEASE(self.release.value)(self.value)


def one_number():
    return Pointer(int64s(1))


def managed_tensor(array):
    out = ctypes.c_void_p()
    check(lib.ixv_to_dlpack(array, 0, ctypes.byref(out)))
    return Pointer(out.value)
