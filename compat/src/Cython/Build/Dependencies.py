"""`cythonize`, which finds sources, applies their `# distutils:` comments and gives extensions that are made of C."""

import copy
import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from setuptools import Extension

from Cython._translate import Settings, refusal, survey, translate, write_shared_module
from Cython.Compiler import Options
from pyrolith import CompileError

SUFFIXES = (".pyx", ".py")
LISTS = """sources include_dirs define_macros undef_macros library_dirs libraries runtime_library_dirs extra_objects
extra_compile_args extra_link_args export_symbols depends""".split()


def matches(pattern: str | os.PathLike[str]) -> list[str]:
    text = os.fspath(pattern)
    if os.path.exists(text):
        return [text]
    if not (braces := re.search(r"\{([^{}]*)\}", text)):
        return sorted(glob.glob(text, recursive=True))
    choices = (text[: braces.start()] + choice + text[braces.end() :] for choice in braces[1].split(","))
    return sorted({path for choice in choices for path in matches(choice)})


def package_root(source: str) -> Path:
    """The folder from which a source's dotted name counts."""
    folders = Path(source).absolute().parents
    return next(it for it in folders if not any((it / f"__init__{end}").exists() for end in (*SUFFIXES, ".pxd")))


def dotted_name(source: str) -> str:
    return ".".join(Path(source).absolute().relative_to(package_root(source)).with_suffix("").parts)


def copy_of(template: Any) -> Any:
    extension = copy.copy(template)
    vars(extension).update({name: list(getattr(template, name) or []) for name in LISTS})
    return extension


def default_create_extension(template: Any, kwds: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """What a `create_extension` hook hands on to. Gives the extension and its metadata."""
    extension = copy_of(template)
    vars(extension).update(kwds)
    return extension, {"distutils": kwds, "module_name": kwds["name"]}


def refuse_stable_abi(extension: Any) -> None:
    macros = [name for name, *value in extension.define_macros if value not in (["0"], [0])]
    macros += [flag[2:].partition("=")[0] for flag in extension.extra_compile_args if flag.startswith("-D")]
    if getattr(extension, "py_limited_api", False) or "Py_LIMITED_API" in macros:
        raise refusal(f"the stable ABI, which {extension.name} asks for with py_limited_api or Py_LIMITED_API")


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
            extension = copy_of(template)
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


@dataclass
class Converter:
    """Puts C in the place of the Cython source of each extension."""

    settings: Settings
    build_dir: str | None
    aliases: Mapping[str, Any]
    create_extension: Callable[[Any, dict[str, Any]], tuple[Any, object]] | None

    def settings_for(self, extension: Any) -> Settings:
        refuse_stable_abi(extension)
        if extension.language not in (None, "c", "c++"):
            raise refusal(f"the language '{extension.language}' of {extension.name}")
        if self.settings.cplus:
            extension.language = "c++"
        return replace(self.settings, cplus=extension.language == "c++")

    def placed(self, output: Path) -> Path:
        if not self.build_dir:
            return output
        return Path(self.build_dir, *(part for part in output.parts if part not in (output.anchor, os.pardir)))

    def hooked(self, extension: Any, source: str) -> Any:
        if not self.create_extension:
            return extension
        given = {name: value for name in [*LISTS, "name", "language"] if (value := copy.copy(getattr(extension, name)))}
        made = self.create_extension(extension, given | {"sources": [source, *extension.sources]})[0]
        made.sources = [it for it in made.sources if it != source]
        return made

    def convert(self, extension: Any, source: str) -> Any:
        files, comments = survey(source, self.settings_for(extension))
        for name, words in comments:
            apply_setting(extension, name, words, self.aliases)
        extension = self.hooked(extension, source)
        settings = self.settings_for(extension)
        output = self.placed(Path(source).with_suffix(settings.suffix))
        if self.build_dir:
            extension.include_dirs.append(os.path.dirname(source) or os.curdir)
        macros = [name if value is None else f"{name}={value}" for name, value in extension.define_macros]
        more = [f"--module-name={extension.name.removesuffix('.__init__')}", *(f"-D{macro}" for macro in macros)]
        translate(source, output, settings, [*more, *(f"-I={folder}" for folder in extension.include_dirs)])
        extension.sources = [str(output), *(it for it in extension.sources if Path(it) != output)]
        extension.depends += [path for path in files if path.endswith(".h") and path not in extension.depends]
        extension.is_from_pyrolith = True
        return extension

    def convert_shared(self, template: Any) -> Any:
        extension = copy_of(template)
        settings = self.settings_for(extension)
        first, *others = extension.sources or [extension.name.replace(".", os.sep) + settings.suffix]
        output = self.placed(Path(first))
        write_shared_module(extension.name, output, settings)
        extension.sources = [str(output), *others]
        return extension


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
    settings = Settings.of(options)
    hook = options.get("create_extension") or Options.default_options["create_extension"]
    converter = Converter(settings, build_dir or Options.default_options["build_dir"], aliases or {}, hook)
    patterns = [exclude] if isinstance(exclude, str) else exclude or []
    excluded = {os.path.abspath(path) for pattern in patterns for path in matches(pattern)}
    is_single = isinstance(module_list, str | os.PathLike) or hasattr(module_list, "sources")
    found: dict[str, tuple[Any, str | None]] = {}
    items = [module_list] if is_single else list(module_list or [])
    named = {item.name for item in items if hasattr(item, "sources")}
    for item in items:
        is_pattern = not hasattr(item, "sources")
        for extension, source in expand(item, excluded):
            if is_pattern:
                extension.language = language
            # An extension that is given by name wins over a pattern that matches its source.
            if extension.name not in named or not is_pattern and item.name == extension.name:
                found.setdefault(extension.name, (extension, source))

    def converted(extension: Any, source: str | None) -> Any:
        if source is None:
            is_shared = extension.name == settings.shared_utility_qualified_name
            return converter.convert_shared(extension) if is_shared else extension
        if not quiet:
            print(f"Compiling {source} with Pyrolith", flush=True)
        try:
            extension = converter.convert(extension, source)
        except CompileError as error:
            if not exclude_failures:
                raise
            print(error, file=sys.stderr)
            return None
        if force:
            Path(extension.sources[0]).touch()
        return extension

    # A hook is called for one extension after another.
    with ThreadPoolExecutor(1 if hook or len(found) < 2 else nthreads or os.cpu_count()) as pool:
        return [extension for extension in pool.map(lambda pair: converted(*pair), found.values()) if extension]
