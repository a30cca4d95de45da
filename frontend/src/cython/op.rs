//! The operations that Cython adds to the tree. Type checking turns all C code into the few *core* ones.

use crate::tree::{CompareOp, Name, Temp};

/// The id of the [`Op::Local`] of eight bytes that holds what a C function returns.
pub const RESULT: u32 = 0;

/// What a register holds. Integers have no sign: operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    /// A truth, which is never in memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Pointer,
}

/// The arguments are evaluated in order unless the comment says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Surface: indexes [`super::syntax::Syntax::types`].
    TypeName(u32),
    /// Surface: `(type, value, lengths if the type is a memoryview...)`.
    Cast {
        is_checked: bool,
    },
    /// Surface: `(place)`.
    AddressOf,
    /// Surface: `(first bound, second bound, step if any)`, as the iterable of a `for`.
    ForFrom(CompareOp, CompareOp),
    /// Surface: `(class, value, traceback if any)`, after `raise`.
    ExceptionOfParts,
    /// Surface: a value that has been checked already, by its index.
    Checked(u32),
    /// Surface: `(arguments...)`, for the call of a `cpdef` function by the `def` that stands for it.
    Forward(u32),

    Int(i64),
    /// A constant of the runtime.
    Named(Name),
    /// The bits of a double.
    Float(u64),
    /// The address of one of [`Program::texts`], which ends with a zero byte.
    Text(u32),
    /// The address of memory that lasts for this call.
    Local {
        id: u32,
        size: u32,
    },
    /// The address of zeroed memory that lasts for the process.
    Static {
        id: u32,
        size: u32,
    },
    /// The address of a variable of CPython.
    Symbol(Name),
    /// The address of one of [`Program::functions`].
    Function(u32),
    /// A parameter of the C function that holds it.
    Parameter(u32),
    /// `(pointer)`: the address of `Type.member`, of CPython or the runtime.
    Member(Name),
    /// `(pointer, bytes)`.
    Offset,
    /// `(address)`.
    Load(Scalar),
    /// `(value, address)`.
    Store(Scalar),
    /// `(object, address)`: stores the reference, and releases the one that was there.
    Replace,
    Arithmetic(Arithmetic, Scalar),
    /// `(left, right)`: whether the signed operation overflows.
    Overflows(Arithmetic, Scalar),
    Compare(Condition, Scalar),
    Convert {
        from: Scalar,
        to: Scalar,
        is_signed: bool,
    },
    /// `(truth, if true, if false)`.
    Select(Scalar),
    /// `(truth, if true, if false)`: evaluates one of the two, which are objects if there is no scalar.
    Choose(Option<Scalar>),
    /// `(truth, effect)`.
    When,
    /// Gives the last argument, and drops the others.
    Sequence,
    /// `(value, body)`: the temp holds the value while the body is evaluated.
    Let(Temp),
    /// `(object)`: its address, which is good until unknown code runs.
    Borrow,
    /// `(object)`: its address, which is good until the outermost C expression, or the arm that holds this, ends.
    Lend,
    /// `(address)`: a new reference.
    Retain,
    /// `(address)`: takes over a reference.
    Adopt,
    /// `(object)`: its address, which now stands for the reference.
    Surrender,
    /// `(object)`: its truth.
    Truth,
    /// `(truth, i64 or double)`: an object.
    Box(Scalar),
    /// `(truth)`: fails with the exception that is in flight.
    FailIf,
    /// `(truth, effect)`: the same, after an effect that sets the exception.
    Raise,
    /// Calls a function of the runtime.
    Runtime(Name),
    /// Calls one of [`Program::functions`], whose address comes first if it has no symbol.
    Call(u32),
    /// A dict of the frame's variables.
    Locals,
    /// Ends the body of the module.
    Leave,
    /// The first statement of a `def` that is really one of [`Program::functions`].
    Native(u32),
    /// As the manager of a `with`: holds the GIL, or lets it go.
    Gil {
        is_held: bool,
    },
    /// `(address)`, as the manager of a `with`: holds a mutex.
    Lock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// These three take one float.
    Negate,
    Absolute,
    SquareRoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
}

/// What the core operations of a module refer to.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub texts: Vec<Vec<u8>>,
    pub functions: Vec<Callee>,
    /// The `#include` lines and the verbatim C of `cdef extern`.
    pub headers: Vec<Snippet>,
    /// Whether any of those is the user's, and not bundled.
    pub has_own_headers: bool,
    /// The constant expressions of C whose values the code relies on. Once one that was guessed has its answer, the
    /// source must be checked again.
    pub questions: Vec<Snippet>,
    /// Assertions of those values, and the functions that reach what the headers declare. Each function starts with
    /// the macro `PYL_SHIM`.
    pub shim: Vec<Snippet>,
    /// Whether there is any such function.
    pub needs_foreign_c: bool,
}

/// C text, with the offset in the source that a fault in it is blamed on.
pub type Snippet = (u32, String);

impl Program {
    /// The headers and the shim, for a C file that holds the module too.
    pub fn embedded_c(&self) -> String {
        let lines = self.headers.iter().chain(&self.shim).flat_map(|(_, text)| [text, "\n"]);
        self.needs_foreign_c
            .then_some("#define PYL_SHIM __attribute__((unused)) static inline\n")
            .into_iter()
            .chain(lines)
            .collect()
    }
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub linkage: Linkage,
    pub parameters: Vec<Scalar>,
    pub result: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub enum Linkage {
    /// The type of a function pointer.
    Indirect,
    Own(Name, Definition),
    /// Defined in [`Program::shim`].
    Shim(Name),
    /// Of the C library.
    Library(Name),
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub gives_object: bool,
    /// What it returns when it fails: an [`Op::Int`] or an [`Op::Float`], or else a zero.
    pub on_error: Option<Op>,
    /// If it reports an exception and returns as if there were none: its name among [`Program::texts`], and whether
    /// a traceback is printed first.
    pub unraisable: Option<(u32, bool)>,
    /// Its body runs without the GIL.
    pub is_nogil: bool,
    pub takes_gil: bool,
}
