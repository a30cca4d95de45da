"""The `cython` command."""

import os
import sys
from collections.abc import Sequence
from importlib.metadata import version as version_of
from pathlib import Path

from Cython import __version__
from Cython._arguments import new_parser, parse
from Cython._translate import Settings, translate
from Cython.Compiler import Version as Version
from pyrolith import CompileError


def setuptools_main(words: Sequence[str] | None = None) -> None:
    parser = new_parser("cython", "Turns Cython or Python source into C, with Pyrolith.")
    add = parser.add_argument
    # Build tools read the number up to the comma.
    add(
        "-V",
        "--version",
        action="version",
        version=f"Cython version {__version__}, by Pyrolith {version_of('pyrolith')}",
    )
    add("-o", "--output-file", type=Path, metavar="FILE", help="the C file, or a folder for it")
    add(
        "-I", "--include-dir", action="append", default=[], metavar="DIR", help="search here for .pxd files and headers"
    )
    add("-w", "--working", metavar="DIR", help="work in this folder")
    add("--module-name", metavar="NAME", help="the module's dotted name")
    add("--gdb", "--line-directives", action="store_true", help="write #line, so that debuggers show the source")
    add("-Werror", "--warning-errors", action="store_true", help="take warnings for errors")
    add(
        "-t",
        "--timestamps",
        "-v",
        "--verbose",
        "-Wextra",
        "--warning-extra",
        action="store_true",
        help="have no effect",
    )
    arguments, options = parse(parser, words)
    if arguments.working:
        os.chdir(arguments.working)
    output = arguments.output_file
    if len(arguments.sources) > 1 and (arguments.module_name or output and not output.is_dir()):
        parser.error("--module-name and the name of an output file are for one source")
    options.update(include_path=arguments.include_dir, gdb_debug=arguments.gdb, warning_errors=arguments.warning_errors)
    named = [f"--module-name={arguments.module_name}"] if arguments.module_name else []
    status = 0
    for source in arguments.sources:
        beside = Path(source).with_suffix(".c")
        path = beside if output is None else output / beside.name if output.is_dir() else output
        try:
            translate(source, path, Settings.of(options), named)
            # A build tool that asks for a file expects it to be new.
            path.touch()
        except CompileError as error:
            print(error, file=sys.stderr)
            status = max(status, error.status)
    sys.exit(status)
