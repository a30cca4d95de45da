"""The sieve of Eratosthenes."""


def count_below(limit: int) -> int:
    is_composite = [False] * limit
    count = 0
    for number in range(2, limit):
        if not is_composite[number]:
            count += 1
            for multiple in range(number * number, limit, number):
                is_composite[multiple] = True
    return count
