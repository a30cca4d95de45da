//! Turns nests of loops that compute with numbers, arrays and lists into *typed nests*: machine functions in which
//! nothing is boxed, counted or framed, not even in the functions that they call.
//!
//! A nest runs no unknown code, so nothing can see that the frame is out of date. Each statement takes effect only once
//! all of its guards have held. One that misses leaves the nest, and the generic code runs that statement, with any
//! warning or exception. It hands over again at the next header of a loop.

mod arrays;
mod assumptions;
mod calls;
mod complex;
mod counters;
mod dtypes;
mod effects;
mod entering;
mod evidence;
mod floats;
mod flow;
mod functions;
mod homes;
mod host;
mod instructions;
mod integers;
mod leaving;
mod library;
mod loops;
mod nest;
mod numbers;
mod objects;
mod operators;
mod outline;
mod recursion;
mod selects;
mod translator;
mod types;
mod ufuncs;
mod values;
mod versions;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{
    Array, Block, Builder, CodeId, Data, Element, EntityRef, Extern, Function, Module, Name, Operand, PythonOp, heat,
};

use rustc_hash::FxHashMap;

use self::assumptions::{Assumptions, Solution};
use self::dtypes::Guess;
use self::evidence::Evidence;
use self::nest::Nest;
use self::outline::Outline;
use self::versions::{Refusal, Version};
use super::survey::{Body, Survey};
use crate::{Profile, Remark};

/// What all the nests of a module share. Each part is worked out when it is first needed.
pub struct Study<'a> {
    survey: &'a Survey<'a>,
    evidence: Evidence<'a>,
    solutions: RefCell<FxHashMap<Guess, Rc<Solution>>>,
    outlines: Vec<OnceCell<Outline>>,
    /// Its code must be kept small.
    is_large: bool,
}

/// What has become of one function's loops.
#[derive(Default)]
pub struct Report {
    pub functions: Vec<Function>,
    /// The blocks that a nest stands for.
    pub covered: Vec<Block>,
    pub remarks: Vec<Remark>,
}

impl<'a> Study<'a> {
    pub fn of(survey: &'a Survey<'a>, profile: &Profile) -> Self {
        let outlines = survey.module.codes.keys().map(|_| OnceCell::new()).collect();
        Self {
            survey,
            evidence: Evidence::of(survey, profile),
            solutions: Default::default(),
            outlines,
            is_large: heat::outgrows_cache(survey.module),
        }
    }

    fn assumptions(&self, guess: &Guess) -> Assumptions<'_> {
        let mut solutions = self.solutions.borrow_mut();
        let solution = solutions.entry(guess.clone()).or_insert_with(|| Assumptions::solve(&self.evidence, guess));
        Assumptions::of(&self.evidence, guess, solution.clone())
    }

    /// Each guess is solved for the whole module, so their number shrinks as that grows.
    fn may_guess(&self) -> bool {
        self.solutions.borrow().len() * self.evidence.constraints.len() < 1_000_000
    }

    fn outline(&self, code: CodeId) -> &Outline {
        self.outlines[code.index()].get_or_init(|| Outline::of(self.survey, &self.evidence, self.survey.body(code)))
    }
}

