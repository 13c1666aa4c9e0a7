"""Write each binding's raw layer and version, and the manual's table of constants, from include/ixview.h.

With --check, write nothing and fail if a committed file is stale.
"""

import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Generated from ixview.h by bindings/generate.py. Do not edit."
HANDLES = ("ixv_queue", "ixv_array", "ixv_functor", "ixv_fused", "ixv_table", "ixv_scope", "ixv_error")

# Each C type's name in ctypes, Julia, Rust and Fortran, which has no unsigned integers.
SCALARS = {
    "int32_t": ("c_int32", "Int32", "i32", "integer(c_int32_t)"),
    "int64_t": ("c_int64", "Int64", "i64", "integer(c_int64_t)"),
    "uint32_t": ("c_uint32", "UInt32", "u32", "integer(c_int32_t)"),
    "double": ("c_double", "Float64", "f64", "real(c_double)"),
    "char": ("c_char", "UInt8", "c_char", "character(kind=c_char)"),
    "void": ("None", "Cvoid", "c_void", ""),
    "ixv_release_callback": ("ixv_release_callback", "Ptr{Cvoid}", "ixv_release_callback", "type(c_funptr)"),
    "ixv_host_function": ("ixv_host_function", "Ptr{Cvoid}", "ixv_host_function", "type(c_funptr)"),
    "ixv_interrupt_check": ("ixv_interrupt_check", "Ptr{Cvoid}", "ixv_interrupt_check", "type(c_funptr)"),
}

# The results that are several values, which C's types do not tell from one.
RESULT_LISTS = (("ixv_nonzero", "out"), ("ixv_table_span", "span"))
FORTRAN_WIDTH = 110  # leaves room for the indent and the ampersand in a line's 132 characters


@dataclass(frozen=True)
class CType:
    base: str
    pointers: tuple[bool, ...]  # innermost first: whether each one points to const


@dataclass(frozen=True)
class Function:
    name: str
    result: CType
    parameters: list[tuple[str, CType]]


@dataclass(frozen=True)
class Header:
    constants: list[tuple[str, str, bool]]  # name, value, and whether it is an unsigned flag
    functions: list[Function]

    @property
    def version(self) -> str:
        number = next(int(value) for name, value, _ in self.constants if name == "IXV_VERSION")
        return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


def parse_declarator(text: str) -> tuple[str, CType]:
    *levels, name = re.sub(r"(\w+)$", r"*\1", text.strip()).split("*")
    base = levels[0].replace("const", "").strip()
    if base not in SCALARS and base not in HANDLES:
        raise ValueError(f"{text!r} has a type that may not cross the interface")
    return name, CType(base, tuple("const" in level for level in levels[:-1]))


def parse_header(path: Path = ROOT / "include/ixview.h") -> Header:
    text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
    constants = [
        (name, value, bool(suffix))
        for name, value, suffix in re.findall(r"^#define (IXV_\w+) +(0x[0-9a-f]+|\d+)([uU]?)", text, re.MULTILINE)
    ]
    if len(constants) != text.count("#define IXV_"):
        raise ValueError("each constant of the header must be one plain number, on one line")
    functions = []
    for head, parameters in re.findall(r"^(\w[\w *]*\bixv_\w+)\(([^)]*)\);", text, re.MULTILINE):
        listed = [] if parameters == "void" else parameters.split(",")
        functions.append(Function(*parse_declarator(head), [parse_declarator(item) for item in listed]))
    return Header(constants, functions)


def python_type(c_type: CType) -> str:
    depth = len(c_type.pointers)
    if depth and c_type.base == "char":
        name, depth = "c_char_p", depth - 1
    elif depth and (c_type.base == "void" or c_type.base in HANDLES):
        name, depth = "c_void_p", depth - 1
    else:
        name = SCALARS[c_type.base][0]
    return "POINTER(" * depth + name + ")" * depth


