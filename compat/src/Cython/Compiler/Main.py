"""The `cython` command, and `compile`, which does the same for a build script."""

import contextlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from Cython._translate import Settings, survey, translate, write_shared_module
from Cython.Compiler import Version as Version
from Cython.Compiler.CmdLine import parse_command_line as parse_command_line
from Cython.Compiler.Options import CompilationOptions as CompilationOptions
from Cython.Compiler.Options import default_options as default_options
from pyrolith import CompileError


@dataclass
class CompilationResult:
    """`status` is the exit status of the `cython` command."""

    main_source_file: str
    c_file: str | None = None
    h_file: str | None = None
    api_file: str | None = None
    num_errors: int = 0
    status: int = 0


class CompilationResultSet(dict[str, CompilationResult]):
    @property
    def num_errors(self) -> int:
        return sum(result.num_errors for result in self.values())


def compile_single(source: str, options: CompilationOptions, full_module_name: str | None = None) -> CompilationResult:
    """Errors in the source are printed and counted."""
    settings = Settings.of(vars(options))
    name = full_module_name or options.module_name
    with contextlib.chdir(options.working_path or os.curdir):
        result = CompilationResult(os.path.abspath(source))
        try:
            if not settings.cplus and not options.output_file:
                settings = replace(settings, cplus=("language", ["c++"]) in survey(source, settings)[1])
            beside = Path(source).with_suffix(settings.suffix)
            output = Path(options.output_file or beside)
            output = output / beside.name if output.is_dir() else output
            translate(source, output, settings, [f"--module-name={name}"] if name else [])
        except CompileError as error:
            print(error, file=sys.stderr)
            count = sum(it.kind == "error" for it in error.diagnostics)
            return replace(result, num_errors=count or 1, status=error.status)
        # A build tool that asks for a file expects it to be new.
        output.touch()
        headers = (output.absolute().with_name(output.stem + ending) for ending in (".h", "_api.h"))
        result.h_file, result.api_file = (str(path) if path.is_file() else None for path in headers)
        return replace(result, c_file=os.path.abspath(output))


def compile_multiple(sources: Iterable[str], options: CompilationOptions) -> CompilationResultSet:
    results = (compile_single(source, options) for source in sources)
    return CompilationResultSet({result.main_source_file: result for result in results})


def compile(
    source: str | Iterable[str],
    options: CompilationOptions | dict[str, Any] | None = None,
    full_module_name: str | None = None,
    **keywords: Any,
) -> CompilationResult | CompilationResultSet:
    options = CompilationOptions(options, **keywords)
    if isinstance(source, str) and not options.timestamps:
        return compile_single(source, options, full_module_name)
    return compile_multiple([source] if isinstance(source, str) else source, options)


def setuptools_main(words: Sequence[str] | None = None) -> None:
    options, sources = parse_command_line(words)
    try:
        if options.shared_c_file_path:
            output = Path(options.working_path, options.shared_c_file_path)
            write_shared_module(options.module_name or output.stem, output, Settings.of(vars(options)))
            output.touch()
        results = compile_multiple(sources, options)
    except (CompileError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    sys.exit(max((result.status for result in results.values()), default=0))
