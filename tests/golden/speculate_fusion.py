def has_negative(items):
    return any(x < 0.0 for x in items)
