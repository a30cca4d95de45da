//! Internal to Pyrolith: machine IR to objects, and linking.
