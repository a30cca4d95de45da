//! The text form. `Display` for a module or a function prints it, and [`parse`] reads it back.

mod lexer;
mod parse_function;
mod parse_module;
mod print;

pub use lexer::ParseError;
pub use parse_module::{parse, parse_into};
