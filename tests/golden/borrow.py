def is_same_kind(node, other, note):
    note(node)
    return node.kind == other.parent.kind
