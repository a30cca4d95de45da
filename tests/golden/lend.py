def is_last(node):
    return node.following is None
