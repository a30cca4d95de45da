//! Follows a call into one of the module's functions, which then needs no frame.

use pyrolith_ir::{
    Block, CodeId, Condition, Constant, Edge, Function, Inst, Op, Operand, PythonOp, SecondaryMap, Terminator, Type,
};

use super::merge::Arrival;
use super::targets::{Invocation, Route, receiver};
use super::terms::{Activation, Form, Kind, Path, Scope, Term};
use super::trace::Tracer;
use crate::builtins::{keywords, text};
use crate::definitions::Wrapper;

const DEEPEST: usize = 5;

impl<'t> Tracer<'t> {
    pub fn invocation(&self, inst: &Inst) -> Option<Invocation> {
        let body = self.body();
        let class = match receiver(body, inst).map(|receiver| (receiver, self.form(receiver))) {
            Some((_, Form::Instance { class, .. })) => Some(class),
            Some((receiver, Form::Object(_))) if self.known_kind(receiver).is_none() => None,
            Some(_) => return None,
            None => None,
        };
        self.inlines.then(|| self.survey.invocation(body, inst, class)).flatten()
    }

    pub fn invoke(&mut self, inst: &Inst, Invocation { route, candidates }: &Invocation) -> Option<Vec<Path>> {
        let is_traced = |value| self.path.activation.values.contains_key(&value);
        if !inst.used_values().all(is_traced) {
            return None;
        }
        if candidates.is_empty() {
            self.terminate(Terminator::Jump(self.misses.other.into()));
            return Some(Vec::new());
        }
        let (function, arguments) = self.find_function(inst, *route)?;
        let keywords = keywords(&self.survey.module.constants, inst);
        let code = self.peek(PythonOp::PeekCode, &[function]);
        let mut returns = Vec::new();
        let outer_kind = self.kind;
        if inst.results.first().is_some_and(|&result| self.path.activation.whole.contains(&result.into())) {
            self.kind = Kind::Int;
        }
        for &candidate in candidates {
            let wanted = self.compute(Op::Python(PythonOp::CodeAt), &[Operand::Int(candidate.as_u32().into())]);
            let is_wanted = self.compute(Op::Compare(Condition::Equal, Type::Ptr), &[code, wanted]);
            let rest = match Some(&candidate) == candidates.last() {
                true => None,
                false => Some(self.fork(is_wanted)),
            };
            if rest.is_none() {
                self.guard(is_wanted, self.misses.other);
            }
            let bound = self.bind(candidate, function, &arguments, &keywords)?;
            returns.extend(self.enter(candidate, function, bound)?);
            self.path = rest.unwrap_or_else(|| self.take_path());
        }
        self.kind = outer_kind;
        let returns = self.merge(returns);
        let finish = |Arrival { path, terms }| {
            self.path = path;
            let result = self.result(inst, *route, arguments.first().copied(), terms[0]?)?;
            self.define(inst, [result]);
            Some(self.take_path())
        };
        returns.into_iter().map(finish).collect()
    }

    /// Goes on where the condition holds, and gives the path where it does not.
    pub fn fork(&mut self, condition: Operand) -> Path {
        let [if_true, if_false] = [(); 2].map(|()| self.new_block());
        self.terminate(Terminator::Branch(condition, [if_true.into(), if_false.into()]));
        self.path.block = if_true;
        Path { block: if_false, ..self.path.clone() }
    }

    pub fn new_block(&mut self) -> Block {
        self.out.function.blocks.push(Default::default())
    }

