"""The values of t-strings before Python 3.14, where Cython source may have them. This becomes `string.templatelib`."""

from collections.abc import Iterator
from typing import Any


class _Sealed:
    __slots__ = ()

    def __init_subclass__(cls) -> None:
        if cls.__base__ is not _Sealed:
            raise TypeError(f"type '{__name__}.{cls.__mro__[1].__name__}' is not an acceptable base type")

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("readonly attribute")

    def _fill(self, **members: Any) -> None:
        for name, value in members.items():
            object.__setattr__(self, name, value)


class Interpolation(_Sealed):
    __slots__ = __match_args__ = ("value", "expression", "conversion", "format_spec")

    def __init__(self, value: Any, expression: str = "", conversion: str | None = None, format_spec: str = "") -> None:
        self._fill(value=value, expression=expression, conversion=conversion, format_spec=format_spec)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Interpolation, tuple(getattr(self, name) for name in self.__slots__)

    def __repr__(self) -> str:
        return f"Interpolation{self.__reduce__()[1]!r}"


class Template(_Sealed):
    __slots__ = ("interpolations", "strings")
    interpolations: tuple[Any, ...]
    strings: tuple[str, ...]

    def __init__(self, *parts: str | Interpolation) -> None:
        strings, interpolations = [""], []
        for part in parts:
            if isinstance(part, str):
                strings[-1] += part
            elif isinstance(part, Interpolation):
                strings.append("")
                interpolations.append(part)
            else:
                raise TypeError(f"a template holds strings and interpolations, not {type(part).__name__}")
        self._fill(strings=tuple(strings), interpolations=tuple(interpolations))

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(interpolation.value for interpolation in self.interpolations)

    def __iter__(self) -> Iterator[str | Interpolation]:
        for index, text in enumerate(self.strings):
            if text:
                yield text
            yield from self.interpolations[index : index + 1]

    def __add__(self, other: object) -> "Template":
        if not isinstance(other, Template):
            kind = f"{__name__}.Template"
            raise TypeError(f'can only concatenate {kind} (not "{type(other).__name__}") to {kind}')
        return Template(*self, *other)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Template, tuple(self)

    def __repr__(self) -> str:
        return f"Template(strings={self.strings!r}, interpolations={self.interpolations!r})"
