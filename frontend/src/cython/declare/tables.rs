//! What has been declared, as plain data.

use std::rc::Rc;

use indexmap::IndexMap;
use pyrolith_foreign::Size;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::cython::syntax::ExternClass;
use crate::cython::types::substitution::Specialization;
use crate::cython::types::{
    ClassId, EnumId, Failure, FunctionId, Signature, StructId, Table, Type, VariableId, spanning,
};
use crate::source::Span;
use crate::tree::{FunctionDef, Name, NodeId};

/// The index of the source's module among [`Declarations::modules`].
pub const OWN_MODULE: usize = 0;
/// Where the class of `cython.view.array` is found.
pub const ARRAY_MODULE: &str = "cython.view";

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub modules: Vec<Module>,
    /// The cimported modules, each after those that it cimports.
    pub cimport_order: Vec<usize>,
    pub structs: Table<'s', Struct>,
    pub enums: Table<'e', Enum>,
    pub classes: Table<'c', Class>,
    pub functions: Table<'f', Function>,
    pub variables: Table<'v', Variable>,
    pub cpp: super::cpp::Tables,
    /// The members of each fused type.
    pub fused: Table<'u', Vec<Type>>,
    /// By the id of its name: the specialisations of each C function that has a body.
    pub definitions: FxHashMap<NodeId, Rc<[FunctionId]>>,
    /// The extern functions that are declared with `cpdef`.
    pub published: Vec<FunctionId>,
    /// The derived types that have a typedef, with its name in Cython's C and in the source.
    pub(super) typedefs: Vec<(Type, Name, Name)>,
    /// The item types, by their allocations, of the arrays whose lengths are not written as numbers.
    pub(super) of_named_length: Vec<Rc<Type>>,
    /// The names of the typedefs that stand for references of C++.
    pub(super) reference_typedefs: FxHashSet<Name>,
    /// The names of the methods of which an override has a mark of failure that its base lacks.
    pub(super) marked_overrides: FxHashSet<Name>,
    /// The names of the C properties of all classes.
    pub properties: FxHashSet<Name>,
    /// Something is declared `volatile`.
    pub has_volatile: bool,
    /// Of the target. Else C passes a slice by the address of a copy.
    pub slices_go_on_stack: bool,
}

pub type Entries = IndexMap<Name, Entry, FxBuildHasher>;

/// The source's module, one that is cimported, or a package that only leads to others.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub name: Name,
    pub file: Option<usize>,
    pub is_bundled: bool,
    pub entries: Entries,
    /// The Python globals that it binds.
    pub bound: FxHashSet<Name>,
    /// The real names of what it imports from `typing`, `dataclasses` and `functools` under others.
    pub aliases: FxHashMap<Name, Name>,
    /// What its `.pxd` declares for other modules to use.
    pub exported: Vec<Name>,
}

/// What a name means.
#[derive(Clone, Debug)]
pub enum Entry {
    Variable(Type, Home),
    /// Its specialisations, of which there is one unless it is fused.
    Function(Rc<[FunctionId]>),
    /// Functions that are called by the rules of C++.
    Overloads(Rc<[super::cpp::Overload]>),
    Type(Type),
    /// A member of an enum.
    Constant(i64, Type),
    Module(usize),
    /// A dotted path that starts with `cython`.
    Cython(Name),
    /// A builtin function that is cimported under another name.
    Builtin(Name),
}

/// Where a variable's value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// In the Python variable of the same name.
    Python,
    /// The same, converted to the variable's type whenever it is read.
    Boxed,
    /// The same, with the buffer in a hidden variable.
    Buffer(VariableId),
    /// An object that a C function's caller keeps alive, by the position of its parameter.
    Lent(u32),
    Memory(VariableId),
    /// Where this pointer leads.
    Referred(VariableId),
    /// An object of C++ that closures share. The capsule in this Python variable owns it.
    Kept {
        keeper: Name,
        /// As `cpp_locals` has it.
        may_be_empty: bool,
    },
    /// By its name in C. A member of an extern enum is no variable, but is read in the same way.
    Extern {
        c_name: Name,
        is_enumerator: bool,
        /// Its declared type is the real one.
        is_exact: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Type,
    pub storage: Storage,
    /// Its position among the parameters, if it is one.
    pub parameter: Option<u32>,
    pub is_addressed: bool,
    /// Other modules can reach it.
    pub is_exported: bool,
    /// `volatile` or `restrict`, which its type does not hold.
    pub qualifier: Option<&'static str>,
    pub span: Span,
}

