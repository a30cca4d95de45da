"""What running code can see of its own frames."""

import sys
import threading
import traceback
import warnings

from support import attempt, note

SEEN_BY_THE_MODULE = locals() is globals(), vars() is globals(), "attempt" in dir(), sys._getframe().f_code.co_name
exec("made_by_exec = 1")


def caller():
    frame = sys._getframe(1)
    return frame.f_code.co_name, frame.f_lineno, dict(frame.f_locals)


def case_the_module():
    print(SEEN_BY_THE_MODULE, made_by_exec, __name__, __doc__, __package__)


def case_locals_and_their_relatives():
    def function(a, *b):
        c = 1.5
        captured = lambda: a
        del captured
        return dict(locals()), dict(vars()), dir(), eval("a + c"), globals() is function.__globals__

    def assigns():
        x = 1
        exec("x = 2; y = 3")
        locals()["x"] = 4
        return x, locals().get("y")

    class Body:
        locals()["planted"] = 1
        exec("executed = planted + 1")
        seen = executed

    print(function(1, 2), assigns(), Body.seen)
    attempt(eval, "1 +")
    attempt(lambda: eval("missing"))


def case_a_callee_sees_current_values():
    total = 0.0
    for index in range(3):
        total += index * 1.5
        print(caller())


def case_lines_and_links():
    def inner():
        return [(entry.name, entry.lineno, entry.line) for entry in traceback.extract_stack(limit=3)]

    def outer():
        return inner(
        )

    print(outer())
    frame = sys._getframe()
    print(frame.f_lineno, frame is sys._getframe(), frame.f_globals is globals())
    print(frame.f_lineno)
    del frame


def case_a_frame_outlives_its_call():
    def function(a):
        frame = sys._getframe()
        b = a * 2
        return frame

    frame = function(21)
    print(frame.f_locals["b"], frame.f_lineno, frame.f_back.f_code.co_name)
    frame.clear()
    print(dict(frame.f_locals))


def case_warnings_name_their_caller():
    def old():
        warnings.warn("old", DeprecationWarning, stacklevel=2)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        old()
    print(caught[0].lineno, caught[0].filename.endswith("frames.py"))


def case_formatted_tracebacks():
    try:
        note(1) + {}["a"]
    except KeyError:
        print(traceback.format_exc().splitlines()[2:])


def case_threads_take_turns_in_a_loop():
    flag = []
    thread = threading.Timer(0.001, flag.append, [1])
    thread.start()
    while not flag:
        pass
    thread.join()
    print(flag)
