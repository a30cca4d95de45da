//! The syntax tree. The parser builds the nodes of Python's `ast`, with the same spans.
//!
//! The transforms replace the nodes marked *surface* by the ones marked *core*, so lowering sees no surface node.
//! What analysis learns goes in side tables, keyed by [`NodeId`].

use num_bigint::BigInt;

use crate::source::Span;

/// An identifier's text, NFKC-normalised and interned.
pub type Name = ustr::Ustr;

/// Unique within a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// Hands out the ids of a module's nodes.
#[derive(Clone, Debug, Default)]
pub struct NodeIds(u32);

impl NodeIds {
    pub fn fresh(&mut self) -> NodeId {
        self.0 += 1;
        NodeId(self.0)
    }
}

/// A nameless variable that a transform made. It is stored once, and taken once on each path that does not raise,
/// within the statements that replace one source statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temp(pub NodeId);

#[derive(Clone, Debug)]
pub struct Module {
    pub body: Vec<Stmt>,
    pub ids: NodeIds,
}

/// One use or binding of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub id: NodeId,
    pub span: Span,
    pub name: Name,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: NodeId,
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Surface.
    FunctionDef(Box<FunctionDef>),
    /// Surface.
    ClassDef(Box<ClassDef>),
    /// Surface.
    TypeAlias {
        name: Identifier,
        type_params: Vec<TypeParam>,
        value: Box<Expr>,
    },
    /// Surface.
    AugAssign {
        target: Box<Expr>,
        op: BinaryOp,
        value: Box<Expr>,
    },
    /// Surface. `simple` is false for a name in parentheses.
    AnnAssign {
        target: Box<Expr>,
        annotation: Box<Expr>,
        value: Option<Box<Expr>>,
        simple: bool,
    },
    /// Surface.
    With {
        is_async: bool,
        items: Vec<WithItem>,
        body: Vec<Stmt>,
    },
    /// After the transforms there is exactly one target.
    Assign {
        targets: Vec<Expr>,
        value: Box<Expr>,
    },
    Return(Option<Box<Expr>>),
    Delete(Vec<Expr>),
    For {
        is_async: bool,
        target: Box<Expr>,
        iter: Box<Expr>,
        body: Vec<Stmt>,
        orelse: Vec<Stmt>,
    },
    While {
        test: Box<Expr>,
        body: Vec<Stmt>,
        orelse: Vec<Stmt>,
    },
    /// An `if` and its `elif`s, side by side so that a long chain is not deep.
    If {
        branches: Vec<Branch>,
        orelse: Vec<Stmt>,
    },
    Match {
        subject: Box<Expr>,
        cases: Vec<MatchCase>,
    },
    Raise {
        exception: Option<Box<Expr>>,
        cause: Option<Box<Expr>>,
    },
    Try(Box<Try>),
    Assert {
        test: Box<Expr>,
        message: Option<Box<Expr>>,
    },
    Import {
        names: Vec<Alias>,
        is_lazy: bool,
    },
    /// `names` is the single alias `*` for a star import.
    ImportFrom {
        module: Option<Name>,
        names: Vec<Alias>,
        level: u32,
        is_lazy: bool,
    },
    Global(Vec<Identifier>),
    Nonlocal(Vec<Identifier>),
    Expr(Box<Expr>),
    Pass,
    Break,
    Continue,
    /// Core: a `with` of one manager. What `__enter__` gave is stored in `entered`, or else dropped.
    /// The statement's span is the position that CPython gives to the calls of `__enter__` and `__exit__`.
    Managed {
        is_async: bool,
        manager: Box<Expr>,
        entered: Option<Temp>,
        body: Vec<Stmt>,
    },
    /// Core: runs `body`, and on every way out of it unbinds `name`, which may be unbound already.
    Unbinding {
        name: Identifier,
        body: Vec<Stmt>,
    },
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// Where its `if` or `elif` starts.
    pub start: u32,
    pub test: Expr,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Try {
    pub is_star: bool,
    pub body: Vec<Stmt>,
    pub handlers: Vec<Handler>,
    pub orelse: Vec<Stmt>,
    pub finally: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub span: Span,
    pub class: Option<Expr>,
    /// Lowering only binds it. [`StmtKind::Unbinding`] does the clean-up.
    pub name: Option<Identifier>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct WithItem {
    pub manager: Expr,
    pub target: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub span: Span,
    /// Dotted, in a plain `import`.
    pub name: Name,
    pub has_as: bool,
    /// The variable that it binds: the `as` name, or else the first part of `name`.
    pub target: Identifier,
}

#[derive(Clone, Debug)]
pub struct FunctionDef {
    pub is_async: bool,
    pub name: Identifier,
    pub type_params: Vec<TypeParam>,
    pub parameters: Parameters,
    pub returns: Option<Expr>,
    pub decorators: Vec<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct ClassDef {
    pub name: Identifier,
    pub type_params: Vec<TypeParam>,
    pub bases: Vec<Expr>,
    pub keywords: Vec<Keyword>,
    pub decorators: Vec<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub positional_only: Vec<Parameter>,
    pub positional: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    pub keyword_only: Vec<Parameter>,
    pub keywords: Option<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// The name and the annotation.
    pub span: Span,
    pub name: Identifier,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct TypeParam {
    pub span: Span,
    pub kind: TypeParamKind,
    pub name: Identifier,
    pub bound: Option<Expr>,
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeParamKind {
    TypeVar,
    ParamSpec,
    TypeVarTuple,
}

/// Core: any body that becomes a function object, class bodies and annotation scopes included.
/// The expressions that are evaluated where it is defined come first, in their order of evaluation.
#[derive(Clone, Debug)]
pub struct Function {
    /// Gives a tuple.
    pub defaults: Option<Expr>,
    /// Gives a dict.
    pub keyword_defaults: Option<Expr>,
    /// Gives a dict, or from Python 3.14 the `__annotate__` function.
    pub annotations: Option<Expr>,
    pub kind: FunctionKind,
    pub is_async: bool,
    /// As in `co_name`, so never mangled.
    pub name: Name,
    /// Where the line of `co_firstlineno` is.
    pub start: u32,
    /// With no annotations or defaults left in them.
    pub parameters: Parameters,
    pub docstring: Option<Text>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Def,
    Lambda,
    ClassBody,
    /// `<generic parameters of f>`.
    TypeParameters,
    /// A value that is evaluated on demand: a bound, a default, an alias's value or deferred annotations.
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
}

/// Whether an expression is read, assigned or deleted follows from where it stands.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Surface.
    Lambda {
        parameters: Box<Parameters>,
        body: Box<Expr>,
    },
    Constant(Constant),
    Name(Identifier),
    Attribute {
        object: Box<Expr>,
        name: Name,
        name_span: Span,
    },
    Subscript {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    Slice {
        lower: Option<Box<Expr>>,
        upper: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
    },
    Starred(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Dict(Vec<DictItem>),
    Comprehension(Box<Comprehension>),
    Logical {
        op: LogicalOp,
        values: Vec<Expr>,
    },
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        left: Box<Expr>,
        op: BinaryOp,
        right: Box<Expr>,
    },
    Compare {
        left: Box<Expr>,
        rest: Vec<(CompareOp, Expr)>,
    },
    Conditional {
        test: Box<Expr>,
        body: Box<Expr>,
        orelse: Box<Expr>,
    },
    Named {
        target: Identifier,
        value: Box<Expr>,
    },
    Call {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    },
    Await(Box<Expr>),
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
    /// An f-string. Its parts are string constants and [`ExprKind::Field`]s.
    Formatted(Vec<Expr>),
    /// A t-string, with the same parts.
    Template(Vec<Expr>),
    Field(Box<Field>),
    /// Core: makes the function object.
    Function(Box<Function>),
    /// Core: `left op= right` as a value, which is not stored anywhere.
    InPlace {
        left: Box<Expr>,
        op: BinaryOp,
        right: Box<Expr>,
    },
    /// Core: as a target, stores the temp. As a value, reads it and leaves it set.
    Temp(Temp),
    /// Core: the last read of a temp.
    Take(Temp),
    /// Core: the cell of a variable, not its contents.
    CellOf(Identifier),
    /// Core: an operation that has no syntax. Its arguments are evaluated in order.
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Core: an operation that depends on Cython's types.
    Typed(Box<crate::cython::typed::Typed>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `()`: the `__build_class__` of the builtins.
    BuildClass,
    /// `()`: the namespace that a class body fills.
    Namespace,
    /// `()`: puts `__annotations__` in the namespace unless it is there, and gives `None`.
    SetUpAnnotations,
    /// `()`: `__debug__`, which is known only at run time.
    Debug,
    /// `()`: false under `python -OO`.
    KeepsDocstrings,
    /// `(name)`.
    TypeVar,
    /// `(name, function)`.
    TypeVarWithBound,
    /// `(name, function)`.
    TypeVarWithConstraints,
    /// `(name)`.
    ParamSpec,
    /// `(name)`.
    TypeVarTuple,
    /// `(parameter, function)`: gives the parameter.
    SetTypeParamDefault,
    /// `(parameters, function)`: gives the function.
    SetFunctionTypeParams,
    /// `(parameters)`: `Generic[*parameters]`.
    SubscriptGeneric,
    /// `(name, parameters or None, function)`.
    TypeAlias,
    /// `(iterable)`: its one item, as `[item] = iterable` would find it.
    SoleItem,
    /// `()`: the class `NotImplementedError`, whatever the builtins hold.
    NotImplementedError,
    /// Surface: only in Cython source.
    Cython(crate::cython::syntax::Form),
}

/// A replacement field of an f-string or a t-string.
#[derive(Clone, Debug)]
pub struct Field {
    pub value: Expr,
    /// `b's'`, `b'r'` or `b'a'`.
    pub conversion: Option<u8>,
    pub format_spec: Option<Expr>,
    /// The expression's source text, in a t-string only.
    pub text: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Keyword {
    pub span: Span,
    /// `None` for `**value`.
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct DictItem {
    /// `None` for `**value`.
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub kind: ComprehensionKind,
    /// The key, in a dict comprehension. There a `None` stands for `**element`.
    pub key: Option<Expr>,
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComprehensionKind {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub is_async: bool,
    pub target: Expr,
    pub iter: Expr,
    pub conditions: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct MatchCase {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Value(Box<Expr>),
    Singleton(Constant),
    Sequence(Vec<Pattern>),
    Mapping {
        keys: Vec<Expr>,
        patterns: Vec<Pattern>,
        rest: Option<Identifier>,
    },
    Class {
        class: Box<Expr>,
        patterns: Vec<Pattern>,
        keywords: Vec<(Name, Pattern)>,
    },
    Star(Option<Identifier>),
    /// With neither part, the wildcard.
    As {
        pattern: Option<Box<Pattern>>,
        name: Option<Identifier>,
    },
    Or(Vec<Pattern>),
}

/// The value of a `str`, as UTF-8 in which surrogates may stand too (Python's `surrogatepass`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text(pub Vec<u8>);

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.as_bytes().to_vec())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Complex {
        real: f64,
        imaginary: f64,
    },
    /// `has_u_prefix` shows only in an annotation that is kept as text.
    Str {
        text: Text,
        has_u_prefix: bool,
    },
    Bytes(Vec<u8>),
    /// Core.
    Tuple(Vec<Constant>),
    /// Core.
    FrozenSet(Vec<Constant>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Invert,
    Plus,
    Minus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Is,
    IsNot,
    In,
    NotIn,
}
