from libc.stdio cimport snprintf
from libc.stdlib cimport free, malloc, qsort
from libc.string cimport memcpy, strlen

include "checks.pxi"

cdef struct Point:
    int x
    double y

cdef packed struct Tight:
    char tag
    int value

cdef struct Link:
    Point where
    Link *next

cdef union Bits:
    unsigned int whole
    unsigned char bytes[4]

cdef enum Colour:
    RED, GREEN = 5, BLUE

cpdef enum Size:
    SMALL = 1
    LARGE = SMALL << 3


cdef Point moved(Point point, int by):
    point.x += by
    return point


cdef (int, double) split(double value):
    return <int>value, value - <int>value


def as_point(Point point): return point
def as_triple(items):
    cdef int[3] triple = items
    return triple


def case_structs_are_values():
    cdef Point a = Point(1, 2.5), b = {"x": 3, "y": 4}
    cdef Point c = a
    c.x = 9
    a, b = b, a
    same([a, moved(b, 10), b.x, c.x], [{"x": 3, "y": 4.0}, {"x": 11, "y": 2.5}, 1, 9])
    same([sizeof(Point), sizeof(Tight), as_point({"y": 1, "x": 2})], [16, 5, {"x": 2, "y": 1.0}])
    raises(ValueError, as_point, {"x": 1})
    raises(TypeError, as_point, 3)


def case_unions_and_packing():
    cdef Bits bits
    cdef Tight tight = Tight(tag=1, value=-2)
    bits.whole = 0x01020304
    same([bits.bytes[0], bits.bytes[3], tight.value], [4, 1, -2])


def case_pointers():
    cdef Link *links = <Link *>malloc(3 * sizeof(Link))
    cdef Link *at = links
    cdef int i, total = 0
    for i in range(3):
        links[i].where = Point(i + 1, 0)
        links[i].next = links + i + 1 if i < 2 else NULL
    while at is not NULL:
        total += at.where.x
        at = at.next
    cdef int *pointer = &total
    pointer[0] *= 2
    same([total, &links[2] - links, links < links + 1], [12, 2, True])
    free(links)


cdef int descending(const void *a, const void *b) noexcept nogil:
    return (<const int *>b)[0] - (<const int *>a)[0]


def case_arrays():
    cdef int[4] numbers = [3, 1, 4, 2]
    cdef int copy[4]
    cdef double[2][3] grid = [[1, 2, 3], [4, 5, 6]]
    copy = numbers
    qsort(numbers, 4, sizeof(int), descending)
    same([numbers, copy, grid[1][0], sizeof(grid), len(copy)], [[4, 3, 2, 1], [3, 1, 4, 2], 4.0, 48, 4])
    seen = []
    for value in numbers[1:3]:
        seen.append(value)
    same([seen, as_triple((1, 2, 3))], [[3, 2], [1, 2, 3]])
    raises(IndexError, as_triple, [1, 2])


def case_ctuples():
    cdef (int, double) parts = split(2.25)
    whole, rest = parts
    parts[0] = 7
    same([whole, rest, parts], [2, 0.25, (7, 0.25)])


def case_strings():
    cdef bytes kept = b"caf\xc3\xa9"
    cdef char *text = kept
    cdef char buffer[16]
    memcpy(buffer, text, strlen(text) + 1)
    buffer[0] = b"C"
    same([len(text), text[:3], buffer.decode("utf-8"), text[1], kept[3]], [5, b"caf", "Café", 97, 0xC3])
    snprintf(buffer, 16, "%d-%s-%.1f", 12, "ab", 0.5)
    same(<bytes>buffer, b"12-ab-0.5")
    cdef str word = "aé"
    cdef Py_UCS4 character
    codes = []
    for character in word:
        codes.append(<long>character)
    same([codes, word[-1], word[0] + word[1]], [[97, 233], "é", "aé"])


def case_enums():
    cdef Colour colour = BLUE
    cdef Size size = LARGE
    same([RED, colour, Colour.GREEN, "RED" in globals()], [0, 6, 5, False])
    found = <object>size
    same([found.name, int(found), found is globals()["Size"].LARGE], ["LARGE", 8, True])
