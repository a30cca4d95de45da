//! Internal to Pyrolith: the C support library of compiled modules.
