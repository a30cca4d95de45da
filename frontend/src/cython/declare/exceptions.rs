//! Python's builtin exceptions, as classes.

use super::Declarer;
use crate::cython::types::Type;

/// Each class, with those that derive from it in every supported version.
const FAMILIES: [(&str, &str); 14] = [
    ("BaseException", "BaseExceptionGroup Exception GeneratorExit KeyboardInterrupt SystemExit"),
    (
        "Exception",
        "ArithmeticError AssertionError AttributeError BufferError EOFError ImportError LookupError MemoryError \
         NameError OSError ReferenceError RuntimeError StopAsyncIteration StopIteration SyntaxError SystemError \
         TypeError ValueError Warning",
    ),
    ("ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"),
    ("ImportError", "ModuleNotFoundError"),
    ("LookupError", "IndexError KeyError"),
    ("NameError", "UnboundLocalError"),
    (
        "OSError",
        "BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError \
         IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError",
    ),
    ("ConnectionError", "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"),
    ("RuntimeError", "NotImplementedError RecursionError"),
    ("SyntaxError", "IndentationError"),
    ("IndentationError", "TabError"),
    ("ValueError", "UnicodeError"),
    ("UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"),
    (
        "Warning",
        "BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning \
         ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning",
    ),
];

impl Declarer<'_, '_> {
    pub fn exception_type(&mut self, name: &str) -> Option<Type> {
        let name = if matches!(name, "IOError" | "EnvironmentError") { "OSError" } else { name };
        let base = match FAMILIES.iter().find(|(_, derived)| derived.split(' ').any(|it| it == name)) {
            Some((base, _)) => self.exception_type(base),
            None if name == "BaseException" => None,
            None => return None,
        };
        let class = self.builtin_class(name.into());
        if let Some(Type::Class(base)) = base {
            self.declared.classes[class].base = Some(base);
        }
        Some(Type::Class(class))
    }
}
