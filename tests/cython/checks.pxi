def raises(kind, function, *arguments, **keywords):
    """Gives the exception, which must be exactly of that class."""
    try:
        result = function(*arguments, **keywords)
    except BaseException as error:
        assert type(error) is kind, repr(error)
        try:
            return error
        finally:
            del error  # At language level 2 it would stay, and make a cycle.
    raise AssertionError(f"gave {result!r} instead of raising {kind.__name__}")


def same(found, expected):
    assert repr(found) == repr(expected), f"{found!r} is not {expected!r}"
