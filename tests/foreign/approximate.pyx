"""Extern declarations need only be as exact as Cython's need be. The header has the last word."""

cimport approximate_other as other
cimport cython
from cython.parallel cimport prange
from cpython.bytes cimport PyBytes_AsStringAndSize
from cpython.object cimport PyObject
from libc.math cimport sqrt
from libc.stdio cimport snprintf
from libc.stdlib cimport free
from libc.string cimport memset

include "checks.pxi"

cdef extern from "approximate.h" nogil:
    ctypedef int triple_t[3]
    union either_t:
        int whole
        short halves[2]
    ctypedef struct record_t:
        int length
        unsigned ready, level
        int offset
        int items[1]
        char *bytes
        char *name
        triple_t triple
        double ratio
        either_t either
        double weight "inner.weight"
    ctypedef struct point_t:
        double y
        int x
        int flag
    struct invented_couple:
        int v[2]
    ctypedef invented_couple couple_t
    ctypedef struct invented_handle:
        pass
    ctypedef invented_handle *handle_t
    ctypedef int token_t
    ctypedef struct aligned_t:
        pass
    record_t shared_record
    char some_bytes[]
    void token_fill(token_t *)
    long token_sum(token_t)
    handle_t handle_open()
    bint handle_use(handle_t)
    point_t moved(point_t, int)
    double AREA(point_t)
    int MISALIGNMENT(void *)

    ctypedef int hash_t
    ctypedef int huge_t
    ctypedef long tiny_t
    ctypedef int pointer_t
    ctypedef char byte_t
    enum side:
        LEFT, RIGHT, SIDE_COUNT
    enum flags:
        LOW_FLAG, HIGH_FLAG
    enum modes:
        MODE_READ, MODE_WRITE
    enum: WIDTH
    int BIG
    char *GREETING
    int echo_size(int)
    float halved(float)
    pointer_t some_pointer()
    int first_byte(pointer_t)

    int counter
    void BUMP()
    void SET(int, int)
    void SWAP(int, int)
    int *ADDRESS(int)
    int LENGTH_OF(int *)
    int CONSTANT_ONLY(int)
    ctypedef struct any_type:
        pass
    any_type short_type "short", int_type "int"
    int SIZE_OF_TYPE(any_type)
    int APPLY(int (*)(int) noexcept nogil, int)

    ctypedef point_t (*mover_t)(point_t, int) noexcept
    ctypedef struct table_t:
        mover_t move
        int (*format)(char *, size_t, const char *, ...) noexcept nogil
    table_t c_table
    int moved_x(mover_t, int)
    ctypedef void *va_list
    void say(void (*)(const char *, va_list) noexcept nogil, const char *, ...)
    int vsnprintf(char *, size_t, const char *, va_list)
    void va_start(va_list, int)
    void *va_arg(va_list, any_type)
    void va_end(va_list)
    int call_summer(int (*)(int, ...) noexcept nogil)

cdef struct pair:
    int first
    double second

cdef extern from "approximate.h":
    int FIRST_OF(pair)


def case_members_have_their_real_types():
    cdef record_t record
    cdef size_t length = 2**40 + 1
    record.length = length
    length = record.length - 1
    record.ratio, record.weight, record.either.whole = 0.1, 2.5, 0x10002
    same((length, record.ratio == <float>0.1, record.weight, record.either.halves[1]), (2**40, True, 2.5, 1))
    same((sizeof(record.length), sizeof(record.items), sizeof(record_t)), (8, 32, 120))


def case_bit_fields():
    cdef record_t record
    cdef record_t *pointer = &record
    record.ready, record.level, pointer.offset = 1, 13, -3
    pointer.level += 4
    same((record.ready, record.level, record.offset, shared_record.level), (1, 1, -3, 2))


def case_members_that_are_arrays():
    cdef record_t record
    cdef int index
    for index in range(4):
        record.items[index] = index - 1
    record.triple[2] = 7
    record.bytes = some_bytes
    snprintf(record.name, 8, "name")
    same((record.items[0], record.items[3], record.triple[2], record.bytes[1] + 0), (-1, 2, 7, 201))
    same((<bytes>record.name, sizeof(triple_t), some_bytes[0] + 0), (b"name", 12, 200))


