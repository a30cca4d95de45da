def steps(unsigned long number):
    """How many steps of the Collatz sequence lead to 1."""
    cdef int count = 0
    while number > 1:
        number = 3 * number + 1 if number & 1 else number >> 1
        count += 1
    return count
