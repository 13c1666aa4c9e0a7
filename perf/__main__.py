"""Run the benchmarks, write their rows into the manual, or compare two runs."""

import argparse
import sys
from pathlib import Path

from .harness import comparison, pages, rows, runner, terminal


def main() -> int:
    parser = argparse.ArgumentParser("python -m perf", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    measure = commands.add_parser(
        "measure", help="run what `make perf-build` built, and print the rows with their goals"
    )
    measure.add_argument("parts", nargs="*", help="tables, or patterns such as 'gpu-*'; the default is all")
    measure.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    measure.add_argument("--rows", type=Path, help="where to write them; the default is BUILD/perf/rows.jsonl")
    measure.add_argument("--checkout", type=Path, help="measure this checkout's build/libixview.so and bindings")
    commands.add_parser("docs", help="rewrite the tables that a run measured").add_argument("rows", type=Path)
    compare = commands.add_parser("compare", help="compare our times in two files of rows; fail if one is slower")
    compare.add_argument("baseline", type=Path)
    compare.add_argument("rows", type=Path)
    arguments = parser.parse_args()

    if arguments.command == "docs":
        pages.write(*rows.read(arguments.rows))
        return 0
    if arguments.command == "compare":
        return int(not comparison.show(rows.read(arguments.baseline)[0], rows.read(arguments.rows)[0]))
    path = arguments.rows or arguments.build / "perf" / "rows.jsonl"
    runner.measure(arguments.parts, arguments.build.resolve(), arguments.checkout, path)
    measured, failed = rows.read(path)
    terminal.show(measured)
    print(f"The rows are in {path}." + (f" FAILED: {', '.join(sorted(failed))}." if failed else ""))
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
