//! Finds the regions of a block.

use std::ops::Range;

use pyrolith_ir::{Inst, Operand, PythonOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::builtins::{Meaning, text};
use crate::guesses::{Guess, operation};

/// What a version has for a value.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Object,
    Number,
    Truth,
}

#[derive(Clone, Copy, PartialEq)]
enum Worth {
    /// It belongs only where another operation needs it.
    Neutral,
    Gains,
    /// It gains, and may run unknown code, so no guard can follow.
    Ends,
}

/// Consecutive instructions that a version can express.
#[derive(Default)]
struct Run {
    /// With the index of the definition.
    shapes: FxHashMap<Value, (Shape, usize)>,
    /// The values from before the run that a guard finds to be numbers, so that releasing them runs nothing.
    numbers: FxHashSet<Operand>,
    /// The first and the last instruction that gain.
    gains: Option<(usize, usize)>,
}

pub fn find(context: &Context, insts: &[Inst]) -> Vec<Range<usize>> {
    let mut regions: Vec<Range<usize>> = Vec::new();
    let (mut run, mut start) = (Run::default(), 0);
    for index in 0..=insts.len() {
        if index < start {
            continue;
        }
        let admitted = insts.get(index).and_then(|inst| run.admit(context, inst));
        if let Some((shape, worth)) = admitted {
            run.shapes.extend(insts[index].results.iter().map(|&value| (value, (shape, index))));
            if worth != Worth::Neutral {
                run.gains = Some((run.gains.map_or(index, |(first, _)| first), index));
            }
        }
        if admitted.is_none_or(|(_, worth)| worth == Worth::Ends) {
            let region = run.trim(insts, start, admitted.is_some());
            start = region.as_ref().map_or(0, |region| region.end).max(index + 1);
            regions.extend(region);
            run = Run::default();
        }
    }
    regions
}

impl Run {
    /// From the first instruction that a gain needs, to the releases after the last gain.
    fn trim(&self, insts: &[Inst], earliest: usize, has_ended: bool) -> Option<Range<usize>> {
        let (mut start, last) = self.gains?;
        let mut index = last + 1;
        while index > start {
            index -= 1;
            let definitions = insts[index].used_values().filter_map(|value| Some(self.shapes.get(&value)?.1));
            start = definitions.fold(start, usize::min);
        }
        if start > earliest && insts[start - 1].is(PythonOp::LocalCheck) {
            start -= 1;
        }
        let is_absorbed = |inst: &&Inst| {
            let operand = inst.operands[..].first().filter(|_| inst.is(PythonOp::Release));
            operand.is_some_and(|operand| {
                let definition = operand.as_value().and_then(|value| self.shapes.get(&value));
                definition.is_some_and(|&(_, at)| at >= start) || (!has_ended && self.numbers.contains(operand))
            })
        };
        Some(start..last + 1 + insts[last + 1..].iter().take_while(is_absorbed).count())
    }

    fn shape(&self, operand: Operand) -> Option<Shape> {
        match operand {
            Operand::Value(value) => Some(self.shapes.get(&value)?.0),
            _ => Some(Shape::Object),
        }
    }

    /// Whether all of them may be numbers, which a version then makes sure of.
    fn numbers(&mut self, context: &Context, operands: &[Operand]) -> bool {
        let is_fit = |&operand: &Operand| match self.shape(operand) {
            Some(Shape::Number) => true,
            Some(Shape::Truth) => false,
            _ if operand.as_value().is_none() => context.guess(operand).is_numeric(),
            _ => context.guess(operand).may_be_numeric(),
        };
        let fits = operands.iter().all(is_fit);
        if fits {
            self.numbers.extend(operands);
        }
        fits
    }

