def both(first, second):
    return first(), second()
