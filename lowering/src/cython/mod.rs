//! Lowers the typed tree of Cython source. Its nodes become machine operations, which stand among the object-level ones
//! of the same body.
//!
//! A number or a pointer is a register, and an aggregate is its address. An object is an owned value as anywhere else,
//! and so is what keeps a memoryview's items alive. The IR's verifier therefore checks that each is released once.

mod arithmetic;
mod calls;
mod classes;
mod complex;
mod conventions;
mod conversions;
mod cpp;
mod debug;
mod expressions;
mod functions;
mod gil;
mod imports;
mod loops;
mod machine;
mod memory;
mod objects;
mod replaceable;
mod slices;
mod teams;
mod truths;
mod views;
mod wide;

use std::ops::{Deref, DerefMut};

use indexmap::IndexSet;
use pyrolith_foreign::Size;
use pyrolith_frontend::cython::declare::Declarations;
use pyrolith_frontend::cython::typed::{Convention, Op, Owned};
use pyrolith_frontend::cython::types::{ClassId, FunctionId, VariableId};
use pyrolith_frontend::tree::{ExprKind, Identifier, Name, Stmt, StmtKind};
use pyrolith_ir::{Block, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::body::Body;
use crate::tree::regions::Handler;

/// What an operation with no result gives.
const NOTHING: Operand = Operand::Int(0);

/// What the bodies of a module share.
#[derive(Default)]
pub struct Shared {
    texts: IndexSet<Vec<u8>>,
    /// By the Python variable that holds it: how much of each heap is in use.
    heap_sizes: FxHashMap<Name, Size>,
    heap_offsets: FxHashMap<VariableId, Size>,
    used_classes: FxHashSet<ClassId>,
    imported_functions: IndexSet<FunctionId>,
    imported_variables: IndexSet<VariableId>,
    /// What leads to a function, by its convention and its hidden parameters.
    entrances: FxHashMap<(FunctionId, Convention, (bool, bool)), Operand>,
    /// For a function that gives a status: one that calls it and is really `void`.
    void_functions: FxHashMap<FunctionId, Operand>,
    descriptions: IndexSet<String>,
    lasting_count: u32,
    enclosed_count: u32,
}

/// What one body knows of its C code.
#[derive(Default)]
pub struct State {
    pub has_loop: bool,
    /// It is a C function whose result, if any, is in memory when it returns.
    pub gives_no_object: bool,
    pub lacks_gil: bool,
    /// Within a typed expression, which may hold addresses that unknown code would spoil.
    pub depth: u32,
    function: Option<FunctionId>,
    parameters: Vec<Operand>,
    /// Where a C function leaves its result.
    result: Option<Operand>,
    locals: FxHashMap<VariableId, memory::Memory>,
    /// The objects whose addresses are in use, until the expression ends.
    kept: Vec<Operand>,
    /// The variable that holds the body's heap, and where that is made.
    heap: Option<(Identifier, Gap)>,
    imports: Option<Gap>,
    team: Option<teams::Member>,
    owned: Vec<std::rc::Rc<[Owned]>>,
}

/// A place in a body that is filled when the rest has been lowered, and so has shown what is needed there.
#[derive(Clone, Copy)]
struct Gap {
    block: Block,
    next: Block,
    handler: Handler,
}

/// A body, while it lowers typed nodes.
pub struct TypedBody<'b, 'u, 'a> {
    body: &'b mut Body<'u, 'a>,
    declared: &'a Declarations,
}

impl<'u, 'a> Deref for TypedBody<'_, 'u, 'a> {
    type Target = Body<'u, 'a>;

    fn deref(&self) -> &Self::Target {
        self.body
    }
}

impl DerefMut for TypedBody<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.body
    }
}

impl<'u, 'a> Body<'u, 'a> {
    pub fn typed(&mut self) -> TypedBody<'_, 'u, 'a> {
        let program = self.unit.analysis.cython.as_ref().expect("only Cython source has typed nodes");
        TypedBody { body: self, declared: &program.declared }
    }
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// Lowers a statement that only looks like Python's, and tells whether it was one.
    pub fn statement(&mut self, statement: &'a Stmt) -> bool {
        match &statement.kind {
            StmtKind::Assign { targets, value } => match (&targets[0].kind, value.op()) {
                (ExprKind::Name(name), Some((Op::Heap, _))) => self.c.heap = Some((*name, self.gap())),
                _ => return self.define_function(value),
            },
            StmtKind::Expr(mark) if matches!(mark.op(), Some((Op::Ready, _))) => {
                let (code, none) = (self.code, self.none());
                self.unit.module.codes[code].starts_at_call = true;
                let sent = self.at(statement.span).yield_value(none);
                self.release(sent);
            }
            StmtKind::Managed { manager, body, .. } => match manager.op() {
                Some((&Op::Gil { is_held }, _)) => self.gil_block(is_held, body),
                Some((Op::Owning(objects), _)) => self.owning_block(objects, body),
                Some((&Op::Giving(destructor), _)) => self.giving_block(destructor, body),
                Some((Op::Enclosed, [call])) => self.enclosed_block(call, body),
                Some((Op::Lock, [mutex])) => self.locked_block(mutex, body),
                Some((Op::Team(team), [threads, outcome])) => {
                    self.placed(statement.span, |this| this.run_team(team, threads, outcome, body))
                }
                _ => return false,
            },
            StmtKind::For { target, iter, body, orelse, .. }
                if matches!(iter.op(), Some((Op::Range { .. } | Op::SharedRange(_), _))) =>
            {
                let ExprKind::Temp(temp) = target.kind else {
                    unreachable!("a counted loop gives its number to a temp")
                };
                self.counted_loop(loops::Loop { span: statement.span, temp, body, orelse }, iter);
            }
            StmtKind::Return(value) if self.c.gives_no_object => self.return_from_c(statement.span, value.as_deref()),
            _ => return false,
        }
        true
    }

    fn gap(&mut self) -> Gap {
        let [block, next] = [(); 2].map(|()| self.builder.new_block());
        self.jump_then(block, &[], next);
        Gap { block, next, handler: self.handler }
    }

    fn fill(&mut self, gap: Gap, fill: impl FnOnce(&mut TypedBody<'_, '_, 'a>)) {
        let outer = std::mem::replace(&mut self.handler, gap.handler);
        self.aside(gap.block, |body| {
            fill(&mut body.typed());
            body.builder.jump(gap.next, &[]);
        });
        self.handler = outer;
    }

    /// Ends the body.
    pub fn fill_gaps(&mut self) {
        if let Some((name, gap)) = self.c.heap {
            self.fill(gap, |this| this.make_heap(&name));
        }
        if let Some(gap) = self.c.imports {
            self.fill(gap, |this| this.import_all());
        }
    }
}
