def show(value, end="\n"):
    print(value, end=end)


def twice(value):
    show(value)
    show(end="", value=value)
