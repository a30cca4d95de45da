//! The operations of the typed tree. Each comment starts with the operands, which are evaluated in order unless it says
//! otherwise. They have the types that the operation needs, so nothing here converts but a conversion.

use std::rc::Rc;

use pyrolith_foreign::{Expression, Size};
use pyrolith_runtime_api::RuntimeFunction;

use crate::cython::types::{ClassId, FunctionId, Selector, Signature, Type, VariableId};
use crate::tree::{BinaryOp, CompareOp, Name, Temp, UnaryOp};

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// An integer or an address.
    Int(i64),
    Float(f64),
    /// A number that only the C compiler knows.
    Symbolic(Size),
    /// What the runtime is told of a type whose layout only the C compiler knows.
    Description(Type),
    /// Constant memory, followed by a zero byte: a C string, or any aggregate.
    Bytes(Vec<u8>),
    /// `(parts...)`: an array, a struct, a ctuple or a complex number. Each part is the item or the member at its
    /// position, and the rest is zero. If it lasts, its memory outlives the call.
    Aggregate {
        positions: Vec<u32>,
        lasts: bool,
    },
    /// `(aggregate)`: a copy that later stores leave alone.
    Copy,
    /// The address of memory for a value of the type, in which the shim makes one.
    Room(Type),
    /// The address at which a C function makes its result, which is an object of C++. Its `return` then has no type.
    ResultRoom,
    /// `(address)`: an object of C++ that nothing else will use. Unless it is an rvalue, a reference may bind to it.
    Expiring {
        is_rvalue: bool,
    },
    /// The type object of a builtin type or a class.
    TypeObject(Type),
    /// The address of the runtime's record of a class.
    ClassRecord(ClassId),
    /// The address of a function that this module defines or cimports, to be called with the node's signature.
    Function(FunctionId, Convention),
    /// `(instance)`: the address of the method that its table has.
    VirtualFunction(FunctionId),
    /// The address of a function of the C library.
    LibraryFunction(Name),
    /// `(default if it is optional)`: what the caller of this C function has passed.
    Parameter(u32),
    /// Whether the caller of this `cpdef` method has turned off the search for an override.
    SkipsDispatch,

    // Places, which are read unless another operation takes them as places.
    /// `(heap if it is captured, keeper if it is a memoryview or a buffer)`. Both are Python variables. The keeper holds
    /// the reference that keeps the items alive.
    Variable(VariableId),
    /// `(pointer or array, index)`.
    Item,
    /// `(struct, ctuple, complex number or pointer to one)`, by the member's position.
    Member(u32),
    /// `(instance)`, by the class that declares the attribute and its position there.
    Attribute(ClassId, u32),
    /// `(view, indices...)`. The view is evaluated last. With no index it is the first item.
    ViewItem(Checks),
    /// `(view)`: the array of its lengths, or of its strides.
    ViewAxes {
        is_strides: bool,
        checks: Checks,
    },
    /// `(the operands of its expression...)`. The checker replaces each with calls of the shim.
    Extern(Rc<ExternPlace>),
    /// `(place)`: the object in a variable of `cpp_locals`. Reading it raises that exception if there is none. The
    /// checker replaces these too.
    Contents {
        class: &'static str,
        message: String,
    },

    /// `(place)`.
    AddressOf,
    /// `(object)`, as an argument of a call: the address of a word that owns a reference during the call, which a macro
    /// may replace. A local variable gives its own reference, and gets what the word holds afterwards.
    Replaceable,
    /// `(value, place)`.
    Assign,
    /// `(view, variable)`. Unless it keeps the owner, something else does that until the function ends.
    BindView {
        keeps_owner: bool,
    },
    /// `(object, variable)`: takes the object's buffer, or else keeps the old one and fails.
    BindBuffer {
        is_writable: bool,
    },
    /// `(variable)`: gives a local variable its first state, in which a memoryview is unbound.
    Clear,
    /// `(variable)`: whether a memoryview is bound.
    IsBound,

    /// `(value)`.
    Convert(Conversion),
    /// `(number)`: converts from the type in which C computes it to the one that Cython gives it. An operator or a
    /// conversion looks through this, and takes the number as it is.
    Nominal {
        is_literal: bool,
    },

    /// `(number)`, or `(truth)` for `not`.
    Unary(UnaryOp),
    /// `(number)`. That of a complex number is real.
    Absolute {
        is_checked: bool,
    },
    SquareRoot,
    Conjugate,
    /// `(left, right)`, of one numeric type.
    Binary(BinaryOp, Rules),
    /// `(left, right)`: two numbers of one type, two addresses, or the identities of two objects.
    Compare(CompareOp),
    /// `(pointer, count)`.
    Advance {
        is_backward: bool,
    },
    /// `(pointer, pointer)`, in items.
    Distance,
    /// `(truth, if true, if false)`: evaluates one of the two.
    Choose,
    /// `(truths...)`, up to the first that is false.
    All,
    /// `(truths...)`, up to the first that is true.
    Any,
    /// Gives the last operand, and drops the others.
    Sequence,
    /// `(value)`: the temp holds it until the outermost typed expression, or the arm that holds this, ends.
    Hold(Temp),
    /// What a temp holds.
    Held(Temp),

    /// `(address if the target is a pointer, arguments...)`.
    Call(Box<Call>),
    /// `(arguments...)`. The table of the runtime says how it fails, and whether it needs the GIL.
    Runtime(RuntimeFunction),
    /// `(list, tuple, bytes or bytearray)`, which is not `None`.
    Size,
    /// `(str, bytes or bytearray, index)`.
    StringItem,
    /// `(object, type object)`: whether that is exactly its type.
    HasType,
    /// `(view, the numbers of the selectors...)`. The view is evaluated last.
    ViewSlice(Vec<Selector>, Checks),
    /// `(view)`.
    Transpose,
    /// A dict of the frame's variables.
    Locals,

    // What stands only in one place of a statement.
    /// First in a `def`: it is really this C function.
    Enter(FunctionId),
    /// In a generator or a coroutine: what stands before it runs when the function is called.
    Ready,
    /// Assigned to a hidden variable: the memory that closures and generators keep alive.
    Heap,
    /// Tells debuggers of a parameter that is an object and has no variable.
    DescribeParameter(u32, Name),
    /// As the manager of a `with`: holds the GIL, or lets it go.
    Gil {
        is_held: bool,
    },
    /// `(address)`, as the manager of a `with`: holds a mutex.
    Lock,
    /// `(call of the shim)`, as the manager of a `with`: the shim calls back for the body, as often as its macros say.
    Enclosed,
    /// As the manager of a `with`: destroys these objects of C++ on every way out.
    Owning(Rc<[Owned]>),
    /// As the manager of a `with`: on an exception, this function of the shim destroys what is in the result's room.
    Giving(Name),
    /// `(number of threads, variable for the outcome)`, as the manager of a `with`: each thread runs the body.
    Team(Box<Team>),
    /// `(start, stop, step)`, as the iterable of a `for` whose target is a temp. All are `long`s.
    Range {
        is_unsigned: bool,
        is_reversed: bool,
    },
    /// `(start, stop, step, size of a share)`: the same for a `prange`. Outside a team it is a plain range.
    SharedRange(Box<Shared>),

    // The steps that start a module.
    /// Ends the body if it has run before.
    BeginModule {
        encoding: String,
    },
    /// `(the address for each place in its table that it fills itself...)`.
    MakeClass(ClassId),
    /// Fetches all that is cimported.
    ImportAll,
}