    /// Gives the function and all of its arguments.
    fn find_function(&mut self, inst: &Inst, route: Route) -> Option<(Operand, Vec<Term>)> {
        use PythonOp::*;
        let skipped = if matches!(inst.python_op()?, CallKeywords | CallMethodKeywords) { 2 } else { 1 };
        let operands = match route {
            Route::Property => &inst.operands[..1],
            Route::Subscript(_) => &inst.operands[..],
            _ => &inst.operands[skipped..],
        };
        let mut arguments: Vec<Term> = operands.iter().map(|&operand| self.term(operand)).collect();
        let function = match (route, self.form(inst.operands[0])) {
            (Route::Function | Route::Method, Form::Object(function)) => function,
            (Route::Constructor(class), Form::Object(ty)) => {
                arguments.insert(0, self.new_instance(ty, class));
                self.class_member(ty, self.survey.name("__init__"))
            }
            (Route::Method | Route::OnClass(_), Form::Method(object)) => {
                let name = self.body().spellings.definer(inst.operands[0])?.operands[1];
                arguments[0] = object;
                if matches!(route, Route::OnClass(Wrapper::Plain | Wrapper::StaticMethod)) {
                    arguments.remove(0);
                }
                self.method(route, object, name)?
            }
            (Route::Property, _) => {
                let ty = self.type_of(arguments[0])?;
                let property = self.peek(PeekMember, &[ty, inst.operands[1]]);
                self.peek(PeekWrapped, &[property, Operand::Known("builtins.property".into())])
            }
            (Route::Operator(name, in_place), _) => {
                let ty = self.type_of(arguments[0])?;
                if self.known_kind(operands[1]).is_none() {
                    let other = self.type_of(arguments[1])?;
                    self.check(GuardGoesFirst, &[ty, other]);
                }
                in_place.inspect(|name| self.check(GuardLacksMember, &[ty, self.survey.name(name)]));
                self.peek(PeekMember, &[ty, self.survey.name(name)])
            }
            (Route::Subscript(name), _) => {
                let ty = self.type_of(arguments[0])?;
                self.peek(PeekMember, &[ty, self.survey.name(name)])
            }
            _ => return None,
        };
        Some((function, arguments))
    }

    pub fn new_instance(&mut self, ty: Operand, class: usize) -> Term {
        let instance = self.new_term(Form::Instance { ty, class });
        self.path.instances.push(instance);
        instance
    }

    /// A metaclass could come between, and so could a descriptor of `type`, all of which have special names.
    fn class_member(&mut self, class: Operand, name: Operand) -> Operand {
        let metaclass = self.compute(Op::Python(PythonOp::PeekType), &[class]);
        self.require_same(metaclass, Operand::Known("builtins.type".into()));
        self.peek(PythonOp::PeekMember, &[class, name])
    }

    fn method(&mut self, route: Route, object: Term, name: Operand) -> Option<Operand> {
        let spelled = text(&self.survey.module.constants, name)?;
        match (route, self.forms[object.0].clone()) {
            (Route::Method, Form::Object(object)) => Some(self.peek(PythonOp::PeekMethod, &[object, name])),
            (Route::Method, Form::Instance { ty, .. }) if self.path.fields_of(object).all(|it| it.name != name) => {
                Some(self.peek(PythonOp::PeekMember, &[ty, name]))
            }
            (Route::OnClass(wrapper), Form::Object(class)) if spelled == "__init__" || !spelled.ends_with("__") => {
                let member = self.class_member(class, name);
                let wrapper = match wrapper {
                    Wrapper::ClassMethod => "builtins.classmethod",
                    Wrapper::StaticMethod => "builtins.staticmethod",
                    _ => return Some(member),
                };
                Some(self.peek(PythonOp::PeekWrapped, &[member, Operand::Known(wrapper.into())]))
            }
            _ => None,
        }
    }

    /// Gives a term for each parameter. The last of the arguments go by the keywords.
    fn bind(&mut self, id: CodeId, function: Operand, arguments: &[Term], keywords: &[&str]) -> Option<Vec<Term>> {
        let code = self.survey.body(id).code;
        let (positional, named) = arguments.split_at(arguments.len() - keywords.len());
        let count = code.argument_count as usize;
        let mut bound: Vec<Option<Term>> = (0..count).map(|index| positional.get(index).copied()).collect();
        for (&keyword, &argument) in keywords.iter().zip(named) {
            let index = (code.positional_only_count as usize..count).find(|&at| code.variables[at].name == keyword)?;
            bound[index].replace(argument).is_none().then_some(())?;
        }
        let or_default = |(index, argument): (usize, Option<Term>)| {
            let from_end = Operand::Int((count - index) as i64);
            argument.unwrap_or_else(|| self.peek_term(PythonOp::PeekDefault, &[function, from_end]))
        };
        (positional.len() <= count).then(|| bound.into_iter().enumerate().map(or_default).collect())
    }

