def fill(items, n):
    for _ in range(n):
        items.append(n)
