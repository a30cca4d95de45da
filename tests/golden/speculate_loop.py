def halve(x):
    while x > 1.0:
        x *= 0.5
