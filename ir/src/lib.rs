//! Internal to Pyrolith: the SSA intermediate representation.
