"""Patterns that are used often enough to be translated must match as `re` does."""

import hashlib
import os
import random
import re
import signal
import weakref

from support import attempt

USES = 40
ATOMS = [*"aabbc \n_éÉ", ".", r"\d", r"\w", r"\W", r"\s", r"\S", "[ab]", "[^a]", "[a-cé]", "[^\\s_]", "[aſ€-₿K]", "€", "1"]
PLACES = ["^", "$", r"\A", r"\Z", r"\b", r"\B"]
COUNTS = ["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0,9}", "{0}"]
FLAGS = [0, 0, 0, re.IGNORECASE, re.MULTILINE, re.DOTALL, re.ASCII, re.ASCII | re.IGNORECASE]


def piece(dice, depth):
    roll = dice.random() if depth else dice.random() / 2
    if roll < 0.06:
        return dice.choice(PLACES)
    if roll < 0.5:
        text = dice.choice(ATOMS)
    elif roll < 0.54:
        return f"(?<{dice.choice('=!')}{dice.choice(ATOMS)}{dice.choice(['', 'a', '$'])})"
    elif roll < 0.56:
        text = "\\1"
    else:
        opening = dice.choice(["(", "(", "(", "(", "(?:", "(?:", "(?:", "(?=", "(?!", "(?i:", "(?a:", "(?>"])
        text = opening + choices(dice, depth - 1) + ")"
        # Repeats of repeated groups can take for ever.
        if any(f"){count}" in text for count in COUNTS):
            return text + dice.choice(["", "?", "??", "{2}"])
    return text + dice.choice(COUNTS) + dice.choice(["", "", "?"]) if dice.random() < 0.45 else text


def choices(dice, depth):
    count = dice.choice([1, 1, 2, 3])
    return "|".join("".join(piece(dice, depth) for _ in range(dice.choice([0, 1, 1, 2, 2, 3]))) for _ in range(count))


def described(found):
    return found and (found.regs, found.lastindex, found.pos, found.endpos, found.group(), found.groups(), found.end())


def outcomes(dice, pattern):
    for _ in range(USES):
        text = "".join(dice.choices("aaabbc \n_1AéÉ\xb5\x1c"[: dice.choice([5, 9, 16])], k=dice.randrange(9)))
        text = text if isinstance(pattern.pattern, str) else text.encode("latin-1")
        start, end = dice.randrange(-1, 5), dice.randrange(11)
        yield described(pattern.match(text)), described(pattern.search(text)), described(pattern.fullmatch(text))
        yield described(pattern.match(text, start)), described(pattern.search(text, start, end))
        yield pattern.sub(text[:1], text)


def case_generated_patterns():
    first, count = map(int, os.environ.get("PATTERN_SEEDS", "0 400").split())
    for seed in range(first, first + count):
        dice = random.Random(seed)
        source = choices(dice, 2)
        try:
            pattern = re.compile(source.encode() if dice.random() < 0.1 else source, dice.choice(FLAGS))
            results = list(outcomes(dice, pattern))
        except (re.error, SystemError) as error:
            print(seed, type(error).__name__)
        else:
            print(seed, ascii(pattern), hashlib.sha256(ascii(results).encode()).hexdigest()[:12])


def hot(source):
    pattern = re.compile(source)
    for _ in range(USES):
        pattern.search("a")
    return pattern


def case_groups_by_name_and_number():
    match = hot(r"(?P<word>a\w*)(?P<rest> .*)?").match
    for text in ["a", "ab", "ab c", "aé", "a€"]:
        found = match(text)
        print(ascii(found), found.string is text, found.group() is text, found.lastgroup, ascii(found.groupdict()))
        for group in ["word", "rest", "other", 0, 2, 3, -1, True, 1.0]:
            attempt(lambda: ascii((found.group(group), found.start(group), found.end(group))))


def case_wrong_arguments():
    pattern = hot("a")
    for arguments in [(), (b"a",), (None,), ("a", None), ("a", 0, 2**70), ("a", 0, 1, 2), ("a", 1, 0)]:
        attempt(lambda: pattern.match(*arguments))
    attempt(lambda: pattern.match(b"a"))
    attempt(lambda: pattern.sub("\\9", "b"))
    attempt(lambda: pattern.sub(None, "b"))


def case_long_matches():
    for source in ["(?:a|ab)*c", "(a)+", "(?:ab){0,20}", "(?:ab){3,20}?c"]:
        print([described(hot(source).match("ab" * count + "c")) for count in (19, 20, 21)])
    print([described(hot("(?:(a+)b|(a)+?c)*d").search(text)) for text in ("aabacd", "acaabad", "abab")])
    print(hot("(?:(a)|ab)*$").match("a" * 20000).regs)


def case_a_pattern_can_be_freed():
    pattern = hot("a+b")
    reference = weakref.ref(pattern)
    del pattern
    re.purge()
    print(reference(), hot("b+a").search("abba"))


def case_a_signal_ends_an_endless_match():
    def interrupt(number, frame):
        raise TimeoutError

    pattern = hot("(?:a+)+b")
    signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        pattern.match("a" * 80)
    except TimeoutError:
        print("interrupted")
