import cython
from cython.cimports.libc.math import floor

Point = cython.struct(x=cython.int, y=cython.double)
calls = cython.declare(cython.int, 0)


@cython.cfunc
@cython.exceptval(-1, check=False)
def halve(value: cython.int) -> cython.int:
    global calls
    calls += 1
    if value % 2:
        raise ValueError(value)
    return value // 2


@cython.ccall
@cython.locals(total=cython.uchar, value=cython.uchar)
def checksum(data: bytes):
    total = 0
    for value in data:
        total += value
    return total


@cython.cclass
class Counter:
    count: cython.long
    label = cython.declare(str, visibility="public")

    @cython.cfunc
    def advance(self) -> cython.void:
        self.count += 1

    def twice(self):
        self.advance()
        self.advance()
        return self.count


def case_decorators_and_annotations():
    before = calls
    assert cython.compiled and halve(8) == 4 and calls == before + 1
    assert "halve" not in globals() and globals()["checksum"](b"\xff\x02") == 1
    try:
        halve(3)
    except ValueError as error:
        assert error.args == (3,)
    else:
        raise AssertionError


def case_classes():
    counter: object = Counter()
    counter.label = "text"
    assert counter.twice() == 2 and not hasattr(counter, "count") and not hasattr(counter, "advance")


def case_functions_of_the_cython_module():
    point = cython.declare(Point, Point(1, 2.5))
    pointer: cython.p_int = cython.address(point.x)
    pointer[0] = cython.cdiv(-7, 2)
    real: float = 3
    assert (point.x, cython.cast(cython.int, point.y), cython.sizeof(Point), floor(point.y)) == (-3, 2, 16, 2.0)
    assert (cython.typeof(real), repr(real)) == ("double", "3.0")


Unary = cython.typedef("int (*Unary)(int n) noexcept nogil")

if cython.compiled:

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def negate(n: cython.int) -> cython.int:
        return -n

else:

    def negate(n):
        return None


@cython.cfunc
@cython.exceptval(-1)
def identity(n: cython.int) -> cython.int:
    return n


@cython.locals(start="const unsigned char *", function=Unary)
def case_types_in_strings_and_dead_branches():
    start = b"\xff"
    function = negate
    assert (function(start[0]), identity(-1)) == (-255, -1)
    if not cython.compiled:
        start = 1.5
