//! The objects that a macro gets as variables, whose references it may replace.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::cython::typed::{Conversion, Op};
use pyrolith_frontend::cython::types::Type as CType;
use pyrolith_frontend::tree::{Expr, ExprKind};
use pyrolith_ir::{Operand, PythonOp, Type};

use super::TypedBody;
use crate::tree::body::literal;

/// Where a reference comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// By its number in the frame.
    Variable(Operand),
    Value(Operand),
}

/// The words of one call, each by its address.
#[derive(Default)]
pub(super) struct Words(Vec<(Operand, Source)>);

impl<'a> TypedBody<'_, '_, 'a> {
    /// Evaluates the object, and gives the address of its word, which is not filled yet.
    pub(super) fn add_word(&mut self, words: &mut Words, mut object: &'a Expr) -> Operand {
        while let Some((Op::Convert(Conversion::Assume), [inner])) = object.op()
            && inner.ty().is_object()
        {
            object = inner;
        }
        let source = match &object.kind {
            ExprKind::Name(name)
                if self.c.team.is_none()
                    && let Binding::Local(variable) = self.binding(name) =>
            {
                let frame = self.frame;
                self.run(PythonOp::LocalCheck, &[frame, literal(variable)]);
                let source = Source::Variable(literal(variable));
                if let Some(&(word, _)) = words.0.iter().find(|(_, it)| *it == source) {
                    return word;
                }
                source
            }
            _ => Source::Value(self.operand(object)),
        };
        let word = self.room_for(&CType::Null);
        words.0.push((word, source));
        word
    }

    /// Nothing may fail between this and [`Self::empty_words`].
    pub(super) fn fill_words(&mut self, words: &Words) {
        let frame = self.frame;
        for &(word, source) in &words.0 {
            let object = match source {
                Source::Variable(variable) => self.value(PythonOp::LocalGet, &[frame, variable]),
                Source::Value(object) => object,
            };
            let address = self.value(PythonOp::Surrender, &[object]);
            self.write(Type::Ptr, word, 0, address);
            if let Source::Variable(variable) = source {
                self.run(PythonOp::LocalClear, &[frame, variable]);
            }
        }
    }

    pub(super) fn empty_words(&mut self, words: Words) {
        let frame = self.frame;
        for (word, source) in words.0 {
            let address = self.read(Type::Ptr, word, 0);
            let is_filled = self.is_nonzero(Type::Ptr, address);
            self.when(is_filled, |this| {
                let object = this.value(PythonOp::Adopt, &[address]);
                match source {
                    Source::Variable(variable) => this.run(PythonOp::LocalSet, &[frame, variable, object]),
                    Source::Value(_) => this.release(object),
                }
            });
        }
    }
}