def python_layer(header: Header) -> list[str]:
    lines = [f'"""{NOTICE}"""', "", "# fmt: off", "from ctypes import ("]
    names = ("CDLL", "CFUNCTYPE", "POINTER", "c_char_p", "c_double", "c_int32", "c_int64", "c_uint32", "c_void_p")
    lines += [f"    {name}," for name in names] + [")", ""]
    lines += [f'VERSION = "{header.version}"', ""]
    lines += [f"{name} = {value}" for name, value, _ in header.constants]
    lines += ["", "ixv_release_callback = CFUNCTYPE(None, c_void_p)", "ixv_interrupt_check = CFUNCTYPE(c_int32)"]
    host_parameters = "c_void_p, c_int64, c_int32, POINTER(c_int32), POINTER(c_void_p)"
    lines += [f"ixv_host_function = CFUNCTYPE(c_int32, {host_parameters})", "", ""]
    lines += ["def declare(library: CDLL, error: type = c_void_p) -> CDLL:"]
    lines += ['    """Give each function of the library its C types. `error` is that of a returned error."""']
    for function in header.functions:
        result = "error" if function.result.base == "ixv_error" else python_type(function.result)
        lines += [f"    library.{function.name}.restype = {result}"]
        lines += [f"    library.{function.name}.argtypes = ["]
        lines += [f"        {python_type(c_type)},  # {name}" for name, c_type in function.parameters] + ["    ]"]
    return [*lines, "    return library"]


def julia_type(c_type: CType) -> str:
    depth = len(c_type.pointers)
    if depth == 1 and c_type.base == "char":
        return "Cstring"
    return "Ptr{" * depth + ("Cvoid" if c_type.base in HANDLES else SCALARS[c_type.base][1]) + "}" * depth


def julia_layer(header: Header) -> list[str]:
    lines = [f"# {NOTICE}", "", "module Raw", "", "using Libdl: dlsym", ""]
    lines += [f"const {name} = {'UInt32' if flag else 'Int32'}({value})" for name, value, flag in header.constants]
    lines += ["", "const NAMES = ["] + [f"    :{function.name}," for function in header.functions] + ["]"]
    lines += ["const POINTERS = fill(C_NULL, length(NAMES))", ""]
    lines += ['"Look each function up in an open library."']
    lines += ["bind(library::Ptr{Cvoid}) = map!(name -> dlsym(library, name), POINTERS, NAMES)", ""]
    for number, function in enumerate(header.functions, 1):
        names = ", ".join(name for name, _ in function.parameters)
        typed = ", ".join(f"{name}::{julia_type(c_type)}" for name, c_type in function.parameters)
        lines += [f"{function.name}({names}) ="]
        lines += [f"    @ccall $(POINTERS[{number}])({typed})::{julia_type(function.result)}"]
    return [*lines, "", "end"]


def rust_type(c_type: CType) -> str:
    name = c_type.base if c_type.base in HANDLES else SCALARS[c_type.base][2]
    return "".join("*const " if const else "*mut " for const in reversed(c_type.pointers)) + name


def rust_layer(header: Header) -> list[str]:
    lines = ["//! The raw C interface, as `ixview.h` documents it.", "//!", f"//! {NOTICE}"]
    lines += ["#![allow(missing_docs, non_camel_case_types)]", "", "use std::ffi::{c_char, c_void};", ""]
    for handle in HANDLES:
        lines += ["#[repr(C)]", f"pub struct {handle} {{", "    _opaque: [u8; 0],", "}", ""]
    lines += ['pub type ixv_release_callback = Option<unsafe extern "C" fn(context: *mut c_void)>;', ""]
    lines += ['pub type ixv_interrupt_check = Option<unsafe extern "C" fn() -> i32>;', ""]
    host_parameters = "*mut c_void, i64, i32, *const i32, *const *mut c_void"
    lines += [
        "#[rustfmt::skip]",
        f'pub type ixv_host_function = Option<unsafe extern "C" fn({host_parameters}) -> i32>;',
        "",
    ]
    lines += [f"pub const {name}: {'u32' if flag else 'i32'} = {value};" for name, value, flag in header.constants]
    lines += ["", "#[rustfmt::skip]", 'extern "C" {']
    for function in header.functions:
        parameters = ", ".join(f"{name}: {rust_type(c_type)}" for name, c_type in function.parameters)
        result = "" if function.result == CType("void", ()) else f" -> {rust_type(function.result)}"
        lines += [f"    pub fn {function.name}({parameters}){result};"]
    return [*lines, "}"]


def fortran_type(c_type: CType) -> str:
    """Of a value. What a pointer points to is left to `fortran_argument`."""
    return "type(c_ptr)" if c_type.pointers else SCALARS[c_type.base][3]