    /// What the operation makes of the function's result.
    fn result(&mut self, inst: &Inst, route: Route, first: Option<Term>, returned: Term) -> Option<Term> {
        let form = self.forms[returned.0].clone();
        match route {
            Route::Constructor(_) => first.filter(|_| self.constant_in(&form) == Some(&Constant::None)),
            Route::Operator(..) => {
                if let Form::Object(object @ Operand::Value(_)) = form {
                    self.check(PythonOp::GuardImplemented, &[object]);
                }
                if !inst.is(PythonOp::TestCompare) {
                    return Some(returned);
                }
                let truth = self.truth_of(form)?;
                Some(self.new_term(Form::Truth(truth)))
            }
            _ => Some(returned),
        }
    }

    /// Gives the paths on which the function returns, each with its result.
    pub fn enter(&mut self, code: CodeId, function: Operand, arguments: Vec<Term>) -> Option<Vec<Arrival>> {
        let body = self.survey.body(code);
        let is_new = arguments.first().is_some_and(|first| matches!(self.forms[first.0], Form::Instance { .. }));
        // An initializer adds attributes, which a trace can do only to an instance that it has yet to make.
        if self.stack.contains(&code) || self.stack.len() == DEEPEST || (body.is_initializer() && !is_new) {
            return None;
        }
        self.run_body(code, Scope::Callee(function), arguments)
    }

    /// Gives the paths through a generator expression for one item, each with what it yields, if anything.
    pub fn enter_expression(&mut self, code: CodeId, scope: Scope, item: Term) -> Option<Vec<Arrival>> {
        self.item = Some(item);
        self.run_body(code, scope, Vec::new())
    }

    fn run_body(&mut self, code: CodeId, scope: Scope, arguments: Vec<Term>) -> Option<Vec<Arrival>> {
        let body = self.survey.body(code);
        let leaf = body.leaf.as_ref()?;
        let mut variables: Vec<_> = arguments.into_iter().map(Some).collect();
        variables.resize(body.code.variables.len(), None);
        let inner = Activation { code, scope, values: Default::default(), variables, whole: leaf.whole.clone() };
        let outer = std::mem::replace(&mut self.path.activation, inner);
        self.stack.push(code);
        self.depth = self.depth.max(self.stack.len());
        let mut arrivals = SecondaryMap::<Block, Vec<Path>>::new();
        let mut returns = Vec::new();
        arrivals[Function::ENTRY].push(self.take_path());
        for (block, data) in &leaf.function.blocks {
            let paths = self.meet(std::mem::take(&mut arrivals[block]), block);
            for path in self.run(paths, &data.insts)? {
                self.path = path;
                if let Terminator::Return(result) = data.terminator {
                    let terms = vec![result.map(|result| self.term(result))];
                    returns.push(Arrival { path: Path { activation: outer.clone(), ..self.take_path() }, terms });
                    continue;
                }
                for (path, edge) in self.branch(&data.terminator)? {
                    match leaf.returns[edge.block] {
                        true => arrivals[edge.block].push(path),
                        false => {
                            self.out.function.blocks[path.block].terminator = Terminator::Jump(self.misses.other.into())
                        }
                    }
                }
            }
        }
        self.stack.pop();
        Some(self.merge(returns))
    }

    /// Gives a path for each edge that can be taken, with the parameters of its target defined.
    pub fn branch<'e>(&mut self, terminator: &'e Terminator) -> Option<Vec<(Path, &'e Edge)>> {
        let body = self.body();
        let function = body.leaf.as_ref().filter(|_| !self.is_in_host()).map_or(body.function, |leaf| &leaf.function);
        let ways = match terminator {
            Terminator::Jump(edge) => vec![(self.take_path(), edge)],
            Terminator::Branch(condition, [if_true, if_false]) => match self.truth(*condition)? {
                Operand::Int(holds) => vec![(self.take_path(), if holds != 0 { if_true } else { if_false })],
                holds => {
                    let other = self.fork(holds);
                    vec![(self.take_path(), if_true), (other, if_false)]
                }
            },
            _ => return None,
        };
        let follow = |(path, edge): (Path, &'e Edge)| {
            self.path = path;
            let terms: Vec<Term> = edge.arguments.iter().map(|&argument| self.term(argument)).collect();
            self.path.activation.values.extend(function.blocks[edge.block].parameters.iter().copied().zip(terms));
            (self.take_path(), edge)
        };
        Some(ways.into_iter().map(follow).collect())
    }
}
