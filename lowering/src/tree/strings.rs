//! F-strings and t-strings.

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{self, Expr, ExprKind, Field};
use pyrolith_ir::{Constant, Operand, PythonOp};

use super::body::{Body, literal};
use super::displays::MOST_OPERANDS;

impl<'a> Body<'_, 'a> {
    pub fn formatted(&mut self, span: Span, parts: &'a [Expr]) -> Operand {
        match parts {
            [] => self.text(""),
            [only] => self.expression(only),
            _ => {
                let mut pieces = Vec::new();
                for part in parts {
                    if pieces.len() == MOST_OPERANDS {
                        pieces = vec![self.at(span).value(PythonOp::JoinStrings, &pieces)];
                    }
                    pieces.push(self.expression(part));
                }
                self.at(span).value(PythonOp::JoinStrings, &pieces)
            }
        }
    }

    pub fn field(&mut self, span: Span, field: &'a Field) -> Operand {
        let convert = |body: &mut Self, value| match field.conversion {
            Some(conversion) => body.at(span).apply(PythonOp::Convert, &[value, literal(conversion)]),
            None => value,
        };
        let converts_first = self.is_at_least(PythonVersion::V3_13);
        let value = self.expression(&field.value);
        let value = if converts_first { convert(self, value) } else { value };
        let specification = self.optional(field.format_spec.as_ref());
        let value = if converts_first { value } else { convert(self, value) };
        self.at(span).apply(PythonOp::Format, &[value, specification])
    }

    pub fn template(&mut self, span: Span, parts: &'a [Expr]) -> Operand {
        let mut strings = vec![Vec::new()];
        let fields = self.at(span).value(PythonOp::MakeList, &[]);
        for part in parts {
            match &part.kind {
                ExprKind::Constant(tree::Constant::Str { text, .. }) => {
                    strings.last_mut().expect("there is a string").extend(&text.0);
                }
                ExprKind::Field(field) => {
                    let interpolation = self.interpolation(part.span, field);
                    self.run(PythonOp::ListAppend, &[fields, interpolation]);
                    strings.push(Vec::new());
                }
                _ => unreachable!("a template has only strings and fields"),
            }
        }
        let strings = strings.into_iter().map(|text| self.unit.module.constants.intern(Constant::Str(text))).collect();
        let strings = self.intern(Constant::Tuple(strings));
        let fields = self.at(span).apply(PythonOp::ListToTuple, &[fields]);
        self.apply(PythonOp::MakeTemplate, &[strings, fields])
    }

    fn interpolation(&mut self, span: Span, field: &'a Field) -> Operand {
        let value = self.expression(&field.value);
        let text = self.intern(Constant::Str(field.text.clone().unwrap_or_default().0));
        let specification = match &field.format_spec {
            Some(specification) => self.expression(specification),
            None => self.text(""),
        };
        let conversion = literal(field.conversion.unwrap_or(0));
        self.at(span).apply(PythonOp::MakeInterpolation, &[value, text, conversion, specification])
    }
}
