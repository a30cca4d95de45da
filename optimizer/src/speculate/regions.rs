//! Finds the regions of a block.

use std::ops::Range;

use pyrolith_ir::{Inst, Operand, PythonOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Body, Survey};
use super::targets::Route;
use crate::builtins::Meaning;
use crate::guesses::{Guess, operation};

/// So that a region stays within the bounds of a trace.
const LONGEST: usize = 160;

struct Context<'a> {
    survey: &'a Survey<'a>,
    body: &'a Body<'a>,
    /// For each instruction, whether it calls what a trace can follow, and how.
    routes: Vec<Option<Route>>,
    /// The callables of those calls.
    callables: FxHashSet<Operand>,
}

impl Context<'_> {
    fn guess(&self, operand: Operand) -> Guess {
        self.survey.guess(self.body, operand)
    }
}

/// What a trace has for a value.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Object,
    Number,
    Truth,
    /// A tuple that need not be made.
    Display,
    /// The result of a call that is followed.
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Worth {
    /// It belongs only where another operation needs it.
    Neutral,
    Gains,
    /// It gains, and may run unknown code, so no guard can follow.
    Ends,
}

/// Consecutive instructions that a trace can express.
#[derive(Default)]
struct Run {
    /// With the index of the definition.
    shapes: FxHashMap<Value, (Shape, usize)>,
    /// The values from before the run that a guard finds to be numbers, so that releasing them runs nothing.
    numbers: FxHashSet<Operand>,
    /// The first and the last instruction that gain.
    gains: Option<(usize, usize)>,
}

