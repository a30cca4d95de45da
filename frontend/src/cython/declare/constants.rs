//! The constant expressions that declarations hold: lengths of arrays, values of enums and of `except` clauses.

use pyrolith_foreign::{Answer, Size};

use super::{Declarer, Entry, Home, Reader, Reading};
use crate::cython::expressions::{character_code, form, is_none};
use crate::cython::syntax::Form;
use crate::cython::types::{Immediate, Type};
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, ExprKind, LogicalOp, UnaryOp};

fn truth(constant: &Constant) -> Option<bool> {
    bits(constant).map(|bits| bits != 0)
}

fn bits(constant: &Constant) -> Option<i64> {
    match constant {
        Constant::Int(number) => i64::try_from(number).ok().or_else(|| Some(u64::try_from(number).ok()? as i64)),
        &Constant::Bool(truth) => Some(truth.into()),
        other => character_code(other),
    }
}

fn integer(number: impl Into<i128>) -> Constant {
    Constant::Int(number.into().into())
}

/// For integers, and with C's rounding.
pub(in crate::cython) fn c_operator(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide | BinaryOp::FloorDivide => "/",
        BinaryOp::Modulo => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::Power | BinaryOp::MatrixMultiply => return None,
    })
}

impl Declarer<'_, '_> {
    pub fn constant_integer(&mut self, expr: &Expr) -> Option<i64> {
        bits(&self.constant(expr)?)
    }

    /// Until the C compiler of a native build has answered, any value serves.
    fn extern_constant(&mut self, expression: &str, offset: u32) -> Option<i64> {
        match expression.parse().map_or_else(|_| self.shim.value(expression, offset), Answer::Known) {
            Answer::Unknown if !self.shim.is_portable() => Some(1),
            answer => answer.known(),
        }
    }

    /// The C for a constant expression whose value rests on a header that is not at hand.
    pub(super) fn symbolic_integer(&mut self, expr: &Expr) -> Option<String> {
        (self.shim.is_portable() && self.constant_integer(expr).is_none()).then(|| self.constant_in_c(expr)).flatten()
    }

    fn constant_in_c(&mut self, expr: &Expr) -> Option<String> {
        if let Some(value) = self.constant_integer(expr) {
            return Some(format!("({value})"));
        }
        Some(match (&expr.kind, form(expr)) {
            (ExprKind::Binary { left, op, right }, _) => {
                format!("({} {} {})", self.constant_in_c(left)?, c_operator(*op)?, self.constant_in_c(right)?)
            }
            (ExprKind::Unary { op: op @ (UnaryOp::Minus | UnaryOp::Invert), operand }, _) => {
                format!("({}{})", if *op == UnaryOp::Minus { '-' } else { '~' }, self.constant_in_c(operand)?)
            }
            (ExprKind::Call { callee, arguments, .. }, _)
                if let (Some("sizeof"), [operand]) = (self.builtin_name(callee), &arguments[..]) =>
            {
                self.size_of_expression(operand).to_string()
            }
            (_, Some((Form::Cast { .. }, [ty, value]))) => {
                let ty = self.type_of_expression(ty, Reading::C).filter(|ty| ty.as_integer().is_some())?;
                format!("(({}){})", self.c_type(&ty, Reader::Shim), self.constant_in_c(value)?)
            }
            _ => match self.entry_of(expr)? {
                Entry::Variable(ty, Home::Extern { c_name, .. }) if ty.as_integer().is_some() => format!("({c_name})"),
                _ => return None,
            },
        })
    }

    /// How C spells a header's variable or a member of its struct, in which the declared type has no say.
    fn extern_in_c(&mut self, expr: &Expr) -> Option<String> {
        if let Some(Entry::Variable(_, Home::Extern { c_name, is_exact: false, .. })) = self.entry_of(expr) {
            return Some(c_name.to_string());
        }
        let ExprKind::Attribute { object, name, .. } = &expr.kind else { return None };
        let whole = crate::cython::infer::type_of(self, object);
        let &Type::Struct(id) = whole.item().unwrap_or(&whole).plain() else { return None };
        let record = &self.declared.structs[id];
        Some(format!("(({} *)0)->{}", record.foreign?, record.fields.iter().find(|field| field.name == *name)?.c_name))
    }

    /// The value as a variable of the type holds it.
    pub(super) fn immediate(&mut self, expr: &Expr, ty: &Type) -> Option<Immediate> {
        let is_null = self.builtin_name(expr) == Some("NULL") || self.cython_name(expr) == Some("NULL");
        if ty.is_address() && (is_null || form(expr).is_some()) {
            return if is_null { Some(0) } else { self.constant_integer(expr) }.map(Immediate::Int);
        }
        let number = ty.as_number()?;
        if number.is_float() && matches!(self.entry_of(expr), Some(Entry::Variable(..))) {
            return None;
        }
        let constant = self.constant(expr)?;
        if !number.is_float() {
            return Some(Immediate::Int(number.wrap(bits(&constant)?)));
        }
        let value = match constant {
            Constant::Float(value) => value,
            Constant::Int(value) => value.to_string().parse().ok()?,
            other => bits(&other)? as f64,
        };
        Some(Immediate::Float(if number.size == 4 { f64::from(value as f32) } else { value }.to_bits()))
    }

