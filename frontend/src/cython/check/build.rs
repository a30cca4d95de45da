//! Builders of core operations, at the checker's position.

use pyrolith_runtime_api::RuntimeFunction;

use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::Type;
use crate::tree::{Constant, Expr, ExprKind, Intrinsic, Stmt, StmtKind, Temp};

/// What is evaluated, in order, before the result of one expression. A value that has a temp can be used again.
#[derive(Clone, Debug, Default)]
pub(super) struct Steps(Vec<(Option<Temp>, Expr)>);

impl Steps {
    pub fn run(&mut self, effect: Expr) {
        self.0.push((None, effect));
    }
}

pub(super) fn c_node(expr: &Expr) -> Option<(Op, &[Expr])> {
    match &expr.kind {
        ExprKind::Intrinsic(Intrinsic::C(op), arguments) => Some((*op, arguments)),
        _ => None,
    }
}

pub(super) fn int_of(expr: &Expr) -> Option<i64> {
    if let Some((Op::Int(number), _)) = c_node(expr) { Some(number) } else { None }
}

pub(super) fn float_of(expr: &Expr) -> Option<f64> {
    if let Some((Op::Float(bits), _)) = c_node(expr) { Some(f64::from_bits(bits)) } else { None }
}

/// The sole argument of `expr`, which the caller has looked at.
pub(super) fn unwrap(expr: Expr) -> Expr {
    let ExprKind::Intrinsic(_, mut arguments) = expr.kind else { unreachable!("it is an operation") };
    arguments.remove(0)
}

impl Checker<'_, '_> {
    pub(super) fn node(&self, kind: ExprKind) -> Expr {
        self.cx.expr(self.span, kind)
    }

    pub(super) fn stmt(&self, kind: StmtKind) -> Stmt {
        self.cx.stmt(self.span, kind)
    }

    pub(super) fn op(&self, op: Op, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.cx.intrinsic(self.span, Intrinsic::C(op), arguments.into())
    }

    pub(super) fn int(&self, number: impl Into<i64>) -> Expr {
        self.op(Op::Int(number.into()), [])
    }

    pub(super) fn float(&self, number: f64) -> Expr {
        self.op(Op::Float(number.to_bits()), [])
    }

    pub(super) fn zero(&self, scalar: Scalar) -> Expr {
        if matches!(scalar, Scalar::F32 | Scalar::F64) { self.float(0.0) } else { self.int(0) }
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

    pub(super) fn text_index(&mut self, text: &[u8]) -> u32 {
        self.output.texts.insert_full(text.to_vec()).0 as u32
    }

    pub(super) fn text(&mut self, text: &[u8]) -> Expr {
        let index = self.text_index(text);
        self.op(Op::Text(index), [])
    }

    pub(super) fn fresh_number(&mut self) -> u32 {
        self.output.last_id += 1;
        self.output.last_id
    }

    /// Gives what stands for the value in later steps, and can be cloned.
    pub(super) fn hold(&self, steps: &mut Steps, expr: Expr) -> Expr {
        let is_fixed = matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Temp(_))
            || matches!(c_node(&expr), Some((Op::Nominal { is_literal: true, .. }, _)))
            || matches!(c_node(&expr), Some((Op::Int(_) | Op::Float(_) | Op::Local { .. } | Op::Static { .. }, _)));
        if is_fixed {
            return expr;
        }
        let temp = self.cx.temp();
        steps.0.push((Some(temp), expr));
        self.node(ExprKind::Temp(temp))
    }

    pub(super) fn hold_value(&self, steps: &mut Steps, value: Value) -> Value {
        Value { expr: self.hold(steps, value.expr), ty: value.ty }
    }

    pub(super) fn after(&self, steps: Steps, result: Expr) -> Expr {
        steps
            .0
            .into_iter()
            .rev()
            .fold(result, |rest, (temp, expr)| self.op(temp.map_or(Op::Sequence, Op::Let), [expr, rest]))
    }

    pub(super) fn value_after(&mut self, steps: Steps, value: Value) -> Value {
        if steps.0.is_empty() {
            return value;
        }
        let Value { expr, ty } = self.settled(value);
        Value { expr: self.after(steps, expr), ty }
    }

    pub(super) fn effect(&self, steps: Steps) -> Expr {
        self.after(steps, self.op(Op::Sequence, []))
    }

    pub(super) fn arithmetic(&self, op: Arithmetic, scalar: Scalar, left: Expr, right: Expr) -> Expr {
        self.op(Op::Arithmetic(op, scalar), [left, right])
    }

    pub(super) fn compare(&self, condition: Condition, scalar: Scalar, left: Expr, right: Expr) -> Expr {
        self.op(Op::Compare(condition, scalar), [left, right])
    }

    pub(super) fn is_nonzero(&self, value: Expr, scalar: Scalar) -> Expr {
        match c_node(&value) {
            Some((Op::Convert { from: Scalar::Bool, .. }, _)) => unwrap(value),
            Some((Op::Int(number), _)) => self.int(number != 0),
            _ => self.compare(Condition::NotEqual, scalar, value, self.zero(scalar)),
        }
    }

    pub(super) fn not(&self, truth: Expr) -> Expr {
        match int_of(&truth) {
            Some(number) => self.int(number == 0),
            None => self.arithmetic(Arithmetic::Xor, Scalar::Bool, truth, self.int(1)),
        }
    }

    pub(super) fn choose(&self, scalar: Option<Scalar>, truth: Expr, if_true: Expr, if_false: Expr) -> Expr {
        self.op(Op::Choose(scalar), [truth, if_true, if_false])
    }

    pub(super) fn both(&self, first: Expr, second: Expr) -> Expr {
        self.choose(Some(Scalar::Bool), first, second, self.int(0))
    }

