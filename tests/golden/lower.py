def read(lock, source):
    with lock:
        for line in source:
            try:
                yield line
            finally:
                source.mark()
