//! Calls of the module's own functions, which are inlined with their loops and their stores.

use pyrolith_ir::{CodeId, Function, Inst, Operand, PythonOp, Type};

use super::flow::Activation;
use super::homes::Holder;
use super::translator::{Context, Fact, NO, Outcome, Translator};
use super::values::Item;
use crate::builtins::keywords;
use crate::definitions::Wrapper;
use crate::speculate::targets::Route;

/// How many calls may be inlined within each other.
pub const DEEPEST: usize = 5;
const LARGEST_CALLEE: usize = 1200;

#[derive(Clone, Copy)]
pub struct Callee {
    pub code: CodeId,
    route: Route,
}

impl<'t> Translator<'t> {
    /// The function that an instruction is taken to call.
    pub fn callee(&mut self, inst: &Inst) -> Option<Callee> {
        let body = self.activation.body;
        let receiver = crate::speculate::targets::receiver(body, inst).and_then(Operand::as_value);
        if receiver.is_some_and(|value| !matches!(self.activation.values.get(&value), Some(Item::Object(_)))) {
            return None;
        }
        let Some(invocation) = self.study.survey.likely_callees(body, inst, None) else {
            let callable =
                inst.operands.first().filter(|_| inst.is(PythonOp::Call) || inst.is(PythonOp::CallKeywords))?;
            let code = self.study.evidence.structure(self.node(*callable).ok()?).code?;
            return Some(Callee { code, route: Route::Function });
        };
        self.tally.rivals = self.tally.rivals.max(invocation.candidates.len());
        let code = *invocation.candidates.get(self.choice).or(invocation.candidates.last())?;
        Some(Callee { code, route: invocation.route })
    }

    /// Gives the function, whether it is fixed, and all of its arguments.
    fn find_function(&mut self, inst: &Inst, route: Route) -> Outcome<((Operand, bool), Vec<Item>)> {
        use PythonOp::*;
        let skipped = if inst.is(CallKeywords) || inst.is(CallMethodKeywords) { 2 } else { 1 };
        let first = self.item(inst.operands[0])?;
        let (receiver, name) = match (route, &first) {
            (Route::Function, _) | (Route::OnClass(Wrapper::Plain | Wrapper::StaticMethod), _) => {
                let own = skipped + usize::from(route != Route::Function);
                return Ok((self.callable(first)?, self.items(&inst.operands[own..])?));
            }
            (Route::Method, Item::Method(receiver, name)) => (receiver.as_ref().clone(), *name),
            (Route::Property, _) => (first, inst.operands[1]),
            (Route::Subscript(name), _) => (first, self.study.survey.name(name)),
            _ => return Err("it makes an instance, or calls a class's operator"),
        };
        let Item::Object(object) = receiver else { return Err("it calls a method that is not known") };
        let is_fixed = self.is_steady(object);
        let (function, rest) = match route {
            Route::Method => (self.find(is_fixed, PeekMethod, &[object.address, name]), &inst.operands[skipped + 1..]),
            _ => {
                let ty = self.find(is_fixed, PeekType, &[object.address]);
                let member = self.find(is_fixed, PeekMember, &[ty, name]);
                match route {
                    Route::Property => (
                        self.find(is_fixed, PeekWrapped, &[member, Operand::Known("builtins.property".into())]),
                        &[][..],
                    ),
                    _ => (member, &inst.operands[1..]),
                }
            }
        };
        Ok(((function, is_fixed), [vec![receiver], self.items(rest)?].concat()))
    }

    pub fn invoke(&mut self, inst: &Inst, Callee { code, route }: Callee) -> Outcome<Item> {
        self.check_callee(code)?;
        let (function, arguments) = self.find_function(inst, route)?;
        self.guard_code(function, code);
        let names = keywords(&self.study.survey.module.constants, inst);
        let arguments = self.bind(code, function, arguments, &names)?;
        if self.activation.stack.contains(&code) {
            self.learn(Fact::Recurs(code));
        }
        if self.knows(Fact::Recurs(code)) {
            return self.call_subroutine(code, function, arguments);
        } else if self.activation.stack.len() >= DEEPEST {
            return Err("its calls are nested too deeply");
        }
        let context = self.context(self.activation.context, std::ptr::from_ref(inst).addr());
        let stack = [&self.activation.stack[..], &[code]].concat();
        self.run_callee(Activation { stack, function: Some(function), ..self.activation_of(code, context) }, arguments)
    }

    pub fn context(&mut self, outer: Context, site: usize) -> Context {
        self.lessons.contexts.insert_full((outer, site)).0 + 1
    }