def case_a_partial_struct_converts():
    cdef point_t point = {"x": 3, "y": 0.5, "flag": 2}
    same(<object>moved(point, 1), {"y": 0.5, "x": 4, "flag": 2})
    given = {"x": 5, "y": 1.5, "flag": 1}
    point = given
    same((AREA(point), point.flag), (7.5, 1))


cdef struct outer:
    char first
    point_t points[2]
    int last

cdef outer static_outer


cdef class Holder:
    cdef public char first
    cdef couple_t couple
    cdef token_t token
    cdef hash_t hash
    cdef public object last


cdef class Heir(Holder):
    cdef public int more


def case_own_types_hold_a_headers():
    cdef outer own
    cdef (char, point_t) both
    cdef Heir heir = Heir()
    own.first, own.last, own.points[1].y = 1, 2, 3.5
    global static_outer
    static_outer = own
    both[1] = static_outer.points[1]
    same((static_outer.last, both[1].y, sizeof(outer), &own.points[1] - own.points), (2, 3.5, 48, 1))
    heir.first, heir.couple.v[1], heir.hash, heir.last, heir.more = 1, 7, 9, [2], 3
    token_fill(&heir.token)
    same((heir.first, heir.couple.v[1], token_sum(heir.token), heir.hash, heir.last, heir.more), (1, 7, 42, 9, [2], 3))


def case_closures_and_generators_hold_them():
    cdef point_t point
    cdef int after = 5
    point.y = 1.5

    def values():
        cdef record_t record
        cdef int last = 6
        record.weight = 2.5
        yield point.y, after
        yield record.weight, last

    same(list(values()), [(1.5, 5), (2.5, 6)])


def case_memoryviews_hold_them():
    cdef hash_t hashes[3]
    cdef hash_t[:] view = hashes
    view[2] = 7
    same((hashes[2], memoryview(view).itemsize, list(hashes)[2]), (7, 4, 7))


def case_typedefs_hide_what_c_has():
    cdef token_t token
    cdef pointer_t pointer = some_pointer()
    cdef handle_t handle = handle_open()
    token_fill(&token)
    same((token_sum(token), sizeof(token_t), first_byte(pointer), handle_use(handle)), (42, 16, 200, True))


def case_a_struct_is_one_type_in_two_files():
    cdef point_t point
    point.y = 4.5
    same((other.y_at(&point), other.y_of(point)), (4.5, 4.5))


cdef aligned_t static_aligned


def case_storage_is_aligned():
    cdef char before = 1
    cdef aligned_t aligned
    same((MISALIGNMENT(&aligned), MISALIGNMENT(&static_aligned), before), (0, 0, 1))


def narrowed(tiny_t tiny):
    return tiny


def case_typedefs_have_their_real_range():
    cdef hash_t hash = 0xfffffff0u
    cdef huge_t huge = 2**64 - 2
    cdef tiny_t tiny = 127
    cdef hash_t zero = 0, one = 1
    tiny += 1
    same((hash, hash * 31 >> 4, huge, huge >> 1, huge > one, zero - one > 0), (2**32 - 16, 268435425, 2**64 - 2, 2**63 - 1, True, True))
    same((tiny, <double>huge, sizeof(hash_t)), (-128, 2.0**64, 4))
    same(narrowed(-128), -128)
    raises(OverflowError, narrowed, 200)
    same([hash for hash in range(one, 3)], [1, 2])


cdef hash_t successor(hash_t value, hash_t step=1) except -1:
    if not step:
        raise KeyError
    return value + step


ctypedef fused word:
    hash_t
    double


def kind_of(word[:] view):
    return cython.typeof(view[0])


