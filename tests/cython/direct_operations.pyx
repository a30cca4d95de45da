"""What typed code does with no lookup, no box and no iterator means what the plain operation means."""

import collections
import gc
import traceback
import weakref

include "checks.pxi"

LIMIT = 3


cdef object builtins_of(o, name):
    return getattr(o, name, "none"), hasattr(o, name), callable(o), type(o), isinstance(o, collections.abc.Sized)

cdef object following(iterator, fallback):
    return next(iterator) if fallback is None else next(iterator, fallback)

cdef object converted(o):
    return int(o), float(o), str(o), hash(o) == hash(int(o)), abs(int(o))


class Moody:
    @property
    def mood(self): raise KeyError


def case_builtins():
    same(builtins_of(1j, "imag"), (1.0, True, False, complex, False))
    same(builtins_of([], "nothing"), ("none", False, False, list, True))
    raises(KeyError, lambda: builtins_of(Moody(), "mood"))
    raises(TypeError, lambda: builtins_of(1, 2))
    same([following(iter([1]), None), following(iter(()), 2)], [1, 2])
    raises(StopIteration, lambda: following(iter(()), None))
    raises(TypeError, lambda: following(Moody(), 1))
    same([converted("-12"), converted(2.0)], [(-12, -12.0, "-12", False, 12), (2, 2.0, "2.0", True, 2)])
    raises(TypeError, lambda: converted(None))


def kinds(o, int unused=0):
    tests = [isinstance(o, int), isinstance(o, bool), isinstance(o, (list, tuple)), isinstance(o, dict)]
    return "".join(["01"[it] for it in tests + [isinstance(o, str), isinstance(o, bytes), isinstance(o, type)]])


def case_instances_of_builtin_types():
    values = [1, True, (), collections.OrderedDict(), "", b"", int, None]
    same(" ".join(map(kinds, values)), "1000000 1100000 0010000 0001000 0000100 0000010 0000001 0000000")


def use_list(list items, int at):
    items.append(items[at])
    items[at] = items[-1], items[0]
    return items.pop(), items

def use_dict(dict table, key):
    return table.get(key), table.get(key, 0), table.setdefault(key, 5), table.pop(key), table.pop(key, 6)

def use_set(set members, item):
    members.add(1)
    members.discard(item)
    return members

def item_of(container, short at): return container[at]
def drain(list items): return [items.pop() for _ in range(len(items) + 1)]
def grow(bytearray data, int count):
    cdef int code
    for code in range(count):
        data.append(code)
    return bytes(data)


def case_containers():
    same([use_list([1, 2], 1), use_list([1, 2], -2)], [(2, [1, (2, 1)]), (1, [1, (1, 1)])])
    raises(IndexError, use_list, [1], 1)
    raises(IndexError, drain, list(range(100)))
    raises(AttributeError, use_dict, None, 1)
    same([use_dict({}, (1,)), use_dict({"a": 1}, "a")], [(None, 0, 5, 5, 6), (1, 1, 1, 1, 6)])
    raises(TypeError, use_dict, {}, [])
    same(use_set({frozenset([2])}, {2}), {1})
    same([item_of({-1: "key"}, -1), item_of("ab", -1), item_of((1, 2), -2)], ["key", "b", 1])
    same(grow(bytearray(b"a"), 256), b"a" + bytes(range(256)))
    raises(ValueError, grow, bytearray(), 257)
    data = bytearray(b"abc")
    data.pop()
    with memoryview(data):
        raises(BufferError, grow, data, 1)


cdef class Counting(dict):
    def __getitem__(self, key):
        cdef dict plain = self
        if key not in plain:
            plain[key] = len(plain)
        return plain[key]
    def __contains__(self, key): return True
    def __setitem__(self, key, value): raise KeyError
    def __len__(self): return 9
    def get(self, key): return (<dict>self).get(key, "none")
    def drop(self, key): del (<dict>self)[key]

class Padded(list):
    def __getitem__(self, at): return (<list>self)[<int>at], (<list>self)[-1]
    def append(self, item): (<list>self).append([item])


def case_a_declared_type_passes_over_overrides():
    counting = Counting()
    counting.update({"z": 7})
    same([counting["a"], counting["b"], counting["a"], counting.get("c"), counting.drop("z")], [1, 2, 1, "none", None])
    raises(KeyError, counting.drop, "z")
    padded = Padded([1])
    padded.append(2)
    same([padded[0], item_of(padded, 1)], [(1, [2]), ([2], [2])])


def recode(str text):
    cdef bytes data = text.encode("UTF_8")
    cdef const char *chars = data
    return data.decode("latin-1"), chars.decode("ascii", "replace"), chars[1:-1].decode("utf8", "ignore")

