//! Builders of nodes, at the checker's position.

use pyrolith_foreign::Size;
use pyrolith_runtime_api::RuntimeFunction;

use super::{BodyChecker, Value};
use crate::cython::declare::Storage;
use crate::cython::typed::{Conversion, Op, Typed};
use crate::cython::types::{Type, VariableId};
use crate::tree::{
    self, Branch, Constant, Expr, ExprKind, FunctionDef, Name, Parameters, Stmt, StmtKind, UnaryOp, WithItem,
};

/// What is evaluated, in order, before the result of one expression.
pub(super) type Steps = Vec<Expr>;

/// The first operand of a typed node.
pub(super) fn unwrap(expr: Expr) -> Expr {
    let ExprKind::Typed(node) = expr.kind else { unreachable!("the caller has looked at it") };
    node.operands.into_iter().next().expect("it has an operand")
}

impl BodyChecker<'_, '_> {
    pub(super) fn node(&self, kind: ExprKind) -> Expr {
        self.cx.expr(self.span, kind)
    }

    pub(super) fn stmt(&self, kind: StmtKind) -> Stmt {
        self.cx.stmt(self.span, kind)
    }

    pub(super) fn typed(&self, op: Op, ty: Type, operands: impl Into<Vec<Expr>>) -> Expr {
        self.node(ExprKind::Typed(Box::new(Typed { op, ty, operands: operands.into() })))
    }

    /// A statement that only does this.
    pub(super) fn effect(&self, op: Op, operands: impl Into<Vec<Expr>>) -> Stmt {
        self.cx.evaluate(self.typed(op, Type::Void, operands))
    }

    pub(super) fn conversion(&self, conversion: Conversion, value: Expr, ty: &Type) -> Expr {
        self.typed(Op::Convert(conversion), ty.plain().clone(), [value])
    }

    pub(super) fn assumed(&self, value: Expr, ty: &Type) -> Expr {
        if value.ty() == ty.plain() { value } else { self.conversion(Conversion::Assume, value, ty) }
    }

    /// Raises a builtin exception if the value is `None` or a null pointer.
    pub(super) fn required(&self, value: Value, class: &'static str, message: impl Into<String>) -> Expr {
        self.conversion(Conversion::Required { class, message: message.into() }, value.expr, &value.ty)
    }

    pub(super) fn int(&self, number: impl Into<i64>, ty: Type) -> Expr {
        self.typed(Op::Int(number.into()), ty, [])
    }

    pub(super) fn size(&self, size: Size, ty: Type) -> Expr {
        self.typed(size.known().map_or(Op::Symbolic(size), |known| Op::Int(known.into())), ty, [])
    }

    pub(super) fn c_int(&self, number: impl Into<i64>) -> Expr {
        self.int(number, Type::number("int"))
    }

    pub(super) fn long(&self, number: impl Into<i64>) -> Expr {
        self.int(number, Type::number("long"))
    }

    pub(super) fn known(&self, truth: bool) -> Expr {
        self.int(truth, Type::number("bint"))
    }

    pub(super) fn null(&self) -> Expr {
        self.int(0, Type::Null)
    }

    pub(super) fn text(&self, text: &str) -> Expr {
        self.typed(Op::Bytes(text.into()), Type::number("char").pointer(), [])
    }

    pub(super) fn constant(&self, constant: Constant) -> Expr {
        self.cx.constant(self.span, constant)
    }

    pub(super) fn none(&self) -> Expr {
        self.constant(Constant::None)
    }

    pub(super) fn string(&self, text: &str) -> Expr {
        self.cx.string(self.span, text)
    }

    pub(super) fn name(&self, name: &str) -> Expr {
        self.cx.name(self.span, name)
    }

    pub(super) fn attribute_of(&self, object: Expr, name: &str) -> Expr {
        self.node(ExprKind::Attribute { object: Box::new(object), name: name.into(), name_span: self.span })
    }

    pub(super) fn item_of(&self, object: Expr, index: Expr) -> Expr {
        self.node(ExprKind::Subscript { object: Box::new(object), index: Box::new(index) })
    }

    pub(super) fn call_of(&self, callee: Expr, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.cx.call(self.span, callee, arguments.into())
    }

    pub(super) fn decorated(&self, function: Expr, decorators: Vec<Expr>) -> Expr {
        decorators.into_iter().rev().fold(function, |inner, decorator| self.call_of(decorator, [inner]))
    }

    pub(super) fn runtime(&self, function: RuntimeFunction, ty: Type, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.typed(Op::Runtime(function), ty, arguments)
    }

    /// A member of a module, whatever the source binds to its name.
    pub(super) fn imported(&self, module: &str, name: &str) -> Expr {
        self.runtime(RuntimeFunction::CImport, Type::Object, [self.text(module), self.text(name)])
    }

