//! Internal to Pyrolith: passes from IR to IR.