/// How a function takes and gives what does not fit a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    /// An aggregate goes by its address, and a memoryview in the way that suits generated code.
    Own,
    /// For an adapter of the shim. A memoryview is a [slice](Type::slice), and goes by its address too.
    Adapted,
    /// As in C. Only for a function that needs no adapter.
    C,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conversion {
    /// C's cast between numbers of any kind and addresses.
    Number,
    /// To 0 or 1.
    Truth,
    /// Changes only the type.
    Assume,
    /// From a soft complex number, which fails unless it is real.
    Real,
    ToObject,
    FromObject,
    /// Fails unless the object has the type. `subject` names the parameter that it is passed for.
    Test {
        accepts_none: bool,
        accepts_subclass: bool,
        subject: Name,
    },
    /// Gives exactly an `int` or a `float`, for any kind of number.
    ExactNumber {
        accepts_none: bool,
        subject: Name,
    },
    /// Raises that builtin exception for `None`, or for a null pointer.
    Required {
        class: &'static str,
        message: String,
    },
    /// The address of an object.
    ObjectAddress,
    /// The object at an address.
    ObjectAt,
    /// A [slice](Type::slice) that borrows a memoryview until the expression ends. It leaves if Cython's code may get it.
    ToSlice {
        leaves: bool,
    },
    /// The memoryview for a slice that a function has returned. It fails if that has no owner.
    FromSlice,
    /// A memoryview of an object's buffer.
    Acquire {
        is_writable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Owned {
    pub object: VariableId,
    /// It tells whether the variable holds an object.
    pub flag: VariableId,
    /// The function of the shim that takes the addresses of the two.
    pub destructor: Name,
}

/// What the directives make of an operator.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub checks_overflow: bool,
    pub checks_zero: bool,
    /// `//` and `%` round as Python's do.
    pub floors: bool,
    /// Warns where C and Python would divide differently.
    pub warns: bool,
}

/// What the directives make of an access to a memoryview.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Checks {
    pub bounds: bool,
    /// A bit for each index that counts from the end if it is negative.
    pub wrapping: u32,
    pub none: bool,
    pub initialized: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExternPlace {
    pub expression: Expression,
    /// The node has the real type, where that is known.
    pub declared: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub target: Target,
    pub signature: Rc<Signature>,
    /// For each argument, the position of its parameter.
    pub positions: Vec<usize>,
    /// The first argument is an instance that gets no reference of its own if a C attribute holds it, as in Cython.
    pub has_receiver: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Function {
        id: FunctionId,
        skips_dispatch: bool,
    },
    /// A method of the first argument, found in its table.
    Virtual(FunctionId),
    Extern {
        symbol: Name,
        is_shim: bool,
    },
    Pointer,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    /// The variables that the body assigns. Each thread has its own.
    pub privates: Vec<VariableId>,
    /// The body holds a `break`, a `return` or a `with gil`, after which other threads should soon stop.
    pub may_stop: bool,
    pub returns: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shared {
    pub is_unsigned: bool,
    /// The first letter of its name.
    pub schedule: u8,
    /// The variables that end with their values from the last iteration.
    pub lasts: Vec<VariableId>,
    pub reductions: Vec<(VariableId, BinaryOp)>,
    /// Each thread goes on after the loop, so it waits for the others and takes their results.
    pub waits: bool,
}

impl Op {
    pub fn is_place(&self) -> bool {
        matches!(
            self,
            Self::Variable(_)
                | Self::Item
                | Self::Extern(_)
                | Self::Contents { .. }
                | Self::Member(_)
                | Self::Attribute(..)
                | Self::ViewItem(_)
                | Self::ViewAxes { .. }
        )
    }
}