    fn admit(&mut self, context: &Context, inst: &Inst) -> Option<(Shape, Worth)> {
        use PythonOp::*;
        use {Shape::*, Worth::*};
        let operands = &inst.operands[..];
        let shape = |index: usize| self.shape(operands[index]);
        let is_object = |index| matches!(shape(index), Some(Object) | None);
        let is_numeric = |index: usize| shape(index) == Some(Number) || context.guess(operands[index]).is_numeric();
        let is_indexed = || is_numeric(1) && !context.guess(operands[0]).has(Guess::DICT) && shape(1) != Some(Truth);
        let (fits, admission) = match inst.python_op()? {
            LocalCheck | LocalGet | CellGet | GlobalGet => (true, (Object, Neutral)),
            Retain => (true, (shape(0).unwrap_or(Object), Neutral)),
            Release => (shape(0).is_some() || self.numbers.contains(&operands[0]), (Object, Neutral)),
            GetAttr => (shape(0) == Some(Object), (Object, Neutral)),
            GetMethod => {
                let is_math = context.spellings.name(operands[0]) == Some("math");
                let is_known = context.spellings.builtin(inst.results[0].into(), 1).is_some();
                (shape(0) == Some(Object) && is_math && is_known, (Object, Neutral))
            }
            GetItem => {
                let is_plain = is_numeric(1) || !context.guess(operands[1]).has(Guess::OTHER);
                let fits = shape(0) == Some(Object) && matches!(shape(1), Some(Object | Number)) && is_plain;
                (fits, (Object, if is_indexed() { Gains } else { Neutral }))
            }
            Is => (shape(0) == Some(Object) && shape(1) == Some(Object), (Truth, Neutral)),
            FromBool => (shape(0) == Some(Truth), (Truth, Neutral)),
            Test if matches!(shape(0), Some(Number | Truth)) => (true, (Truth, Gains)),
            Test => (context.guess(operands[0]).is_int() && self.numbers(context, operands), (Truth, Gains)),
            Negative | Invert => (self.numbers(context, operands), (Number, Gains)),
            Binary => {
                // Without evidence, these are as likely to be on strs, sets and lists.
                let needs_evidence = matches!(operation(inst), "OR" | "AND" | "REMAINDER")
                    || (operation(inst) == "ADD" && !context.is_numeric_code);
                let fits = operation(inst) != "MATRIX_MULTIPLY" && (!needs_evidence || is_numeric(1) || is_numeric(2));
                (fits && self.numbers(context, &operands[1..]), (Number, Gains))
            }
            Compare | TestCompare => {
                let needs_evidence = matches!(operation(inst), "Py_EQ" | "Py_NE");
                let fits = !needs_evidence || is_numeric(1) || is_numeric(2);
                (fits && self.numbers(context, &operands[1..]), (Truth, Gains))
            }
            Call | CallMethod => return self.admit_call(context, inst),
            LocalSet => (shape(2) == Some(Number), (Object, Ends)),
            SetAttr => {
                let is_special = text(context.constants, operands[1]).is_some_and(|name| name.ends_with("__"));
                (shape(2) == Some(Number) && is_object(0) && !context.is_initializer && !is_special, (Object, Ends))
            }
            SetItem => (is_object(0) && is_indexed(), (Object, Ends)),
            _ => return None,
        };
        fits.then_some(admission)
    }

    fn admit_call(&mut self, context: &Context, inst: &Inst) -> Option<(Shape, Worth)> {
        use Meaning::*;
        let (builtin, arguments) = context.spellings.call(inst)?;
        if inst.is(PythonOp::CallMethod) && self.shape(inst.operands[0]).is_none() {
            return None;
        }
        let shape = match builtin.meaning {
            Length | CharacterCode => Shape::Number,
            IsInstance => Shape::Truth,
            TypeOf => Shape::Object,
            Range | Append => return None,
            // These convert strs as often as numbers.
            ToInt | ToFloat if !context.guess(arguments[0]).is_numeric() && !context.is_numeric_code => return None,
            _ => return self.numbers(context, arguments).then_some((Shape::Number, Worth::Gains)),
        };
        let shapes = || arguments.iter().map(|&argument| self.shape(argument));
        let worth = if shapes().any(|shape| shape.is_none()) { Worth::Ends } else { Worth::Gains };
        shapes().all(|shape| matches!(shape, Some(Shape::Object) | None)).then_some((shape, worth))
    }
}
