"""Functions over C numbers. Each family takes the dice and its own serial number, and gives code and calls."""

import math

from . import values
from .code import Code, function, lines, statement
from .values import FLOAT_LITERALS, FLOATS, INTEGER_LITERALS, INTEGERS, LARGE_LITERALS, TYPES, is_float

ARITHMETIC = ["+", "-", "*", "/", "//", "%", "**"]
BITWISE = ["&", "|", "^", "<<", ">>"]
RELATIONS = ["<", "<=", "==", "!=", ">", ">="]
DIRECTIVES = ["cdivision", "overflowcheck", "cpow"]
LITERALS = [*INTEGER_LITERALS, *LARGE_LITERALS, *FLOAT_LITERALS]
OBJECTS = [
    *map(str, [*values.EDGES, 0, 5, -1, 2**64 - 1, 2**64, 2**200, 0x10FFFF, 0x110000]),
    *"True None 1.5 nan 1e300 '7' 'ab' b'7' [] 2j Index(3) Index(-1) Index(2**70) Real(2.5) Whole(9)".split(),
]


def nth(serial, *axes):
    """Every combination of the axes comes once before any comes twice, and neighbours differ in each."""
    count = math.prod(map(len, axes))
    stride = next(step for step in range(int(count * 0.618), 2 * count) if math.gcd(step, count) == 1)
    index, chosen = serial * stride % count, []
    for axis in axes:
        index, position = divmod(index, len(axis))
        chosen.append(axis[position])
    return chosen


def some_directives(dice):
    return [name for name in DIRECTIVES if dice.random() < 0.2]


def has_real_power(base, exponent, directives):
    """Else Cython works in complex numbers, whose last bits depend on the C library."""
    return "cpow" in directives or not is_float(exponent) or INTEGERS.get(base, [-1])[0] == 0 and base != "bint"


def operation(dice, operator, forms):
    """One operator, for operands that are each a type or a literal."""
    directives = some_directives(dice)
    if operator in BITWISE and any(map(is_float, forms)):
        operator = dice.choice(ARITHMETIC)
    # Python would try to make an integer of billions of digits.
    if operator in ("**", "<<") and set(forms) & set(LARGE_LITERALS):
        operator = "*"
    # Cython gets the sign of a zero wrong when it multiplies a Python float by a Python int.
    if operator == "*" and set(forms) & set(LARGE_LITERALS) and any(map(is_float, forms)):
        operator = "-"
    # It rounds an integer literal to a double, even beside a `long double`.
    forms = [form.replace("long double", "double") for form in forms] if "0xffffffffffffffffULL" in forms else forms
    if operator == "**" and not has_real_power(*forms, directives):
        directives.append("cpow")
    # Cython's documentation makes this a double, and its code makes it 0.
    if operator == "**" and forms[1].startswith(("(-", "(~")) and not any(map(is_float, forms)):
        directives = [name for name in directives if name != "cpow"]
    typed = {name: form for name, form in zip("ab", forms, strict=True) if form in TYPES}
    left, right = (name if name in typed else form for name, form in zip("ab", forms, strict=True))
    body = [f"return {left} {operator} {right}"]
    return function([f"{form} {name}" for name, form in typed.items()], body, directives), values.calls(
        dice, typed.values()
    )


def two_types(dice, serial):
    operator, *forms = nth(serial, ARITHMETIC + BITWISE + RELATIONS, TYPES, TYPES)
    return operation(dice, operator, forms)


def type_and_literal(dice, serial):
    operator, order, *forms = nth(serial, ARITHMETIC + BITWISE + RELATIONS, [1, -1], TYPES, LITERALS)
    return operation(dice, operator, forms[::order])


