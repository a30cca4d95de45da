"""Every operator, on values at the edges of each fast path."""

import operator

from support import attempt, each, note

INTS = [0, 1, -1, 2, -7, 255, 257, 2**30 - 1, 2**30, -(2**30), 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), 2**64, True]
FLOATS = [0.0, -0.0, 1.5, -2.0, 1e308, 5e-324, 2.0**53, float("inf"), float("-inf"), float("nan")]
OTHERS = [None, "ab", b"ab", (1,), [1], {1}, {1: 2}, 1j]
NUMBERS = INTS + FLOATS
SMALL = [0, 1, -1, 3, 29, 30, 31, 62, 63, 64, True, 0.5, None]


class Int(int):
    def __add__(self, other):
        return "Int.add"

    def __radd__(self, other):
        return "Int.radd"

    def __lt__(self, other):
        return "Int.lt"


class Float(float):
    def __rmul__(self, other):
        return "Float.rmul"

    def __neg__(self):
        return "Float.neg"


class Spy:
    def __repr__(self):
        return "spy"


for name in "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split():
    for prefix in ("", "r", "i"):
        setattr(Spy, f"__{prefix}{name}__", lambda self, other, name=prefix + name: (name, other))


def case_arithmetic():
    for function in (
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a / b,
        lambda a, b: a // b,
        lambda a, b: a % b,
    ):
        each(function, NUMBERS, NUMBERS)


def case_bits():
    each(lambda a, b: (a & b, a | b, a ^ b), INTS + [1.0], INTS)
    each(lambda a, b: a << b, INTS, SMALL)
    each(lambda a, b: a >> b, INTS, SMALL)


def case_powers():
    each(lambda a, b: a**b, NUMBERS, [0, 1, 2, 3, -1, 0.5, 2.0, -0.5])
    each(lambda a: (a**2, a**0.5), NUMBERS)


def case_constant_operands():
    for function in (
        lambda a: (a + 1, 1 + a, a - 1, 1 - a, a * 2, 0 * a, a + 0.0, a * 1.0, 0.5 - a),
        lambda a: (a // 2, a % 2, a // -3, a % -3, a / 4, a // -1),
        lambda a: (a >> 1, a << 1, a & 0xFF, a | 1, a ^ -1, a & 0xFFFFFFFF),
        lambda a: (a == 0, a != 1, a < 0, 0 <= a, a > 0.5, a == 9007199254740992.0),
        lambda a: 1 / a,
        lambda a: a // 0,
        lambda a: a % 0.0,
    ):
        each(function, NUMBERS + OTHERS)


def case_unary():
    for function in (lambda a: -a, lambda a: +a, lambda a: not a, lambda a: not not a):
        each(function, NUMBERS + OTHERS + [Float(1), "", [], ()])
    each(lambda a: ~a, INTS[:-1] + [1.0])


def case_comparisons():
    each(lambda a, b: (a == b, a != b, a < b, a <= b, a > b, a >= b), NUMBERS, NUMBERS)
    each(lambda a, b: (a == b, a != b), OTHERS + ["a" + "b", "é", ""], OTHERS + [0, "é"])
    each(lambda a, b: a < b, OTHERS, OTHERS)


def case_comparisons_as_conditions():
    def branches(a, b):
        taken = ""
        if a < b:
            taken += "<"
        if not a >= b:
            taken += "!"
        if a == b:
            taken += "="
        if a != b:
            taken += "#"
        return taken

    each(branches, NUMBERS, NUMBERS)


def case_sequences():
    each(lambda a, b: a + b, OTHERS, OTHERS)
    each(lambda a, b: a * b, OTHERS, [0, 2, -1, True, 1.0, 2**62])
    each(lambda a, b: a % b, ["%s", "%d %d", "%(a)s", b"%d"], [1, (1, 2), {"a": 1}])


def case_subclasses_and_reflection():
    values = [1, 1.0, Int(1), Float(1)]
    each(lambda a, b: (a + b, a * b, a < b, a > b), values, values)
    everything = lambda a, b: [a + b, a - b, a * b, a @ b, a / b, a // b, a % b, a**b, a << b, a >> b, a & b, a | b, a ^ b]
    attempt(everything, Spy(), 1)
    attempt(everything, 1, Spy())
    attempt(lambda: 1 @ note(2))


def case_in_place():
    def everything(a, b):
        c = [a] * 13
        c[0] += b
        c[1] -= b
        c[2] *= b
        c[3] /= b
        c[4] //= b
        c[5] %= b
        c[6] **= b
        c[7] <<= b
        c[8] >>= b
        c[9] &= b
        c[10] |= b
        c[11] ^= b
        c[12] @= Spy()
        return c

    each(everything, [Spy(), 7, 2**62, 1.5, "a"], [2, 0])

    def grow(a, b):
        alias = a
        a += b
        return a, alias, a is alias

    for a, b in [([1], (2,)), ((1,), (2,)), ("a", "b"), (1000, 1), (1.5, 1.0), (bytearray(b"a"), b"b"), ("a", 1)]:
        attempt(grow, a, b)


def case_a_shared_box_is_not_reused():
    x = note(1000) * 3
    y = note(0.5) * 3
    kept = [x, y]
    for _ in range(3):
        x += 1
        y *= 2.0
        kept += [x, y]
    print(kept)


def case_text_grows_in_a_loop():
    text, kept = "", []
    for index in range(20):
        text += str(index)
        if index % 7 == 0:
            kept.append(text)
        text = text + "é"
    print(text, kept)


def case_membership_and_identity():
    nan = float("nan")
    each(lambda a, b: (a in b, a not in b), [1, 1.0, "a", nan, []], [[1, nan], (1,), {1}, {"a": 1}, "abc", range(3), 5])
    each(lambda a: (a in (1, 2), a in [1, "a"], a is None, a is not None, a is True, a is ...), [1, True, None, ...])
    each(lambda a: a in {1, 2}, [1, []])


def case_chains_and_short_circuits():
    each(lambda a, b: note(a) < note(b) <= note(2) != note(3), [0, 2], [1, 3, "x"])
    each(lambda a, b: note(a) and note(b) or note("c"), [0, 1, []], ["", "b"])
    each(lambda a, b: note("y") if note(a) or not note(b) else note("n"), [0, 1], [0, 1])


def case_truth_is_asked_as_often_as_cpython_asks():
    class Truth:
        def __init__(self, value):
            self.value = value

        def __bool__(self):
            print("asked", self.value)
            return self.value

        def __lt__(self, other):
            return other

        def __repr__(self):
            return f"Truth({self.value})"

    truths = [Truth(True), Truth(False), Truth(1)]
    each(lambda a, b: 1 if a and b else 0, truths, truths)
    each(lambda a, b: 1 if not (a or b) else 0, truths, truths)
    each(lambda a, b: a and b, truths, truths)
    each(lambda a, b: a < b < a, truths, truths)
    each(lambda a, b: 1 if a < b < a else 0, truths, truths)


def case_folded_constants():
    print(2**100, -(2**63), 7 // -2, 7 % -2, 1 / 3, -0.0, 0.0 * -1, "ab" * 3, (1, 2)[1], 1e999 - 1e999, 1 + 2j, -0j)
    print(0, 0.0, False, 0j, (0,), (0.0,), (-0.0,), (False,), "a", b"a", 0x_FF, 0o17, 0b11, 1_0.5e-1)
    attempt(lambda: 1 / 0)
    attempt(lambda: "a"[3])
    attempt(lambda: 1 << -1)
    print(operator.is_(2 + 3, 5))
