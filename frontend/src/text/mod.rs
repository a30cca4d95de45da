//! The tree as text: for annotations that are kept as strings, for messages, and for `emit --format tree`.

pub(crate) mod print;
pub(crate) mod repr;
pub(crate) mod unparse;
