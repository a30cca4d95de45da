//! Expressions, for their values.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{BinaryOp, Expr, ExprKind, Function, Intrinsic, NodeId, UnaryOp};
use pyrolith_ir::{CodeId, Constant, EntityRef, Operand, PythonOp, Type};

use super::body::{Body, literal};

impl<'a> Body<'_, 'a> {
    pub fn expression(&mut self, expr: &'a Expr) -> Operand {
        let span = expr.span;
        let starts_line = matches!(
            expr.kind,
            ExprKind::Name(_) | ExprKind::Function(_) | ExprKind::Intrinsic(Intrinsic::BuildClass, _)
        );
        if starts_line && self.c.depth == 0 {
            self.report_line(span, false);
        }
        if let Some(data) = self.nested_data(expr) {
            return data;
        }
        match &expr.kind {
            ExprKind::Constant(constant) => self.unit.constant(constant).into(),
            ExprKind::Name(name) => self.at(span).load(name),
            ExprKind::Temp(temp) => self.share(self.temps[temp]),
            ExprKind::Take(temp) => self.temps.remove(temp).expect("a temp is stored before it is taken"),
            ExprKind::CellOf(name) => match self.binding(name) {
                Binding::Cell(variable) | Binding::Local(variable) => self.load_local(variable),
                _ => unreachable!("only a variable of the frame has a cell"),
            },
            ExprKind::Attribute { object, name, name_span } => {
                let (object, name) = (self.expression(object), self.name(name));
                self.at_attribute(span, *name_span).apply(PythonOp::GetAttr, &[object, name])
            }
            ExprKind::Subscript { object, index } => self.subscript(span, object, index),
            ExprKind::Slice { lower, upper, step } => {
                let bounds = [lower, upper, step].map(|bound| self.optional(bound.as_deref()));
                self.at(span).apply(PythonOp::MakeSlice, &bounds)
            }
            ExprKind::Tuple(items) => self.tuple(span, items),
            ExprKind::List(items) => self.list(span, items),
            ExprKind::Set(items) => self.set(span, items),
            ExprKind::Dict(items) => self.dict(span, items),
            ExprKind::Comprehension(comprehension) => self.comprehension(expr, comprehension),
            ExprKind::Logical { op, values } => self.logical(span, *op, values),
            ExprKind::Unary { op, operand } => self.unary(span, *op, operand),
            ExprKind::Binary { left, op, right } => self.binary(span, "NB_", *op, left, right),
            ExprKind::InPlace { left, op, right } => self.binary(span, "NB_INPLACE_", *op, left, right),
            ExprKind::Compare { left, rest } => self.comparison(span, left, rest),
            ExprKind::Conditional { test, body, orelse } => self.conditional(span, test, body, orelse),
            ExprKind::Named { target, value } => {
                let value = self.expression(value);
                let stored = self.share(value);
                self.at(target.span).store(target, stored);
                value
            }
            ExprKind::Call { callee, arguments, keywords } => self.call(span, callee, arguments, keywords),
            ExprKind::Await(awaitable) => {
                let awaitable = self.expression(awaitable);
                self.at(span).await_value(awaitable, super::suspensions::Origin::Await)
            }
            ExprKind::Yield(value) => {
                let value = self.optional(value.as_deref());
                self.at(span).yield_value(value)
            }
            ExprKind::YieldFrom(iterable) => {
                let iterable = self.expression(iterable);
                self.at(span).yield_from(iterable)
            }
            ExprKind::Formatted(parts) => self.formatted(span, parts),
            ExprKind::Template(parts) => self.template(span, parts),
            ExprKind::Field(field) => self.field(span, field),
            ExprKind::Function(function) => self.function(expr, function),
            ExprKind::Typed(_) => self.typed().whole(expr),
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(span, *intrinsic, arguments),
            ExprKind::Lambda { .. } | ExprKind::Starred(_) => unreachable!("the transforms leave no such value"),
        }
    }

    pub fn optional(&mut self, expr: Option<&'a Expr>) -> Operand {
        match expr {
            Some(expr) => self.expression(expr),
            None => self.none(),
        }
    }

    /// An attribute on a later line than its object is reported from its name on.
    pub fn at_attribute(&mut self, span: Span, name: Span) -> &mut Self {
        let line = |offset| self.unit.source.locate(offset).line;
        self.at(if line(span.start) == line(name.start) { span } else { name.to(span) })
    }

    fn subscript(&mut self, span: Span, object: &'a Expr, index: &'a Expr) -> Operand {
        let object = self.expression(object);
        if let ExprKind::Slice { lower, upper, step } = &index.kind {
            let [lower, upper, step] = [lower, upper, step].map(|bound| self.optional(bound.as_deref()));
            return self.at(span).apply(PythonOp::GetSlice, &[object, lower, upper, step]);
        }
        let index = self.expression(index);
        self.at(span).apply(PythonOp::GetItem, &[object, index])
    }

    fn unary(&mut self, span: Span, op: UnaryOp, operand: &'a Expr) -> Operand {
        let operand = self.expression(operand);
        let op = match op {
            UnaryOp::Invert => PythonOp::Invert,
            UnaryOp::Plus => PythonOp::Positive,
            UnaryOp::Minus => PythonOp::Negative,
            UnaryOp::Not => {
                let truth = self.at(span).apply(PythonOp::Test, &[operand]);
                let opposite = self.negate(truth);
                return self.value(PythonOp::FromBool, &[opposite]);
            }
        };
        self.at(span).apply(op, &[operand])
    }

    fn binary(&mut self, span: Span, prefix: &str, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Operand {
        let name = match op {
            BinaryOp::Add => "ADD",
            BinaryOp::Subtract => "SUBTRACT",
            BinaryOp::Multiply => "MULTIPLY",
            BinaryOp::MatrixMultiply => "MATRIX_MULTIPLY",
            BinaryOp::Divide => "TRUE_DIVIDE",
            BinaryOp::FloorDivide => "FLOOR_DIVIDE",
            BinaryOp::Modulo => "REMAINDER",
            BinaryOp::Power => "POWER",
            BinaryOp::ShiftLeft => "LSHIFT",
            BinaryOp::ShiftRight => "RSHIFT",
            BinaryOp::And => "AND",
            BinaryOp::Or => "OR",
            BinaryOp::Xor => "XOR",
        };
        let operation = Operand::Named(format!("{prefix}{name}").into());
        let (left, right) = (self.expression(left), self.expression(right));
        self.at(span).apply(PythonOp::Binary, &[operation, left, right])
    }

    fn conditional(&mut self, span: Span, test: &'a Expr, body: &'a Expr, orelse: &'a Expr) -> Operand {
        let (if_true, if_false) = (self.builder.new_block(), self.builder.new_block());
        let (done, result) = self.join_block(Type::Owned);
        self.condition(span, test, if_true, if_false);
        for (block, arm) in [(if_true, body), (if_false, orelse)] {
            self.builder.block = block;
            let value = self.expression(arm);
            let value = self.own(value);
            self.jump_then(done, &[value], done);
        }
        result
    }

    fn function(&mut self, expr: &Expr, function: &'a Function) -> Operand {
        let parts = [&function.defaults, &function.keyword_defaults, &function.annotations];
        let parts = parts.map(|part| self.optional(part.as_ref()));
        let docstring = function.docstring.as_ref().map(|text| Constant::Str(text.0.clone()));
        let docstring = docstring.map(|text| self.unit.module.constants.intern(text));
        let code = self.unit.nested_body(expr, docstring, |body| body.statements_and_return(&function.body));
        self.at(expr.span).make_function(expr.id, code, parts)
    }

    pub fn make_function(&mut self, id: NodeId, code: CodeId, parts: [Operand; 3]) -> Operand {
        let cells: Vec<_> = self.unit.analysis.scopes[&id].captures.iter().map(|&cell| self.load_local(cell)).collect();
        let closure = if cells.is_empty() { self.none() } else { self.value(PythonOp::MakeTuple, &cells) };
        let [defaults, keyword_defaults, annotations] = parts;
        let operands = [self.frame, literal(code.index()), defaults, keyword_defaults, annotations, closure];
        self.value(PythonOp::MakeFunction, &operands)
    }

    fn intrinsic(&mut self, span: Span, intrinsic: Intrinsic, arguments: &'a [Expr]) -> Operand {
        let operands: Vec<_> = arguments.iter().map(|argument| self.expression(argument)).collect();
        self.at(span);
        let op = match intrinsic {
            Intrinsic::BuildClass => return self.value(PythonOp::BuildClass, &[self.frame]),
            Intrinsic::Namespace => return self.value(PythonOp::Namespace, &[self.frame]),
            Intrinsic::SetUpAnnotations => {
                self.run(PythonOp::SetUpAnnotations, &[self.frame]);
                return self.none();
            }
            Intrinsic::Debug | Intrinsic::KeepsDocstrings => {
                let is_on = self.interpreter_switch(intrinsic);
                return self.value(PythonOp::FromBool, &[is_on]);
            }
            Intrinsic::Cython(_) => unreachable!("the checker leaves no such value"),
            Intrinsic::SoleItem => PythonOp::Unpack,
            Intrinsic::NotImplementedError => PythonOp::NotImplementedError,
            Intrinsic::TypeVar => PythonOp::TypeVar,
            Intrinsic::TypeVarWithBound => PythonOp::TypeVarWithBound,
            Intrinsic::TypeVarWithConstraints => PythonOp::TypeVarWithConstraints,
            Intrinsic::ParamSpec => PythonOp::ParamSpec,
            Intrinsic::TypeVarTuple => PythonOp::TypeVarTuple,
            Intrinsic::SetTypeParamDefault => PythonOp::SetTypeParamDefault,
            Intrinsic::SetFunctionTypeParams => PythonOp::SetFunctionTypeParams,
            Intrinsic::SubscriptGeneric => PythonOp::SubscriptGeneric,
            Intrinsic::TypeAlias => PythonOp::TypeAlias,
        };
        self.apply(op, &operands)
    }
}
