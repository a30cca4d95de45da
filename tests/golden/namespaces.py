import os


class Kind:
    NAME = 1


def places(node):
    return os.sep, Kind.NAME, node.LIMIT, node.text
