//! Says what stayed boxed or generic, and why.

use pyrolith_ir::{Block, CodeId, Inst, Position, PythonOp, cfg, heat};
use rustc_hash::FxHashSet;

use super::fast_loop::Obstacle;
use super::loops::Loop;
use super::survey::{Body, Survey, obstacle};
use crate::Remark;
use crate::definitions::made_code;

/// What was done to one function.
#[derive(Default)]
pub struct Outcome<'a> {
    /// The instructions that a trace stands for.
    pub traced: Vec<&'a Inst>,
    /// The blocks of typed nests, of which those say what there is to say.
    pub typed: Vec<Block>,
    pub loops: Vec<(Loop, Result<Vec<usize>, Obstacle>)>,
}

pub fn explain(survey: &Survey, body: &Body, outcome: &Outcome) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut remark = |position: Option<Position>, message: String| {
        let place = position.map(|position| body.code.positions[position]);
        let (line, column) = place.map_or((body.code.first_line, 0), |place| (place.line, place.column));
        remarks.push(Remark { line, column, message });
    };
    let (hot, in_loop) = (heat::hot_blocks(body.function), cfg::blocks_in_loops(body.function));
    let blocks = || body.function.blocks.iter().filter(|(block, data)| !data.is_cold && !outcome.typed.contains(block));
    if body.code.is_function() && blocks().any(|(block, _)| !hot[block]) {
        let part = if blocks().any(|(block, _)| !hot[block] && in_loop[block]) {
            "its later loops stay"
        } else {
            "what is outside its loops stays"
        };
        remark(None, format!("`{}` is large, so {part} generic unless a profile finds it hot", body.code.name));
    }
    for (source, result) in outcome.loops.iter().filter(|(source, _)| !outcome.typed.contains(&source.header())) {
        let position = source.insts(body.function).find_map(|inst| inst.position);
        remark(position, explain_loop(body, source, result));
    }
    let traced: FxHashSet<*const Inst> = outcome.traced.iter().map(|&inst| std::ptr::from_ref(inst)).collect();
    let has_entry = !body.is_initializer() && survey.is_traceable(body.id);
    for inst in
        blocks().filter(|&(block, _)| hot[block] && !has_entry && !body.is_expression).flat_map(|(_, data)| &data.insts)
    {
        if let Some(message) = explain_inst(survey, body, inst).filter(|_| !traced.contains(&std::ptr::from_ref(inst)))
        {
            remark(inst.position, message);
        }
    }
    remarks
}

fn explain_loop(body: &Body, source: &Loop, result: &Result<Vec<usize>, Obstacle>) -> String {
    let names = |variables: &[usize]| {
        variables.iter().map(|&it| format!("`{}`", body.code.variables[it].name)).collect::<Vec<_>>().join(", ")
    };
    match result {
        Ok(carried) => {
            let stores = source.insts(body.function).filter(|inst| inst.is(PythonOp::LocalSet));
            let mut boxed: Vec<usize> = stores.filter_map(|inst| Some(inst.operands[1].as_int()? as usize)).collect();
            boxed.retain(|variable| !carried.contains(variable));
            boxed.sort_unstable();
            boxed.dedup();
            let rest = if boxed.is_empty() {
                String::new()
            } else {
                format!("; what it does not compute stays boxed: {}", names(&boxed))
            };
            format!("this loop keeps {} unboxed{rest}", names(carried))
        }
        Err(Obstacle::NoNumbers) => {
            "this loop has no fast version, since it computes no number into a local variable".into()
        }
        Err(Obstacle::Size) => "this loop has no fast version, since it has too many paths or variables".into(),
        Err(Obstacle::Operation(position)) => {
            let line = body.code.positions[*position].line;
            format!("this loop's variables stay boxed, since line {line} may run any code")
        }
    }
}

fn explain_inst(survey: &Survey, body: &Body, inst: &Inst) -> Option<String> {
    use PythonOp::*;
    match inst.python_op()? {
        Binary | Compare | TestCompare => {
            let is_other = inst.operands[1..].iter().any(|&operand| !survey.guess(body, operand).may_be_numeric());
            let cause = if is_other { "an operand is taken for no number" } else { "nothing says that its operands are numbers" };
            Some(format!("this operator stays generic, since {cause}"))
        }
        MakeFunction if survey.body(made_code(inst)?).code.name == "<genexpr>" => Some(
            "this generator is made, since it is not the whole argument of a known builtin, or its items may run any code".into(),
        ),
        Call | CallMethod | CallKeywords | CallMethodKeywords => {
            let name = body.spellings.name(inst.operands[0])?;
            let definitions = &survey.definitions;
            let callees: Vec<CodeId> = match definitions.class(name) {
                _ if inst.is(CallMethod) || inst.is(CallMethodKeywords) => definitions.namesakes(name).iter().map(|it| it.code).collect(),
                Some(class) => vec![definitions.member(class, "__init__")?.code],
                None => vec![definitions.function(name)?],
            };
            let cause = match callees.iter().find(|&&callee| !survey.is_traceable(callee)).map(|&it| survey.body(it)) {
                Some(callee) if let Some(cause) = obstacle(callee.function, callee.code) => cause,
                Some(callee) if callee.leaf.is_none() => "it has a loop, is large or only raises",
                Some(_) => "it is recursive, or may run any code",
                None if callees.is_empty() => return None,
                None => "its receiver or an argument is not known well enough",
            };
            Some(format!("`{name}` is called and not inlined, since {cause}"))
        }
        _ => None,
    }
}
