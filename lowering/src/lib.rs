//! Internal to Pyrolith: the tree to object IR, and object IR to machine IR.
