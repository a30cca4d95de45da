"""Fills a template in."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from Cython.Tempita._loops import looper
from Cython.Tempita._syntax import Tag, TemplateError, parse

Names = dict[str, Any]


class Template:
    def __init__(
        self,
        content: str,
        name: str | None = None,
        namespace: Mapping[str, Any] | None = None,
        *,
        line_offset: int = 0,
        delimiters: tuple[str, str] | None = None,
    ) -> None:
        self.content, self.name, self.namespace = content, name, namespace or {}
        self.delimiters = delimiters or ("{{", "}}")
        self.default_namespace = {
            "start_braces": self.delimiters[0],
            "end_braces": self.delimiters[1],
            "looper": looper,
        }
        try:
            self._body = parse(content, self.delimiters, line_offset)
        except TemplateError as error:
            error.name = name
            raise

    @classmethod
    def from_filename(
        cls, filename: str | os.PathLike[str], namespace: Mapping[str, Any] | None = None, encoding: str | None = None
    ) -> Self:
        return cls(Path(filename).read_bytes().decode(encoding or "utf-8"), os.fspath(filename), namespace)

    def substitute(self, names: Names | None = None, /, **keywords: Any) -> str:
        """What the template assigns is left in `names`."""
        if names is not None and keywords:
            raise TypeError("give the names in a dict or as keywords, but not both")
        names = keywords if names is None else names
        names.update({"__template_name__": self.name, **self.namespace})
        return self._text_of(self._body, names)

    def _text_of(self, body: list[Tag | str], names: Names) -> str:
        parts: list[str] = []
        self._fill(body, names, parts)
        return "".join(parts)

    def _fill(self, body: list[Tag | str], names: Names, parts: list[str]) -> str | None:
        """Gives "break" or "continue" if one of them ended the body."""
        for tag in body:
            if isinstance(tag, str):
                parts.append(tag)
            elif jump := self._obey(tag, names, parts):
                return jump
        return None

    def _obey(self, tag: Tag, names: Names, parts: list[str]) -> str | None:
        match tag.keyword:
            case "":
                expression, *filters = tag.code.split("|")
                value = self._run(eval, expression, tag, names)
                for function in filters:
                    value = self._run(eval, function, tag, names)(value)
                parts.append("" if value is None else str(value))
            case "py":
                self._run(exec, tag.code, tag, names)
            case "if" | "elif" | "else":
                if tag.keyword == "else" or self._run(eval, tag.code, tag, names):
                    return self._fill(tag.body, names, parts)
                return self._obey(tag.otherwise, names, parts) if tag.otherwise else None
            case "for":
                self._loop(tag, names, parts)
            case "default":
                name, expression = self._parts(r"(\w+)\s*=(.*)", tag, "default NAME = VALUE")
                if name not in names:
                    names[name] = self._run(eval, expression, tag, names)
            case "def":
                name, parameters = self._parts(r"(\w+)\s*(?:\((.*)\))?", tag, "def NAME(PARAMETERS)")
                bind = self._run(eval, f"lambda {parameters}: locals()", tag, names)
                names[name] = Macro(lambda given: self._text_of(tag.body, names | given), bind)
            case "inherit":
                raise TemplateError("Pyrolith does not support 'inherit'", tag.position, self.name)
            case _:
                return tag.keyword
        return None

    def _loop(self, tag: Tag, names: Names, parts: list[str]) -> None:
        written, expression = self._parts(r"([^(]*?)\s+in\s+(.*)", tag, "for NAMES in VALUES")
        targets = written.replace(",", " ").split()
        for item in self._run(eval, expression, tag, names):
            names.update(zip(targets, [item] if len(targets) == 1 else item, strict=True))
            if self._fill(tag.body, names, parts) == "break":
                break

    def _parts(self, pattern: str, tag: Tag, form: str) -> tuple[str, ...]:
        if not (found := re.fullmatch(pattern, tag.code, re.DOTALL)):
            raise TemplateError(f"Expected '{form}'", tag.position, self.name)
        return found.groups("")

    def _run(self, how: Callable[[str, Names, Names], Any], code: str, tag: Tag, names: Names) -> Any:
        try:
            return how(code, self.default_namespace, names)
        except Exception as error:
            error.add_note(str(TemplateError("in the template", tag.position, self.name)))
            raise


class Macro:
    """What `def` makes. As a value it stands for a call with no arguments."""

    def __init__(self, fill: Callable[[Names], str], bind: Callable[..., Names]) -> None:
        self.fill, self.bind = fill, bind

    def __call__(self, /, *arguments: Any, **keywords: Any) -> str:
        return self.fill(self.bind(*arguments, **keywords))

    def __str__(self) -> str:
        return self()


def sub(content: str, delimiters: tuple[str, str] | None = None, **names: Any) -> str:
    return Template(content, names.get("__name"), delimiters=delimiters).substitute(names)


class bunch(dict[str, Any]):
    """A dict whose items are attributes too. The item "default" stands for those that are missing."""

    def __missing__(self, key: str) -> Any:
        if "default" not in self:
            raise KeyError(key)
        return self["default"]

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