    fn constant(&mut self, expr: &Expr) -> Option<Constant> {
        let (span, version) = (expr.span, self.cx.version);
        let operand = |this: &mut Self, operand: &Expr| {
            let constant = this.constant(operand)?;
            let constant = character_code(&constant).map_or(constant, integer);
            Some(Box::new(this.cx.constant(span, constant)))
        };
        let kind = match (&expr.kind, form(expr)) {
            (ExprKind::Constant(constant), _) if !is_none(expr) => return Some(constant.clone()),
            (ExprKind::Unary { op: UnaryOp::Not, operand }, _) => {
                return Some(Constant::Bool(!truth(&self.constant(operand)?)?));
            }
            (ExprKind::Unary { op, operand: inner }, _) => ExprKind::Unary { op: *op, operand: operand(self, inner)? },
            (ExprKind::Binary { left, op, right }, _) => {
                let (left, right) = (operand(self, left)?, operand(self, right)?);
                let is_whole =
                    [&left, &right].iter().all(|side| matches!(side.kind, ExprKind::Constant(Constant::Int(_))));
                ExprKind::Binary {
                    left,
                    op: if *op == BinaryOp::Divide && is_whole { BinaryOp::FloorDivide } else { *op },
                    right,
                }
            }
            (ExprKind::Conditional { test, body, orelse }, _) => {
                let test = truth(&self.constant(test)?)?;
                return self.constant(if test { body } else { orelse });
            }
            (ExprKind::Logical { op, values }, _) => {
                let values: Vec<Constant> = values.iter().map(|value| self.constant(value)).collect::<Option<_>>()?;
                return values.iter().find(|it| truth(it) == Some(*op == LogicalOp::Or)).or(values.last()).cloned();
            }
            (ExprKind::Compare { left, rest }, _) if let [(op, right)] = &rest[..] => {
                let order = self.constant_integer(left)?.cmp(&self.constant_integer(right)?);
                return Some(Constant::Bool(match op {
                    CompareOp::Less => order.is_lt(),
                    CompareOp::LessOrEqual => order.is_le(),
                    CompareOp::Equal => order.is_eq(),
                    CompareOp::NotEqual => order.is_ne(),
                    CompareOp::Greater => order.is_gt(),
                    CompareOp::GreaterOrEqual => order.is_ge(),
                    _ => return None,
                }));
            }
            (ExprKind::Call { callee, arguments, .. }, _) => return self.constant_call(callee, arguments),
            (_, Some((Form::Suffixed(_), [value]))) => return self.constant(value),
            (_, Some((Form::Cast { .. }, [ty, value]))) => return self.constant_cast(ty, value),
            _ => {
                return match self.entry_of(expr)? {
                    Entry::Constant(value, _) => Some(integer(value)),
                    Entry::Variable(ty, Home::Extern { c_name, .. }) if ty.as_integer().is_some() => {
                        self.extern_constant(&c_name, span.start).map(integer)
                    }
                    _ => None,
                };
            }
        };
        literal_value(&self.cx.expr(span, kind), version)
    }

    fn constant_call(&mut self, callee: &Expr, arguments: &[Expr]) -> Option<Constant> {
        match (self.builtin_name(callee).or_else(|| self.cython_name(callee))?, arguments) {
            ("sizeof", [operand]) => match self.size_of_expression(operand) {
                Size::Known(size) => Some(integer(size)),
                Size::Symbolic(text) => self.extern_constant(&text, operand.span.start).map(integer),
            },
            ("cast", [ty, value]) => self.constant_cast(ty, value),
            ("ord", [text]) => character_code(&self.constant(text)?).map(integer),
            ("len", [Expr { kind: ExprKind::Constant(Constant::Bytes(bytes)), .. }]) => {
                Some(integer(bytes.len() as u64))
            }
            (name @ ("min" | "max"), [_, _, ..]) => {
                let values: Vec<i64> = arguments.iter().map(|it| self.constant_integer(it)).collect::<Option<_>>()?;
                if name == "min" { values.into_iter().min() } else { values.into_iter().max() }.map(integer)
            }
            _ => None,
        }
    }

    fn constant_cast(&mut self, ty: &Expr, value: &Expr) -> Option<Constant> {
        let ty = self.type_of_expression(ty, Reading::C)?;
        if self.builtin_name(value) == Some("NULL") {
            return Some(integer(0));
        }
        let value = self.constant(value)?;
        let whole = if let Constant::Float(value) = value { value as i64 } else { bits(&value)? };
        match ty.as_number() {
            Some(number) if number.is_float() => {
                Some(if matches!(value, Constant::Float(_)) { value } else { Constant::Float(whole as f64) })
            }
            Some(number) => Some(integer(number.exact(number.wrap(whole)))),
            None => ty.is_address().then(|| integer(whole)),
        }
    }

    /// `sizeof`, whose operand is a type, a member of one, or a value that is never evaluated.
    pub fn size_of_expression(&mut self, operand: &Expr) -> Size {
        let root = crate::cython::expressions::dotted(operand).and_then(|path| self.lookup(path[0]));
        let may_be_type = !matches!(root, Some(Entry::Variable(..)));
        let ty = if may_be_type && let Some(ty) = self.type_of_expression(operand, Reading::C) {
            ty.sliced()
        } else if may_be_type
            && let ExprKind::Attribute { object, name, .. } = &operand.kind
            && let Some((_, member)) =
                self.type_of_expression(object, Reading::C).and_then(|ty| self.member(&ty, *name))
        {
            member.ty
        } else if let Some(spelled) = self.extern_in_c(operand) {
            return self.measure(&format!("sizeof({spelled})"));
        } else {
            Some(crate::cython::infer::type_of(self, operand)).filter(|ty| !ty.is_object()).unwrap_or(Type::Object)
        };
        match ty {
            Type::Void => {
                self.report("'void' has no size");
                1.into()
            }
            Type::Class(class) => self.instance_size(class),
            ty => self.size_of(&ty),
        }
    }
}
