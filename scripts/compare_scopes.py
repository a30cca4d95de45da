"""Compare the front end's transforms with the interpreter that runs this script.

    cargo build --release -p pyrolith-frontend --example describe_scopes
    python3.13 scripts/compare_scopes.py [CHECK...]

files        every file of the standard library: accepted or refused alike, with the same code objects and bindings
snippets     the same for the programs that the library's tests hold in strings and doctests, with the same errors
programs     the same for random programs that nest every kind of scope over a few names
annotations  the text that `from __future__ import annotations` keeps, for the library's expressions
folding      the values of random constant expressions
"""

import argparse
import ast
import dis
import doctest
import json
import random
import subprocess
import sys
import sysconfig
import textwrap
import tokenize
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

PROGRAM = Path(__file__).parent.parent / "target/release/examples/describe_scopes"
FIELDS = "name qualname firstlineno flags argcount posonlyargcount kwonlyargcount varnames cellvars freevars".split()
NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
# Read by CPython's own code for a construct, where the tree has no identifier.
IMPLICIT_NAMES = {".0", "__classdict__"}


class Comparison:
    """A running front end, and the tally of how its answers compare."""

    def __init__(self, program: Path, library: Path, stride: int) -> None:
        command = [str(program), str(sys.version_info.minor)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.library = library
        self.stride = stride
        self.counts: Counter[str] = Counter()

    def ask(self, source: str, **request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"source": source + "\n", **request}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def record(self, subject: str, where: str, difference: str | None) -> None:
        self.counts[subject] += 1
        if difference:
            self.counts["differences"] += 1
            print(ascii(f"{where}: {difference}")[1:-1])

    def sources(self, folder: str = ".") -> Iterator[tuple[str, str]]:
        paths = [path for path in sorted((self.library / folder).rglob("*.py")) if "site-packages" not in path.parts]
        for path in paths[:: self.stride]:
            try:
                with tokenize.open(path) as file:
                    source = file.read()
                ast.parse(source)
            except NOT_PYTHON:
                continue
            yield str(path.relative_to(self.library)), source

    def compare(self, where: str, source: str) -> None:
        answer = self.ask(source)
        try:
            module = compile(source, where, "exec", dont_inherit=True)
        except SyntaxError as error:
            expected = [error.msg, error.lineno]
            is_same = expected in answer.get("errors", [])
            self.record("refusals", where, None if is_same else f"expected {expected}, got {answer.get('errors')}")
            return
        self.record("programs", where, f"refused: {answer['errors']}" if "errors" in answer else None)
        # CPython drops the code objects of dead code, so ours may be more.
        candidates: dict[tuple[str, int], list[Any]] = {}
        for scope in answer.get("scopes", []):
            candidates.setdefault((scope["co_name"], scope["co_firstlineno"]), []).append(scope)
        for code in code_objects(module) if candidates else ():
            found = [differences(code, scope) for scope in candidates.get((code.co_name, code.co_firstlineno), [])]
            closest = min(found, key=len, default=["no such scope"])
            self.record("code objects", f"{where}:{code.co_firstlineno} {code.co_qualname}", "; ".join(closest))


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def differences(code: CodeType, scope: Any) -> list[str]:
    found = []
    for field in FIELDS:
        expected, ours = getattr(code, f"co_{field}"), scope[f"co_{field}"]
        if (list(expected) if isinstance(expected, tuple) else expected) != ours:
            found.append(f"{field} should be {expected}, not {ours}")
    return found or [f"no use of '{use}'" for use in set(uses(code)) - set(scope["uses"])]


def uses(code: CodeType) -> Iterator[str]:
    """How the code reaches each name, in the words of `describe_scopes`."""
    is_module = code.co_name == "<module>"
    kinds = {
        "NAME": "module" if is_module else "name",
        "GLOBAL": "module" if is_module else "global",
        "FROM_DICT_OR_GLOBALS": "dict-or-global",
        "FROM_DICT_OR_DEREF": "dict-or-cell",
        "CLASSDEREF": "dict-or-cell",
        "DEREF": "cell",
    }
    instructions = list(dis.get_instructions(code))
    implicit = IMPLICIT_NAMES
    if any(instruction.opname == "LOAD_SUPER_ATTR" for instruction in instructions):
        implicit = implicit | {"__class__", *code.co_varnames[:1]}
    for instruction in instructions:
        action, _, place = instruction.opname.partition("_")
        if action in ("LOAD", "STORE", "DELETE") and place in kinds and instruction.argval not in implicit:
            yield f"{kinds[place]} {instruction.arg if 'DEREF' in place else instruction.argval}"


def check_files(comparison: Comparison) -> None:
    for name, source in comparison.sources():
        comparison.compare(name, source)


def check_snippets(comparison: Comparison) -> None:
    snippets: set[str] = set()
    for _, source in comparison.sources("test"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                snippets.add(textwrap.dedent(node.value))
                with suppress(ValueError):
                    snippets.update(example.source for example in doctest.DocTestParser().get_examples(node.value))
    for snippet in sorted(snippets):
        with suppress(*NOT_PYTHON):
            if "\r" not in snippet and ast.parse(snippet).body:
                comparison.compare(repr(snippet[:300]), snippet)


def check_programs(comparison: Comparison) -> None:
    generator = random.Random(1)
    names = ["a", "b", "c", "__d"] * 4 + ["__class__", "super"]
    expressions = [
        "(lambda N=E: E)",
        "(lambda: E)",
        "[E for N in E]",
        "{E for N in E for N in E if E}",
        "(E for N in E)",
    ]
    expressions += ["(N := E)", "(E, E)"]
    statements = ["N = E", "E", "N += E", "N: E", "N: E = E", "del N", "global N", "nonlocal N", "import N"]
    headers = ["def N(N):", "def N():", "def N(*, N: E = E):", "class N:", "class N(E):", "for N in E:"]
    if sys.version_info >= (3, 12):
        statements += ["type N = E", "type N[N] = E"]
        headers += ["def N[N: E](N: E):", "class N[N](E):"]

    def fill(template: str, depth: int) -> str:
        def part(letter: str) -> str:
            if letter == "E" and depth > 0 and generator.random() < 0.5:
                return fill(generator.choice(expressions), depth - 1)
            return generator.choice(names) if letter in "NE" else letter

        return "".join(map(part, template))

    def block(depth: int) -> Iterator[str]:
        for _ in range(generator.randint(1, 2)):
            is_compound = depth > 0 and generator.random() < 0.7
            yield fill(generator.choice(headers if is_compound else statements), 2)
            yield from (f" {line}" for line in (block(depth - 1) if is_compound else ()))

    for _ in range(10_000 // comparison.stride):
        source = "\n".join(block(generator.randint(1, 3)))
        # CPython itself fails on a few, with a SystemError.
        with suppress(SystemError):
            comparison.compare(repr(source), source)


def check_annotations(comparison: Comparison) -> None:
    for name, source in comparison.sources():
        statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
        for node in statements:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr) and not isinstance(child, ast.Name):
                    with suppress(*NOT_PYTHON):
                        compare_annotation(comparison, f"{name}:{child.lineno}", ast.unparse(child))


def compare_annotation(comparison: Comparison, where: str, expression: str) -> None:
    # In a lambda, `yield` and `:=` are allowed.
    source = f"from __future__ import annotations\nx: lambda: ({expression})"
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    expected = f"x: {namespace['__annotations__']['x']!r}\n"
    answer = comparison.ask(source, after="annotation-text", print=True)
    is_same = answer.get("tree", "").endswith(expected)
    comparison.record("annotations", where, None if is_same else f"expected {expected}, got {answer}")


def check_folding(comparison: Comparison) -> None:
    atoms = "0 1 2 7 63 9007199254740993 True False None 0.0 0.1 2.5 1e308 5e-324 0j 2j 'ab' 'é' b'c' () (1,2)".split()
    generator = random.Random(1)

    def expression(depth: int) -> str:
        if depth == 0:
            return generator.choice(atoms)
        left, right = expression(depth - 1), expression(generator.randrange(depth))
        binary = f"({left} {generator.choice('+ - * / // % >> & | ^'.split())} {right})"
        unary = f"({generator.choice(['-', '+', '~', 'not '])}{left})"
        small = generator.choice(["-1", "0", "1", "3", "70"])
        return generator.choice(
            [binary] * 4 + [unary, f"({left} ** {small})", f"({left} << {small})", f"{left}[{small}]"]
        )

    def outcome(text: str) -> str:
        try:
            return repr(eval(text))
        except Exception as error:
            return type(error).__name__

    for _ in range(40_000 // comparison.stride):
        source = expression(generator.randint(1, 2))
        folded = comparison.ask(f"x = {source}", print=True)["tree"].removeprefix("x = ").strip()
        # Text cannot carry the signed zeros of a complex number, so a whole constant is compared as its `repr`.
        is_same = outcome(source) in (outcome(folded), folded)
        comparison.record("constant expressions", source, None if is_same else f"folded to {folded}")


CHECKS: dict[str, Callable[[Comparison], None]] = {
    "files": check_files,
    "snippets": check_snippets,
    "programs": check_programs,
    "annotations": check_annotations,
    "folding": check_folding,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", nargs="*", metavar="CHECK", default=list(CHECKS))
    parser.add_argument("--program", type=Path, default=PROGRAM, help="the built describe_scopes example")
    parser.add_argument("--library", type=Path, default=sysconfig.get_path("stdlib"), help="another folder of sources")
    parser.add_argument("--stride", type=int, default=1, help="take only every Nth file")
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"unknown check: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")
    comparison = Comparison(arguments.program, arguments.library, arguments.stride)
    for check in arguments.checks:
        CHECKS[check](comparison)
    different = comparison.counts.pop("differences", 0)
    compared = ", ".join(f"{count} {subject}" for subject, count in comparison.counts.items())
    print(f"Python {sys.version.split()[0]}: {compared}; {different} differ")
    return 1 if different or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
