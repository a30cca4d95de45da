//! What Cython's syntax says beyond Python's. The tree keeps Python's shape, and these tables hang on its node ids.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::literals::Suffix;
use crate::source::Span;
use crate::tree::{CompareOp, Expr, Identifier, Name, NodeId, Stmt};

#[derive(Clone, Debug, Default)]
pub struct Syntax {
    /// By the id of the `pass` that stands in the declaration's place. An initial value is an assignment after it.
    pub declarations: FxHashMap<NodeId, Declaration>,
    /// By the id of the name: the `cdef` and `cpdef` functions, whose parameters are in the tree.
    pub functions: FxHashMap<NodeId, FunctionSyntax>,
    /// By the id of the name.
    pub parameters: FxHashMap<NodeId, ParameterSyntax>,
    /// By the id of the name: the `class` statements that stand for something else.
    pub classes: FxHashMap<NodeId, ClassKind>,
    /// The types that stand within expressions.
    pub types: Vec<TypeSyntax>,
    /// The statements of each `.pxd`, by the index of its file.
    pub definition_files: FxHashMap<usize, Vec<Stmt>>,
    /// By the id of the name.
    pub extern_classes: FxHashMap<NodeId, ExternClass>,
    /// By the id of the name: the names in C of the struct and of the type object of a `public` or `api` class.
    pub public_classes: FxHashMap<NodeId, (Name, Name)>,
    /// The types that are declared with `public` or `api`.
    pub offered_types: Vec<(Identifier, Modifiers)>,
    /// By the id of the name: how C spells a function, a struct, an enum or its member.
    pub c_names: FxHashMap<NodeId, Name>,
    /// By the id of the name: the docstrings of enums and of C attributes.
    pub docstrings: FxHashMap<NodeId, Name>,
    /// The structs, unions and enums that `ctypedef` declares, by the id of the name.
    pub typedefs: FxHashSet<NodeId>,
    /// By the id of the name: the decorators of the `cython` module that only mark a definition, such as `final`.
    pub marks: FxHashMap<NodeId, Vec<(Name, Vec<Expr>)>>,
    /// By the id of the name: the decorators of a function that is only declared.
    pub decorators: FxHashMap<NodeId, Vec<Expr>>,
    /// By the index of the file: for each name that an import of `cython` binds, its dotted path.
    pub paths: FxHashMap<usize, FxHashMap<Name, String>>,
    /// The targets of the assignments that give declared variables their first values.
    pub initialized: FxHashSet<NodeId>,
    /// The enums that keep their members to themselves, as C++ has them, by the id of the name, with their underlying types.
    pub scoped_enums: FxHashMap<NodeId, Option<TypeSyntax>>,
    /// By the id of the name: the functions at the top of a file that define the methods of a `cppclass`.
    pub cpp_methods: FxHashSet<NodeId>,
    /// Where the types start that follow `volatile`.
    pub volatile: FxHashSet<u32>,
    /// Each `__stdcall` or the like, with where it stands.
    pub calling_conventions: Vec<(u32, Name)>,
    /// `from __future__ import division`.
    pub has_true_division: bool,
}

/// The expressions that only Cython has, with their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `()`: indexes [`Syntax::types`].
    TypeName(u32),
    /// `(type, value, lengths if the type is a memoryview...)`.
    Cast { is_checked: bool },
    /// `(integer)`.
    Suffixed(Suffix),
    /// `(place)`.
    AddressOf,
    /// `(type)`, as the callee of a call.
    New,
    /// `(first bound, second bound, step if any)`, as the iterable of a `for`.
    ForFrom(CompareOp, CompareOp),
    /// `(class, value, traceback if any)`, after `raise`.
    ExceptionOfParts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Extension,
    /// A `property name:` block.
    Property,
}

