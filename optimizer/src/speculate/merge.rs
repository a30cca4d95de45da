//! Joins the paths of a trace that differ only in values of the same form, so that what follows is emitted once.

use pyrolith_ir::{Block, Constant, Edge, Operand, PythonOp, Terminator, Type, Value};

use super::terms::{Form, Path, Term};
use super::trace::Tracer;

/// A path, and the terms that are still needed.
pub struct Arrival {
    pub path: Path,
    pub terms: Vec<Option<Term>>,
}

impl Arrival {
    /// For one whose terms are those of the live values, and then of the variables.
    pub fn depart(self, live: &[Value]) -> Path {
        let Self { mut path, mut terms } = self;
        path.activation.variables = terms.split_off(live.len());
        path.activation.values = live.iter().zip(terms).filter_map(|(&value, term)| Some((value, term?))).collect();
        path
    }
}

impl Tracer<'_> {
    /// Merges the paths that reach a block of the function that is being traced.
    pub fn meet(&mut self, paths: Vec<Path>, block: Block) -> Vec<Path> {
        let [first, _, ..] = &paths[..] else { return paths };
        let body = self.survey.body(first.activation.code);
        let leaf = body.leaf.as_ref().expect("only a leaf has its blocks traced");
        let live = leaf.liveness.live_in(block).iter().chain(&leaf.function.blocks[block].parameters);
        let live: Vec<Value> = live.copied().collect();
        let arrive = |path: Path| {
            let values = live.iter().map(|value| path.activation.values.get(value).copied());
            let variables = path.activation.variables.iter().zip(&leaf.last_reads).enumerate();
            // Rebinding an argument needs to know what it was.
            let is_argument = |index| index < body.code.argument_count as usize;
            let needed =
                variables.map(|(index, (term, &last))| term.filter(|_| last >= Some(block) || is_argument(index)));
            Arrival { terms: values.chain(needed).collect(), path }
        };
        self.merge(paths.into_iter().map(arrive).collect()).into_iter().map(|it| it.depart(&live)).collect()
    }

    pub fn merge(&mut self, arrivals: Vec<Arrival>) -> Vec<Arrival> {
        let mut groups: Vec<Vec<Arrival>> = Vec::new();
        for arrival in arrivals {
            match groups.iter_mut().find(|group| self.fits(group, &arrival)) {
                Some(group) => group.push(arrival),
                None => groups.push(vec![arrival]),
            }
        }
        groups.into_iter().map(|group| self.join(group)).collect()
    }

    fn fits(&self, group: &[Arrival], arrival: &Arrival) -> bool {
        let (first, members) = (&group[0], || group.iter().chain([arrival]));
        let agrees = |index: usize| {
            members().all(|it| it.terms[index] == first.terms[index]) || self.common_type(members(), index).is_some()
        };
        first.path.has_same_effects(&arrival.path) && (0..first.terms.len()).all(agrees)
    }

    fn common_type<'a>(&self, members: impl Iterator<Item = &'a Arrival> + Clone, index: usize) -> Option<Type> {
        let types = [Type::Bool, Type::Borrowed, Type::I64, Type::F64];
        let is_literal = |it: &Arrival| matches!(self.as_type(it, index, Type::I64), Some(Operand::Int(_)));
        let literals = members.clone().all(is_literal).then_some(Type::I64);
        literals.or(types.into_iter().find(|&ty| members.clone().all(|it| self.as_type(it, index, ty).is_some())))
    }

    fn as_type(&self, arrival: &Arrival, index: usize, ty: Type) -> Option<Operand> {
        let form = &self.forms[arrival.terms[index]?.0];
        let unboxed = |op: PythonOp, object| *arrival.path.known.get(&(pyrolith_ir::Op::Python(op), vec![object]))?;
        match (ty, form, self.constant_in(form)) {
            (Type::Bool, &Form::Truth(operand), _)
            | (Type::I64, &Form::Int(operand), _)
            | (Type::F64, &Form::Float(operand), _)
            | (Type::Borrowed, &Form::Object(operand), _) => Some(operand),
            (Type::Bool, _, Some(&Constant::Bool(holds))) => Some(Operand::Int(holds.into())),
            (Type::I64, _, Some(Constant::Int(number))) => number.try_into().ok().map(Operand::Int),
            (Type::F64, _, Some(&Constant::Float(bits))) => Some(Operand::Float(bits)),
            (Type::I64, &Form::Object(object), _) => unboxed(PythonOp::UnboxInt, object),
            (Type::F64, &Form::Object(object), _) => unboxed(PythonOp::UnboxFloat, object),
            _ => None,
        }
    }

    fn join(&mut self, mut group: Vec<Arrival>) -> Arrival {
        if group.len() == 1 {
            return group.remove(0);
        }
        let block = self.new_block();
        let mut edges = vec![Edge::from(block); group.len()];
        let (mut terms, mut copies) = (group[0].terms.clone(), Vec::new());
        for (index, term) in terms.iter_mut().enumerate() {
            if group.iter().all(|it| it.terms[index] == *term) {
                continue;
            }
            let ty = self.common_type(group.iter(), index).expect("the group fits together");
            for (edge, member) in edges.iter_mut().zip(&group) {
                edge.arguments.extend(self.as_type(member, index, ty));
            }
            let parameter = self.out.function.add_parameter(block, ty).into();
            *term = Some(match ty {
                Type::Bool => self.new_term(Form::Truth(parameter)),
                Type::I64 => self.new_term(Form::Int(parameter)),
                Type::F64 => {
                    copies.push(self.new_term(Form::Float(parameter)));
                    copies[copies.len() - 1]
                }
                _ => self.new_term(Form::Object(parameter)),
            });
        }
        for (member, edge) in group.iter().zip(edges) {
            self.out.function.blocks[member.path.block].terminator = Terminator::Jump(edge);
        }
        let mut path = Path { block, ..group.swap_remove(0).path };
        path.copies.extend(group.iter().flat_map(|other| &other.path.copies).chain(&copies));
        path.known.retain(|key, result| group.iter().all(|other| other.path.known.get(key) == Some(result)));
        Arrival { path, terms }
    }
}
