"""Builds the C library and puts it in the wheel."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SONAME = "libixview.so.1"


class BuildLibrary(BuildHookInterface):  # type: ignore[type-arg]
    scratch: tempfile.TemporaryDirectory[str] | None = None

    def make(self, folder: str) -> str:
        for tool in ("make", os.environ.get("CC", "cc").split()[0]):
            if not shutil.which(tool):
                raise RuntimeError(f"building ixview needs make and a C compiler, but {tool} was not found")
        library = os.path.join(folder, SONAME)
        jobs = len(os.sched_getaffinity(0))
        # An outer make's variables, such as its BUILD, are not for this one.
        environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")}
        command = ["make", "-f", "lib/rules.mk", f"-j{jobs}", f"BUILD={folder}", library]
        subprocess.run(command, cwd=self.root, env=environment, check=True)
        return library

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the package then loads the checkout's library, so `make` updates it
            self.make("build")
            return
        self.scratch = tempfile.TemporaryDirectory(prefix="ixview-")
        build_data["force_include"][self.make(self.scratch.name)] = f"ixview/{SONAME}"
        build_data["pure_python"] = False
        # ctypes needs no particular version of Python.
        build_data["tag"] = f"py3-none-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.scratch:
            self.scratch.cleanup()
