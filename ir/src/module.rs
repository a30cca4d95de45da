//! A module: its functions, its symbols, and its tables of constants and of code objects.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

use crate::debug::Described;
use crate::kernel::{FloatRules, Kernel};
use crate::{Function, Name, Position, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstantId(u32);
entity_impl!(ConstantId, "$");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CodeId(u32);
entity_impl!(CodeId, "");

/// Symbols are plain C identifiers, and functions, data and externs share one namespace.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The dotted name.
    pub name: Name,
    /// The source's file name, with no folder.
    pub file_name: Name,
    /// Where debuggers find the source. With none, nothing is done for them.
    pub debug_path: Option<Name>,
    /// It is linked into one library with other modules, so its symbols bear its name.
    pub is_shared: bool,
    /// The files that it was built from, with the source first.
    pub inputs: Vec<Input>,
    pub is_cython: bool,
    /// A directive has some of its bodies report to tracers and profilers.
    pub is_traced: bool,
    /// A `StopIteration` that leaves a generator does not become a `RuntimeError`, as in Python 2.
    pub lets_stop_iteration_out: bool,
    /// A store into an item releases its value after its other operands, as the interpreter does from 3.14.
    pub releases_stored_value_last: bool,
    pub constants: Constants,
    /// The first is the module's body.
    pub codes: PrimaryMap<CodeId, Code>,
    pub externs: IndexMap<Name, Extern, FxBuildHasher>,
    pub data: IndexMap<Name, Data, FxBuildHasher>,
    pub functions: Vec<Function>,
    /// They define some of the externs. Only the LLVM back end can compile them.
    pub kernels: Vec<Kernel>,
    /// C text that declares or defines some of the externs. It follows `Python.h`.
    pub foreign_c: String,
    /// That text is C++, and so the whole file must be.
    pub is_cpp: bool,
}

/// A file as it was when a module was built from it.
#[derive(Clone, Debug)]
pub struct Input {
    /// From the source's folder.
    pub path: Name,
    pub hash: u64,
}

/// A symbol that is defined elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extern {
    /// `None` for a variable.
    pub signature: Option<Signature>,
    /// Whether it is linked into the same library, so that it needs no indirection.
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

/// Static data, private to the module and aligned for any element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    /// Read-only.
    Bytes(Vec<u8>),
    Zeroed(Array),
    /// A read-only array of the addresses of the module's functions.
    Functions(Vec<Name>),
}

/// At least one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    pub element: Element,
    pub count: u32,
}

impl Array {
    pub fn alignment(self) -> u32 {
        if let Element::Aligned(bytes) = self.element { bytes } else { 8 }
    }

    /// As static data. The runtime's records start on a line of the cache, which some of them just fill.
    pub fn static_alignment(self) -> u32 {
        if let Element::Named(_) = self.element { 64 } else { self.alignment().max(16) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Pointer,
    /// So many bytes, which is a power of two and also their alignment.
    Aligned(u32),
    /// A C type of the runtime, whose size is in the [`crate::Layout`]. In emitted C, also one of [`Module::foreign_c`].
    Named(Name),
}

/// Floats are kept as bits, so that `0.0` and `-0.0` stay apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(BigInt),
    Float(u64),
    Complex(u64, u64),
    /// UTF-8, in which surrogates may stand too.
    Str(Vec<u8>),
    Bytes(Vec<u8>),
    Tuple(Vec<ConstantId>),
    FrozenSet(Vec<ConstantId>),
}

/// Each constant stands once, after its members.
#[derive(Clone, Debug, Default)]
pub struct Constants(IndexSet<Constant, FxBuildHasher>);

impl Constants {
    pub fn intern(&mut self, constant: Constant) -> ConstantId {
        ConstantId::new(self.0.insert_full(constant).0)
    }