def count_digits(str text):
    cdef Py_UCS4 character
    cdef int digits = 0
    for character in reversed(text):
        digits = digits * 10 + character.isdigit() + 2 * character.isspace()
    return digits


def case_text():
    same(recode("aéb"), ("a\xc3\xa9b", "a\ufffd\ufffdb", "é"))
    raises(UnicodeEncodeError, recode, "\ud800")
    same(count_digits("a² 7"), 1210)
    raises(TypeError, count_digits, None)


def pairs(mapping, int stop):
    found = []
    for key, value in mapping.items():
        if key == stop:
            break
        found.append((key, value))
    else:
        for value in mapping.values():
            found.append(value)
    return found

def shrink(dict table):
    for key in table:
        del table[key]

def lazily(dict table, list items):
    for key in table:
        for item in reversed(items):
            yield key, item

def walk(list items, bint grows):
    seen = []
    for item in items:
        seen.append(item)
        if grows and len(items) < 4:
            items.append(9)
    for item in reversed(items):
        seen.append(item)
        del items[-2:]
    return seen


class Odd:
    def items(self): return ["ab", "abc"]


def case_loops():
    for kind in dict, collections.OrderedDict:
        same([pairs(kind({1: 2, 3: 4}), 3), pairs(kind({1: 2}), 0)], [[(1, 2)], [(1, 2), 2]])
    raises(ValueError, pairs, Odd(), 0)
    raises(RuntimeError, shrink, {1: 2, 3: 4})
    raises(TypeError, shrink, None)
    same(list(lazily({"a": 0, "b": 0}, [1, 2])), [("a", 2), ("a", 1), ("b", 2), ("b", 1)])
    same([walk([1, 2], True), walk([], False)], [[1, 2, 9, 9, 9], []])


cdef object unbound(bint binds):
    if binds:
        value = LIMIT
    try:
        del value
        return [value for value in range(LIMIT)]
    except UnboundLocalError as error:
        raise

cdef object bare_raise():
    raise


def case_plain_frames():
    same(unbound(True), [0, 1, 2])
    lines = [traceback.extract_tb(raises(UnboundLocalError, lambda: unbound(False)).__traceback__)[-1].line for _ in "ab"]
    same(lines, ["del value"] * 2)
    raises(RuntimeError, lambda: bare_raise())


events = []

cdef class Root:
    cdef public object held
    cdef object __weakref__
    def __cinit__(self, held=None, fails=False):
        events.append("root")
        if fails:
            raise KeyError
    def __init__(self, held=None, fails=False): self.held = held
    def __dealloc__(self): events.append("end of root")
    def __len__(self): return 2
    def __getitem__(self, key): return key
    def __setitem__(self, key, value): self.held = value
    def __richcmp__(self, other, int op): return op
    def __call__(self, first, second=2): return first, second

cdef class Leaf(Root):
    cdef public object more
    def __cinit__(self): events.append("leaf")
    def __dealloc__(self): events.append("end of leaf")
    def __len__(self): return Root.__len__(self) + 1
    def __richcmp__(self, other, int op): return Root.__lt__(self, other), op

class Twig(Leaf):
    def __getitem__(self, key): return super().__getitem__(key) * 2


def case_slots_are_those_of_each_class():
    events.clear()
    twig = Twig()
    twig[0] = 5
    same([len(Root()), len(Leaf()), len(twig), twig[4], twig.held, twig > 1], [2, 3, 3, 8, 5, (0, 4)])
    same([twig(1), twig(second=3, first=4)], [(1, 2), (4, 3)])
    raises(NotImplementedError, twig.__delitem__, 0)


def case_instances_start_anew():
    for make in Leaf, Twig, lambda held: Leaf.__new__(Leaf, held), lambda held: Leaf(held=held):
        events.clear()
        leaf = make(1)
        same([leaf.more, weakref.getweakrefcount(leaf), gc.is_tracked(leaf)], [None, 0, True])
        leaf.more, reference = [], weakref.ref(leaf)
        del leaf
        same([events, reference()], [["root", "leaf", "end of leaf", "end of root"], None])
    events.clear()
    raises(KeyError, Leaf, 1, True)
    same(events, ["root", "end of leaf", "end of root"])
    raises(TypeError, lambda: Leaf.__new__(Root))


def case_an_item_lives_as_long_as_its_container():
    cdef list texts = [b"first", b"second"]
    cdef dict table = {1: texts[0]}
    cdef int index = 1
    cdef char *by_position = texts[index]
    cdef char *by_key = table[1]
    same((by_position, by_key), (b"second", b"first"))
    same(<void *>texts[0] == <void *>table[index], True)
