//! Gives a small function a way to return before it has pushed its frame.

use pyrolith_ir::{BlockData, Builder, CodeId, Function, Inst, Op, Operand, PythonOp, Terminator};

use super::survey::{Body, Survey};
use super::terms::{Activation, Form, Kind, Path};
use super::trace::{Misses, Tracer};
use super::versions;

impl Survey<'_> {
    /// Whether a trace gets through a function, with nothing known of its arguments.
    pub fn is_traceable(&self, code: CodeId) -> bool {
        let body = self.body(code);
        let Some(leaf) = body.leaf.as_ref().filter(|_| !body.is_expression) else { return false };
        leaf.is_traceable.get().unwrap_or_else(|| {
            // This is also the answer for a recursive call.
            leaf.is_traceable.set(Some(false));
            let mut scratch = Builder::new(Function::new(body.function.name, body.function.purpose, None));
            let misses = Misses::to(Function::ENTRY);
            let is_traceable = [Kind::Int, Kind::Float]
                .into_iter()
                .any(|kind| trace(self, body, &mut scratch, kind, misses).is_some());
            leaf.is_traceable.set(Some(is_traceable));
            is_traceable
        })
    }
}

pub fn add_entry(survey: &Survey, body: &Body, builder: &mut Builder) {
    if body.is_initializer() || !survey.is_traceable(body.id) {
        return;
    }
    let framed = builder.new_block();
    let kinds = survey.kinds(body, body.function.insts());
    let attempt = |builder: &mut Builder, kind, misses| trace(survey, body, builder, kind, misses);
    let Some((first, _)) = versions(builder, kinds, framed, attempt) else { return };
    let entry = BlockData { terminator: Terminator::Jump(first.into()), ..BlockData::default() };
    builder.function.blocks[framed] = std::mem::replace(&mut builder.function.blocks[Function::ENTRY], entry);
}

fn trace(survey: &Survey, body: &Body, out: &mut Builder, kind: Kind, misses: Misses) -> Option<Vec<()>> {
    let end_call = Inst::new(Op::Python(PythonOp::EndCall), &[], &[]);
    let failed =
        BlockData { insts: vec![end_call.clone()], terminator: Terminator::Fail, is_cold: true, ..Default::default() };
    let on_error = Some(out.function.blocks.push(failed));
    let path = Path::new(out.block, Activation::of_host(body.id, Default::default()));
    let mut tracer = Tracer::new(survey, out, path, kind, misses);
    tracer.on_error = on_error;
    let function = tracer.compute(Op::Python(PythonOp::Callee), &[]);
    let argument = |index: u32| {
        let object = tracer.compute(Op::Python(PythonOp::Argument), &[Operand::Int(index.into())]);
        match survey.definitions.owner(body.id).filter(|_| index == 0 && body.is_initializer()) {
            Some(class) => tracer.new_instance(object, class),
            None => tracer.new_term(Form::Object(object)),
        }
    };
    let arguments = (0..body.code.argument_count).map(argument).collect();
    let returns = tracer.enter(body.id, function, arguments).filter(|returns| !returns.is_empty())?;
    for arrival in returns {
        tracer.path = arrival.path;
        let result = tracer.commit(&[arrival.terms[0]?])?[0];
        tracer.emit(end_call.op, &[], None);
        tracer.terminate(Terminator::Return(Some(result)));
    }
    Some(Vec::new())
}
