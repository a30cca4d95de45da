def square(number):
    return number * number


def grow(values, index):
    values[index] += square(0.5)
    print(values)
