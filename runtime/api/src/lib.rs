//! The one table of the runtime's functions. It gives [`RuntimeFunction`], and the C prototypes that the runtime's
//! bodies are compiled against.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the syntax tree or the IR.

/// How a parameter is passed, or a result given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    Int,
    I64,
    /// `Py_ssize_t`.
    Size,
    Double,
    /// Any pointer that stands for no reference, with its C type.
    Pointer(&'static str),
    /// An object that the caller keeps alive. As a result, one that something else keeps alive.
    Borrow,
    /// An object to which the caller may hold no reference, so the function takes one before it runs unknown code.
    Shield,
    /// A reference that the function takes over, also when it fails.
    Steal,
    /// A result that is a new reference.
    Owned,

    /// The thread state. Selecting an operation of the IR supplies this kind and those below, which are no operands.
    Thread,
    /// The calling module's record.
    Module,
    /// An array of the remaining operands, which are stolen unless the function only looks. The word before it
    /// may be overwritten.
    Items,
    /// The length of [`Kind::Items`].
    Count,
    /// Whether the caller holds no reference to the first operand.
    IsLent,
    /// An array that receives new references: the results that are not returned.
    Results,
    ResultCount,
}

impl Kind {
    pub fn c_type(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Int | Self::IsLent => "int",
            Self::I64 => "int64_t",
            Self::Size | Self::Count | Self::ResultCount => "Py_ssize_t",
            Self::Double => "double",
            Self::Pointer(c_type) => c_type,
            Self::Borrow | Self::Shield | Self::Steal | Self::Owned => "PyObject *",
            Self::Thread => "PyThreadState *",
            Self::Module => "PylModule *",
            Self::Items | Self::Results => "PyObject **",
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u8 {
        const QUIET = 0;
        /// It may give NULL or a negative number, with an exception set.
        const FAILS = 1;
        /// It may give -1 with an exception set, but -1 is also a proper result.
        const FAILS_WITH_MINUS_ONE = 2;
        /// It may give NULL, a negative number or a NaN, with no exception, where a guess does not hold.
        const MISSES = 4;
        /// It may run unknown code.
        const RUNS = 8;
        /// Someone may look at the frame, so its position must be current.
        const LOOKS = 16;
        /// Only a finalizer may look at the frame, and it sees the line alone.
        const LOOKS_AT_LINE = 32;
        /// A thread that does not hold the GIL may call it.
        const NOGIL = 64;
        const ANY = Self::FAILS.bits() | Self::RUNS.bits() | Self::LOOKS.bits();
    }
}

#[derive(Debug)]
pub struct Prototype {
    pub symbol: &'static str,
    pub parameters: &'static [Kind],
    pub result: Kind,
    pub effects: Effects,
}

/// A parameter's name is there for the comments to refer to.
macro_rules! runtime_functions {
    ($(
        $(#[$doc:meta])*
        $variant:ident $symbol:ident($($parameter:ident: $kind:expr),* $(,)?) -> $result:expr, $($effect:ident)|+;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum RuntimeFunction { $($(#[$doc])* $variant,)* }

        impl RuntimeFunction {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn prototype(self) -> &'static crate::Prototype {
                const PROTOTYPES: &[crate::Prototype] = &[$(crate::Prototype {
                    symbol: stringify!($symbol),
                    parameters: &[$($kind),*],
                    result: $result,
                    effects: Effects::empty()$(.union(Effects::$effect))+,
                }),*];
                &PROTOTYPES[self as usize]
            }

            /// For text that spells a function: the IR's text form, and the bundled declarations.
            pub fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $(stringify!($symbol) => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

mod table;
pub mod typed;

pub use table::RuntimeFunction;

impl RuntimeFunction {
    pub fn symbol(self) -> &'static str {
        self.prototype().symbol
    }

    pub fn has(self, effects: Effects) -> bool {
        self.prototype().effects.contains(effects)
    }

    fn c_prototype(self) -> String {
        let Prototype { symbol, parameters, result, .. } = self.prototype();
        let parameters: Vec<_> = parameters.iter().map(|kind| kind.c_type()).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let space = if result.c_type().ends_with('*') { "" } else { " " };
        format!("PYL_API {}{space}{symbol}({parameters});\n", result.c_type())
    }
}

/// The text of `api.h`.
pub fn c_header() -> String {
    let prototypes: String = RuntimeFunction::ALL.iter().map(|function| function.c_prototype()).collect();
    typed::c_constants() + &prototypes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_its_c_prototype() {
        assert_eq!(
            RuntimeFunction::Call.c_prototype(),
            "PYL_API PyObject *pyl_call(PyThreadState *, PyObject *, PyObject **, Py_ssize_t);\n"
        );
        assert_eq!(RuntimeFunction::IsDebug.c_prototype(), "PYL_API int pyl_is_debug(void);\n");
    }

    #[test]
    fn a_function_that_fails_has_a_result_to_say_so() {
        let can_fail = Effects::FAILS | Effects::FAILS_WITH_MINUS_ONE | Effects::MISSES;
        for Prototype { symbol, result, effects, .. } in RuntimeFunction::ALL.iter().map(|it| it.prototype()) {
            assert!(*result != Kind::Void || !effects.intersects(can_fail), "{symbol}");
        }
    }
}
