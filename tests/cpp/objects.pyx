# distutils: language = c++
from cython.operator cimport dereference
from libcpp cimport bool

cdef extern from "things.hpp" namespace "things" nogil:
    int& alive()

    cppclass Counted:
        int value
        Counted()
        Counted(int) except +
        int get() const
        Counted operator+(const Counted&)
        Counted& operator+=(int)
        bool operator<(const Counted&)
        int operator()(int)
        int operator<<(int)
        bool operator bool()

        @staticmethod
        Counted seven()

    cppclass Named:
        char letter

    cppclass Shape:
        enum Corners:
            NONE, FOUR
        double area()

    cppclass Square(Named, Shape):
        Square(double)
        double side

    enum class Colour(unsigned char):
        red, blue

    cpdef enum class Level "things::Colour"(unsigned char):
        red "things::Colour::red", blue "ignored"

    enum Small:
        low "things::Small::low"
        high "things::Small::high"

    cppclass Constant "things::Small":
        bool operator==(Constant)

    Constant HIGH "things::Small::high"
    Constant LOW "things::Small::low"

    cppclass Hiding:
        cppclass iterator:
            int operator*()
            iterator operator+(int)

        Small size
        iterator begin()
        void push_back(int)
        int taken()

    Small flipped(Small)
    int code(Colour)
    int kind(int)
    int kind(double)
    int kind(const char*)
    int kind(const Counted&)
    void double_it(int)  # It really takes a reference.
    T larger[T](T, T)

    cppclass Box[T]:
        T held
        T& get()

    int fail(int) except +
    int fail_as_key "things::fail"(int) except +KeyError
    int fail_by_handler "things::fail"(int) except +raise_lookup

cdef Counted lasting


cdef int raise_lookup() except -1:
    raise LookupError("handled")


def raised(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error).__name__, str(error)


def leaves_none(function, *arguments):
    before = alive()
    outcome = raised(function, *arguments)
    assert alive() == before
    return outcome


def case_operators_and_methods():
    cdef Counted first = Counted(2), second
    second = first + Counted(3)
    second += 10
    assert (first.get(), second.value, second(2)) == (2, 15, 30)
    cdef int bits = 3
    assert first << bits == 16
    assert first < second and not second < first
    assert first and not Counted()
    first, second = second, first
    assert (first.value, second.value, Counted.seven().get()) == (15, 2, 7)
    lasting.value = 5
    assert (first if first.value == 1 else lasting).get() == 5


def case_overloads_and_templates():
    cdef int number = 4
    cdef Box[Counted] box
    cdef Box[double] real
    assert [kind(1), kind(1.5), kind(b"x"), kind(Counted())] == [1, 2, 3, 4]
    double_it(number)
    assert (larger(number, 3), larger[double](1, 2.5), larger(Counted(1), Counted(9)).value) == (8, 2.5, 9)
    box.get().value = 3
    real.held = 1.5
    inferred = box.held
    inferred.value += 1
    assert (box.held.value, inferred.value, real.get()) == (3, 4, 1.5)


def case_bases_and_enums():
    square = new Square(3)
    cdef Shape* shape = square
    assert <void*>shape != <void*>square and <Square*>shape == square
    assert (shape.area(), square.letter, dereference(square).side, Shape.FOUR) == (9, 110, 3, 4)
    del shape
    cdef Colour colour = Colour.blue
    assert code(colour) == 200 and colour != Colour.red and sizeof(Colour) == 1


def same_level(Level level):
    return level


def case_a_scoped_enum_has_only_its_members():
    assert same_level(200) is <object>Level.blue and raised(same_level, 2)[0] == "ValueError"


def case_approximate_declarations():
    cdef Hiding hiding
    cdef Small small = flipped(high)
    hiding.push_back(4)
    hiding.push_back(9)
    hiding.size = flipped(hiding.size)
    assert (dereference(hiding.begin() + 1), Hiding().taken(), small, hiding.size) == (9, 6, -3, 5)
    assert HIGH == HIGH and not HIGH == LOW


def case_exceptions():
    assert fail(0) == -1
    assert raised(lambda: fail(1)) == ("IndexError", "far")
    assert raised(lambda: fail(2)) == ("RuntimeError", "Unknown exception")
    assert raised(lambda: fail_as_key(1)) == ("KeyError", "'far'")
    assert raised(lambda: fail_by_handler(1)) == ("LookupError", "handled")
    assert raised(fail_without_gil) == ("IndexError", "far")


def fail_without_gil():
    with nogil:
        fail(1)


cdef Counted summed(Counted copy, Counted& shared, const Counted& seen) except * nogil:
    copy += 100
    shared += 1
    return copy + seen + Counted(seen.value - 1)


def ways_out(int way):
    cdef Counted own = Counted(1)
    cdef Counted[2] pair
    for _ in range(3):
        pair[1] = summed(own, own, Counted(way))
        if way == 1:
            return
        if way == 2:
            raise ValueError(pair[1].get(), own.get())


def case_every_way_out_destroys():
    assert leaves_none(ways_out, 0) == ("ValueError", "negative")
    assert leaves_none(ways_out, 1) is None
    assert leaves_none(ways_out, 2) == ("ValueError", "(104, 2)")
    assert leaves_none(ways_out, 3) is None
    assert leaves_none(lambda: (Counted(1) + Counted(2)).get()) is None


cdef class Base:
    cdef Counted first

    def __cinit__(self, fails):
        self.first.value = 1
        if fails:
            raise OSError("early")


cdef class Holder(Base):
    cdef Counted second

    def __dealloc__(self):
        self.second.get()


def case_attributes():
    before = alive()
    cdef Holder holder = Holder(False)
    assert (alive() - before, holder.first.get(), holder.second.get()) == (2, 1, 0)
    holder = None
    assert alive() == before
    assert leaves_none(Holder, True) == ("OSError", "early")


def counter():
    cdef Counted count

    def step():
        count.value += 1
        return count.get()

    return step


def steps():
    cdef Counted count
    while True:
        count += 2
        yield count.get()


def case_closures_and_generators():
    before = alive()
    step, generator = counter(), steps()
    assert (step(), step(), next(generator), next(generator), alive() - before) == (1, 2, 2, 4, 2)
    step = generator = None
    assert alive() == before


cdef extern from "things.hpp" namespace "things":
    struct Mixed:
        int pointer(int) noexcept
        int method(int) except +


cdef struct Table:
    int apply(int) noexcept


cdef int tripled(int number) noexcept:
    return 3 * number


def case_functions_as_members_of_structs():
    cdef Mixed mixed
    cdef Table table
    table.apply = tripled
    mixed.pointer = table.apply
    assert (table.apply(1), mixed.pointer(2), mixed.method(3), (&mixed).method(4)) == (3, 6, 10, 13)
