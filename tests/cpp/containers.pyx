# distutils: language = c++
from cython.operator cimport dereference, postincrement, preincrement
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.map cimport map
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.utility cimport move, pair
from libcpp.vector cimport vector

cdef struct Point:
    int x
    double y

ctypedef fused number:
    int
    double


def raised(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error).__name__


def round_trip(map[string, vector[pair[int, Point]]] table):
    return table


def case_conversions():
    table = {b"a\0b": [(1, {"x": 2, "y": 0.5})], b"": []}
    assert round_trip(table) == table
    assert [raised(round_trip, it) for it in ({"text": []}, {b"": [(1,)]}, {b"": [(2**40, 0)]}, 1)] == [
        "TypeError", "ValueError", "OverflowError", "AttributeError"
    ]
    cdef string text = b"caf\xc3\xa9"
    text.append(b"s")
    assert text.decode("utf-8") == "cafés" and text == b"caf\xc3\xa9s" and text.size() == 6


def case_items_and_loops():
    cdef vector[int] numbers = range(4)
    cdef vector[bool] flags = [False, False]
    cdef map[int, double] halves
    numbers[0] = 7
    numbers[1] += 5
    flags[1] = True
    for item in numbers:
        halves[item] = item / 2
    seen = []
    for entry in halves:
        if entry.first == 3:
            continue
        seen.append(entry.second)
    else:
        seen.append(None)
    assert (seen, flags, [it * 2 for it in numbers]) == ([1, 3, 3.5, None], [False, True], [14, 12, 4, 6])
    assert raised(lambda: numbers.at(4)) == "IndexError"


def case_iterators():
    cdef vector[int] numbers = [1, 2, 3]
    cdef vector[int].iterator at = numbers.begin()
    assert dereference(postincrement(at)) == 1 and dereference(preincrement(at)) == 3
    assert numbers.end() - at == 1 and at + 1 == numbers.end()


cdef bool is_after(const Point& first, const Point& second) noexcept nogil:
    return first.x > second.x


cdef number total(vector[number]& numbers) noexcept nogil:
    cdef number sum = 0
    for item in numbers:
        sum += item
    return sum


def case_functions():
    cdef vector[Point] points
    cdef vector reals[double] = [0.5, 2]
    for x in (2, 5, 3):
        points.push_back(Point(x, 0))
    with nogil:
        sort(points.begin(), points.end(), is_after)
    points[0].y = total(reals)
    assert list(points) == [{"x": 5, "y": 2.5}, {"x": 3, "y": 0}, {"x": 2, "y": 0}]


cdef unique_ptr[string] passed_on(unique_ptr[string] owner):
    return move(owner)


def case_moves():
    cdef unique_ptr[string] first, second
    first.reset(new string(b"x"))
    second = passed_on(move(first))
    assert not first and dereference(second) == b"x"


cdef cppclass Labelled[T](vector):
    string label
    T extra


def case_own_class():
    cdef Labelled[int] numbers
    numbers.label = b"n"
    numbers.extra = 4
    numbers.push_back(numbers.extra)
    assert (numbers.label, numbers.back()) == (b"n", 4)
