"""The `cythonize` command."""

import os
import sys
import tempfile
from collections.abc import Sequence

from setuptools import Distribution
from setuptools.errors import CCompilerError

from Cython._arguments import literal, new_parser, pairs, parse
from Cython.Build.Dependencies import SUFFIXES, cythonize, matches, package_root
from pyrolith import CompileError


def main(words: Sequence[str] | None = None) -> None:
    parser = new_parser("cythonize", "Turns sources into C with Pyrolith, and builds them on request.")
    add = parser.add_argument
    add("-b", "--build", action="store_true", help="build the modules, in build/")
    add("-i", "--inplace", action="store_true", help="build the modules, beside their sources")
    add("-x", "--exclude", action="append", default=[], metavar="PATTERN", help="leave these files out")
    add("-j", "--parallel", type=int, default=0, metavar="N", help="how many sources to translate at once")
    add("-s", "--option", action="append", default=[], metavar="NAME=VALUE", help="set an option of cythonize()")
    add("-q", "--quiet", action="store_true", help="say less")
    add("-k", "--keep-going", action="store_true", help="go on after a source fails")
    arguments, options = parse(parser, words)
    if not arguments.sources:
        parser.error("name a source")
    options.update({name: literal(text) if text else True for name, text in pairs(arguments.option).items()})
    options.update(quiet=arguments.quiet, force=arguments.force, exclude_failures=arguments.keep_going)
    sources = []
    for path in (path for pattern in arguments.sources for path in matches(pattern) or [pattern]):
        is_folder = os.path.isdir(path)
        sources += [it for end in SUFFIXES for it in matches(f"{path}/**/*{end}")] if is_folder else [path]
    try:
        for root in dict.fromkeys(map(package_root, sources)):
            own = [source for source in sources if package_root(source) == root]
            extensions = cythonize(own, arguments.exclude, arguments.parallel, **options)
            if arguments.build or arguments.inplace:
                with tempfile.TemporaryDirectory() as scratch:
                    distribution = Distribution({"ext_modules": extensions})
                    command = distribution.get_command_obj("build_ext")
                    vars(command).update(build_temp=scratch, build_lib=str(root) if arguments.inplace else None)
                    distribution.run_command("build_ext")
    except (CompileError, CCompilerError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