def conversion(dice, serial):
    ways = ["cast", "assign", "argument", "result", "member", "item"]
    way, source, target = nth(serial, ways, TYPES, TYPES)
    way = "cast" if is_float(source) and not is_float(target) else way
    helpers, body = {
        "cast": ([], f"cdef {target} r = <{target}>a"),
        "assign": ([], f"cdef {target} r = a"),
        "argument": ([f"cdef double g@({target} x): return x"], "r = g@(a)"),
        "result": ([f"cdef {target} g@({source} x): return x"], "r = g@(a)"),
        "member": ([f"cdef struct S@:\n    char tag\n    {target} x"], "cdef S@ s\ns.x = a\nr = s.x"),
        "item": ([], f"cdef {target}[2] items\nitems[1] = a\nr = items[1]"),
    }[way]
    return function([f"{source} a"], [body, "return r, <double>r"], helpers=helpers), values.calls(dice, [source])


def from_object(dice, serial):
    ways = [("{0} a", "return a"), ("a", "cdef {0} r = a\nreturn r"), ("a", "return <{0}>a")]
    # Cython forgets to convert a lone positional-only parameter.
    hints = [(f"a: {hint}, b=0", "return a") for hint in ("int", "float", "bool", "cython.int", "float = None")]
    typed = [(head.format(name), body.format(name)) for name in [*TYPES, "Py_UCS4"] for head, body in ways]
    ((parameter, body),) = nth(serial, typed + hints)
    return function([parameter], [body]), tuple(OBJECTS)


def builtin(dice, serial):
    forms = """abs(a); abs(a) + b; -a; +a; ~a; not a; -a * b; bool(a); bool(a) - b; int(a); float(a); round(a); hash(a);
    str(a); repr(a); f"{a} {b:>6}"; "%s" % a; min(a, b); max(a, b); min(a, 3); max(-1, a, b); min(a, b) - b;
    max(a, 0.5); divmod(a, <{type}>b); pow(a, 2); sum([a, b]); a and b; a or b; (a or b) + 3; a if b else 2;
    a if a > 1 else b; (a if a > 1 else b) + 3; a in (1, -1, b); a not in [0, 255]; 0 <= a < b; -1 < a <= b != 3;
    complex(a, b); cython.cdiv(a, b); cython.cmod(a, b); sizeof(a) - b; isinstance(a, int)"""
    form, *names = nth(serial, [" ".join(form.split()) for form in forms.split(";")], TYPES, TYPES)
    if form.startswith(("~", "cython.cdiv")):
        names = [dice.choice(list(INTEGERS)) if is_float(name) else name for name in names]
    # Cython's `abs` of these goes through a Python object, and Pyrolith's does not: see docs/cython.md.
    if form.startswith("abs"):
        names[0] = {"int64_t": "long", "long double": "double"}.get(names[0], names[0])
    # Cython does not promote the operands of `divmod`, so a small quotient wraps. And it takes a ctuple of `int`
    # for one of `bint`, if the module has both.
    if form.startswith("divmod") and INTEGERS.get(names[0], [2**31])[-1] < 2**31:
        names[0] = "long"
    # Of a NaN it is an address.
    form = form.replace("hash(a)", "hash(a) if a == a else 0").replace("{type}", names[0])
    code = function([f"{names[0]} a", f"{names[1]} b"], [f"return {form}"], some_directives(dice))
    return code, values.calls(dice, names)


