"""`looper`, which tells each turn of a loop where it stands."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


def group_of(item: Any, key: Any) -> Any:
    """The key is None, ".attribute", ".method()", a function or an index."""
    if key is None:
        return item
    if isinstance(key, str) and key.startswith("."):
        member = getattr(item, key[1:].removesuffix("()"))
        return member() if key.endswith("()") else member
    return key(item) if callable(key) else item[key]


@dataclass
class Turn:
    items: list[Any]
    index: int

    number = property(lambda self: self.index + 1)
    length = property(lambda self: len(self.items))
    item = property(lambda self: self.items[self.index])
    first = property(lambda self: self.index == 0)
    last = property(lambda self: self.number == self.length)
    odd = property(lambda self: self.number % 2 == 1)
    even = property(lambda self: self.index % 2)
    previous = property(lambda self: None if self.first else self.items[self.index - 1])
    next = __next__ = property(lambda self: None if self.last else self.items[self.number])

    def first_group(self, getter: Any = None) -> bool:
        return bool(self.first or group_of(self.item, getter) != group_of(self.previous, getter))

    def last_group(self, getter: Any = None) -> bool:
        return bool(self.last or group_of(self.item, getter) != group_of(self.next, getter))


def looper(iterable: Iterable[Any]) -> Iterator[tuple[Turn, Any]]:
    items = list(iterable)
    return ((Turn(items, index), item) for index, item in enumerate(items))
