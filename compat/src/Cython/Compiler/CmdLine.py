"""The arguments of the `cython` command."""

import sys
from collections.abc import Sequence
from pathlib import Path

from Cython import __version__
from Cython._arguments import new_parser, parse
from Cython.Compiler.Options import CompilationOptions


def parse_command_line(args: Sequence[str] | None) -> tuple[CompilationOptions, list[str]]:
    parser = new_parser("cython", "Turns Cython or Python source into C, with Pyrolith.")
    add = parser.add_argument
    # Build tools take any other number for the version, or all that follows the words.
    add("-V", "--version", action="version", version=f"Cython version {__version__}")
    add("-o", "--output-file", metavar="FILE", help="the C file, or a folder for it")
    add(
        "-I", "--include-dir", action="append", default=[], metavar="DIR", help="search here for .pxd files and headers"
    )
    add("-w", "--working", default="", metavar="DIR", help="work in this folder")
    add("--module-name", metavar="NAME", help="the module's dotted name")
    add("--shared", metavar="MODULE", help="leave the runtime to the module that --generate-shared made")
    add("--generate-shared", metavar="FILE", help="write the C of a module that holds the runtime")
    add("--gdb", "--line-directives", action="store_true", help="write #line, so that debuggers show the source")
    add("-Werror", "--warning-errors", action="store_true", help="take warnings for errors")
    idle = ["-t", "--timestamps", "-v", "--verbose", "-Wextra", "--warning-extra", "--convert-range"]
    add(*idle, action="store_true", help="have no effect")
    add("--gdb-outdir", "--only", "--exclude", metavar="VALUE", help="have no effect")
    words = list(sys.argv[1:] if args is None else args)
    is_subcommand = words[:1] == ["generate-shared"]
    arguments, options = parse(parser, words[is_subcommand:])
    if is_subcommand and arguments.sources:
        arguments.generate_shared = arguments.sources.pop(0)
    if bool(arguments.generate_shared) == bool(arguments.sources):
        parser.error("--generate-shared takes no source" if arguments.sources else "name a source")
    output = arguments.output_file
    if len(arguments.sources) > 1 and (
        arguments.module_name or output and not Path(arguments.working, output).is_dir()
    ):
        parser.error("--module-name and the name of an output file are for one source")
    options.update(
        gdb_debug=arguments.gdb,
        include_path=arguments.include_dir,
        module_name=arguments.module_name,
        output_file=output,
        shared_c_file_path=arguments.generate_shared,
        shared_utility_qualified_name=arguments.shared,
        warning_errors=arguments.warning_errors,
        working_path=arguments.working,
    )
    return CompilationOptions(**options), arguments.sources
