"""`cythonize`, which finds sources, applies their `# distutils:` comments and gives extensions that are made of C."""

import copy
import glob
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension

from Cython._translate import Settings, refusal, survey, translate
from pyrolith import CompileError

SUFFIXES = (".pyx", ".py")
LISTS = """sources include_dirs define_macros undef_macros library_dirs libraries runtime_library_dirs extra_objects
extra_compile_args extra_link_args export_symbols depends""".split()


def matches(pattern: str | os.PathLike[str]) -> list[str]:
    text = os.fspath(pattern)
    return [text] if os.path.exists(text) else sorted(glob.glob(text, recursive=True))


def package_root(source: str) -> Path:
    """The folder from which a source's dotted name counts."""
    folders = Path(source).absolute().parents
    return next(it for it in folders if not any((it / f"__init__{end}").exists() for end in (*SUFFIXES, ".pxd")))


def dotted_name(source: str) -> str:
    return ".".join(Path(source).absolute().relative_to(package_root(source)).with_suffix("").parts)


def expand(item: Any, excluded: set[str]) -> Iterator[tuple[Any, str | None]]:
    """Gives a copy of the extension for each source that its pattern matches, with that source."""
    template = Extension("*", [os.fspath(item)]) if isinstance(item, str | os.PathLike) else item
    patterns = [it for it in map(str, template.sources) if it.endswith(SUFFIXES) or template is not item]
    if not patterns:
        yield template, None
        return
    if not (sources := matches(patterns[0])):
        raise ValueError(f"'{patterns[0]}' doesn't match any files")
    for source in sources:
        if os.path.abspath(source) not in excluded:
            extension = copy.copy(template)
            vars(extension).update({name: list(getattr(template, name) or []) for name in LISTS})
            extension.name = dotted_name(source) if "*" in template.name else template.name
            extension.sources = [it for it in template.sources if os.fspath(it) not in patterns]
            yield extension, source


def apply_setting(extension: Any, name: str, words: list[str], aliases: Mapping[str, Any]) -> None:
    found = [aliases.get(word, word) for word in words]
    values = [value for it in found for value in (it if isinstance(it, list) else [it])]
    if name in ("name", "language") and values:
        setattr(extension, name, values[0])
    elif name in LISTS:
        if name == "define_macros":
            values = [(*it.split("=", 1), None)[:2] if isinstance(it, str) else it for it in values]
        known = getattr(extension, name)
        known += [value for value in values if value not in known or name.startswith("extra_")]


def convert(extension: Any, source: str, settings: Settings, build_dir: str | None, aliases: Mapping[str, Any]) -> None:
    files, comments = survey(source, settings)
    for name, words in comments:
        apply_setting(extension, name, words, aliases)
    if extension.language not in (None, "c"):
        raise refusal(f"the language '{extension.language}' of {extension.name}")
    output = Path(source).with_suffix(".c")
    if build_dir:
        output = Path(build_dir, *(part for part in output.parts if part not in (output.anchor, os.pardir)))
        extension.include_dirs.append(os.path.dirname(source) or os.curdir)
    macros = [name if value is None else f"{name}={value}" for name, value in extension.define_macros]
    more = [f"--module-name={extension.name.removesuffix('.__init__')}", *(f"-D{macro}" for macro in macros)]
    translate(source, output, settings, [*more, *(f"-I={folder}" for folder in extension.include_dirs)])
    extension.sources.insert(0, str(output))
    extension.depends += [path for path in files if path.endswith(".h") and path not in extension.depends]


def cythonize(
    module_list: Any,
    exclude: str | Iterable[str] | None = None,
    nthreads: int | None = 0,
    aliases: Mapping[str, Any] | None = None,
    quiet: bool = False,
    force: bool | None = None,
    language: str | None = None,
    exclude_failures: bool = False,
    show_all_warnings: bool = False,
    *,
    build_dir: str | None = None,
    **options: Any,
) -> list[Any]:
    """Takes patterns and extensions, or one of either, and gives extensions whose Cython sources are now C."""
    if language not in (None, "c"):
        raise refusal(f"the language '{language}'")
    settings = Settings.of(options)
    patterns = [exclude] if isinstance(exclude, str) else exclude or []
    excluded = {os.path.abspath(path) for pattern in patterns for path in matches(pattern)}
    is_single = isinstance(module_list, str | os.PathLike) or hasattr(module_list, "sources")
    found: dict[str, tuple[Any, str | None]] = {}
    for item in [module_list] if is_single else module_list:
        for extension, source in expand(item, excluded):
            found.setdefault(extension.name, (extension, source))

    def succeeds(extension: Any, source: str | None) -> bool:
        if source is None:
            return True
        if not quiet:
            print(f"Compiling {source} with Pyrolith", flush=True)
        try:
            convert(extension, source, settings, build_dir, aliases or {})
        except CompileError as error:
            if not exclude_failures:
                raise
            print(error, file=sys.stderr)
            return False
        if force:
            Path(extension.sources[0]).touch()
        return True

    with ThreadPoolExecutor(nthreads or os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda pair: succeeds(*pair), found.values()))
    return [extension for extension, _ in itertools.compress(found.values(), outcomes)]
