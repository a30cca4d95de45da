"""What Python 3.13 added: writing through `f_locals`, defaults of type parameters, and the result of `close`."""

import sys


def plant(name, value):
    sys._getframe(1).f_locals[name] = value


def case_a_callee_writes_a_variable():
    total = 0
    for index in range(4):
        total += index
        if index == 1:
            plant("total", 0.5)
        print(total)
    plant("unset", "planted")
    print(unset)
    unset = None


def case_defaults_of_type_parameters():
    class Box[T = int, **P = [bytes], *Ts = *tuple[str]]:
        pass

    print([parameter.__default__ for parameter in Box.__type_params__])


def case_close_gives_the_result():
    def generator():
        try:
            yield
        except GeneratorExit:
            return "result"

    running = generator()
    next(running)
    print(running.close(), running.close())
