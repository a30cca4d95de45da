//! Turns `def`, `class`, `lambda` and `type` into [`Function`] expressions, and spells out what each body does
//! before and after its own statements.

mod classes;
pub(crate) mod docstrings;
mod functions;
mod generics;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use functions::annotate_function;

use super::decorators::decorate;
use super::symbols::{CONDITIONAL_ANNOTATIONS, Role};
use crate::PythonVersion;
use crate::source::Span;
use crate::tree::{
    Branch, ComprehensionKind, Constant, Expr, ExprKind, Function, FunctionKind, Identifier, Intrinsic, Name, NodeId,
    Parameters, Stmt, StmtKind,
};
use crate::visit::{Access, Context, Edit, MODULE_ID, Place, Rewriter, ScopeKind, take_expr, take_stmt};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Definitions::default().visit_body(cx, body);
    let span = cx.line_start(body.first().map_or(0, |first| first.span.start));
    let opening = open_namespace(cx, MODULE_ID, span, body);
    // A module's `__annotate__` comes before all else.
    let start = usize::from(body.first().is_some_and(stores_deferred_function));
    body.splice(start..start, opening);
}

fn stores_deferred_function(stmt: &Stmt) -> bool {
    let StmtKind::Assign { value, .. } = &stmt.kind else { return false };
    matches!(&value.kind, ExprKind::Function(function) if function.kind == FunctionKind::Deferred)
}

#[derive(Default)]
struct Definitions {
    /// By the class: the attributes that its functions assign on `self`.
    static_attributes: FxHashMap<NodeId, BTreeSet<Name>>,
}

impl Rewriter for Definitions {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        let (id, span) = (stmt.id, stmt.span);
        let site = |calls: &Option<Expr>| Site { id, span, start: calls.as_ref().map_or(span, |it| it.span).start };
        let (name, value, calls) = match take_stmt(stmt) {
            StmtKind::FunctionDef(mut def) => {
                let calls = def.decorators.pop();
                (def.name, functions::define(cx, site(&calls), *def), calls)
            }
            StmtKind::ClassDef(mut def) => {
                let calls = def.decorators.pop();
                let attributes = self.static_attributes.remove(&id).unwrap_or_default();
                (def.name, classes::define(cx, site(&calls), *def, attributes), calls)
            }
            StmtKind::TypeAlias { name, type_params, value } => {
                (name, generics::define_alias(cx, site(&None), cx.written_name(&name), type_params, *value), None)
            }
            other => {
                stmt.kind = other;
                return Edit::Keep;
            }
        };
        let name = Identifier { span, ..name };
        Edit::Replace(cx.assign(span, cx.expr(span, ExprKind::Name(name)), decorate(calls, value)))
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        self.walk_expr(cx, expr);
        if matches!(expr.kind, ExprKind::Lambda { .. }) {
            let ExprKind::Lambda { parameters, body } = take_expr(expr).kind else { unreachable!() };
            expr.kind = ExprKind::Function(Box::new(functions::lambda(cx, expr.span, *parameters, *body)));
        }
    }

    fn target(&mut self, cx: &mut Context, target: &mut Expr, access: Access) {
        self.walk_target(cx, target, access);
        if let ExprKind::Attribute { object, name, .. } = &target.kind
            && matches!(object.kind, ExprKind::Name(object) if object.name == "self")
            && access == Access::Store
            && cx.version >= PythonVersion::V3_13
        {
            let is_inlined =
                |kind| matches!(kind, ScopeKind::Comprehension(kind) if kind != ComprehensionKind::Generator);
            let mut around = cx.trail.scopes().filter(|scope| !is_inlined(scope.kind)).skip(1);
            if let Some(class) = around.find(|scope| scope.kind == ScopeKind::Class) {
                let written = cx.written_names.get(&target.id).unwrap_or(name);
                self.static_attributes.entry(class.id).or_default().insert(*written);
            }
        }
    }
}

/// The statement that defines something.
#[derive(Clone, Copy)]
struct Site {
    id: NodeId,
    span: Span,
    /// At its first decorator.
    start: u32,
}

fn bare_function(kind: FunctionKind, name: Name, start: u32, body: Vec<Stmt>) -> Function {
    Function {
        defaults: None,
        keyword_defaults: None,
        annotations: None,
        kind,
        is_async: false,
        name,
        start,
        parameters: Parameters::default(),
        docstring: None,
        body,
    }
}

/// The expression for a function whose variables are those of the block that `owner` has in that role.
fn function_expr(cx: &mut Context, span: Span, owner: NodeId, role: Role, function: Function) -> Expr {
    let expr = cx.expr(span, ExprKind::Function(Box::new(function)));
    cx.symbols.adopt(expr.id, owner, role);
    expr
}

/// What a module and a class body both begin with. The docstring is taken out of `body`.
fn open_namespace(cx: &mut Context, owner: NodeId, span: Span, body: &mut Vec<Stmt>) -> Vec<Stmt> {
    let mut opening = Vec::new();
    if cx.symbols.body(owner).has_conditional_annotations {
        let place = if owner == MODULE_ID { Place::Namespace } else { Place::OwnCell };
        let target = cx.placed_name(span, CONDITIONAL_ANNOTATIONS, place);
        opening.push(cx.assign(span, target, cx.expr(span, ExprKind::Set(Vec::new()))));
    }
    if cx.symbols.body(owner).has_annotations && (!cx.defers_annotations() || cx.keeps_annotations_as_text()) {
        opening.push(cx.evaluate(cx.intrinsic(span, Intrinsic::SetUpAnnotations, Vec::new())));
    }
    if let Some((span, text)) = docstrings::take(cx, owner, body) {
        let test = cx.intrinsic(span, Intrinsic::KeepsDocstrings, Vec::new());
        let body = vec![cx.assign_name(span, "__doc__", cx.constant(span, Constant::string(text)))];
        let branches = vec![Branch { start: span.start, test, body }];
        opening.push(cx.stmt(span, StmtKind::If { branches, orelse: Vec::new() }));
    }
    opening
}