    pub(super) fn type_object(&self, ty: &Type) -> Expr {
        self.typed(Op::TypeObject(ty.unbuffered().clone()), Type::python("type"), [])
    }

    /// The place of a variable.
    pub(super) fn variable(&self, id: VariableId) -> Expr {
        let variable = &self.declared.variables[id];
        let heap = if let Storage::Captured(heap) = variable.storage { Some(heap) } else { None };
        let keeper = variable.is_slice().then_some(id.name);
        let operands: Vec<Expr> = heap.into_iter().chain(keeper).map(|name| self.name(&name)).collect();
        self.typed(Op::Variable(id), variable.ty.clone(), operands)
    }

    /// Gives what stands for the value in later steps, and can be cloned.
    pub(super) fn hold(&self, steps: &mut Steps, expr: Expr) -> Expr {
        match expr.op() {
            Some((Op::Int(_) | Op::Float(_) | Op::Held(_) | Op::Nominal { is_literal: true }, _)) => expr,
            None if matches!(expr.kind, ExprKind::Constant(_)) => expr,
            _ => {
                let (temp, ty) = (self.cx.temp(), expr.ty().clone());
                steps.push(self.typed(Op::Hold(temp), Type::Void, [expr]));
                self.typed(Op::Held(temp), ty, [])
            }
        }
    }

    pub(super) fn hold_value(&self, steps: &mut Steps, value: Value) -> Value {
        Value { expr: self.hold(steps, value.expr), ty: value.ty }
    }

    pub(super) fn after(&self, mut steps: Steps, result: Expr) -> Expr {
        if steps.is_empty() {
            return result;
        }
        let ty = result.ty().clone();
        steps.push(result);
        self.typed(Op::Sequence, ty, steps)
    }

    pub(super) fn value_after(&mut self, steps: Steps, value: Value) -> Value {
        if steps.is_empty() {
            return value;
        }
        let Value { expr, ty } = self.settled(value);
        Value { expr: self.after(steps, expr), ty }
    }

    pub(super) fn not(&self, truth: Expr) -> Expr {
        truth.as_int().map_or_else(
            || self.typed(Op::Unary(UnaryOp::Not), Type::number("bint"), [truth]),
            |known| self.known(known == 0),
        )
    }

    /// A truth as a value, which is a literal if it is known.
    pub(super) fn bint(&self, truth: Expr) -> Value {
        let expr = truth.as_int().map_or(truth, |known| self.constant(Constant::Bool(known != 0)));
        Value { expr, ty: Type::number("bint") }
    }

    /// A truth as the test of a Python statement.
    pub(super) fn test_of(&self, truth: Expr) -> Expr {
        match truth.op() {
            Some((Op::Convert(Conversion::Truth), [inner])) if inner.typed().is_none() && self.body.has_gil => {
                unwrap(truth)
            }
            _ => self.bint(truth).expr,
        }
    }

    pub(super) fn when(&self, truth: Expr, body: Vec<Stmt>) -> Stmt {
        self.stmt(StmtKind::If {
            branches: vec![Branch { start: self.span.start, test: self.test_of(truth), body }],
            orelse: Vec::new(),
        })
    }

    pub(super) fn managed(&self, op: Op, operands: impl Into<Vec<Expr>>, body: Vec<Stmt>) -> Stmt {
        let items = vec![WithItem { manager: self.typed(op, Type::Void, operands), target: None }];
        self.stmt(StmtKind::With { is_async: false, items, body })
    }

    pub(super) fn with_gil_if_lacking(&self, body: Vec<Stmt>) -> Vec<Stmt> {
        if self.body.has_gil { body } else { vec![self.managed(Op::Gil { is_held: true }, [], body)] }
    }

    pub(super) fn parameter(&self, name: Name, default: Option<Expr>) -> tree::Parameter {
        tree::Parameter { span: self.span, name: self.cx.identifier(self.span, &name), annotation: None, default }
    }

    pub(super) fn parameters(&self, names: &[Name]) -> Parameters {
        Parameters {
            positional: names.iter().map(|&name| self.parameter(name, None)).collect(),
            ..Parameters::default()
        }
    }

    pub(super) fn plain_def(&self, name: &str, parameters: &[Name], body: Vec<Stmt>) -> FunctionDef {
        let (name, parameters) = (self.cx.identifier(self.span, name), self.parameters(parameters));
        FunctionDef {
            is_async: false,
            name,
            type_params: Vec::new(),
            parameters,
            returns: None,
            decorators: Vec::new(),
            body,
        }
    }

    pub(super) fn def_statement(&self, def: FunctionDef) -> Stmt {
        self.stmt(StmtKind::FunctionDef(Box::new(def)))
    }
}