/// `builder` has the function as the traces have left it, in which each block of the source still starts where it did.
pub fn add_nests<'a>(study: &'a Study<'a>, body: &'a Body<'a>, builder: &mut Builder) -> Report {
    let mut report = Report::default();
    if !body.code.is_function() {
        return report;
    }
    let (outline, liveness) = (study.outline(body.id), OnceCell::new());
    let liveness = || liveness.get_or_init(|| Liveness::of(body.function));
    let mut pending = outline.forest.outermost();
    pending.reverse();
    while let Some(natural) = pending.pop() {
        let name = Name::from(&format!("{}_nest{natural}", body.function.name));
        let nest = Nest::of_loop(body, outline, liveness(), natural).map_err(|obstacle| (None, obstacle));
        let translated = nest.and_then(|nest| Ok((versions::versions(study, &nest, name)?, nest)));
        let header = outline.forest.header(natural);
        report.remarks.extend(explain(body, header, translated.as_ref().map(|(versions, _)| &versions[..])));
        match translated {
            Ok((versions, nest)) => {
                let (functions, targets) = versions::assemble(&nest, name, versions);
                host::enter_at_headers(study.survey, builder, &nest, name, &targets);
                report.functions.extend(functions);
                report.covered.extend(nest.blocks);
            }
            Err(_) => pending.extend(outline.forest.loops[natural].children.iter().rev()),
        }
    }
    if is_recursive(study, body) {
        let (nest, name) =
            (Nest::of_calls(body, outline, liveness()), Name::from(&format!("{}_calls", body.function.name)));
        if let Ok(versions) = versions::versions(study, &nest, name) {
            report.functions.extend(versions::assemble(&nest, name, versions).0);
            host::enter_at_call(study.survey, builder, &nest, name);
            let message = format!("`{}` calls itself with nothing boxed, and with no frame", body.code.name);
            report.remarks.push(Remark { line: body.code.first_line, column: 0, message });
        }
    }
    report
}

fn is_recursive(study: &Study, body: &Body) -> bool {
    let calls_itself = |inst: &pyrolith_ir::Inst| {
        let structure = study.evidence.node(body.id, inst.operands[0]).map(|node| study.evidence.structure(node));
        structure.is_some_and(|it| it.code == Some(body.id))
            || inst.is(PythonOp::CallMethod) && body.spellings.name(inst.operands[0]) == Some(&body.code.name)
    };
    let mut calls = body.function.insts().filter(|inst| inst.is(PythonOp::Call) || inst.is(PythonOp::CallMethod));
    !body.code.is_resumable() && calls.any(calls_itself)
}

fn explain(body: &Body, header: Block, outcome: Result<&[Version], &Refusal>) -> Vec<Remark> {
    let insts = body.function.blocks.values().skip(header.index()).flat_map(|data| &data.insts);
    let Some(own) = insts.filter_map(|inst| inst.position).next() else { return Vec::new() };
    let remark = |position, message| {
        let place: pyrolith_ir::SourceRange = body.code.positions[position];
        Remark { line: place.line, column: place.column, message }
    };
    match outcome {
        Ok(versions) => {
            let mut premises: Vec<_> = versions.iter().map(|version| version.description.as_str()).collect();
            premises.dedup();
            let gaps = versions[0].gaps.iter().map(|&(position, obstacle)| {
                remark(position.unwrap_or(own), format!("the typed loop is left for this statement, since {obstacle}"))
            });
            [remark(own, format!("this loop is typed, for {}", premises.join("; for ")))]
                .into_iter()
                .chain(gaps)
                .collect()
        }
        Err(&(Some(position), obstacle)) => {
            vec![remark(
                own,
                format!("this loop is not typed, because of line {}: {obstacle}", body.code.positions[position].line),
            )]
        }
        Err((None, obstacle)) => vec![remark(own, format!("this loop is not typed, since {obstacle}"))],
    }
}

/// Adds the functions of nests to a module, with the symbols that they name.
pub fn install(module: &mut Module, functions: Vec<Function>) {
    for inst in functions.iter().flat_map(Function::insts) {
        if let Some(callee) = inst.op.runtime_callee() {
            module.runtime_call(callee);
        }
        for operand in &inst.operands {
            let &Operand::Address(symbol, _) = operand else { continue };
            if symbol.ends_with("_choice") {
                module.data.insert(symbol, Data::Zeroed(Array { element: Element::Aligned(8), count: 1 }));
            } else if module.data.contains_key(&symbol) {
            } else if let Some(bytes) = numbers::table(&symbol) {
                module.data.insert(symbol, Data::Bytes(bytes));
            } else {
                module.externs.insert(symbol, Extern { signature: None, is_hidden: false });
            }
        }
    }
    module.functions.extend(functions);
}
