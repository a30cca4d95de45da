//! Calls the body of one of the module's functions by its address, with the arguments bound at compile time. The callee
//! is guessed from how the call is spelled, and a guard compares the callable's code with it.

use pyrolith_ir::{
    Block, Builder, Code, CodeId, Condition, Entry, Function, Inst, Module, Op, Operand, PythonOp, Type, cfg, heat,
};

use crate::builtins::{Spellings, is_common_method, keywords};
use crate::definitions::{Definitions, Wrapper};
use crate::shortcuts::python;

const MOST_CALLEES: usize = 3;

struct Target {
    code: CodeId,
    /// For a method call, whether the receiver is the first argument.
    takes_receiver: Option<bool>,
    /// For each parameter.
    sources: Vec<Source>,
}

#[derive(Clone, Copy)]
enum Source {
    Argument(Operand),
    /// Counted from the last, which is 1.
    Default(usize),
}

struct Guesser<'a> {
    module: &'a Module,
    definitions: &'a Definitions<'a>,
    spellings: &'a Spellings<'a>,
    caller: CodeId,
}

pub fn call_directly(module: &mut Module) {
    let spellings: Vec<_> = module.functions.iter().map(|it| Spellings::of(it, &module.constants)).collect();
    let definitions = Definitions::of(module, &spellings);
    let rewrite = |(function, spellings): (&Function, _)| {
        let caller = function.code.expect("a body has a code");
        Guesser { module, definitions: &definitions, spellings, caller }.rewrite(function)
    };
    let rewritten: Vec<_> = module.functions.iter().zip(&spellings).map(rewrite).collect();
    for (function, new) in module.functions.iter_mut().zip(rewritten) {
        new.into_iter().for_each(|new| *function = new);
    }
}

impl Guesser<'_> {
    fn rewrite(&self, function: &Function) -> Option<Function> {
        let hot = heat::hot_blocks(function);
        let mut builder = None;
        for (block, data) in function.blocks.iter().filter(|&(block, _)| hot[block]) {
            let callees: Vec<_> = data.insts.iter().map(|inst| self.callees(inst).unwrap_or_default()).collect();
            if callees.iter().all(Vec::is_empty) {
                continue;
            }
            let builder = builder.get_or_insert_with(|| Builder::new(function.clone()));
            builder.function.blocks[block].insts.clear();
            builder.block = block;
            for (inst, callees) in data.insts.iter().zip(callees) {
                if callees.is_empty() { builder.append(inst.clone()) } else { dispatch(builder, inst, &callees) }
            }
            builder.terminate(data.terminator.clone());
        }
        let mut function = builder?.function;
        cfg::simplify(&mut function);
        Some(function)
    }

    fn callees(&self, inst: &Inst) -> Option<Vec<Target>> {
        use PythonOp::*;
        let op = inst.python_op().filter(|op| matches!(op, Call | CallKeywords | CallMethod | CallMethodKeywords))?;
        let name = self.spellings.name(inst.operands[0]).filter(|_| !self.module.codes[self.caller].has_c_code)?;
        let guesses = match op {
            Call | CallKeywords => vec![(self.definitions.function(name)?, None)],
            _ => self.methods(self.spellings.definer(inst.operands[0])?, name)?,
        };
        let keywords = keywords(&self.module.constants, inst);
        let first = if matches!(op, CallKeywords | CallMethodKeywords) { 2 } else { 1 };
        let callee = |(code, takes_receiver): (CodeId, Option<bool>)| {
            let arguments = &inst.operands[first + usize::from(takes_receiver == Some(false))..];
            Some(Target { code, takes_receiver, sources: bind(&self.module.codes[code], arguments, &keywords)? })
        };
        // A callee that is left out would be reached by way of cold code.
        (guesses.len() <= MOST_CALLEES).then(|| guesses.into_iter().map(callee).collect())?
    }

    fn methods(&self, lookup: &Inst, name: &str) -> Option<Vec<(CodeId, Option<bool>)>> {
        let definitions = self.definitions;
        let class = self.spellings.name(lookup.operands[0]).and_then(|name| definitions.class(name));
        let is_on_self = self
            .spellings
            .definer(lookup.operands[0])
            .is_some_and(|read| read.is(PythonOp::LocalGet) && read.operands[1] == Operand::Int(0));
        let members = match (class, definitions.owner(self.caller)) {
            (_, owner) if lookup.is(PythonOp::GetSuperMethod) => vec![definitions.inherited_member(owner?, name)?],
            (Some(class), _) => vec![definitions.member(class, name)?],
            (None, Some(owner)) if is_on_self => definitions.members(definitions.family(owner), name),
            _ if is_common_method(name) => return None,
            _ => definitions.namesakes(name).to_vec(),
        };
        let takes_receiver = |wrapper| match wrapper {
            Wrapper::Plain => Some(class.is_none()),
            Wrapper::ClassMethod => Some(true),
            Wrapper::StaticMethod => Some(false),
            Wrapper::Property | Wrapper::Unknown => None,
        };
        members.into_iter().map(|member| Some((member.code, Some(takes_receiver(member.wrapper)?)))).collect()
    }
}

