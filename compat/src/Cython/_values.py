"""Stand-ins for C types and values, in pure Python mode that runs uncompiled."""

from collections.abc import Callable, Mapping
from typing import Any


class CType:
    """Calling it converts a value, or with none gives a zero."""

    def __init__(self, name: str, convert: Callable[..., Any]) -> None:
        self.name = name
        self.convert = convert

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.convert(*arguments, **keywords)

    def __getitem__(self, index: object) -> "CType":
        """An array, or else a memoryview."""
        return array(self, index) if isinstance(index, int) else CType(f"{self}[:]", lambda value=None: value)

    def __or__(self, other: object) -> "CType":
        return self

    __ror__ = __or__

    def __repr__(self) -> str:
        return self.name


class Pointer:
    def __init__(self, items: Any) -> None:
        self.items = items

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.items[index] = value

    def __bool__(self) -> bool:
        return len(self.items) > 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and (self.items is other.items or not (self or other))


class Record:
    """A struct or a union."""

    def __init__(self, members: Mapping[str, Any], /, *values: Any, **named: Any) -> None:
        if len(values) == 1 and isinstance(values[0], Record | dict):
            named = vars(values[0]) if isinstance(values[0], Record) else values[0]
            values = ()
        if unknown := named.keys() - members.keys():
            raise ValueError(f"there is no member {min(unknown)!r}")
        zeros = {name: zero(kind) for name, kind in members.items()}
        vars(self).update(zeros | dict(zip(members, values, strict=False)) | named)


class Constructor:
    """Makes a type of another, when it is called or indexed."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self.make = make

    def __call__(self, kind: Any) -> Any:
        return self.make(kind)

    __getitem__ = __call__


def zero(kind: object) -> Any:
    return kind() if isinstance(kind, CType) else None


def array(item: object, count: int) -> CType:
    return CType(
        f"{item}[{count}]", lambda values=None: [zero(item) for _ in range(count)] if values is None else list(values)
    )


def point_to(value: Any = None) -> Any:
    return Pointer(value) if isinstance(value, list) else Pointer([]) if value is None or value == 0 else value


pointer = Constructor(lambda item: CType(f"{item} *", point_to))
const = Constructor(lambda kind: kind)
