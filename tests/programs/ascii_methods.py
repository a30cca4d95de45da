"""The methods of strs, and searches of containers, at the edges of their shortcuts."""

import gc
import random
import sys

from support import attempt, each

TEXTS = ["", "a", " ", "ab", " Ab\x1c\n", "abcab", "é a", "a\u2028", "x" * 70 + "ab"]


class Text(str):
    pass


def same(result, text):
    return result, result is text, type(result).__name__


def case_case_and_white_space():
    each(lambda text: [same(it, text) for it in (text.upper(), text.lower())], [*TEXTS, "@AZ[`az{", Text("Ab")])
    each(lambda text: [same(it, text) for it in (text.strip(), text.lstrip(), text.rstrip())], [*TEXTS, Text("a")])
    each(lambda text, it: (text.strip(it), text.lstrip(it), text.rstrip(it)), TEXTS, ["", "ab", "é", None, 1])


def case_affixes_and_searches():
    parts = ["", "a", "ab", "é", ("x", "ab"), (), ("a", 1), (1, "a"), 1]
    each(lambda text, part: (text.startswith(part), text.endswith(part)), [*TEXTS, Text("ab")], parts)
    bounds = [0, 1, 2, 5, 6, -1, None]
    each(lambda *it: ("abcab".startswith(*it), "abcab".endswith(*it), "abcab".find(*it)), ["", "b", "ab"], bounds)
    for part in ["", "b", "ab"]:
        for start in bounds:
            print([("abcab".startswith(part, start, end), "abcab".endswith(part, start, end)) for end in bounds])
            print(["abcab".find(part, start, end) for end in bounds], "abcab".find(part, start))
    each(lambda text, old: same(text.replace(old, "+"), text), [*TEXTS, Text("q")], ["", "a", "ax", "q"])
    each(lambda text, part: part in text, TEXTS, ["", "a", "b", "ab", "\0", "é", 1])


def case_parts_and_replacements():
    texts = [*TEXTS, "aa", "ba", "a" * 11, "a" * 12, "ab" * 140, Text("bab")]
    each(lambda text, at: [same(it, text) for it in text.partition(at)], texts, ["a", "q", "ab", "", 1])
    each(lambda text, at: ([same(it, text) for it in text.split(at)], sys.getsizeof(text.split(at))), texts, "aq")
    each(lambda text, new: same(text.replace("a", new), text), texts, ["", "a", "b", "aa", "é", "b" * 300])
    each(lambda text: (text.isalnum(), text.isalpha(), text.isdigit()), [*texts, "12", "a1", "_", "²", "1 "])


def case_formats_and_quotes():
    forms = ["", "{}", "<{}>", "{}{}", "{}}", "{", "}", "{{{}", "{0}", "{:>3}", "a{", "plain", "x" * 250 + "{}"]
    each(lambda form, value: same(form.format(value), value), forms, ["", "ab", "é", "y" * 9, -12, True, 2**70])
    each(lambda form: same(form.format("a", 1, None), form), forms)
    each(lambda it: (repr(it), f"{it!r}"), [*TEXTS, "'", '"', "\\", "~", "\x7f", Text("a"), -5, True])


def case_translations():
    tables = [{}, {97: None}, {97: "<>", 98: 65}, {97: ""}, {97: "é"}, {97: 233}, {97: -1}, {97: 1.5}, {97.0: "f"}, "xy"]
    each(lambda text, table: text.translate(table), [*TEXTS, "a" * 2000], [*tables, {"a": "b"}])


def case_slices():
    bounds = [None, 0, 1, 4, 5, 6, -1, True]
    for start in bounds:
        print([same("abcab"[start:end], "abcab") for end in bounds], [TEXTS[6][start:end] for end in bounds])


def case_searches_agree_with_a_model():
    dice = random.Random(5)
    for size in [3, 40, 300, 40000]:
        for make in [int, lambda number: -number, str, lambda number: f"{number:é>70}", lambda number: (number,)]:
            table, members, present = {}, set(), [False] * size
            for _ in range(min(4 * size, 30000 if make is int else 1200)):
                number = dice.randrange(size)
                key = make(number)
                assert (key in table) == (key in members) == (table.get(key) is not None) == present[number]
                if present[number] and dice.random() < 0.3:
                    assert table[key] == number
                    del table[key]
                    members.remove(key)
                    present[number] = False
                else:
                    table[key] = number
                    members.add(key)
                    present[number] = True
            print(len(table), list(table.values())[:5], sys.getsizeof(table), sys.getsizeof(members))


def case_small_dicts_are_as_the_interpreter_makes_them():
    def display(first, second, value):
        made = {first: value, second: 2, "c": 3}
        return made, gc.is_tracked(made), sys.getsizeof(made)

    each(display, ["a", "c", 1], ["a", "".join("ab"), Text("b")], [1, [], int, Text])


def case_subclasses_of_containers():
    class Table(dict):
        def __missing__(self, key):
            return "missing"

    class Row(list):
        pass

    class Sized:
        def __init__(self, answer):
            self.answer = answer

        def __len__(self):
            return self.answer

        __contains__ = lambda self, item: self.answer  # noqa: E731

    table, row = Table(a=1), Row([1, 2])
    for _ in range(2):
        table["b"] = row
        each(lambda it, key: (it[key], key in it), [table, row], ["a", 1, -3])
        Table.__getitem__ = Row.__getitem__ = lambda self, key: "own"
    each(lambda it: (len(it), not it, 1 in it), map(Sized, [0, 2, True, -1, 2**40, 2**70, -(2**70), "a", None]))
    attempt(lambda: (next((it for it in []), "default"), next(it for it in [1]), next(it for it in [])))