    pub(super) fn either(&self, first: Expr, second: Expr) -> Expr {
        self.choose(Some(Scalar::Bool), first, self.int(1), second)
    }

    pub(super) fn resize(&self, value: Expr, from: Scalar, to: Scalar, is_signed: bool) -> Expr {
        if from == to { value } else { self.op(Op::Convert { from, to, is_signed }, [value]) }
    }

    /// A truth as a `bint`.
    pub(super) fn bint(&self, truth: Expr) -> Value {
        let expr = match int_of(&truth) {
            Some(number) => self.constant(Constant::Bool(number != 0)),
            None => self.resize(truth, Scalar::Bool, Scalar::I32, false),
        };
        Value { expr, ty: Type::number("bint") }
    }

    /// A truth as the test of a Python statement.
    pub(super) fn test_of(&self, truth: Expr) -> Expr {
        match c_node(&truth) {
            Some((Op::Truth, _)) => unwrap(truth),
            _ => self.op(Op::Box(Scalar::Bool), [truth]),
        }
    }

    pub(super) fn offset(&self, address: Expr, bytes: u32) -> Expr {
        if bytes == 0 { address } else { self.op(Op::Offset, [address, self.int(bytes)]) }
    }

    pub(super) fn element(&self, address: Expr, index: Expr, size: Expr) -> Expr {
        self.op(Op::Offset, [address, self.arithmetic(Arithmetic::Multiply, Scalar::I64, index, size)])
    }

    pub(super) fn read(&self, scalar: Scalar, address: Expr) -> Expr {
        self.op(Op::Load(scalar), [address])
    }

    pub(super) fn write(&self, scalar: Scalar, value: Expr, address: Expr) -> Expr {
        self.op(Op::Store(scalar), [value, address])
    }

    pub(super) fn lend(&self, object: Expr) -> Expr {
        self.op(if self.has_gil { Op::Lend } else { Op::Borrow }, [object])
    }

    pub(super) fn borrow(&self, object: Expr) -> Expr {
        self.op(Op::Borrow, [object])
    }

    pub(super) fn retain(&self, address: Expr) -> Expr {
        self.op(Op::Retain, [address])
    }

    pub(super) fn symbol(&self, name: &str) -> Expr {
        self.op(Op::Symbol(name.into()), [])
    }

    pub(super) fn is_none_at(&self, address: Expr) -> Expr {
        self.compare(Condition::Equal, Scalar::Pointer, address, self.borrow(self.none()))
    }

    pub(super) fn type_at(&self, address: Expr) -> Expr {
        self.read(Scalar::Pointer, self.op(Op::Member("PyObject.ob_type".into()), [address]))
    }

    pub(super) fn runtime(&self, function: RuntimeFunction, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.op(Op::Runtime(function), arguments)
    }

    /// Fails where `call` gives a null pointer.
    pub(super) fn unless_null(&self, call: Expr) -> Expr {
        let mut steps = Steps::default();
        let result = self.hold(&mut steps, call);
        steps.run(self.op(Op::FailIf, [self.compare(Condition::Equal, Scalar::Pointer, result.clone(), self.int(0))]));
        self.after(steps, result)
    }

    /// A call of the runtime that gives a new reference.
    pub(super) fn object_call(&self, function: RuntimeFunction, arguments: impl Into<Vec<Expr>>) -> Expr {
        debug_assert_eq!(function.prototype().result, pyrolith_runtime_api::Kind::Owned);
        self.op(Op::Adopt, [self.unless_null(self.runtime(function, arguments))])
    }

    pub(super) fn unless_negative(&self, call: Expr, scalar: Scalar) -> Expr {
        let mut steps = Steps::default();
        let result = self.hold(&mut steps, call);
        steps.run(self.op(Op::FailIf, [self.compare(Condition::Less, scalar, result.clone(), self.int(0))]));
        self.after(steps, result)
    }

    /// A call of the runtime that gives an `int`, which is negative if it fails.
    pub(super) fn status_call(&self, function: RuntimeFunction, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.unless_negative(self.runtime(function, arguments), Scalar::I32)
    }

    pub(super) fn fail_if_raising(&self) -> Expr {
        let test = if self.has_gil { RuntimeFunction::CHolderIsRaising } else { RuntimeFunction::CIsRaising };
        self.op(Op::FailIf, [self.is_nonzero(self.runtime(test, []), Scalar::I32)])
    }

    /// A call of the runtime that gives -1 if it fails, and may if it does not.
    pub(super) fn number_call(
        &self,
        function: RuntimeFunction,
        scalar: Scalar,
        arguments: impl Into<Vec<Expr>>,
    ) -> Expr {
        let mut steps = Steps::default();
        let result = self.hold(&mut steps, self.runtime(function, arguments));
        let mark = if scalar == Scalar::F64 { self.float(-1.0) } else { self.int(-1) };
        steps.run(
            self.op(Op::When, [self.compare(Condition::Equal, scalar, result.clone(), mark), self.fail_if_raising()]),
        );
        self.after(steps, result)
    }

    /// `class` is the name of a builtin exception.
    pub(super) fn raise_if(&mut self, truth: Expr, class: &str, message: &str) -> Expr {
        let arguments =
            [self.read(Scalar::Pointer, self.symbol(&format!("PyExc_{class}"))), self.text(message.as_bytes())];
        self.op(Op::Raise, [truth, self.runtime(RuntimeFunction::CRaise, arguments)])
    }

    /// A member of a module, whatever the source binds to its name.
    pub(super) fn imported(&mut self, module: &str, name: &str) -> Expr {
        let arguments = [self.text(module.as_bytes()), self.text(name.as_bytes())];
        self.object_call(RuntimeFunction::CImport, arguments)
    }
}
