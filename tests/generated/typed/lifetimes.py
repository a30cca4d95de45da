"""Functions that hold objects of C++, and leave in every way. Each reports how many objects it has left behind."""

from .code import Code, function, lines, statement

# An object ends the process if it is used or destroyed when it is not alive, or has been copied as bytes.
HEADER = """\
# distutils: language = c++
import gc
from libcpp.vector cimport vector
cdef extern from * nogil:
    '''
    #include <set>
    #include <stdexcept>
    static std::set<const void *> living;
    struct Thing {
        int value;
        Thing(int value = 0) : value(value) {
            if (value == 13) throw std::out_of_range("13");
            if (!living.insert(this).second) abort();
        }
        Thing(const Thing &other) : Thing() { value = other.get(); }
        Thing &operator=(const Thing &other) { get(); value = other.get(); return *this; }
        ~Thing() { if (!living.erase(this)) abort(); }
        int get() const { if (!living.count(this)) abort(); return value; }
        Thing operator+(const Thing &other) const { return (get() + other.get()) % 12; }
    };
    '''
    size_t living "living.size"()
    cppclass Thing:
        Thing()
        Thing(int) except +
        int get() const
        Thing operator+(const Thing&)
cdef class Holder:
    cdef Thing thing
    cdef vector[Thing] things
    def __cinit__(self, int n):
        self.things.push_back(Thing(n))
    cdef Thing swapped(self, Thing other) except *:
        old = self.thing
        self.thing = other
        return old
cdef cppclass Pair:
    Thing first
    Thing larger(Thing other) except *:
        if other.get() == 5:
            raise KeyError(5)
        return other if other.get() > this.first.get() else this.first
def counting(int n):
    cdef Thing own = Thing(1)
    for step in range(3):
        own = own + Thing(n + step)
        yield own.get()
def reader(int n):
    cdef Thing own = Thing(n)
    return lambda: own.get()
def attempt(call, n):
    before = living()
    try:
        outcome = call(n)
    except (KeyError, IndexError) as error:
        outcome = type(error).__name__
    gc.collect()
    assert living() == before
    return outcome
"""

VARIABLES = """\
cdef Thing a = Thing(1), b
cdef vector[Thing] things
cdef Pair pair
cdef Holder holder = Holder(2)
cdef int k"""


def thing(dice, depth, calls):
    """Nothing here changes a variable, so the order in which C++ evaluates the operands does not matter."""
    if not depth or dice.random() < 0.3:
        return Code("thing", dice.choice(["a", "b", "Thing(n)", "Thing(n + 10)", "Thing()", "holder.things[0]"]))
    forms = ["({0} + {1})", "pair.larger({0})", "Thing({0}.get() + n)", *["h@({0}, n)"] * calls]
    return Code("thing", dice.choice(forms), thing(dice, depth - 1, calls), thing(dice, depth - 1, calls))


def step(dice, depth, exit, calls, in_loop=False):
    """`exit` is the form of a `return`."""
    if depth and dice.random() < 0.5:
        form = dice.choice(
            [
                "try:\n    {0}\n    {1}\nexcept (KeyError, IndexError):\n    {2}",
                "try:\n    {0}\n    {1}\nfinally:\n    {2}",
                "for k in range(2):\n    {0}\n    {1}\n    {2}",
                "for item in Holder(n).things:\n    {0}\n    b = item\n    {1}\n    {2}",
            ]
        )
        in_loop = in_loop or form.startswith("for")
        return statement(form, *(step(dice, depth - 1, exit, calls, in_loop) for _ in range(3)))
    forms = [
        "a = {0}",
        "b = {0} if n & 1 else {1}",
        "a, b = {0}, a",
        "things.push_back({0})",
        "b = holder.swapped({0})",
        "pair.first = {0}",
        "holder = Holder({0}.get() + 8)",
        "b = Thing(sum([it.get() for it in things]) % 12)",
        "b = Thing(next(counting(n + 9)))",
        "b = Thing(sum(counting(n + 8)) % 12)",
        "b = Thing(reader(n + 9)() % 12)",
        "with nogil:\n    b = a + Thing(n + 11)",
        "if {0}.get() == 4:\n    raise KeyError(4)",
        *[f"if {{0}}.get() & 1:\n    {exit}"] * 2,
        *["if {0}.get() & 2:\n    break", "if {0}.get() & 2:\n    continue"] * in_loop,
    ]
    return statement(dice.choice(forms), thing(dice, 2, calls), thing(dice, 1, calls))


def ways_out(dice, serial):
    helper = lines(VARIABLES, "a = given", step(dice, 2, "return {1}", False), "return a + b")
    body = lines(VARIABLES, *(step(dice, depth, "return {1}.get()", True) for depth in (2, 1)))
    helpers = [
        Code("fixed", "cdef Thing h@(Thing given, int n) except *:\n    {0}", helper),
        Code("fixed", "def g@(int n):\n    {0}\n    return a.get(), b.get(), things.size(), holder.thing.get()", body),
    ]
    return function(["n"], ["return attempt(g@, n)"], helpers=helpers), tuple(map(str, range(6)))


FAMILIES = [ways_out]
