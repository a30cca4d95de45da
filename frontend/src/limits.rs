//! The stated limits on a source file. Each is at or above what CPython accepts in practice.

/// The size of a file in bytes, both as stored and as UTF-8.
pub const MAX_FILE_SIZE: usize = 64 << 20;

/// Brackets that are open at once, replacement fields included. CPython has the same limit.
pub const MAX_BRACKET_DEPTH: usize = 200;

/// F-strings and t-strings inside one another. CPython has the same limit.
pub const MAX_FORMAT_STRING_DEPTH: usize = 149;

/// Indented blocks that are open at once. CPython has the same limit.
pub const MAX_INDENT_DEPTH: usize = 99;

/// The depth of the tree of one expression or pattern, chains such as `a + b + c` and `a.b.c` included.
/// Later passes recurse this deep.
pub const MAX_EXPRESSION_DEPTH: u32 = 12_000;

/// The items of one `with`, which become nested statements. CPython's compiler refuses far fewer.
pub const MAX_WITH_ITEMS: usize = 100;

/// The decorators of one definition, which become nested calls.
pub const MAX_DECORATORS: usize = 1000;

/// The digits of a decimal integer literal, whose conversion takes quadratic time. CPython has the same limit.
pub const MAX_DECIMAL_DIGITS: usize = 4300;

/// The parser stops after this many errors, and gives at most as many warnings.
pub const MAX_ERRORS: usize = 50;