impl Variable {
    /// Whether it holds the geometry of a memoryview or a buffer itself, and not an object that has it.
    pub fn is_slice(&self) -> bool {
        matches!(self.ty, Type::View(_) | Type::Buffer(..))
            && matches!(self.storage, Storage::Local | Storage::Captured(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    /// It lasts for one call.
    Local,
    /// It lies in the heap that this Python variable holds, which closures keep alive.
    Captured(Name),
    /// It lasts for the process.
    Static,
    /// By the index of its module.
    Imported(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Struct {
    pub module: usize,
    /// How C spells it, if a header defines it.
    pub foreign: Option<Name>,
    /// Its name for other modules, if `foreign` has become the type of a member. A header need not have the name then.
    pub declared_name: Option<Name>,
    /// How C spells a pointer to it, if a header has a typedef for that.
    pub pointer_name: Option<Name>,
    /// The struct whose members it has, if it is that one under another spelling.
    pub original: Option<StructId>,
    pub is_packed: bool,
    pub is_union: bool,
    pub is_typedef: bool,
    pub is_complete: bool,
    pub fields: Vec<Field>,
    /// Of a header's struct, these two are zero until it is measured.
    pub size: Size,
    pub alignment: Size,
    pub is_measured: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub c_name: Name,
    pub ty: Type,
    pub offset: Size,
    /// False while the offset and the type are only what the declaration of a header's struct suggests.
    pub is_measured: bool,
    /// The type that it is declared with, if the header has another.
    pub declared: Option<Type>,
    /// Only the shim can reach it: it is a bit field, or the header is not at hand.
    pub is_indirect: bool,
}

impl Field {
    /// With no offset, it is a header's and is yet to be measured.
    pub fn new(name: Name, c_name: Name, ty: Type, offset: Option<Size>) -> Self {
        Self {
            name,
            c_name,
            ty,
            offset: offset.unwrap_or_default(),
            is_measured: offset.is_some(),
            declared: None,
            is_indirect: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub module: usize,
    pub span: Span,
    pub members: Entries,
    /// The variable that holds the Python class of a `cpdef enum`.
    pub class: Option<VariableId>,
    /// Its members are Python objects too.
    pub is_published: bool,
    pub is_typedef: bool,
    /// The id of its name.
    pub definition: Option<NodeId>,
}

/// One specialisation of a C function.
#[derive(Clone, Debug)]
pub struct Function {
    pub span: Span,
    pub signature: Rc<Signature>,
    pub origin: Origin,
    pub module: usize,
    /// The class whose method it is.
    pub class: Option<ClassId>,
    pub specialization: Specialization,
    /// The types of its parameters before they were specialised.
    pub general_types: Vec<Type>,
    /// Its place in the table of its class.
    pub slot: Option<u32>,
    /// It is a special method that the runtime calls, and returns 0 unless it fails.
    pub is_hook: bool,
    pub is_static: bool,
    /// A subclass has a method of its name.
    pub is_overridden: bool,
    pub is_final: bool,
    pub is_inline: bool,
    pub takes_gil: bool,
    pub is_defined: bool,
    pub is_used: bool,
    /// Whether an exception that it drops is printed with its traceback.
    pub shows_traceback: bool,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Own,
    /// Defined in a `.pxd`, and compiled into each module that uses it.
    Inline(Rc<FunctionDef>),
    Imported,
    /// By its name in C.
    Extern(Name),
}

impl Function {
    /// It is `void`, but tells its direct callers whether it failed, which spares them a look at the thread's state.
    pub fn gives_status(&self) -> bool {
        matches!(self.origin, Origin::Own | Origin::Inline(_))
            && self.signature.result == Type::Void
            && self.signature.failure == Failure::Check
    }

    /// How a function that this module compiles really fails, which its direct callers can rely on.
    pub fn own_failure(&self) -> Failure {
        let Signature { failure, result, gives_reference, .. } = &*self.signature;
        if *gives_reference { *failure } else { failure.with_usual_mark(result) }
    }

    pub fn has_receiver(&self) -> bool {
        self.class.is_some() && !self.is_static
    }
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub span: Span,
    /// `None` for one of Python's or of the runtime's.
    pub module: Option<usize>,
    /// Where it is found, unless a Cython module defines it.
    pub foreign: Option<ExternClass>,
    pub base: Option<ClassId>,
    /// Python classes follow that base.
    pub has_other_bases: bool,
    /// The first class among its ancestors that Cython did not lay out. Offsets then count from the end of that.
    pub root: Option<ClassId>,
    pub attributes: Vec<Attribute>,
    pub methods: Vec<Method>,
    /// For each place in its table: the signature that callers assume, and the function.
    pub slots: Vec<(Rc<Signature>, FunctionId)>,
    /// The special methods that are C functions.
    pub hooks: Vec<FunctionId>,
    /// A `__cinit__` with arguments that is a C function, and so can be called directly.
    pub constructor: Option<FunctionId>,
    pub size: Size,
    pub table_offset: Option<Size>,
    /// A `.pxd` declares it, so Cython's code may reach its members. Its memoryviews are then [slices](Type::slice).
    pub is_shared: bool,
    /// Its attributes are known.
    pub is_declared: bool,
    /// The id of the name in its `class` statement in this module.
    pub definition: Option<NodeId>,
    /// The names that that statement binds.
    pub python_names: Vec<Name>,
    pub is_final: bool,
    pub options: ClassOptions,
    /// Of a dataclass. While its members are declared, one with no name stands for `KW_ONLY`.
    pub fields: Vec<super::dataclasses::Field>,
}

/// What the decorators of the `cython` module ask for.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClassOptions {
    pub has_no_gc: bool,
    pub has_no_gc_clear: bool,
    pub clears_to_null: bool,
    pub is_internal: bool,
    pub is_sequence: bool,
    pub is_mapping: bool,
    /// No decorator says this: an attribute is an object of C++.
    pub has_cpp_members: bool,
    pub has_version_tag: bool,
    /// For `__getitem__`, `__setitem__` and `__delitem__`: whether it takes a C integer, if the class has it.
    pub takes_index: [Option<bool>; 3],
    pub freelist: u32,
}

impl Class {
    pub fn is_builtin(&self, name: &str) -> bool {
        self.foreign.is_some_and(|it| it.module == "builtins" && it.name == name)
    }

    pub fn is_own(&self) -> bool {
        self.module == Some(OWN_MODULE) && self.foreign.is_none()
    }

    pub fn hook(&self, name: &str) -> Option<FunctionId> {
        self.hooks.iter().copied().find(|hook| hook.name == name)
    }

    pub fn binds(&self, name: &str) -> bool {
        self.python_names.iter().any(|own| *own == name)
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// One of `cython.view.array` has the runtime's name for the field as its name in C.
    pub field: Field,
    pub span: Span,
    pub docstring: Option<Name>,
    pub is_readable: bool,
    pub is_writable: bool,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub name: Name,
    pub functions: Rc<[FunctionId]>,
    /// Its functions are the getter of a C property.
    pub is_property: bool,
    pub setter: Option<Rc<[FunctionId]>>,
}

impl Declarations {
    /// The class and then its bases.
    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].base)
    }

    /// Whether a table of methods holds this one as C calls it.
    pub fn is_c_slot(&self, class: ClassId, signature: &Signature) -> bool {
        signature.is_variadic || self.ancestors(class).any(|it| self.classes[it].is_shared)
    }

    /// How a method fails, whichever override is called. Another module's need not mark its failure.
    pub fn virtual_failure(&self, method: FunctionId) -> Failure {
        let function = &self.functions[method];
        let is_closed = function.class.is_some_and(|class| !self.is_c_slot(class, &function.signature))
            && !self.marked_overrides.contains(&method.name);
        if is_closed { function.own_failure() } else { function.signature.failure }
    }

    pub fn has_named_length(&self, array: &Type) -> bool {
        matches!(array, Type::Array(item, _) if self.of_named_length.iter().any(|it| Rc::ptr_eq(it, item)))
    }

    pub fn is_subclass(&self, class: ClassId, base: ClassId) -> bool {
        self.ancestors(class).any(|it| it == base)
    }

    pub fn common_base(&self, left: ClassId, right: ClassId) -> Option<ClassId> {
        self.ancestors(left).find(|&base| self.is_subclass(right, base))
    }

    pub fn spanning_type(&self, left: &Type, right: &Type) -> Type {
        spanning::spanning_type(left, right, &|left, right| self.common_base(left, right))
    }

    /// The class that declares it, and its position there.
    pub fn find_attribute(&self, class: ClassId, name: Name) -> Option<(ClassId, u32)> {
        self.ancestors(class)
            .find_map(|it| Some((it, self.classes[it].attributes.iter().position(|it| it.field.name == name)? as u32)))
    }

    pub fn attribute(&self, (class, position): (ClassId, u32)) -> &Attribute {
        &self.classes[class].attributes[position as usize]
    }

    pub fn find_method(&self, class: ClassId, name: Name) -> Option<&Method> {
        self.ancestors(class).find_map(|class| self.classes[class].methods.iter().find(|it| it.name == name))
    }

    /// A private C member is found by the name that its own class gives it, wherever it is used.
    pub fn member_name(&self, class: ClassId, mangled: Name, written: Name) -> Name {
        let is_member =
            |name: &Name| self.find_attribute(class, *name).is_some() || self.find_method(class, *name).is_some();
        if !written.starts_with("__") || is_member(&mangled) {
            return mangled;
        }
        let in_class = |owner: ClassId| format!("_{}{written}", owner.name.trim_start_matches('_')).into();
        self.ancestors(class).map(in_class).find(is_member).unwrap_or(mangled)
    }

    pub fn enum_of(&self, ty: &Type) -> Option<EnumId> {
        if let crate::cython::types::Flavor::Enum(id) = ty.as_number()?.flavor { id } else { None }
    }

    pub fn enum_class(&self, ty: &Type) -> Option<VariableId> {
        self.enums[self.enum_of(ty)?].class
    }

    pub fn is_cpdef(&self, functions: &[FunctionId]) -> bool {
        self.functions[functions[0]].signature.is_cpdef
    }

    pub fn is_fused(&self, function: FunctionId) -> bool {
        !self.functions[function].specialization.is_empty()
    }
}