    pub fn activation_of(&self, code: CodeId, context: Context) -> Activation<'t> {
        Activation::new(self.study.survey.body(code), self.study.outline(code), context)
    }

    pub fn check_callee(&self, code: CodeId) -> Outcome<()> {
        let body = self.study.survey.body(code);
        let obstacles = [
            (!body.code.is_function() || body.code.is_resumable() || body.code.has_c_code, "it calls a generator"),
            (
                body.code.parameter_count() != body.code.argument_count,
                "it calls a function with starred or keyword-only parameters",
            ),
            (
                body.code.variables.iter().any(|it| it.is_cell),
                "it calls a function whose variables an inner function uses",
            ),
            (body.function.insts().count() > LARGEST_CALLEE, "it calls a function that is too large"),
        ];
        obstacles.into_iter().find(|&(applies, _)| applies).map_or(Ok(()), |(_, obstacle)| Err(obstacle))
    }

    /// The function must have that code, and the globals of the host.
    pub fn guard_code(&mut self, (function, is_fixed): (Operand, bool), code: CodeId) {
        let found = self.find(is_fixed, PythonOp::PeekCode, &[function]);
        let wanted = self.find(true, PythonOp::CodeAt, &[Operand::Int(code.as_u32().into())]);
        self.require_same(is_fixed, found, wanted);
        for (own, hosts) in [
            ("PyFunctionObject.func_globals", "PylFrame.f_globals"),
            ("PyFunctionObject.func_builtins", "PylFrame.f_builtins"),
        ] {
            let (own, hosts) = (self.read_field(is_fixed, own, function), self.read_field(true, hosts, self.frame));
            self.require_same(is_fixed, own, hosts);
        }
    }

    pub fn read_field(&mut self, is_fixed: bool, field: &str, address: Operand) -> Operand {
        let access = pyrolith_ir::Access { ty: Type::Ptr, field: Some(field.into()), is_volatile: false };
        self.look_up(is_fixed, pyrolith_ir::Op::Load(access), &[address]).expect("a load has a result")
    }

    /// Gives an item for each parameter. The last of the arguments go by the names.
    fn bind(
        &mut self,
        id: CodeId,
        (function, is_fixed): (Operand, bool),
        mut arguments: Vec<Item>,
        names: &[&str],
    ) -> Outcome<Vec<Item>> {
        const UNFIT: &str = "the arguments of a call do not fit its function";
        let (code, named) = (&self.study.survey.module.codes[id], arguments.split_off(arguments.len() - names.len()));
        let count = code.argument_count as usize;
        let mut bound: Vec<Option<Item>> =
            (arguments.len() <= count).then_some(arguments).ok_or(UNFIT)?.into_iter().map(Some).collect();
        bound.resize(count, None);
        for (&name, argument) in names.iter().zip(named) {
            let index = (code.positional_only_count as usize..count)
                .find(|&at| code.variables[at].name == name)
                .ok_or(UNFIT)?;
            bound[index].replace(argument).map_or(Ok(()), |_| Err(UNFIT))?;
        }
        let or_default = |(index, argument): (usize, Option<Item>)| match argument {
            Some(argument) => Ok(self.settled(argument)),
            None => {
                let default =
                    self.find(is_fixed, PythonOp::PeekDefault, &[function, Operand::Int((count - index) as i64)]);
                self.found(default, is_fixed, self.study.evidence.variable(id, index).ok_or(UNFIT)?)
            }
        };
        bound.into_iter().enumerate().map(or_default).collect()
    }

    /// Walks a function, and goes on where it returns.
    pub fn run_callee(&mut self, activation: Activation<'t>, arguments: Vec<Item>) -> Outcome<Item> {
        let (function, context) = (activation.body.function, activation.context);
        let (outer, entry) = (std::mem::replace(&mut self.activation, activation), self.state.clone());
        let earlier = std::mem::take(&mut self.journaled);
        let bound = self.bind_variables(arguments);
        if bound.is_ok() {
            self.start_at(Function::ENTRY);
            self.walk(function.blocks.keys());
        }
        let inner = std::mem::replace(&mut self.activation, outer);
        // A loop that never goes round would make the call miss every time.
        for &header in inner.headers.keys().filter(|&&header| !inner.goes_round(header)) {
            let cause = self.cause_in(context);
            if !self.lessons.skipped.contains_key(&(context, header)) && self.obstacles.is_empty() {
                self.obstacles.insert((context, header), (self.out.position, cause));
            }
        }
        let result =
            self.join(inner.returns, &[(context, Holder::Result)], false).and_then(|mut results| results.pop());
        // What a loop in it has journaled does not show on the way that leaves the loop.
        (self.state.journal, self.journaled) = (self.state.journal.max(self.journaled), self.journaled.max(earlier));
        if result.is_none() {
            (self.out.block, self.state) = (self.out.new_cold_block(), entry);
        }
        bound.and(result.ok_or_else(|| self.cause_in(context)))
    }

    /// The first obstacle of a function that is more than a `raise`.
    fn cause_in(&self, context: Context) -> &'static str {
        let own = self.lessons.skipped.iter().chain(&self.obstacles).filter(|&(&(other, _), _)| other == context);
        own.map(|(_, &(_, obstacle))| obstacle)
            .find(|&obstacle| obstacle != super::flow::RARE)
            .unwrap_or("it calls a function that never returns")
    }

    fn bind_variables(&mut self, arguments: Vec<Item>) -> Outcome<()> {
        let function = self.activation.body.function;
        let mentions = |op, variable: usize| {
            function.insts().any(|inst| inst.is(op) && inst.operands[1] == Operand::Int(variable as i64))
        };
        for variable in (arguments.len()..self.activation.body.code.variables.len())
            .filter(|&it| mentions(PythonOp::LocalCheck, it))
        {
            self.set_word(self.home(Holder::IsAssigned(variable)), NO);
        }
        for (variable, argument) in arguments.into_iter().enumerate() {
            let is_assigned = mentions(PythonOp::LocalSet, variable);
            if is_assigned {
                self.hold(self.home(Holder::Variable(variable)), argument.clone())?;
            }
            self.activation.arguments.push((!is_assigned).then_some(argument));
        }
        Ok(())
    }
}
