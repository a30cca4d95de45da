//! What calls say: those of the module's own functions, of the builtins, and of NumPy's makers of arrays.

use pyrolith_ir::{CodeId, Inst, Operand, PythonOp};
use pyrolith_runtime_api::typed::Scalar;

use super::{Constraint, Evidence, MOST_FIELDS, Node, Place, Signs, Structure};
use crate::builtins::{keywords, text};
use crate::speculate::survey::Body;
use crate::speculate::typed::library;
use crate::speculate::typed::types::{self, Types};

impl<'a> Evidence<'a> {
    /// `skipped` parameters come before the arguments, the last of which go by the names.
    pub(super) fn read_call(
        &mut self,
        callees: &[CodeId],
        skipped: usize,
        (arguments, names): (&[Node], &[&str]),
        result: Option<Node>,
    ) {
        let positional = arguments.len().saturating_sub(names.len());
        for &callee in callees {
            let variables = &self.survey.module.codes[callee].variables;
            let named = names.iter().map(|&name| variables.iter().position(|it| it.name == name));
            let mut links = Vec::new();
            for (&argument, index) in arguments.iter().zip((skipped..skipped + positional).map(Some).chain(named)) {
                links.extend(index.map(|index| (argument, self.at(Place::Argument(callee, index)))));
            }
            links.extend(result.map(|result| (self.at(Place::Result(callee)), result)));
            for (from, to) in links {
                // Rival methods may well return different things.
                if callees.len() == 1 {
                    self.copy(from, to)
                } else {
                    self.constraints.push(Constraint::Flows { from, to })
                }
            }
        }
    }

    pub(super) fn read_range(&mut self, bounds: &[Node], range: Node) {
        bounds.iter().for_each(|&bound| self.require_whole(bound));
        self.mark(range, Signs::RANGE | Signs::COLLECTION);
        let item = self.item(range);
        self.constraints.push(Constraint::Is(item, Scalar::Int.into()));
    }

