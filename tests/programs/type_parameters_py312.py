"""Type parameters, aliases, and the f-strings of Python 3.12."""

from support import attempt, note


def case_functions():
    def first[T: note(int), *Ts, **P, U: (str, bytes)](a: T = note(1), *b: *Ts) -> T:
        return T, a

    T, Ts, P, U = first.__type_params__
    print(first(), first.__annotations__, first.__qualname__, type(Ts), type(P))
    print(T.__bound__, T.__bound__, U.__constraints__, T.__infer_variance__)


def case_classes():
    class Box[T, __U](note(list)[T], metaclass=note(type)):
        limit = int

        def method[V: limit](self, a: limit, b: __U) -> V:
            return T, __class__.__name__, super().__len__()

        type Alias = list[limit, T]

    print(Box.__type_params__, Box.__orig_bases__, Box().method(1, 2), Box.method.__annotations__)
    Box.limit = str
    print(Box.Alias.__value__, Box.method.__type_params__[0].__bound__)


def case_aliases():
    type Tree[T] = T | list[Tree[T]]
    type Broken = missing
    print(Tree, Tree.__value__, Tree[int], Tree.__module__)
    attempt(lambda: Broken.__value__)


def case_nested_quotes():
    table = {"a": [1, 2]}
    print(f"{table["a"]} {"\n".join(f"{x:{"0"}2}" for x in table["a"])!r} {
        1 + 1  # a comment
    }")
