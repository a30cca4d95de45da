//! Moves checked statements into a C function of their own, which reaches the variables of their old one through a
//! *context*: an array of words that the old one fills.

use indexmap::IndexMap;
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::FxHashSet;

use super::Checker;
use super::build::c_node;
use super::scopes::{Entry, Memory, Storage};
use super::usage::Usage;
use crate::cython::op::{Callee, Definition, Linkage, Op, Scalar};
use crate::cython::types::Type;
use crate::tree::{Expr, ExprKind, Name, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter, Visitor};

/// What `pyl_c_team_stop` is told at a `return`.
pub(super) const RETURNS: i64 = 2;

/// Something of the old function's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Capture {
    /// The new function has a variable of its own, which starts with the same bytes.
    Copy {
        id: u32,
        size: u32,
    },
    Address {
        id: u32,
        size: u32,
    },
    Parameter(u32),
    Object(Name),
}

/// What decides whether statements can move.
#[derive(Default)]
pub(super) struct Survey {
    /// They hold a scope, or leave in a way that the new function cannot.
    is_tied: bool,
    names: FxHashSet<Name>,
    loops: u32,
    pub returns: bool,
    /// They hold a `break`, a `return` or a `with gil`, after which other threads should soon stop.
    pub may_stop: bool,
}

impl Visitor<'_> for Survey {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::While { body, orelse, test: head } | StmtKind::For { body, orelse, iter: head, .. } => {
                self.visit_expr(cx, head);
                self.loops += 1;
                self.visit_body(cx, body);
                self.loops -= 1;
                return self.visit_body(cx, orelse);
            }
            StmtKind::Break | StmtKind::Continue => {
                self.is_tied |= self.loops == 0;
                self.may_stop |= self.loops == 1 && matches!(stmt.kind, StmtKind::Break);
            }
            StmtKind::Return(None) => (self.returns, self.may_stop) = (true, true),
            StmtKind::Return(_) | StmtKind::Global(_) | StmtKind::Nonlocal(_) => self.is_tied = true,
            _ => {}
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        match (&expr.kind, c_node(expr)) {
            (ExprKind::Name(name), _) => self.names.extend([name.name]),
            (ExprKind::Lambda { .. } | ExprKind::Comprehension(_), _) | (_, Some((Op::Locals, _))) => {
                self.is_tied = true
            }
            (_, Some((Op::Gil { is_held: true }, _))) => self.may_stop = true,
            _ => {}
        }
        self.walk_expr(cx, expr);
    }
}

struct Mover {
    /// Memory with a larger id belongs to the statements alone.
    last_outer_id: u32,
    /// But for this.
    shared: FxHashSet<u32>,
    copied: FxHashSet<u32>,
    objects: FxHashSet<Name>,
    /// With the offset of each in the context.
    captures: IndexMap<Capture, u32>,
    size: u32,
}

impl Mover {
    fn capture(&mut self, capture: Capture) -> u32 {
        *self.captures.entry(capture).or_insert_with(|| {
            let size = if let Capture::Copy { size, .. } = capture { size.next_multiple_of(8) } else { 8 };
            self.size += size;
            self.size - size
        })
    }
}

impl Rewriter for Mover {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if !matches!(stmt.kind, StmtKind::Return(_)) {
            return Edit::Keep;
        }
        let op = |op, arguments| cx.intrinsic(stmt.span, crate::tree::Intrinsic::C(op), arguments);
        let arguments = vec![op(Op::Parameter(1), Vec::new()), op(Op::Int(RETURNS), Vec::new())];
        Edit::Splice(vec![cx.evaluate(op(Op::Runtime(RuntimeFunction::CTeamStop), arguments)), stmt.clone()])
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        let capture = match (&expr.kind, c_node(expr)) {
            (ExprKind::Name(name), _) if self.objects.contains(&name.name) => Capture::Object(name.name),
            (_, Some((Op::Parameter(index), _))) => Capture::Parameter(index),
            (_, Some((Op::Local { id, size }, _))) if self.copied.contains(&id) => {
                self.capture(Capture::Copy { id, size });
                return;
            }
            (_, Some((Op::Local { id, size }, _))) if id <= self.last_outer_id || self.shared.contains(&id) => {
                Capture::Address { id, size }
            }
            _ => return self.walk_expr(cx, expr),
        };
        let (offset, span) = (self.capture(capture), expr.span);
        let op = |op, arguments| cx.intrinsic(span, crate::tree::Intrinsic::C(op), arguments);
        let place = op(Op::Offset, vec![op(Op::Parameter(0), Vec::new()), op(Op::Int(offset.into()), Vec::new())]);
        *expr = op(Op::Load(Scalar::Pointer), vec![place]);
        if let Capture::Object(_) = capture {
            *expr = op(Op::Retain, vec![expr.clone()]);
        }
    }
}