    pub fn text(&mut self, text: &str) -> ConstantId {
        self.intern(Constant::Str(text.as_bytes().to_vec()))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ConstantId, &Constant)> {
        self.0.iter().enumerate().map(|(index, constant)| (ConstantId::new(index), constant))
    }
}

impl std::ops::Index<ConstantId> for Constants {
    type Output = Constant;

    fn index(&self, id: ConstantId) -> &Constant {
        &self.0[id.index()]
    }
}

/// What a code object says of a body, which is also the description of its frame.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub name: Name,
    pub qualified_name: Name,
    pub docstring: Option<ConstantId>,
    /// `co_flags`.
    pub flags: u32,
    pub argument_count: u32,
    pub positional_only_count: u32,
    pub keyword_only_count: u32,
    pub first_line: u32,
    /// The file that it stands in, from the source's folder, unless that is the source.
    pub other_file: Option<Name>,
    pub variables: Vec<Variable>,
    /// `co_names`.
    pub names: Vec<ConstantId>,
    /// The first is where a new frame stands.
    pub positions: PrimaryMap<Position, SourceRange>,
    /// It reads, writes or calls by machine operations, whose effects on objects no pass can see.
    pub has_c_code: bool,
    /// Its author has asked for it to be inlined, which a back end takes as a hint.
    pub is_inline: bool,
    /// It is resumable, and its call runs it up to a first `yield` that the caller does not see.
    pub starts_at_call: bool,
    pub entry: Entry,
    pub float_rules: FloatRules,
    /// The parameters come first.
    pub described: Vec<Described>,
    pub outline: Outline,
}

/// What the tools that read bytecode find in a body's stub.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Tells apart bodies that do different things, wherever they stand.
    pub digest: u64,
    /// The bodies that it makes functions of.
    pub nested: Vec<CodeId>,
    /// Where it assigns to an item or a slice. The position after each is spare.
    pub item_stores: Vec<Position>,
    /// For each of [`Code::names`], the sum of the constants below that apply.
    pub uses: Vec<u8>,
}

impl Outline {
    pub const READS_GLOBAL: u8 = 1;
    pub const WRITES_GLOBAL: u8 = 2;
    pub const READS_ATTRIBUTE: u8 = 4;
}

/// How a body is entered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// Through a function object, with a frame that the interpreter can see.
    #[default]
    Python,
    /// Through a function object, with a frame that the interpreter cannot see. Unless it is resumable, that frame is
    /// on the C stack, and the caller only lends the function and the arguments.
    Frameless,
    /// By the C convention, with the function's own parameters. Its frame is on the C stack, and is never linked.
    C,
    /// The same, by a thread that may not hold the GIL.
    CWithoutGil,
}

impl Entry {
    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::CWithoutGil)
    }
}

impl Code {
    const OPTIMIZED: u32 = 0x1;
    const VARIADIC_AND_KEYWORDS: u32 = 0x4 | 0x8;
    const GENERATOR: u32 = 0x20;
    const GENERATOR_KINDS: u32 = Self::GENERATOR | 0x80 | 0x200;

    /// Whether it is a function's, and not a module's or a class body's.
    pub fn is_function(&self) -> bool {
        self.flags & Self::OPTIMIZED != 0
    }

    /// Whether it is a generator's, a coroutine's or an async generator's.
    pub fn is_resumable(&self) -> bool {
        self.flags & Self::GENERATOR_KINDS != 0
    }

    pub fn is_generator(&self) -> bool {
        self.flags & Self::GENERATOR != 0
    }

    /// How many of the first variables are parameters.
    pub fn parameter_count(&self) -> u32 {
        self.argument_count + self.keyword_only_count + (self.flags & Self::VARIADIC_AND_KEYWORDS).count_ones()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variable {
    pub name: Name,
    pub is_local: bool,
    pub is_cell: bool,
    pub is_free: bool,
    pub is_hidden: bool,
}

/// Lines count from 1, and columns are UTF-8 bytes from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceRange {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}