class Expressions:
    """Random expressions over some variables. Those of the sorts "integer" and "real" are C's, and no objects."""

    def __init__(self, dice, types=TYPES):
        self.dice = dice
        self.variables = {"a": dice.choice(list(INTEGERS)), "b": dice.choice(types), "c": dice.choice(types)}

    def parameters(self):
        return [f"{kind} {name}" for name, kind in self.variables.items()]

    def calls(self):
        return values.calls(self.dice, self.variables.values())

    def variable(self, sort):
        names = [name for name, kind in self.variables.items() if is_float(kind) == (sort == "real")]
        return Code(sort, self.dice.choice(names or ["(<float>a)", "(<double>a)"]))

    def operands(self, first, depth, is_integer):
        """Two literals never meet: C takes the type of a folded one from how Cython happens to spell it."""
        literals = INTEGER_LITERALS + ([] if is_integer else FLOAT_LITERALS)
        other = self.integer if is_integer else self.number
        second = self.dice.choice(literals) if self.dice.random() < 0.45 else other(depth)
        return [first, second][:: self.dice.choice([1, 1, -1])]

    def integer(self, depth):
        dice, depth = self.dice, depth - 1
        if depth < 0 or dice.random() < 0.1:
            return self.variable("integer")
        match dice.choice("oooooossuctp"):
            case "o":
                operator = dice.choice(["+", "-", "*", "+", "-", "*", "//", "%", "&", "|", "^"])
                return Code("integer", f"({{0}} {operator} {{1}})", *self.operands(self.integer(depth), depth, True))
            case "s":
                count = dice.choice(["1", "8", "24", "31", Code("fixed", "({0} & 15)", self.integer(depth))])
                return Code("integer", f"({{0}} {dice.choice(['<<', '>>'])} {{1}})", self.integer(depth), count)
            case "u":
                return Code("integer", f"({dice.choice('-~+')}{{0}})", self.integer(depth))
            case "c":
                return Code("integer", f"(<{dice.choice(list(INTEGERS))}>{{0}})", self.anything(depth, True))
            case "t":
                return self.truth(depth)
        return Code("integer", f"({{0}} ** {dice.choice('0235')})", self.integer(depth))

    def real(self, depth):
        dice, depth = self.dice, depth - 1
        if depth < 0 or dice.random() < 0.1:
            return self.variable("real")
        match dice.choice("oooooucp"):
            case "o":
                operator = dice.choice(["+", "-", "*", "/", "+", "-", "*", "/", "//", "%"])
                return Code("real", f"({{0}} {operator} {{1}})", *self.operands(self.real(depth), depth, False))
            case "u":
                return Code("real", "(-{0})", self.real(depth))
            case "c":
                return Code("real", f"(<{dice.choice(FLOATS[:2])}>{{0}})", self.number(depth))
        return Code("real", f"({{0}} ** {dice.choice(['2', '3', '2.0', 'a'])})", self.real(depth))

    def number(self, depth):
        return self.real(depth) if self.dice.random() < 0.3 else self.integer(depth)

    def truth(self, depth):
        first, second = self.dice.choices(RELATIONS, k=2)
        pair = self.operands(self.number(depth), depth, False)
        forms = [f"({{0}} {first} {{1}})"] * 3 + [f"({{0}} {first} {{1}} {second} {{2}})", "(not {2})"]
        return Code("integer", self.dice.choice(forms), *pair, self.number(depth))

    def anything(self, depth, is_integer=False):
        """It may be a Python object."""
        part = self.integer if is_integer else self.number
        if depth < 1 or self.dice.random() < 0.7:
            return part(depth)
        # Cython evaluates the first argument of `min` and `max` last, so only one of them may raise.
        # Under `overflowcheck`, Cython's compiler fails on `abs` of anything that holds a literal.
        form = self.dice.choice(["min({0}, {3})", "max({3}, {1})", "({0} if {2} else {1})", "({0} or {1})", "abs({3})"])
        form = "(+{3})" if "int64_t" in self.variables.values() and "abs" in form else form
        form = self.dice.choice([form, form, f"({form} {'*' if is_integer else '-'} {{3}})", f"({form} < {{3}})"])
        return Code("fixed", form, part(depth - 1), part(depth - 1), self.truth(0), part(0))


def expression(dice, serial):
    made = Expressions(dice, TYPES[:-1])
    body = [Code("fixed", "return {0}", made.anything(dice.choice([2, 2, 3])))]
    return function(made.parameters(), body, some_directives(dice)), made.calls()


