"""The options that `cython` and `cythonize` share."""

import argparse
import ast
from collections.abc import Sequence
from typing import Any


def pairs(texts: Sequence[str]) -> dict[str, str]:
    items = [item.partition("=") for text in texts for item in text.split(",") if item.strip()]
    return {name.strip(): value.strip() for name, _, value in items}


def literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def new_parser(program: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description=description, allow_abbrev=False)
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE")
    for flag, level in {"-2": "2", "-3": "3", "--3str": "3str"}.items():
        add(flag, dest="language_level", action="store_const", const=level, help=f"language level {level}")
    add("-X", "--directive", action="append", default=[], metavar="NAME=VALUE", help="set directives")
    add("-E", "--compile-time-env", action="append", default=[], metavar="NAME=VALUE", help="define names, as DEF does")
    add("-+", "--cplus", action="store_true", help="write C++")
    add("-D", "--no-docstrings", action="store_true", help="leave docstrings out")
    add("-a", "--annotate", "--annotate-fullc", action="store_true", help="also write an HTML page of what stayed slow")
    add("-M", "--depfile", action="store_true", help="also write OUTPUT.dep, for Make or Ninja")
    add("-f", "--force", action="store_true", help="compile even what has not changed")
    add("--lenient", "--fast-fail", "--cache", "--no-c-in-traceback", action="store_true", help="have no effect")
    return parser


def parse(parser: argparse.ArgumentParser, words: Sequence[str] | None) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Gives the arguments, and the shared ones as options of `cythonize()`."""
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        parser.error(f"Pyrolith does not support the option {unknown[0]}")
    return arguments, {
        "language_level": arguments.language_level,
        "compiler_directives": pairs(arguments.directive) | ({"docstrings": False} if arguments.no_docstrings else {}),
        "cplus": arguments.cplus,
        "compile_time_env": {name: literal(text) for name, text in pairs(arguments.compile_time_env).items()},
        "annotate": arguments.annotate,
        "depfile": arguments.depfile,
    }