    fn literal_text(&self, body: &Body, operand: Operand) -> Option<&'a str> {
        let retained = body.spellings.definer(operand).filter(|inst| inst.is(PythonOp::Retain));
        text(&self.survey.module.constants, retained.map_or(operand, |inst| inst.operands[0]))
    }

    /// Whether an operand is spelled like `np.nan` or `-math.inf`.
    fn is_extreme(&self, body: &Body, operand: Operand) -> bool {
        let negation = body.spellings.definer(operand).filter(|inst| inst.is(PythonOp::Negative));
        let path = self.path(body.id, negation.map_or(operand, |inst| inst.operands[0]));
        path.is_some_and(|path| path.ends_with(".inf") || path.ends_with(".nan"))
    }

    /// An annotation that is not evaluated, such as `"NDArray[np.int32]"`, names a dtype too.
    pub(super) fn read_annotations(&mut self) {
        let constants = &self.survey.module.constants;
        let texts = constants.iter().filter_map(|(id, _)| text(constants, id.into()));
        for annotation in texts.filter(|text| text.contains("NDArray[") || text.contains("ndarray[")) {
            let words = annotation.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| word.len() > 3);
            self.mentioned = self.mentioned | words.filter_map(types::named).collect();
            self.mentions_numpy = true;
        }
    }

    /// The type that an argument names.
    fn storage_named(&mut self, body: &Body, operand: Operand) -> Option<Types> {
        let spelled = self.literal_text(body, operand);
        let scalar = types::named(spelled.or_else(|| self.path(body.id, operand)?.rsplit('.').next())?)?;
        self.mentioned = self.mentioned | scalar.into();
        Some(scalar.into())
    }

    pub(super) fn read_other_call(&mut self, body: &Body, inst: &Inst, nodes: &[Node], result: Node) {
        use PythonOp::*;
        let names = keywords(&self.survey.module.constants, inst);
        let is_method = inst.is(CallMethod) || inst.is(CallMethodKeywords);
        let first = 1 + usize::from(!names.is_empty()) + usize::from(is_method);
        let (arguments, operands) = (&nodes[first..], &inst.operands[first..]);
        let positional = &arguments[..arguments.len() - names.len()];
        let Structure { path, code, .. } = *self.structure(nodes[0]);
        if let Some(code) = code.filter(|_| !is_method) {
            return self.read_call(&[code], 0, (arguments, &names), Some(result));
        }
        let (module, member) = path.and_then(|path| path.as_str().split_once('.')).unwrap_or_default();
        let member =
            if is_method && path.is_none() { body.spellings.name(inst.operands[0]).unwrap_or("") } else { member };
        let dtype = |this: &mut Self, place: usize| {
            let by_name = names.iter().position(|&name| name == "dtype").map(|at| positional.len() + at);
            let at = by_name.or((place < positional.len()).then_some(place))?;
            Some(this.storage_named(body, operands[at]).unwrap_or_default())
        };
        let make_array = |this: &mut Self, storage: Types| {
            this.store_as(
                result,
                if storage.is_empty() { Signs::NDARRAY | Signs::FOREIGN } else { Signs::NDARRAY },
                storage,
            )
        };
        match (module, member, positional) {
            ("builtins", "range", _) => self.read_range(positional, result),
            ("builtins", "enumerate" | "zip", _) => {
                let (pair, mut members) = (self.item(result), Vec::new());
                for &sequence in positional.iter().take(if member == "zip" { MOST_FIELDS } else { 1 }) {
                    members.push(self.fresh());
                    self.read_item(sequence, None, members[members.len() - 1]);
                }
                if member == "enumerate" {
                    members.insert(0, self.fresh());
                    self.constraints.push(Constraint::Is(members[0], Scalar::Int.into()));
                }
                self.mark(result, Signs::COLLECTION);
                self.fill_tuple(pair, &members);
            }
            ("builtins", "reversed", &[sequence]) => self.unify(sequence, result),
            ("builtins", "list" | "tuple" | "sorted", &[sequence]) => {
                let item = self.item(result);
                self.mark(result, Signs::COLLECTION);
                self.read_item(sequence, None, item);
            }
            ("builtins", "bytes" | "bytearray", _) | ("", "encode" | "tobytes", _) => {
                self.store_as(result, Signs::BUFFER, Scalar::Uint8.into())
            }
            ("builtins", "memoryview", _) => self.mark(result, Signs::BUFFER | Signs::FOREIGN),
            ("array", "array", [_, ..]) => {
                let storage = self.literal_text(body, operands[0]).and_then(types::named);
                self.store_as(result, Signs::BUFFER, storage.map(Types::from).unwrap_or_default());
            }
            ("", "append", &[value]) => {
                let item = self.item(nodes[first - 1]);
                self.mark(nodes[first - 1], Signs::COLLECTION);
                self.copy(value, item);
            }
            ("", "copy" | "reshape" | "ravel", _) | ("numpy", "copy" | "ascontiguousarray" | "sort", [_])
                if names.is_empty() =>
            {
                let source = if module.is_empty() { nodes[first - 1] } else { positional[0] };
                match member {
                    "reshape" | "ravel" => make_array(self, self.structure(source).storage),
                    _ => self.unify(source, result),
                }
            }
            ("", "astype", [_, ..]) => {
                let storage = dtype(self, 0).unwrap_or_default();
                make_array(self, storage);
            }
            ("numpy", "zeros_like" | "ones_like" | "empty_like" | "full_like", &[source, ..]) => {
                match dtype(self, if member == "full_like" { 2 } else { 1 }) {
                    Some(storage) => make_array(self, storage),
                    None => {
                        self.mark(result, Signs::NDARRAY);
                        self.unify(source, result);
                    }
                }
            }
            ("numpy", "zeros" | "ones" | "empty" | "full" | "arange" | "linspace" | "eye" | "array" | "asarray", _) => {
                let guess =
                    |index: usize| operands.get(index).map(|&it| self.survey.guess(body, it)).unwrap_or_default();
                let implied = match member {
                    "array" | "asarray" => None,
                    "arange" if (0..positional.len()).any(|index| guess(index).is_float()) => Some(Scalar::Float64),
                    "full" if operands.get(1).is_some_and(|&fill| self.is_extreme(body, fill)) => Some(Scalar::Float64),
                    "full" if !guess(1).is_int() => guess(1).is_float().then_some(Scalar::Float64),
                    "arange" | "full" => Some(Scalar::Int64),
                    _ => Some(Scalar::Float64),
                };
                let place = match member {
                    "full" => 2,
                    "arange" | "linspace" | "eye" => usize::MAX,
                    _ => 1,
                };
                let storage = dtype(self, place).or(implied.map(Types::from)).unwrap_or_default();
                make_array(self, storage);
            }
            _ => match path.and_then(|path| library::find(&path)) {
                Some(function) => self.read_library_call(function, positional, result),
                None => {
                    dtype(self, usize::MAX);
                    self.open(result);
                }
            },
        }
    }

    fn read_library_call(&mut self, function: library::Function, arguments: &[Node], result: Node) {
        use library::Function::*;
        let signs = match function {
            Length => Signs::CONTAINER,
            CharacterCode => Signs::TEXT,
            Minimum | Maximum if arguments.len() < 2 => return self.open(result),
            _ => Signs::NUMBER,
        };
        arguments.iter().for_each(|&argument| self.mark(argument, signs));
        match function.result() {
            Some(types) => self.constraints.push(Constraint::Is(result, types)),
            None if function == Divmod => self.fill_tuple(result, &[arguments.first().copied().unwrap_or(result); 2]),
            None => self.constraints.extend(arguments.iter().map(|&from| Constraint::Flows { from, to: result })),
        }
    }
}