/// The last of the arguments go by the keywords.
fn bind(code: &Code, arguments: &[Operand], keywords: &[&str]) -> Option<Vec<Source>> {
    let (positional, named) = arguments.split_at(arguments.len().checked_sub(keywords.len())?);
    let (count, total) = (code.argument_count as usize, (code.argument_count + code.keyword_only_count) as usize);
    let is_plain = code.entry == Entry::default() && code.is_function() && code.parameter_count() as usize == total;
    (is_plain && positional.len() <= count).then_some(())?;
    let mut bound: Vec<_> = (0..total).map(|index| positional.get(index).copied()).collect();
    for (&keyword, &argument) in keywords.iter().zip(named) {
        let index = (code.positional_only_count as usize..total).find(|&at| code.variables[at].name == keyword)?;
        bound[index].replace(argument).is_none().then_some(())?;
    }
    let source = |(index, argument): (usize, Option<Operand>)| {
        argument.map(Source::Argument).or_else(|| (index < count).then(|| Source::Default(count - index)))
    };
    bound.into_iter().enumerate().map(source).collect()
}

fn dispatch(builder: &mut Builder, inst: &Inst, callees: &[Target]) {
    let (generic, done) = (builder.new_cold_block(), builder.new_block());
    builder.function.blocks[done].parameters.push(inst.results[0]);
    builder.position = inst.position;
    let code = python(builder, PythonOp::PeekCode, &inst.operands[..1], Some(generic)).expect("it has a result");
    python(builder, PythonOp::GuardStack, &[], Some(generic));
    for (index, callee) in callees.iter().enumerate() {
        let next = if index + 1 == callees.len() { generic } else { builder.new_block() };
        let number = Operand::Int(callee.code.as_u32().into());
        let wanted = python(builder, PythonOp::CodeAt, &[number], None).expect("it has a result");
        let is_wanted = builder.compute(Op::Compare(Condition::Equal, Type::Ptr), &[code, wanted]);
        if next == generic {
            python(builder, PythonOp::Guard, &[is_wanted], Some(generic));
        } else {
            let chosen = builder.new_block();
            builder.branch(is_wanted, chosen, next);
            builder.block = chosen;
        }
        let result = call(builder, inst, callee, generic);
        builder.jump(done, &[result]);
        builder.block = next;
    }
    let result = builder.new_value(Type::Owned);
    builder.append(Inst { results: [result][..].into(), ..inst.clone() });
    builder.jump(done, &[result.into()]);
    builder.block = done;
}

fn call(builder: &mut Builder, inst: &Inst, callee: &Target, miss: Block) -> Operand {
    use PythonOp::*;
    let callable = inst.operands[0];
    let receiver = || inst.operands[if inst.is(CallMethodKeywords) { 2 } else { 1 }];
    if let Some(takes_receiver) = callee.takes_receiver {
        python(builder, GuardReceiver, &[receiver(), Operand::Int(takes_receiver.into())], Some(miss));
    }
    let peek = |&source| match source {
        Source::Argument(argument) => Some(argument),
        Source::Default(from_end) => {
            python(builder, PeekDefault, &[callable, Operand::Int(from_end as i64)], Some(miss))
        }
    };
    let lent: Vec<_> = callee.sources.iter().filter_map(peek).collect();
    let mut operands = vec![Operand::Int(callee.code.as_u32().into()), callable];
    for (source, object) in callee.sources.iter().zip(lent) {
        let is_default = matches!(source, Source::Default(_));
        operands.extend(if is_default { python(builder, Retain, &[object], None) } else { Some(object) });
    }
    if callee.takes_receiver == Some(false) {
        python(builder, Release, &[receiver()], None);
    }
    python(builder, CallBody, &operands, inst.on_error).expect("it has a result")
}