def in_place(dice, serial):
    places = ["r", "s.x", "items[1]", "pointer[0]"]
    operator, place, target = nth(serial, ARITHMETIC + BITWISE, places, TYPES)
    made, directives = Expressions(dice, TYPES[:-1]), some_directives(dice)
    made.variables["b"] = target
    if is_float(target) and operator in BITWISE or not is_float(target) and operator == "/":
        operator = dice.choice(["+", "-", "*", "//", "%"])
    if operator == "**":
        right = dice.choice(["2", "3", "(a & 3)"])
    elif dice.random() < 0.4:
        right = dice.choice(INTEGER_LITERALS + (FLOAT_LITERALS if is_float(target) else []))
    else:
        right = (made.number if is_float(target) else made.integer)(dice.choice([0, 1]))
    declaration = {
        "r": f"cdef {target} r",
        "s.x": "cdef S@ s",
        "items[1]": f"cdef {target}[2] items",
        "pointer[0]": f"cdef {target} r\ncdef {target} *pointer = &r",
    }[place]
    body = [
        declaration,
        f"{place} = b",
        statement(f"{place} {operator}= {{0}}", right),
        f"return {place}, <double>{place}",
    ]
    helpers = [f"cdef struct S@:\n    {target} x"] * (place == "s.x")
    return function(made.parameters(), body, directives, helpers), made.calls()


def statements(dice, serial):
    made = Expressions(dice, TYPES[:-1])
    kinds = {"i": dice.choice(list(INTEGERS)), "x": dice.choice(FLOATS[:2])}
    made.variables, parameters, calls = made.variables | kinds, made.parameters(), made.calls()

    def step(depth):
        name = dice.choice("iix")
        value = made.integer if name == "i" else made.number
        match dice.choice("aauuifws" if depth else "aauus"):
            case "a":
                return statement(f"{name} = {{0}}", made.anything(2, name == "i"))
            case "u":
                return statement(f"{name} {dice.choice('+-*')}= {{0}}", value(1))
            case "s":
                return statement("i, x = {0}, {1}", made.integer(1), made.number(1))
            case "i":
                return statement("if {0}:\n    {1}\nelse:\n    {2}", made.anything(2), step(0), step(depth - 1))
            case "f":
                return statement(f"for k in range({dice.choice('349')}):\n    {{0}}\n    {{1}}", step(0), step(0))
        return statement("try:\n    {0}\nexcept ArithmeticError:\n    {1}", step(depth - 1), step(0))

    start = lines(*(f"cdef {kind} {name} = 1" for name, kind in kinds.items()), "cdef int k")
    return function(parameters, [start, step(2), step(1), "return i, x"], some_directives(dice)), calls


def inference(dice, serial):
    """Variables with no declaration. None is given a Python int, which Cython would round if it also got a float."""
    made = Expressions(dice, TYPES[:-1])

    def value():
        typed = [made.variable("integer"), made.variable("real"), Code("fixed", "({0} * 2)", made.variable("integer"))]
        typed.append(Code("fixed", "({0} < 1)", made.variable("integer")))
        return dice.choice([*typed, *typed, "0", "(-1)", "2.5", "True"])

    second = dice.choice(["pass", "v = {0}", "v = {0}", "v += {0}"])
    result = dice.choice(["v", "v", "v - a", "v < a", "-v"])
    body = [Code("fixed", "v = {0}", value()), statement(f"if a & 1:\n    {second}", value()), f"return {result}"]
    return function(made.parameters(), body), made.calls()


