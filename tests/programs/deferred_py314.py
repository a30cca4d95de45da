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
