def count(limit, numbers):
    for number in range(limit):
        numbers.append(number)
