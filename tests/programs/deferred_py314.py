"""What Python 3.14 added: deferred annotations, template strings, and handlers without brackets."""

import annotationlib
import sys

from support import attempt, each, note

early: Later
if sys.maxsize < 0:
    skipped: int


class Later:
    own: Inner

    class Inner:
        pass


def case_annotations_wait_until_they_are_asked_for():
    def function(a: note(kind), b: missing = 1) -> list[kind]:
        pass

    kind = int
    attempt(lambda: function.__annotations__)
    print(annotationlib.get_annotations(function, format=annotationlib.Format.FORWARDREF)["return"])
    print(sys.modules[__name__].__annotations__, Later.__annotations__)
    attempt(function.__annotate__, 3)


def case_annotations_as_text():
    def function(a: missing.name[1], b: int | None) -> list[unknown]:
        pass

    print(annotationlib.get_annotations(function, format=annotationlib.Format.STRING))


def case_templates():
    name, width = "é", 5
    template = t"a{note(name)!r:>{width}}b{width = }" t"{name}"
    print(template.strings, template.interpolations, t"")


def case_handlers_without_brackets():
    def handle(error):
        try:
            raise error
        except KeyError, OSError:
            return "caught"

    each(handle, [KeyError, OSError, ValueError])


def case_forward_references_in_a_class():
    import annotationlib

    class Record:
        known: int
        later: list[Undefined]

    print(annotationlib.get_annotations(Record, format=annotationlib.Format.STRING))
    print(annotationlib.get_annotations(Record, format=annotationlib.Format.FORWARDREF)["later"].__args__[0].__forward_arg__)


def case_what_a_module_stores_first():
    print([name for name in globals() if "annot" in name or name == "sys"])


def case_a_class_may_annotate_the_name_of_its_hidden_cell():
    class Odd:
        __classdict__: int

    print(Odd.__annotations__)


def case_annotations_that_depend_on_the_path_taken():
    def make(flag):
        class Record:
            first: int
            if flag:
                second: note(str)
                first: bytes
            for _ in range(flag):
                third: float
            try:
                fourth: list = 1 / flag
            except ZeroDivisionError:
                fifth: dict
            (ignored): note("never")

        return Record.__annotations__

    each(make, [0, 2])


def case_every_format_of_every_evaluator():
    def outer(seen):
        class Box[T: (absent, seen), *Ts]:
            own = int
            field: own | absent[seen]

            def method[U: own, **P = [seen]](self, a: U, /, *b: *Ts, c: f"{seen}" = 1) -> {seen: -absent}: ...

            type Alias[*Vs = *tuple[absent]] = dict[*Vs, absent.name(seen, k=[*own])]

        return Box

    box = outer(str)
    first, second, third = box.__type_params__[0], *box.Alias.__type_params__, box.method.__type_params__[1]
    for form in annotationlib.Format:
        for owner in (box, box.method):
            attempt(outcome, annotationlib.call_annotate_function, owner.__annotate__, form)
        for evaluate in (first.evaluate_constraints, third.evaluate_default, box.Alias.evaluate_value):
            attempt(outcome, annotationlib.call_evaluate_function, evaluate, form)
    for function in (box.__annotate__, box.method.__annotate__, box.Alias.evaluate_value, second.evaluate_default):
        code = function.__code__
        print(function.__name__, function.__qualname__, code.co_varnames, code.co_freevars, code.co_flags)


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return repr(error)


def case_where_a_failing_annotation_is_blamed():
    def function(
        a: int,
        b: 1 / 0,
    ): ...

    class Record:
        a: int
        b: [][0]

    attempt(lambda: function.__annotations__)
    attempt(lambda: Record.__annotations__)
    each(Record.__annotate__, [3, None])


def case_annotations_with_scopes_of_their_own():
    size = 2

    class Record:
        width = 3
        a: [size * step for step in range(width)]
        b: (lambda: size)
        c: list(step for step in range(width))

    found = Record.__annotations__
    print(found["a"], found["b"](), found["b"].__qualname__, found["c"])


def case_users_of_annotations():
    import dataclasses
    import functools
    import inspect
    import typing

    @dataclasses.dataclass
    class Node:
        following: Node | None = None
        unknown: Nowhere = 0
        shared: typing.ClassVar[Nowhere] = 1

    class Pair(typing.NamedTuple):
        left: Nowhere
        right: int = 0

    class Options(typing.TypedDict):
        depth: typing.NotRequired[Nowhere]

    def function(a: Node, b: Nowhere): ...

    print(Node(), Pair(1), Options.__optional_keys__)
    print(inspect.signature(functools.wraps(function)(lambda: 0), annotation_format=annotationlib.Format.STRING))


def case_the_text_of_a_field():
    value = {"k": 1}
    for template in (
        t"{ value }{value ['k'] !a}{value=!s:^9}{value:}{value:{''}}{(value)}{value, value}",
        rt"\n{{{value}}}\{value}",
        t"""{
            value  # a comment
        }{value # another
        =}{t'{value}'}{f'{value}'}{"#"}{(lambda: 1)()}""",
    ):
        print(template.strings, template.interpolations)
    attempt(lambda: t"{note(1):{1 / 0}}{note(2)}")
    attempt(lambda: t"a" + "b")


def case_a_frame_knows_its_generator():
    import asyncio

    def generator():
        yield sys._getframe().f_generator

    async def inner():
        graph = asyncio.capture_call_graph()
        print([entry.frame.f_code.co_name for entry in graph.call_stack])
        print([[entry.frame.f_code.co_name for entry in waiter.call_stack] for waiter in graph.awaited_by])

    async def middle():
        await asyncio.create_task(inner())

    async def outer():
        await middle()

    running = generator()
    print(next(running) is running, sys._getframe().f_generator)
    asyncio.run(outer())


def case_builtins_that_consume_a_generator_expression():
    def traced(items):
        for item in items:
            print(sys._getframe(1).f_code.co_name, sys._getframe(2).f_code.co_name)
            yield item

    each(lambda items: (all(item for item in traced(items)), any(1 / item for item in items)), [[1], [0], None])
    each(lambda items: tuple(next(iter(item)) for item in items), [["a"], [""]])
    each(lambda any: any(item for item in "ab"), [list, type])