def case_typedefs_serve_as_any_number():
    cdef hash_t hashes[3]
    cdef hash_t total = 0, index
    cdef (hash_t, tiny_t) both = (1, -2)
    cdef const byte_t *text = b"\xc8b"
    hashes[:] = [1, 2, 3]
    for index in prange(3, nogil=True):
        total += hashes[index]
    same((hashes, total, <object>both, text[0] + 0, <bytes>text), ([1, 2, 3], 6, (1, -2), 200, b"\xc8b"))
    same((successor(4), successor(4, 2), total // 4, total % 4, total / 4, -total, abs(both[1]), max(total, 9)), (5, 6, 1, 2, 1.5, 2**32 - 6, 2, 9))
    same((total in (5, 6), f"{total:03}", [7, 8][hashes[0]], kind_of(<hash_t[:3]>hashes)), (True, "006", 8, "hash_t"))
    try:
        successor(1, 0)
    except KeyError:
        total = 0
    same(total, 0)


@cython.overflowcheck(True)
def checked(hash_t first, hash_t second, hash_t third):
    return first + first, second * second, third - third, third << third


class Counter:
    def bumped(self):
        return other.__bumped(1) + __doubled(2)


cdef int __doubled(int value):
    return 2 * value


def case_overflow_is_checked_in_the_real_type():
    same(checked(63, 11, 4), (126, 121, 0, 64))
    for arguments in (2**31, 1, 1), (1, 2**16, 1), (1, 1, 31):
        raises(OverflowError, checked, *arguments)


def case_a_class_reaches_private_names_of_c():
    same(Counter().bumped(), 6)


def case_results_and_arguments_have_their_real_types():
    cdef size_t size = 2**40
    cdef long long big = BIG
    cdef double half = halved(0.1)
    size = echo_size(size + 1)
    same((size, big, half, <bytes>GREETING), (2**40 + 1, 0x123456789A, 0.05, b"hello"))


def case_enums():
    cdef int mode = MODE_READ | MODE_WRITE
    cdef side chosen = RIGHT
    cdef unsigned long high = HIGH_FLAG
    same((mode, mode == MODE_READ, chosen, high, HIGH_FLAG), (3, False, 1, 2**31, 2**31))


cdef int loads[<int>SIDE_COUNT]


def case_lengths_come_from_the_header():
    cdef short grid[WIDTH][WIDTH * 2 + 1]
    cdef int row[WIDTH]
    loads[<int>RIGHT] = 5
    row[:] = range(6)
    grid[5][12] = 3
    same((loads, row, sum(value for value in row), sizeof(grid), grid[5][12]), ([0, 5], [*range(6)], 15, 156, 3))


cdef int doubled(int value) noexcept nogil:
    return 2 * value


def case_macros_get_what_is_written():
    cdef int first = 1, second = 2
    cdef int row[7]
    cdef pair own = [8, 0.5]
    SWAP(first, second)
    SET(row[2], first + 1)
    SET(counter, 4)
    BUMP
    same((first, second, row[2], counter, ADDRESS(first) == &first, LENGTH_OF(row)), (2, 1, 3, 5, True, 7))
    same((CONSTANT_ONLY(3), CONSTANT_ONLY(WIDTH), SIZE_OF_TYPE(short_type)), (3, 6, 2))
    same((FIRST_OF(own), APPLY(doubled, 4)), (8, 8))


cdef point_t moved_twice(point_t point, int step) noexcept nogil:
    point.x += 2 * step
    return point


def case_function_pointers_take_structs():
    cdef point_t point = {"x": 1, "y": 0, "flag": 0}
    cdef mover_t own = moved_twice, theirs = moved
    cdef char text[16]
    same((moved_x(own, 1), moved_x(theirs, 1), own(point, 2).x, theirs(point, 2).x, c_table.move(point, 5).x), (7, 4, 5, 3, 6))
    with nogil:
        c_table.format(text, 16, "%d %.1f", point.x, 2.5)
    same((<bytes>text, theirs == c_table.move, point.x), (b"1 2.5", True, 1))


cdef char heard[32]


cdef void hear(const char *format, va_list rest) noexcept nogil:
    vsnprintf(heard, 32, format, rest)


cdef int summed(int count, ...) noexcept nogil:
    cdef va_list rest
    cdef int total = 0
    va_start(rest, count)
    for _ in range(count):
        total += <int><size_t>va_arg(rest, int_type)
    va_end(rest)
    return total


def case_variable_arguments():
    cdef bytes word = b"pears"
    say(hear, "%d %s", <int>3, word)
    same((<bytes>heard, summed(3, 1, 2, 3), call_summer(summed)), (b"3 pears", 6, 30))


def case_casts_and_pointers_that_cython_allows():
    cdef char *start
    cdef ssize_t size
    cdef void (*release)(void *) noexcept nogil
    release = free
    thing = b"four"
    PyBytes_AsStringAndSize(thing, &start, &size)
    same((size, <void *>(<PyObject>thing) == <void *>thing, release == &free), (4, True, True))


cdef extern from "approximate.h":
    cdef struct sys_real_t:
        pass
    ctypedef sys_real_t wire_real_t
    ctypedef struct range_t:
        int high
    ctypedef struct range_t:
        int low


ctypedef struct own_range:
    int low


cdef extern from "approximate.h":
    ctypedef struct own_range:
        int high


cdef int first_letter(const char *text) noexcept:
    return text[0]


def case_declarations_that_only_c_can_judge():
    cdef float real = 2.5
    cdef range_t theirs
    cdef own_range ours
    cdef int (*first)(char *) noexcept
    first = first_letter
    theirs.high, ours.low = 4, 3
    same((<double>(<wire_real_t *>&real)[0], theirs.high, ours.low, first(b"a")), (2.5, 4, 3, 97))
    (<wire_real_t *>&real)[0] = <wire_real_t>(real * 3)
    same(real, 7.5)


cdef extern from *:
    """
    typedef struct { int calls; } tally_t;
    #define own_tally_t __thread tally_t
    static void count_call(tally_t *tally) { tally->calls++; }
    """
    ctypedef struct tally_t:
        int calls
    ctypedef tally_t own_tally_t
    int count_call(tally_t *)

cdef own_tally_t own_tally


def counted_call():
    count_call(&own_tally)
    return own_tally.calls


def case_a_macro_makes_a_variable_local_to_each_thread():
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool:
        assert (counted_call(), pool.submit(counted_call).result(), counted_call()) == (1, 1, 2)


cdef extern from "approximate.h":
    int SHORTEN(object text, Py_ssize_t size) except -1
    int RENEW(object variable, object other)
    ctypedef double short_real_t


cdef class Keeper:
    cdef object kept


def case_a_macro_replaces_the_reference_of_a_local_variable():
    cdef bytes text = b"ab" * int("5000")
    SHORTEN(text, 3)
    same(text, b"aba")
    first, second = [1], [2]
    for _ in range(3):
        RENEW(first, second)
    assert first is second

    def resumed():
        own = b"cd" * int("5000")
        yield len(own)
        SHORTEN(own, 1)
        yield own

    same(list(resumed()), [10000, b"c"])


def case_a_macro_replaces_only_a_copy_of_any_other_reference():
    import sys

    cdef Keeper keeper = Keeper()
    old, new = [1], [2]
    keeper.kept = old
    counts = sys.getrefcount(old), sys.getrefcount(new)
    RENEW(keeper.kept, new)
    same((sys.getrefcount(old), sys.getrefcount(new), keeper.kept), (*counts, [1]))


def case_a_typedef_of_another_size_is_converted_for_the_library():
    cdef short_real_t quarter = 0.25
    cdef double plain = quarter
    same((sqrt(quarter), plain), (0.5, 0.25))


cdef struct worded_t:
    int default, register


def case_a_member_may_be_named_as_a_word_of_c():
    cdef worded_t worded = worded_t(1, 2)
    cdef char[8] text
    snprintf(text, 8, "%d", (&worded).default)
    memset(&worded, 0, sizeof(worded))
    same((<bytes>text, worded), (b"1", {"default": 0, "register": 0}))
