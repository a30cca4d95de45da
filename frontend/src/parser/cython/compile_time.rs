//! `DEF` and `IF`, which are worked out while parsing.

use super::Dialect;
use super::constants::{call_builtin, call_method, compare, is_true, item, slice};
use crate::lexer::TokenKind::{Assign, Newline, Semicolon};
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, LogicalOp, Stmt, UnaryOp};

/// The value of a name that the command line defines. What is no other literal is a string, with or without quotes.
fn given_value(text: &str) -> Constant {
    let number = || text.parse().map(Constant::Int).or_else(|_| text.parse().map(Constant::Float)).ok();
    let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    match text {
        "True" | "False" => Constant::Bool(text == "True"),
        "None" => Constant::None,
        _ => number().unwrap_or_else(|| Constant::string(unquoted.unwrap_or(text).into())),
    }
}

impl Parser<'_> {
    fn evaluate_all(&self, items: &[Expr]) -> Parsed<Vec<Constant>> {
        items.iter().map(|item| self.evaluate(item)).collect()
    }

    pub(super) fn compile_time_value(&mut self, name: &str) -> Option<Constant> {
        let Dialect { constants, source, .. } = self.dialect();
        let defined = if constants.is_empty() { None } else { constants.get(&name.into()).cloned() };
        let mut given = source.cython.iter().flat_map(|files| &files.constants);
        defined.or_else(|| given.rfind(|(other, _)| other == name).map(|(_, text)| given_value(text)))
    }

    fn evaluate(&self, expr: &Expr) -> Parsed<Constant> {
        let constant = |value| Box::new(Expr { kind: ExprKind::Constant(value), ..*expr });
        let folded = |kind| literal_value(&Expr { kind, ..*expr }, self.version);
        let value = match &expr.kind {
            ExprKind::Constant(value) => Some(value.clone()),
            ExprKind::Name(name) if name.name == "UNAME_SYSNAME" => Some(Constant::string("Linux".into())),
            ExprKind::Name(name) if name.name == "UNAME_MACHINE" => {
                let files = self.cython.as_ref().and_then(|dialect| dialect.source.cython.as_ref());
                files.map(|files| Constant::string(files.machine.as_str().into()))
            }

            ExprKind::Name(name) => {
                return fail(expr.span, format!("the compile-time name '{}' is not defined", name.name));
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => Some(Constant::Tuple(self.evaluate_all(items)?)),
            ExprKind::Unary { op: UnaryOp::Not, operand } => Some(Constant::Bool(!is_true(&self.evaluate(operand)?))),
            ExprKind::Unary { op, operand } => {
                folded(ExprKind::Unary { op: *op, operand: constant(self.evaluate(operand)?) })
            }
            ExprKind::Binary { left, op, right } => {
                let (left, right) = (constant(self.evaluate(left)?), constant(self.evaluate(right)?));
                folded(ExprKind::Binary { left, op: *op, right })
            }
            ExprKind::Subscript { object, index } => match &index.kind {
                ExprKind::Slice { lower, upper, step } => {
                    let [lower, upper, step] =
                        [lower, upper, step].map(|bound| bound.as_ref().map(|it| self.evaluate(it)).transpose());
                    slice(&self.evaluate(object)?, [lower?, upper?, step?])
                }
                _ => item(&self.evaluate(object)?, &self.evaluate(index)?),
            },
            ExprKind::Compare { left, rest } => {
                let (mut left, mut holds) = (self.evaluate(left)?, Some(true));
                for (op, right) in rest {
                    if holds == Some(true) {
                        let right = self.evaluate(right)?;
                        holds = compare(&left, *op, &right);
                        left = right;
                    }
                }
                holds.map(Constant::Bool)
            }
            ExprKind::Logical { op, values } => {
                let mut last = None;
                for value in values {
                    if is_true(last.insert(self.evaluate(value)?)) == (*op == LogicalOp::Or) {
                        break;
                    }
                }
                last
            }
            ExprKind::Conditional { test, body, orelse } => {
                Some(self.evaluate(if is_true(&self.evaluate(test)?) { body } else { orelse })?)
            }
            ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => {
                let arguments = self.evaluate_all(arguments)?;
                let apply = |op, left: &Constant, right: &Constant| {
                    folded(ExprKind::Binary { left: constant(left.clone()), op, right: constant(right.clone()) })
                };
                match (&callee.kind, &arguments[..]) {
                    (ExprKind::Name(name), [base, power]) if name.name == "pow" => apply(BinaryOp::Power, base, power),
                    (ExprKind::Name(name), [left, right]) if name.name == "divmod" => {
                        let parts = [BinaryOp::FloorDivide, BinaryOp::Modulo].map(|op| apply(op, left, right));
                        parts.into_iter().collect::<Option<_>>().map(Constant::Tuple)
                    }
                    (ExprKind::Name(name), _) => call_builtin(&name.name, arguments),
                    (ExprKind::Attribute { object, name, .. }, _) => {
                        call_method(name, self.evaluate(object)?, &arguments)
                    }
                    _ => None,
                }
            }
            // A character, or a number with a suffix.
            ExprKind::Intrinsic(_, parts) if let [.., Expr { kind: ExprKind::Constant(value), .. }] = &parts[..] => {
                Some(value.clone())
            }
            _ => None,
        };
        value.map_or_else(|| fail(expr.span, "Pyrolith cannot work this expression out at compile time"), Ok)
    }

    pub(super) fn compile_time_definition(&mut self) -> Parsed<()> {
        self.bump();
        let (name, _) = self.name()?;
        self.expect(Assign)?;
        let value = self.star_expressions()?;
        if !self.dialect().is_skipping {
            let value = self.evaluate(&value)?;
            self.dialect().constants.insert(name, value);
        }
        self.eat(Semicolon);
        self.expect(Newline).map(drop)
    }

    /// `block` reads a colon and what it heads.
    pub(super) fn compile_time_if(
        &mut self,
        body: &mut Vec<Stmt>,
        block: &dyn Fn(&mut Self) -> Parsed<Vec<Stmt>>,
    ) -> Parsed<()> {
        let was_skipping = self.dialect().is_skipping;
        let mut is_decided = was_skipping;
        loop {
            let is_last = self.at_soft_keyword("ELSE");
            self.bump();
            let test = (!is_last).then(|| self.expression()).transpose()?;
            let is_taken = !is_decided && test.map_or(Ok(true), |test| self.evaluate(&test).map(|it| is_true(&it)))?;
            self.dialect().is_skipping = !is_taken;
            let branch = block(self);
            self.dialect().is_skipping = was_skipping;
            body.extend(branch?.into_iter().filter(|_| is_taken));
            is_decided |= is_taken;
            if is_last || !matches!(self.word_ahead(0), "ELIF" | "ELSE") {
                return Ok(());
            }
        }
    }
}