/// With `inlines`, a region may hold calls of the module's functions.
pub fn find(survey: &Survey, body: &Body, insts: &[Inst], inlines: bool) -> Vec<Range<usize>> {
    let route = |inst| Some(inlines.then(|| survey.invocation(body, inst, None))??.route);
    let routes: Vec<_> = insts.iter().map(route).collect();
    let calls = insts.iter().zip(&routes).filter(|(_, route)| route.is_some());
    let context = &Context { survey, body, callables: calls.map(|(inst, _)| inst.operands[0]).collect(), routes };
    let mut regions: Vec<Range<usize>> = Vec::new();
    let (mut run, mut start) = (Run::default(), 0);
    for index in 0..=insts.len() {
        if index < start {
            continue;
        }
        let admitted =
            insts.get(index).filter(|_| index - start < LONGEST).and_then(|inst| match context.routes[index] {
                Some(route) => run.admit_invocation(inst, route),
                None => run.admit(context, inst),
            });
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

    /// Whether all of them may be numbers, which a trace then makes sure of.
    fn numbers(&mut self, context: &Context, operands: &[Operand]) -> bool {
        let is_fit = |&operand: &Operand| match self.shape(operand) {
            Some(Shape::Number) => true,
            Some(Shape::Truth | Shape::Display) => false,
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
        let is_result = |index: usize| self.shape(operands[index]) == Some(Any);
        let shape = |index: usize| self.shape(operands[index]).map(|shape| if shape == Any { Object } else { shape });
        let is_object = |index| matches!(shape(index), Some(Object) | None);
        let is_numeric = |index: usize| shape(index) == Some(Number) || context.guess(operands[index]).is_numeric();
        let is_indexed = || is_numeric(1) && !context.guess(operands[0]).has(Guess::DICT) && shape(1) != Some(Truth);
        let is_plain_attribute = || context.survey.is_plain_attribute(context.body, operands[0], operands[1]);
        let (fits, admission) = match inst.python_op()? {
            LocalCheck | LocalGet | CellGet | GlobalGet => (true, (Object, Neutral)),
            Retain => (true, (self.shape(operands[0]).unwrap_or(Object), Neutral)),
            MakeTuple => ((0..operands.len()).all(|index| shape(index).is_some()), (Display, Neutral)),
            Unpack => (is_result(0), (Any, Gains)),
            Release => (shape(0).is_some() || self.numbers.contains(&operands[0]), (Object, Neutral)),
            GetAttr => {
                (shape(0) == Some(Object) && is_plain_attribute(), (if is_result(0) { Any } else { Object }, Neutral))
            }
            GetMethod => {
                let is_math = context.body.spellings.name(operands[0]) == Some("math");
                let is_known = context.body.spellings.builtin(inst.results[0].into(), 1).is_some();
                let is_followed = context.callables.contains(&inst.results[0].into());
                (shape(0) == Some(Object) && (is_followed || (is_math && is_known)), (Object, Neutral))
            }
            GetItem => {
                let is_plain = is_numeric(1) || !context.guess(operands[1]).has(Guess::OTHER);
                let fits = shape(0) == Some(Object) && matches!(shape(1), Some(Object | Number)) && is_plain;
                (fits, (Object, if is_indexed() { Gains } else { Neutral }))
            }
            Is => (shape(0) == Some(Object) && shape(1) == Some(Object), (Truth, Neutral)),
            FromBool => (shape(0) == Some(Truth), (Truth, Neutral)),
            Test if matches!(shape(0), Some(Number | Truth)) || is_result(0) => (true, (Truth, Gains)),
            Test => (context.guess(operands[0]).is_int() && self.numbers(context, operands), (Truth, Gains)),
            Negative | Invert => (self.numbers(context, operands), (Number, Gains)),
            op @ (Binary | Compare | TestCompare) => {
                let is_evident = !context.body.needs_evidence(inst) || is_numeric(1) || is_numeric(2);
                let fits = is_evident && operation(inst) != "MATRIX_MULTIPLY" && self.numbers(context, &operands[1..]);
                (fits, (if op == Binary { Number } else { Truth }, Gains))
            }
            Call | CallMethod => return self.admit_call(context, inst),
            LocalSet => (shape(2) == Some(Number) || is_result(2), (Object, Ends)),
            SetAttr => {
                // An initializer's stores mostly add attributes, which no guess covers.
                let replaces = is_object(0) && !context.body.is_initializer() && is_plain_attribute();
                (shape(2) == Some(Number) && replaces, (Object, Ends))
            }
            SetItem => {
                // A temporary from before the run is released after it, too late for the value to outlast it.
                let is_in_order = shape(0).is_some() || !context.survey.module.releases_stored_value_last;
                (is_object(0) && is_indexed() && is_in_order, (Object, Ends))
            }
            _ => return None,
        };
        fits.then_some(admission)
    }

    fn admit_invocation(&self, inst: &Inst, route: Route) -> Option<(Shape, Worth)> {
        let shape = if inst.is(PythonOp::TestCompare) { Shape::Truth } else { Shape::Any };
        // The end of a statement is a good place to stop: after a miss, all of a region runs again.
        let worth = if route == Route::Subscript("__setitem__") { Worth::Ends } else { Worth::Gains };
        inst.used_values().all(|value| self.shapes.contains_key(&value)).then_some((shape, worth))
    }

    fn admit_call(&mut self, context: &Context, inst: &Inst) -> Option<(Shape, Worth)> {
        use Meaning::*;
        let (builtin, arguments) = context.body.spellings.call(inst)?;
        if inst.is(PythonOp::CallMethod) && self.shape(inst.operands[0]).is_none() {
            return None;
        }
        let shape = match builtin.meaning {
            Length | CharacterCode => Shape::Number,
            IsInstance => Shape::Truth,
            TypeOf => Shape::Object,
            Range | Append | Get => return None,
            // These convert strs as often as numbers.
            ToInt | ToFloat if !context.guess(arguments[0]).is_numeric() && !context.body.is_numeric_code => {
                return None;
            }
            _ => return self.numbers(context, arguments).then_some((Shape::Number, Worth::Gains)),
        };
        let shapes = || arguments.iter().map(|&argument| self.shape(argument));
        let worth = if shapes().any(|shape| shape.is_none()) { Worth::Ends } else { Worth::Gains };
        let is_fit = |shape| {
            matches!(shape, Some(Shape::Object | Shape::Any) | None)
                || (shape == Some(Shape::Display) && builtin.meaning == IsInstance)
        };
        shapes().all(is_fit).then_some((shape, worth))
    }
}
