"""What install.sh has put in the folder INSTALLED, from a wheel whose tag should be TAG."""

import os
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import ixview as ix

PACKAGE = Path(os.environ["INSTALLED"], "ixview")
TAG = os.environ["TAG"]
SUFFIX = ".abi3.so" if "-abi3-" in TAG else sysconfig.get_config_var("EXT_SUFFIX")
BINARIES = {PACKAGE / "libixview.so.1", PACKAGE / f"_native{SUFFIX}"}


def test_the_wheel_had_the_tag() -> None:
    lines = (distribution("ixview").read_text("WHEEL") or "").splitlines()
    assert [line for line in lines if line.startswith("Tag: ")] == [f"Tag: {TAG}"]


def test_the_package_the_library_and_the_metadata_have_one_version() -> None:
    assert ix.__version__ == ix.version() == distribution("ixview").version


def test_it_holds_its_two_binaries_and_no_others() -> None:
    assert set(PACKAGE.parent.rglob("*.so*")) == BINARIES


def test_its_own_binaries_are_the_ones_loaded() -> None:
    mapped = {Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    assert {path for path in mapped if path.name.startswith(("libixview", "_native."))} == BINARIES


def test_its_binaries_look_for_libraries_in_no_folder_of_the_build() -> None:
    dynamic = subprocess.run(["readelf", "--dynamic", *BINARIES], capture_output=True, text=True, check=True).stdout
    assert "(NEEDED)" in dynamic
    assert [line for line in dynamic.splitlines() if "(RPATH)" in line or "(RUNPATH)" in line] == []


def test_it_leaves_the_gil_as_the_interpreter_has_it() -> None:
    assert getattr(sys, "_is_gil_enabled", lambda: True)() == ("cp314t" not in TAG)


def test_it_has_its_types() -> None:
    assert (PACKAGE / "py.typed").is_file()
    assert (PACKAGE / "_native.pyi").is_file()
