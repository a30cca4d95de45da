//! What became of each source line: the generic work that is left in it, the remarks, its IR and its machine code.

mod page;

use std::path::Path;

use pyrolith_backends as backends;
use pyrolith_frontend::Checked;
use pyrolith_ir::{Function, Module, PythonOp, SecondaryMap, cfg};

use crate::pipeline::Pipeline;
use crate::{Backend, Compiler, Error, Options, Output};

#[derive(Clone, Default)]
struct Line {
    /// The names of the generic operations that run where every guess holds.
    generic: Vec<&'static str>,
    /// Whether one of them is in a loop.
    is_repeated: bool,
    remarks: Vec<String>,
    ir: Vec<String>,
    machine_code: Vec<String>,
}

/// Counted from 1. What belongs to no line of the source is dropped.
struct Lines(Vec<Line>);

impl Lines {
    fn at(&mut self, number: u32) -> Option<&mut Line> {
        self.0.get_mut((number as usize).checked_sub(1)?)
    }
}

impl Compiler {
    /// Gives one self-contained HTML page, which shows what stayed slow in each line of the source, and why.
    pub fn annotate(&self, source: &Path) -> Result<Output<String>, Error> {
        let unit = self.unit(source)?;
        self.with_pipeline(&unit, |pipeline| {
            let (checked, warnings) = pipeline.check(None)?;
            let mut lines = Lines(vec![Line::default(); pipeline.source.text().lines().count()]);
            let layout = Some(&self.runtime()?.layout);
            for remark in pipeline.remarks(&checked, layout)? {
                lines.at(remark.line).into_iter().for_each(|line| line.remarks.push(remark.message.clone()));
            }
            let module = pipeline.optimize(&checked)?;
            module.functions.iter().for_each(|function| add_function(&mut lines, &module, function));
            let code_title = self.add_machine_code(&mut lines, pipeline, &checked)?;
            Ok(Output { value: page::write(&unit.name, pipeline.source.text(), &lines.0, code_title), warnings })
        })
    }

    /// Gives what the code is called. Cranelift's assembly names no lines, so its IR stands in.
    fn add_machine_code(
        &self,
        lines: &mut Lines,
        pipeline: &Pipeline,
        checked: &Checked,
    ) -> Result<&'static str, Error> {
        let pipeline = &Pipeline { options: &Options { debug_info: true, ..pipeline.options.clone() }, ..*pipeline };
        let is_llvm = Backend::Llvm.is_available() && self.options.backend != Backend::Cranelift;
        let (backend, format) = match is_llvm {
            true => (Backend::Llvm, backends::Format::Assembly),
            false => (Backend::Cranelift, backends::Format::Intermediate),
        };
        let text = self.native(pipeline, checked, backend, |backend, module, layout, options| {
            backends::emit(backend, format, module, layout, &backends::Options { debug: true, ..options.clone() })
        })?;
        let text = String::from_utf8_lossy(&text);
        for (number, instruction) in if is_llvm { placed_assembly(&text) } else { placed_clif(&text) } {
            lines.at(number).into_iter().for_each(|line| line.machine_code.push(instruction.replace('\t', " ")));
        }
        Ok(if is_llvm { "Assembly" } else { "Cranelift IR" })
    }
}

fn add_function(lines: &mut Lines, module: &Module, function: &Function) {
    let Some(code) = function.code.map(|code| &module.codes[code]) else { return };
    for (position, text) in function.placed_insts() {
        lines.at(code.positions[position].line).into_iter().for_each(|line| line.ir.push(text.clone()));
    }
    let in_loop = cfg::blocks_in_loops(function);
    let (mut pending, mut is_seen) = (vec![Function::ENTRY], SecondaryMap::<_, bool>::new());
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        if std::mem::replace(&mut is_seen[block], true) || data.is_cold {
            continue;
        }
        pending.extend(data.terminator.edges().iter().map(|edge| edge.block));
        for inst in &data.insts {
            let op = inst.python_op().filter(|&op| is_generic(op));
            if let Some((op, line)) = op.zip(inst.position.and_then(|at| lines.at(code.positions[at].line))) {
                line.generic.push(op.name());
                line.is_repeated |= in_loop[block];
            }
        }
    }
}

/// Whether it asks its operands what to do.
fn is_generic(op: PythonOp) -> bool {
    use PythonOp::*;
    let effects = op.info().effects;
    let is_upkeep =
        matches!(op, FramePush | Poll | Report | LocalSetInt | LocalSetFloat | LocalKeepInt | LocalKeepFloat);
    effects.fails && effects.runs_unknown_code && !is_upkeep && !matches!(op, AssignInt | AssignFloat | MakeInstance)
}

/// Each instruction belongs to the last `.loc FILE LINE` of its function.
fn placed_assembly(text: &str) -> Vec<(u32, &str)> {
    let (mut placed, mut number) = (Vec::new(), 0);
    for line in text.lines().filter_map(|line| line.strip_prefix('\t')) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".loc", _, found, ..] => number = found.parse().unwrap_or(0),
            [".cfi_endproc", ..] => number = 0,
            [word, ..] if !word.starts_with(['.', '#', '/']) => placed.push((number, line)),
            _ => {}
        }
    }
    placed
}

/// An instruction starts with `@` and its line in hexadecimal.
fn placed_clif(text: &str) -> Vec<(u32, &str)> {
    let marked = text.lines().filter_map(|line| line.strip_prefix('@')?.split_once(' '));
    marked.filter_map(|(number, rest)| Some((u32::from_str_radix(number, 16).ok()?, rest.trim()))).collect()
}