impl Checker<'_, '_> {
    /// Gives nothing unless the checked statements can move, and each variable that they assign can be private.
    pub(super) fn survey(&mut self, checked: &[Stmt], assigned: &[Name]) -> Option<Survey> {
        let usage = Usage::of(self.cx, checked);
        let mut survey = Survey::default();
        survey.visit_body(self.cx, checked);
        let (scope, outer) = self.scopes.split_last()?;
        let is_private = |name| matches!(scope.entries.get(name), Some(Entry::Variable(it)) if matches!((it.storage, &it.ty, it.cache), (Storage::Memory(Memory::Stack { .. }), ..) | (_, Type::View(_), Some(Memory::Stack { .. }))));
        let is_steady = |name: &Name| {
            let is_outer = |it: &super::scopes::Scope| {
                it.usage.bound.contains(name)
                    || it.parameters.contains(name)
                    || it.entries.contains_key(name)
                    || it.heap.is_some_and(|(holder, _)| holder == *name)
            };
            !scope.usage.opaque.contains(name) && !outer.iter().any(is_outer)
        };
        let gives_aggregate =
            self.native_function().is_some_and(|it| self.tables.functions[it].signature.result.is_aggregate());
        let races_for_result = survey.returns && gives_aggregate;
        let can_move = self.function_scope() == Some(outer.len())
            && !scope.is_resumable
            && !survey.is_tied
            && !races_for_result
            && usage.bound.is_empty()
            && assigned.iter().all(is_private)
            && survey.names.iter().all(is_steady);
        can_move.then_some(survey)
    }

    /// Gives the function's address and its context, which the statements that are added to `out` fill. The function's
    /// second parameter starts out in `member`. Each thread has its own copy of the variables in `assigned`.
    pub(super) fn outline(
        &mut self,
        mut body: Vec<Stmt>,
        member: Memory,
        assigned: &[Name],
        out: &mut Vec<Stmt>,
    ) -> [Expr; 2] {
        let Memory::Stack { id: member_id, .. } = member else { unreachable!("the function is no generator") };
        let scope = self.scopes.last().expect("a function is open");
        let mut copied = FxHashSet::default();
        for (name, entry) in &scope.entries {
            let Entry::Variable(variable) = entry else { continue };
            let is_copied =
                assigned.contains(name) || !variable.ty.is_aggregate() && !scope.usage.addressed.contains(name);
            let own = if let Storage::Memory(memory) = variable.storage {
                Some(memory).filter(|_| is_copied)
            } else {
                variable.cache
            };
            if let Some(Memory::Stack { id, .. }) = own {
                copied.insert(id);
            }
        }
        let mut objects: FxHashSet<Name> = scope.usage.bound.difference(&scope.usage.globals).copied().collect();
        objects
            .extend(scope.entries.keys().chain(&scope.parameters).copied().chain(scope.heap.map(|(holder, _)| holder)));
        objects.extend(scope.entries.keys().map(|&name| Name::from(&super::views::buffer_holder(name))));
        let shared: FxHashSet<u32> = self.team.iter().flat_map(|team| team.shared_ids()).collect();
        let mut mover =
            Mover { last_outer_id: member_id - 1, shared, copied, objects, captures: IndexMap::new(), size: 0 };
        mover.visit_body(self.cx, &mut body);

        let context = self.allocate(mover.size, false);
        let mut entry = vec![self.write(Scalar::Pointer, self.op(Op::Parameter(1), []), self.address(member))];
        for (capture, offset) in mover.captures {
            let place = self.offset(self.address(context), offset);
            let word = match capture {
                Capture::Copy { id, size } => {
                    let own = self.op(Op::Local { id, size }, []);
                    let passed = self.offset(self.op(Op::Parameter(0), []), offset);
                    let fill = self.copy_variable(id, own.clone(), place, size);
                    out.push(self.cx.evaluate(fill));
                    entry.push(self.copy_variable(id, passed, own, size));
                    continue;
                }
                Capture::Address { id, size } => self.op(Op::Local { id, size }, []),
                Capture::Parameter(index) => self.op(Op::Parameter(index), []),
                Capture::Object(name) => self.borrow(self.name(&name)),
            };
            out.push(self.cx.evaluate(self.write(Scalar::Pointer, word, place)));
        }
        let definition =
            Definition { gives_object: false, on_error: None, unraisable: None, is_nogil: true, takes_gil: false };
        let linkage = Linkage::Own(format!("c{}_parallel", self.output.program.functions.len()).into(), definition);
        let callee = self.add_callee(Callee { linkage, parameters: vec![Scalar::Pointer; 2], result: None });
        body.splice(..0, entry.into_iter().map(|effect| self.cx.evaluate(effect)));
        self.add_native("<parallel>".into(), callee, body);
        [self.op(Op::Function(callee), []), self.address(context)]
    }

    /// It is read and written as its type says, so that a back end can still keep it in registers.
    fn copy_variable(&mut self, id: u32, source: Expr, target: Expr, size: u32) -> Expr {
        let is_it = |it: &&super::scopes::Variable| matches!(it.storage, Storage::Memory(Memory::Stack { id: own, .. }) if own == id);
        let variables =
            self.entries().values().filter_map(|it| if let Entry::Variable(it) = it { Some(it) } else { None });
        if let Some(ty) = variables.into_iter().find(is_it).map(|it| it.ty.clone()) {
            let value = self.load_memory(source, &ty);
            return self.store_memory(value.expr, target, &ty);
        }
        // The cache of a memoryview.
        let word = |at| {
            let scalar = if at == 0 || at + 16 == size { Scalar::Pointer } else { Scalar::I64 };
            self.write(scalar, self.read(scalar, self.offset(source.clone(), at)), self.offset(target.clone(), at))
        };
        self.op(Op::Sequence, (0..size).step_by(8).map(word).collect::<Vec<_>>())
    }
}
