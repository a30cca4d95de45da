"""String literals, and f-strings."""

from support import attempt, each, note


class Formats:
    def __format__(self, specifier):
        return f"<{specifier}>" if specifier != "bad" else 1

    def __str__(self):
        return "stré"

    def __repr__(self):
        return "repré"


class Text(str):
    def __format__(self, specifier):
        return "Text.format"


def case_literals():
    print(ascii(["\0\n\t\\\x7f\377", "é€😀", "\ud800\udc00", "\N{BULLET}\U0010ffff", r"\n\'", "a" "b", "*/ ??/ /* \" %s"]))
    print(b"\0\xff" rb"\0", """two
lines""", "joined \
here")
    ﬁ = größe = 名前 = 1
    print(sorted(locals()))


def case_fields():
    values = [1, -(2**70), True, 1.5, 1e22, None, "é", Text("t"), Formats(), [1], b"a"]
    each(lambda a: f"{a}", values)
    each(lambda a: f"{a!s} {a!r} {a!a} {a!r:>9} {a=} { a = !s:.3}", values)
    each(lambda a, b: f"{a:{b}}", values, ["", ">5", "08.3f", "x", "bad"])
    print(f"", f"{{}}", f"{note(1)}{note(2):{note('>')}{note(3)}}" "plain" f"😀{'é'}", f"{1,}", f"{(lambda: 1)()}")
    attempt(lambda: f"{note(1)} {1 / 0} {note(2)}")


def case_percent_formats():
    values = [1, 1.5, "é", (1,), Formats(), Text("t")]
    each(lambda a, b: "%s and %r, %5s|%-5a|%.2s %%" % (a, b, a, b, a), values, values)
    each(lambda a: "%d %s" % (a, a), values)
    each(lambda a: "%s" % a, values + [(), (1, 2)])
    attempt(lambda: "%s %s" % (note(1),))
