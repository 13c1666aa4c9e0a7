"""Builds the C library and the extension, and puts them in the wheel."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SONAME = "libixview.so.1"
HEADERS = sysconfig.get_path("include")

# The buffer protocol joined the stable ABI in 3.11, and free-threaded builds do not have that ABI.
STABLE_ABI = (
    sys.implementation.name == "cpython"
    and sys.version_info >= (3, 11)
    and not sysconfig.get_config_var("Py_GIL_DISABLED")
)
EXTENSION = "_native" + (".abi3.so" if STABLE_ABI else sysconfig.get_config_var("EXT_SUFFIX"))


def require_tools() -> None:
    for tool in ("make", os.environ.get("CC", "cc").split()[0]):
        if not shutil.which(tool):
            raise RuntimeError(f"building ixview needs make and a C compiler, but {tool} was not found")
    if not Path(HEADERS, "Python.h").is_file():
        raise RuntimeError(
            f"building ixview needs the headers of Python {sysconfig.get_python_version()}, but there is no Python.h "
            f"in {HEADERS}. Install them (python3-dev on Debian and Ubuntu, python3-devel on RHEL and Fedora), "
            "or install a wheel of ixview."
        )


class BuildBinaries(BuildHookInterface):  # type: ignore[type-arg]
    scratch: tempfile.TemporaryDirectory[str]

    def make(self, *arguments: str) -> None:
        jobs = len(os.sched_getaffinity(0))
        # An outer make's variables, such as its BUILD, are not for this one.
        environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")}
        command = ["make", "-f", "lib/rules.mk", "-f", "bindings/python/native/rules.mk", f"-j{jobs}", *arguments]
        subprocess.run(command, cwd=self.root, env=environment, check=True)

    def make_library(self, folder: str) -> str:
        library = os.path.join(folder, SONAME)
        self.make(f"BUILD={folder}", library)
        return library

    def make_extension(self, folder: str) -> str:
        extension = os.path.join(folder, EXTENSION)
        # The link spares make and the shell a path that may have spaces in it.
        headers = Path(folder, "python-headers")
        headers.symlink_to(HEADERS)
        abi = "-DPy_LIMITED_API=0x030b0000" if STABLE_ABI else ""
        variables = {"BUILD": folder, "PYTHON_EXTENSION": extension, "PYTHON_INCLUDE": headers, "PYTHON_ABI": abi}
        self.make(*(f"{name}={value}" for name, value in variables.items()), extension)
        return extension

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        require_tools()
        # The extension is always built afresh, since what lies in the checkout may be another interpreter's.
        self.scratch = tempfile.TemporaryDirectory(prefix="ixview-")
        extension = self.make_extension(self.scratch.name)
        if version == "editable":  # the package then loads the checkout's library, so `make` updates it
            self.make_library("build")
            installed = Path(self.root, "bindings/python/src/ixview", EXTENSION)
            installed.unlink(missing_ok=True)  # writing over it would crash a process that has it loaded
            shutil.copy(extension, installed)
        else:
            build_data["force_include"][extension] = f"ixview/{EXTENSION}"
            build_data["force_include"][self.make_library(self.scratch.name)] = f"ixview/{SONAME}"
        build_data["pure_python"] = False
        if STABLE_ABI:
            build_data["tag"] = f"cp311-abi3-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