def fortran_argument(function: Function, name: str, c_type: CType) -> str:
    """An optional argument that is left out reaches C as NULL. The library refuses that where it must."""
    if not c_type.pointers or (len(c_type.pointers) == 1 and c_type.base in ("void", *HANDLES)):
        return f"{fortran_type(c_type)}, value :: {name}"
    target = fortran_type(CType(c_type.base, c_type.pointers[:-1]))
    if c_type.pointers[-1]:
        return f"{target}, intent(in), optional :: {name}(*)"
    if (function.name, name) in RESULT_LISTS:
        return f"{target}, intent(out) :: {name}(*)"
    if name.endswith("_out"):
        return f"{target}, intent(out), optional :: {name}"
    return f"{target}, intent({'out' if name == 'out' else 'inout'}) :: {name}"


def fortran_interface(function: Function) -> list[str]:
    kind = "subroutine" if function.result == CType("void", ()) else "function"
    head = f"{kind} {function.name}({', '.join(name for name, _ in function.parameters)}) bind(c)"
    *continued, last = textwrap.wrap(head, FORTRAN_WIDTH, subsequent_indent="    ")
    body = ["import", *(fortran_argument(function, *parameter) for parameter in function.parameters)]
    body += [f"{fortran_type(function.result)} :: {function.name}"] if kind == "function" else []
    return [*(f"{line} &" for line in continued), last, *(f"  {line}" for line in body), f"end {kind}"]


FORTRAN_TEXT = """
contains

  ! Copies text that the library gave, such as an error's message. NULL gives "".
  function ixv_text(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:, kind=c_char), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
        integer(c_size_t) :: strlen
      end function
    end interface

    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function
"""


def fortran_layer(header: Header) -> list[str]:
    lines = [
        f"! {NOTICE}",
        "!",
        "! The C interface in Fortran 2018, as ixview.h documents it. Names have no case here,",
    ]
    lines += ["! so a constant that is spelt like a function ends in an underscore."]
    lines += ["module ixview", "  use, intrinsic :: iso_c_binding", "  implicit none", ""]
    taken = {function.name.upper() for function in header.functions}
    for name, value, _ in header.constants:
        lines += [f"  integer(c_int32_t), parameter :: {name}{'_' * (name in taken)} = {int(value, 0)}"]
    lines += ["", "  interface"]
    for function in header.functions:
        lines += [*(f"    {line}" for line in fortran_interface(function)), ""]
    return [*lines[:-1], "  end interface", *FORTRAN_TEXT.splitlines(), "end module"]


def constants_page(header: Header) -> list[str]:
    lines = [f"<!-- {NOTICE} -->", "# Constants", ""]
    lines += [
        "For callers that cannot read [the header](../include/ixview.h), which explains each. Flags are in hexadecimal."
    ]
    lines += ["A later release may raise the first three; the rest never change.", "", "| Name | Value |", "|---|---|"]
    return lines + [f"| `{name}` | {value} |" for name, value, _ in header.constants]


LAYERS: dict[str, Callable[[Header], list[str]]] = {
    "bindings/python/src/ixview/_raw.py": python_layer,
    "bindings/julia/src/raw.jl": julia_layer,
    "bindings/rust/src/sys.rs": rust_layer,
    "bindings/fortran/ixview.f90": fortran_layer,
    "docs/constants.md": constants_page,
}

# Their tools cannot read the header, so the first `version` of each is written for them.
MANIFESTS = ("bindings/julia/Project.toml", "bindings/rust/Cargo.toml")


def generated(header: Header) -> Iterator[tuple[str, str]]:
    """Each file's name, and the text that it should have."""
    for name, layer in LAYERS.items():
        yield name, "\n".join(layer(header)) + "\n"
    for name in MANIFESTS:
        line = f'version = "{header.version}"'
        text, found = re.subn(r"^version = .*", line, (ROOT / name).read_text(), count=1, flags=re.MULTILINE)
        if not found:
            raise ValueError(f"{name} has no line for its version")
        yield name, text


def main(check: bool) -> int:
    stale = 0
    for name, text in generated(parse_header()):
        path = ROOT / name
        if not check:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            print(f"{name} is stale: run `make bindings`", file=sys.stderr)
            stale = 1
    return stale


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv[1:]))