#[derive(Clone, Copy, Debug)]
pub struct ExternClass {
    pub module: Name,
    /// In that module.
    pub name: Name,
    pub c_struct: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct TypeSyntax {
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// None was written, which means `object`.
    Implicit,
    /// A dotted name, or C's words in their usual order, such as `unsigned long`.
    Named(Vec<Name>),
    /// As Python syntax spells it.
    Annotation(Box<Expr>),
    /// The same, where what names no type means `object`.
    Hint(Box<Expr>),
    Const(Box<TypeSyntax>),
    Pointer(Box<TypeSyntax>),
    Array(Box<TypeSyntax>, Option<Box<Expr>>),
    Function(Box<SignatureSyntax>),
    Tuple(Vec<TypeSyntax>),
    Reference(Box<TypeSyntax>, Binding),
    /// A type that an instance of a template declares.
    Nested(Box<TypeSyntax>, Name),
    /// With the step of each axis.
    View(Box<TypeSyntax>, Vec<Option<Expr>>),
    /// An array, a buffer or a container with item types, as the base decides. Each argument may have a keyword.
    Indexed(Box<TypeSyntax>, Vec<(Option<Name>, Expr)>),
}

/// How a parameter or a result of C++ has its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Value,
    Lvalue,
    Rvalue,
}

#[derive(Clone, Debug)]
pub struct CppClassSyntax {
    pub name: Identifier,
    /// Those of a template.
    pub parameters: Vec<TemplateParameter>,
    pub bases: Vec<TypeSyntax>,
    /// A forward declaration has none.
    pub body: Option<Vec<Stmt>>,
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateParameter {
    pub name: Name,
    pub has_default: bool,
}

#[derive(Clone, Debug)]
pub struct SignatureSyntax {
    pub result: TypeSyntax,
    pub parameters: Vec<CParameter>,
    pub is_variadic: bool,
    pub clauses: Clauses,
}

#[derive(Clone, Debug)]
pub struct CParameter {
    pub name: Option<Identifier>,
    pub ty: TypeSyntax,
    /// One that stands beside a C type, and so declares nothing.
    pub annotation: Option<Expr>,
    /// `...` stands for the `*` or `?` of a `.pxd`.
    pub default: Option<Expr>,
    pub accepts_none: Option<bool>,
}

/// What follows the parameters.
#[derive(Clone, Debug, Default)]
pub struct Clauses {
    pub exception: Option<ExceptionSyntax>,
    pub is_nogil: bool,
    pub takes_gil: bool,
    /// Of a method of C++.
    pub is_const: bool,
    /// The parameters of a function template, which stand before the others.
    pub template: Vec<TemplateParameter>,
}

#[derive(Clone, Debug)]
pub enum ExceptionSyntax {
    Never,
    /// `except *`.
    Check,
    /// `except +`, with its handler. `*` stands for one that also looks for an exception of Python's.
    Cpp(Option<Name>),
    Value {
        value: Box<Expr>,
        is_ambiguous: bool,
    },
}

#[derive(Clone, Debug)]
pub struct FunctionSyntax {
    pub result: TypeSyntax,
    pub clauses: Clauses,
    pub modifiers: Modifiers,
    pub is_variadic: bool,
}

#[derive(Clone, Debug)]
pub struct ParameterSyntax {
    pub ty: TypeSyntax,
    /// From `not None` or `or None`.
    pub accepts_none: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_cpdef: bool,
    pub is_public: bool,
    pub is_readonly: bool,
    pub is_api: bool,
    pub is_inline: bool,
    pub is_extern: bool,
    /// Of a class that `ctypedef` declares.
    pub is_typedef: bool,
    pub is_nogil: bool,
    pub is_static: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Identifier,
    pub c_name: Option<Name>,
    pub ty: TypeSyntax,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    /// Functions with no body too.
    Variables(Modifiers, Vec<Variable>),
    Typedef(Variable),
    /// A forward declaration has no fields.
    Struct {
        name: Identifier,
        is_union: bool,
        is_packed: bool,
        fields: Option<Vec<Variable>>,
    },
    Enum {
        name: Option<Identifier>,
        is_cpdef: bool,
        /// Its members are Python globals too, but it has no class.
        is_public: bool,
        members: Vec<(Identifier, Option<Expr>)>,
    },
    Fused(Identifier, Vec<TypeSyntax>),
    ForwardClass(Identifier),
    CppClass(Rc<CppClassSyntax>),
    Extern {
        header: Option<Name>,
        verbatim: Option<Name>,
        body: Vec<Stmt>,
    },
    /// `cimport module as name`, with no name for the first part of the module's.
    Cimport(Vec<(Span, Name, Option<Name>)>),
    /// The module has its leading dots. Each member comes with the name that it gets.
    FromCimport(Name, Vec<(Span, Name, Name)>),
}
