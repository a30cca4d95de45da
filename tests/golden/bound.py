def sometimes(flag):
    if flag:
        late = flag
    return late