def loop(dice, serial):
    """Cython's loops miscount, or never end, unless the bounds and the step past the end fit all the types."""
    kinds = [name for name in INTEGERS if name != "bint"]
    headers = """range(b); range(a, b); range(a, b, 3); range(b, a, -1); range(b, a, -2); range(a + 1, b - 1);
    range(b - 1, -1, -1); range(a, b, step); range(b, a, -step); reversed(range(b)); reversed(range(a, b));
    reversed(range(a, b, 3)); reversed(range(b, a, -2)); a <= i < b; a < i <= b by 2; b > i >= a"""
    header, target, bound = nth(serial, [" ".join(it.split()) for it in headers.split(";")], [*kinds, None], kinds)
    is_old = "range" not in header
    target = target or (bound if is_old else None)
    least, most = (
        pick(INTEGERS[name][end] for name in (target or bound, bound)) for end, pick in enumerate((max, min))
    )
    # An empty count down from an unsigned zero is an idiom, where the variable is as wide as the bound.
    is_alike = target and INTEGERS[target][1] - INTEGERS[target][0] <= INTEGERS[bound][1] - INTEGERS[bound][0]
    pairs = [(0, 0)] * bool(
        header == "range(b)" or is_alike and header in ("range(b - 1, -1, -1)", "reversed(range(b))")
    )
    for base in (least + 8, 8, -3, most // 2 - 2, most - 16):
        pairs += [(base, base + reach) for reach in (-2, 0, 1, 7) if least + 4 <= base]
    if "(b)" in header or "-1, -1" in header:
        pairs = [(low, high) for low, high in pairs if high >= 0 or least < 0]
    body = [
        f"cdef {target} i = 1" if target else "i = a",
        "seen = []",
        f"for i {'from' if is_old else 'in'} {header}:",
        "    seen.append(i)\n    if len(seen) == 9:\n        break\nelse:\n    seen.append(None)",
        # After it has counted down an unsigned variable, the old form leaves it one step short.
        "return seen" if is_old and ">" in header else "return seen, i",
    ]
    calls = tuple(f"{low}, {high}, {dice.choice([1, 2, 3, -1, 0])}" for low, high in pairs)
    return function([f"{bound} a", f"{bound} b", "int step"], body), calls


def other_numbers(dice, serial):
    """Characters, enums and complex numbers."""
    texts = """a == 'x'; a < b; a in 'xy\\xe9'; a + 'x'; ord(a) - b; <int>a * b; <Py_UCS4>(b & 127);
    a.isdigit(); a if b else 'z'"""
    shades = "a; a + b; a * 2L; -a; a == b; a | DARK; <int>a - b; a in (LIGHT, DARK); 3 if a else b"
    pairs = "a + b; b - a; a * b; a * a; -a; a == b; a.real - b; a.conjugate(); a + 1j; a * 2; bool(a != 0)"
    rows = [
        ("Py_UCS4", ["'x'", "'7'", "'\\xe9'", "'\\U0001f600'", "0"], texts),
        ("Shade@", ["-1", "0", "2", "5"], shades),
        *[(f"{part} complex", ["0j", "1.5+2j", "-3-0.25j", "7"], pairs) for part in FLOATS[:2]],
    ]
    forms = [(kind, arguments, form.strip()) for kind, arguments, forms in rows for form in forms.split(";")]
    (kind, arguments, form), other = nth(serial, forms, list(INTEGERS))
    # With no negative member, an enum's sign is the C compiler's choice.
    helpers = ["cdef enum Shade@:\n    LIGHT@ = -1\n    DARK@ = 2"] * (kind == "Shade@")
    form = form.replace("LIGHT", "LIGHT@").replace("DARK", "DARK@")
    calls = tuple(f"{first}, {values.value(dice, other)}" for first in arguments * 4)
    return function([f"{kind} a", f"{other} b"], [f"return {form}"], helpers=helpers), calls


def indirect(dice, serial):
    """A C variable that lives in a closure, a generator, a global or a ctuple."""
    made = Expressions(dice, TYPES[:-1])
    ways = [
        "cdef {kind} r = 1\ndef change():\n    nonlocal r\n    r += {{0}}\nchange()\nreturn r, lambda: r + {{1}}",
        "def steps():\n    cdef {kind} r = {{0}}\n    yield r\n    r *= {{1}}\n    yield r\nreturn list(steps())",
        "global kept@\nkept@ = {{0}}\nkept@ -= {{1}}\nreturn kept@",
        "cdef ({kind}, double) pair = ({{0}}, {{1}})\nreturn pair, pair[0] * 2",
        "cdef {kind} r\nreturn [r + {{0}} for r in range(3)]",
        "cdef {kind} r\nwith nogil:\n    r = {{0}}\n    r += {{1}}\nreturn r",
    ]
    way, kind = nth(serial, ways, [name for name in TYPES[:-1] if name != "bint"])
    body = [Code("fixed", way.format(kind=kind), made.integer(2), made.integer(1))]
    return function(made.parameters(), body, helpers=[f"cdef {kind} kept@"] * ("global" in way)), made.calls()


FAMILIES = [
    *[two_types] * 5,
    *[type_and_literal] * 5,
    *[expression] * 4,
    *[builtin, in_place, statements, loop] * 2,
    *[conversion, inference, from_object, other_numbers, indirect],
]
