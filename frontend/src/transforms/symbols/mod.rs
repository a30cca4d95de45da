//! The symbol table: which names each block of the source binds and uses, and what each of them refers to.
//!
//! It is built from the tree as written, since code that later transforms drop still affects scopes, and code that
//! they add does not. The `scopes` transform lays out frames from it.

mod collect;
mod expressions;
mod resolve;

use std::ops::{Index, IndexMut};

use bitflags::bitflags;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::source::Span;
use crate::tree::{ComprehensionKind, Constant, ExprKind, Name, NodeId, Stmt, StmtKind};
use crate::visit::Context;

pub const CLASS_CELL: &str = "__class__";
pub const CLASS_DICT: &str = "__classdict__";
/// From 3.14: the set that records which annotated assignments have run.
pub const CONDITIONAL_ANNOTATIONS: &str = "__conditional_annotations__";
/// The cells that a class body keeps for the functions in it.
pub const CLASS_CELLS: [&str; 3] = [CLASS_CELL, CLASS_DICT, CONDITIONAL_ANNOTATIONS];
pub const DEFAULTS: &str = ".defaults";
pub const KEYWORD_DEFAULTS: &str = ".kwdefaults";
pub const TYPE_PARAMS: &str = ".type_params";
pub const GENERIC_BASE: &str = ".generic_base";
/// From 3.14: the parameter of a function that evaluates something on demand.
pub const FORMAT: &str = ".format";
/// From 3.14: the function that gives the annotations of a function, a class or a module.
pub const ANNOTATE: &str = "__annotate__";

pub fn run(cx: &mut Context, body: &[Stmt]) {
    let mut symbols = collect::collect(cx, body);
    resolve::resolve(cx, &mut symbols);
    cx.symbols = symbols;
}

pub fn starts_with_docstring(body: &[Stmt]) -> bool {
    let Some(Stmt { kind: StmtKind::Expr(first), .. }) = body.first() else { return false };
    matches!(first.kind, ExprKind::Constant(Constant::Str { .. }))
}

#[derive(Debug, Default)]
pub struct Symbols {
    blocks: Vec<Block>,
    owners: FxHashMap<(NodeId, Role), BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId(usize);

/// Which of the blocks of one node is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Body,
    TypeParameters,
    /// A function's signature.
    Signature,
    /// The annotated assignments of a body.
    Annotations,
    Bound,
    Default,
}

impl Symbols {
    /// Each block comes after the one around it.
    pub fn ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId)
    }

    pub fn find(&self, owner: NodeId, role: Role) -> BlockId {
        self.owners[&(owner, role)]
    }

    pub fn body(&self, owner: NodeId) -> &Block {
        &self[self.find(owner, Role::Body)]
    }

    /// Makes a block the body of `function`, an expression that a transform made for it.
    pub fn adopt(&mut self, function: NodeId, owner: NodeId, role: Role) {
        self.owners.insert((function, Role::Body), self.find(owner, role));
    }
}

impl Index<BlockId> for Symbols {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }
}

impl IndexMut<BlockId> for Symbols {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Module,
    Class,
    Function {
        is_async: bool,
    },
    Comprehension(ComprehensionKind),
    Annotation,
    TypeParameters,
    TypeAlias,
    /// A bound or a default, with how messages name it.
    TypeVariable(&'static str),
}

impl BlockKind {
    /// Whether its variables live in the frame, and not in a mapping.
    pub fn is_function_like(self) -> bool {
        !matches!(self, Self::Module | Self::Class)
    }

    pub fn is_annotation_scope(self) -> bool {
        matches!(self, Self::Annotation | Self::TypeParameters | Self::TypeAlias | Self::TypeVariable(_))
    }
}

#[derive(Debug, Default)]
pub struct Block {
    pub kind: BlockKind,
    /// As in `co_name`.
    pub name: Name,
    pub qualified_name: Name,
    pub parent: Option<BlockId>,
    /// In the order of first mention, which decides where an inlined comprehension's variables go.
    pub symbols: IndexMap<Name, Symbol, FxBuildHasher>,
    pub parameters: Vec<Name>,
    children: Vec<BlockId>,
    /// Where each name is first declared `global` or `nonlocal`.
    declarations: FxHashMap<Name, Span>,
    /// The variable that a `def` or `class` statement binds.
    pub defined_name: Option<Name>,
    /// For the annotations of a signature, the function's name as written.
    pub annotated_function: Option<Name>,
    pub is_nested: bool,
    pub is_method: bool,
    pub is_generator: bool,
    pub is_coroutine: bool,
    pub is_inlined: bool,
    /// An annotation scope that looks names up in the class around it.
    pub sees_class: bool,
    pub needs_class_cell: bool,
    pub needs_class_dict: bool,
    pub has_docstring: bool,
    pub has_annotations: bool,
    pub has_conditional_annotations: bool,
}

impl Block {
    pub fn symbol(&self, name: Name) -> Symbol {
        self.symbols.get(&name).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Symbol {
    pub usage: Usage,
    pub resolution: Resolution,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u16 {
        const READ = 1;
        const ASSIGNED = 1 << 1;
        const PARAMETER = 1 << 2;
        const IMPORTED = 1 << 3;
        const ANNOTATED = 1 << 4;
        const GLOBAL = 1 << 5;
        const NONLOCAL = 1 << 6;
        const TYPE_PARAMETER = 1 << 7;
        /// In the target of a comprehension's `for`.
        const ITERATED = 1 << 8;
        /// A cell in a comprehension that is inlined here.
        const INLINED_CELL = 1 << 9;
        /// A class has its own meaning for it, and also hands an outer cell on to its functions.
        const PASSED_THROUGH = 1 << 10;
        const BOUND = Self::ASSIGNED.bits() | Self::PARAMETER.bits() | Self::IMPORTED.bits();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resolution {
    /// Neither bound nor declared in any function around it.
    #[default]
    Unbound,
    Local,
    Cell,
    Free,
    DeclaredGlobal,
}
