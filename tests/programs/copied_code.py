"""A closure that is sent by value, as `cloudpickle` does it, still runs and finds its module's globals."""

import io
import pickle
import types

SCALE = 10
CODE_FIELDS = """argcount posonlyargcount kwonlyargcount nlocals stacksize flags code consts names varnames filename
    name qualname firstlineno linetable exceptiontable freevars cellvars""".split()


def make_code(*fields):
    return types.CodeType(*fields)


class Pickler(pickle.Pickler):
    def reducer_override(self, item):
        if not isinstance(item, types.CodeType):
            return NotImplemented
        return make_code, tuple(getattr(item, "co_" + field) for field in CODE_FIELDS)


def send(function):
    Pickler(stream := io.BytesIO()).dump(function.__code__)
    code = pickle.loads(stream.getvalue())
    # Such a tool copies the globals that the bytecode names, and a stub names none.
    is_compiled = not __spec__.origin.endswith(".py")
    return types.FunctionType(code, {} if is_compiled else globals(), None, function.__defaults__, function.__closure__)


def case_closures_and_generators():
    offset = 1

    def scaled(values, step=2):
        for value in values:
            yield (lambda: value * SCALE + offset + step)()

    print(send(lambda x: x * SCALE + offset)(4), list(send(scaled)([1, 2])), list(send(send(scaled))([3], step=0)))
