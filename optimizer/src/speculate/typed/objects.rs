//! Objects: taking numbers and arrays out of them, their attributes, and the items of lists and other containers.

use pyrolith_ir::{Condition, Constant, Inst, Op, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::effects::Effect;
use super::evidence::{Node, Signs};
use super::translator::{Fact, NO, Outcome, Translator, YES};
use super::types::{self, Types};
use super::values::{Item, Number, Object, Shape, real, scalar};
use crate::builtins::text;

/// The flags of types that no number has: `Py_TPFLAGS_HAVE_GC` and `Py_TPFLAGS_UNICODE_SUBCLASS`.
const NO_NUMBER: i64 = 1 << 14 | 1 << 28;

pub fn symbol(name: &str) -> Operand {
    Operand::Address(name.into(), 0)
}

impl Translator<'_> {
    pub fn assumed_shape(&mut self, node: Node) -> Shape {
        if self.study.evidence.structure(node).signs.contains(Signs::CONTAINER) {
            self.tally.containers.insert(self.study.evidence.root(node));
        }
        self.assumptions.shape(node)
    }

    pub fn address(&mut self, item: Item) -> Outcome<Operand> {
        if let Item::Object(object) = item {
            Ok(object.address)
        } else {
            Err("a number or an array is used as another object")
        }
    }

    /// Whether what is found in an object can be found before the nest.
    pub fn is_steady(&self, object: Object) -> bool {
        object.fixed.is_some() && !self.optional.contains(&object.address)
    }

    pub fn has_type(&mut self, address: Operand, type_symbol: &str) -> Operand {
        let ty = self.out.load(Type::Ptr, Some("PyObject.ob_type"), address);
        self.test(Condition::Equal, Type::Ptr, ty, symbol(type_symbol))
    }

    pub fn convert_fixed(&mut self, object: Object, shape: &Shape) -> Outcome<Item> {
        let key = (object.address, shape.clone());
        if let Some(known) = self.converted.get(&key) {
            return Ok(known.clone());
        }
        let item = match *shape {
            Shape::Array(array) => Item::Array(self.ahead(|this| this.read_array(object.address, array, true))),
            _ if !self.is_steady(object) => return self.unbox(object.address, shape),
            _ => self.ahead(|this| this.unbox(object.address, shape))?,
        };
        self.converted.insert(key, item.clone());
        Ok(item)
    }

    /// What an object that the nest has just found is taken for.
    pub fn classify(&mut self, address: Operand, node: Node) -> Outcome<Item> {
        let shape = self.assumed_shape(node);
        self.unbox(address, &shape)
    }

    /// The same for a member. That of a tuple lasts as long as the tuple does, whatever it is.
    pub fn classify_member(&mut self, container: Operand, address: Operand, node: Node) -> Outcome<Item> {
        let shape = self.assumed_shape(node);
        if shape != Shape::Object {
            return self.unbox(address, &shape);
        }
        self.missing_to(self.state.wrong_type, |this| this.guard_lasting(address, Some(container)));
        Ok(Item::Object(Object { address, fixed: None }))
    }

    pub fn unbox(&mut self, address: Operand, shape: &Shape) -> Outcome<Item> {
        self.missing_to(self.state.wrong_type, |this| match shape {
            &Shape::Number(types) => Ok(Item::Number(this.unbox_number(address, types))),
            &Shape::Array(array) => Ok(Item::Array(this.read_array(address, array, false))),
            Shape::Tuple(shapes) => {
                let is_tuple = this.has_type(address, "PyTuple_Type");
                this.guard(is_tuple);
                let members = this.members_of(address, shapes.len()).into_iter().zip(shapes);
                members.map(|(member, shape)| this.unbox(member, shape)).collect::<Outcome<_>>().map(Item::Tuple)
            }
            _ => {
                this.guard_lasting(address, None);
                Ok(Item::Object(Object { address, fixed: None }))
            }
        })
    }

    fn members_of(&mut self, address: Operand, count: usize) -> Vec<Operand> {
        self.look_up(false, Op::Python(PythonOp::GuardUnpacks), &[address, Operand::Int(count as i64)]);
        (0..count as i64).map(|index| self.peek(PythonOp::PeekNth, &[address, Operand::Int(index)])).collect()
    }

    /// The nest holds no reference to it, so no store must be able to free it.
    fn guard_lasting(&mut self, address: Operand, container: Option<Operand>) {
        if self.knows(Fact::Replaces) {
            let ty = self.out.load(Type::Ptr, Some("PyObject.ob_type"), address);
            let flags = self.out.load(Type::I64, Some("PyTypeObject.tp_flags"), ty);
            let is_no_number = self.has_any(flags, NO_NUMBER);
            self.unless(is_no_number, &[], |this| {
                let is_in_tuple = container.map_or(NO, |container| this.has_type(container, "PyTuple_Type"));
                this.unless(is_in_tuple, &[], |this| {
                    this.call(RuntimeFunction::GuardLasting, &[address]);
                    Vec::new()
                })
            });
        }
    }

    fn unbox_number(&mut self, address: Operand, types: Types) -> Number {
        if types.has_numpy() {
            self.learn(Fact::UsesNumpy);
        }
        // What runs once is kept small.
        let inline =
            [Scalar::Float, Scalar::Int, Scalar::Bool].into_iter().filter(|&it| types.has(it) && !self.is_ahead);
        let mut cases: Vec<Option<Scalar>> = inline.filter(|_| !types.has(Types::HIGH)).map(Some).collect();
        cases.extend((cases.len() < types.iter().count()).then_some(None));
        let register = types::register(types.encoding());
        let is_case = |this: &mut Self, case| match case {
            Some(Scalar::Float) => this.has_type(address, "PyFloat_Type"),
            Some(Scalar::Int) => this.has_type(address, "PyLong_Type"),
            _ => this.has_type(address, "PyBool_Type"),
        };
        let unbox = |this: &mut Self, case| {
            let number = match case {
                Some(Scalar::Float) => Number::of(Scalar::Float, this.peek(PythonOp::UnboxFloat, &[address])),
                Some(Scalar::Int) => Number::of(Scalar::Int, this.peek(PythonOp::UnboxInt, &[address])),
                Some(_) => {
                    let is_bool = is_case(this, case);
                    this.guard(is_bool);
                    let holds = this.test(Condition::Equal, Type::Ptr, address, symbol("_Py_TrueStruct"));
                    this.truth_as_number(holds)
                }
                None => {
                    let (_, words) = (this.scratch(2), this.scratch(0));
                    let numbers = [types.mask(), types.encoding() as i64].map(Operand::Int);
                    this.call(RuntimeFunction::ReadNumber, &[address, numbers[0], numbers[1], words]);
                    return Ok([Type::I64, register, Type::F64]
                        .into_iter()
                        .zip(0..)
                        .map(|(ty, at)| this.read_scratch(ty, at))
                        .collect());
                }
            };
            Ok(vec![scalar(case.expect("it is inline")), this.recode(number, types).value, real(0.0)])
        };
        let words =
            self.by_case(&[Type::I64, register, Type::F64], &cases, is_case, unbox).expect("no case has an obstacle");
        let imaginary = if types.encoding() == Encoding::Complex { words[2] } else { real(0.0) };
        Number { imaginary, is_computed: false, is_shared: true, ..Number::new(types, words[0], words[1]) }
    }

    /// Of a tuple that the nest has made, or that is a constant.
    pub fn members(&mut self, item: &Item) -> Outcome<Option<Vec<Item>>> {
        match *item {
            Item::Tuple(ref members) => Ok(Some(members.clone())),
            Item::Object(Object { address: Operand::Constant(id), .. })
                if let Constant::Tuple(members) = &self.study.survey.module.constants[id] =>
            {
                members.iter().map(|&member| self.constant(member)).collect::<Outcome<_>>().map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A global or a cell, which a nest never assigns.
    pub fn outer_variable(&mut self, op: PythonOp, name: Operand, node: Node) -> Outcome<Item> {
        let (address, is_fixed) = match (op, self.activation.function) {
            (PythonOp::GlobalGet, _) => (self.find(true, PythonOp::FindGlobal, &[self.frame, name]), true),
            (_, None) => (self.find(true, PythonOp::PeekCell, &[self.frame, name]), true),
            (_, Some((function, is_fixed))) => {
                let first = self.activation.body.code.variables.iter().position(|variable| variable.is_free);
                let index = name
                    .as_int()
                    .zip(first)
                    .map(|(variable, first)| variable - first as i64)
                    .filter(|&index| index >= 0);
                let index = index.ok_or("an inner function uses a variable of the function that it calls")?;
                (self.find(is_fixed, PythonOp::PeekFree, &[function, Operand::Int(index)]), is_fixed)
            }
        };
        self.found(address, is_fixed, node)
    }

    pub fn found(&mut self, address: Operand, is_fixed: bool, node: Node) -> Outcome<Item> {
        if is_fixed { Ok(Item::Object(Object { address, fixed: Some(node) })) } else { self.classify(address, node) }
    }

    pub fn attribute(&mut self, operand: Operand, name: Operand, node: Node) -> Outcome<Item> {
        let (item, spelled) =
            (self.item(operand)?, text(&self.study.survey.module.constants, name).unwrap_or_default());
        if let Some(array) = self.array(&item)? {
            return self.array_attribute(&array, spelled);
        } else if matches!(spelled, "real" | "imag")
            && let Ok(number) = self.number(item.clone())
        {
            let number = self.restrict(number, Types::COMPLEXES)?;
            return Ok(Item::Number(
                self.complex_part(number, if spelled == "real" { number.value } else { number.imaginary }),
            ));
        }
        let is_plain = self.study.survey.is_plain_attribute(self.activation.body, operand, name);
        let (true, Item::Object(object)) = (is_plain, item) else {
            return Err("it reads an attribute that may be computed");
        };
        let is_fixed = self.is_steady(object) && !self.knows(Fact::StoresAttribute(name));
        self.before_reading_places(Some(name))?;
        let address = match self.knows(Fact::StoresIn(object.address, name)) {
            true => {
                let place = self.find(true, PythonOp::AttrPlace, &[object.address, name]);
                self.out.load(Type::Ptr, None, place)
            }
            false => self.find(is_fixed, PythonOp::PeekAttr, &[object.address, name]),
        };
        self.found(address, is_fixed, node)
    }

    pub fn store_attribute(&mut self, operands: &[Operand]) -> Outcome<()> {
        let (name, number) =
            (operands[1], self.number_at(operands[2]).or(Err("it stores something other than a number"))?);
        // The runtime's peeks read such attributes of their own accord.
        let is_special = text(&self.study.survey.module.constants, name).is_none_or(|name| name.ends_with('_'));
        let is_plain = !is_special && self.study.survey.is_plain_attribute(self.activation.body, operands[0], name);
        let (true, Item::Object(object)) = (is_plain, self.item(operands[0])?) else {
            return Err("it stores an attribute that may be computed");
        };
        self.learn(Fact::StoresAttribute(name));
        if self.is_steady(object) {
            self.learn(Fact::StoresIn(object.address, name));
        }
        let place = self.find(self.is_steady(object), PythonOp::AttrPlace, &[object.address, name]);
        self.replace(place, number, Some(name))
    }

    fn replace(&mut self, place: Operand, number: Number, name: Option<Operand>) -> Outcome<()> {
        self.learn(Fact::Replaces);
        let number = self.settle(number);
        self.guard_identity(&Item::Number(number));
        let old = self.out.load(Type::Ptr, None, place);
        let likely = match number.types {
            types if types.has(Types::FLOATS) => "PyFloat_Type",
            types if types.is_within(Types::BOOLS) => "PyBool_Type",
            _ => "PyLong_Type",
        };
        let is_alike = self.has_type(old, likely);
        self.unless(is_alike, &[], |this| {
            this.call(RuntimeFunction::GuardPlain, &[old]);
            Vec::new()
        });
        self.put_off(Effect::Place { place, number, name })
    }

    pub fn subscript(&mut self, container: Item, key: Item, node: Node) -> Outcome<Item> {
        if let Some(array) = self.array(&container)? {
            return self.array_item(&array, key);
        }
        let literal = if let Item::Number(number) = key {
            number.value.as_int().filter(|_| number.types == Scalar::Int.into())
        } else {
            None
        };
        if let (Some(members), Some(index)) = (self.members(&container)?, literal) {
            let index = usize::try_from(if index < 0 { index + members.len() as i64 } else { index });
            return index.ok().and_then(|index| members.get(index).cloned()).ok_or("an index is beyond its tuple");
        }
        let container = self.address(container).or(Err("it indexes a tuple that it has made, with no literal"))?;
        self.before_reading_places(None)?;
        let address = match key {
            Item::Slice(_) => return Err("it copies a slice of a list"),
            Item::Object(key) if !self.is_number(key) => self.peek(PythonOp::PeekItem, &[container, key.address]),
            key => {
                let index = self.index(key)?;
                self.peek(PythonOp::PeekElement, &[container, index])
            }
        };
        self.classify_member(container, address, node)
    }

    fn is_number(&self, object: Object) -> bool {
        object
            .address
            .as_value()
            .and(object.fixed)
            .is_some_and(|node| matches!(self.assumptions.shape(node), Shape::Number(_)))
    }

    pub fn store_item(&mut self, container: Item, key: Item, value: Item) -> Outcome<()> {
        if let Some(array) = self.array(&container)? {
            return self.store_array_item(&array, key, value);
        }
        let number = self.number(value).or(Err("it stores something other than a number"))?;
        let (list, index) = (self.address(container)?, self.index(key).or(Err("it stores in a dict"))?);
        self.before_finding_place()?;
        let place = self.peek(PythonOp::ElementPlace, &[list, index]);
        self.replace(place, number, None)
    }

    pub fn append(&mut self, list: Item, operand: Operand) -> Outcome<()> {
        let (list, item) = (self.address(list)?, self.kept(operand)?);
        let is_list = self.has_type(list, "PyList_Type");
        self.guard(is_list);
        let item = self.storable(item)?;
        self.guard_identity(&item);
        self.learn(Fact::Appends);
        self.put_off(Effect::Append { list, item })
    }

    /// A value that a record can describe.
    fn storable(&mut self, item: Item) -> Outcome<Item> {
        match item {
            Item::Truth(holds) => Ok(Item::Number(self.truth_as_number(holds))),
            Item::Tuple(members) => {
                members.into_iter().map(|member| self.storable(member)).collect::<Outcome<_>>().map(Item::Tuple)
            }
            item => item.shape().map(|_| self.settled(item)).ok_or("it keeps a slice, a range or a method"),
        }
    }

    pub fn unpack(&mut self, inst: &Inst) -> Outcome<Vec<Item>> {
        let (item, count) = (self.item(inst.operands[0])?, inst.results.len());
        if let Some(members) = self.members(&item)? {
            return (members.len() == count).then_some(members).ok_or("a tuple has another length than its target");
        } else if let Some(array) = self.array(&item)? {
            let length = self.lengths(&array)[0];
            self.require(Condition::Equal, Type::I64, length, Operand::Int(count as i64));
            return (0..count as i64).map(|index| self.first_axis(&array, Operand::Int(index))).collect();
        }
        let address = self.address(item)?;
        self.before_reading_places(None)?;
        let members = self.members_of(address, count).into_iter().zip(&inst.results);
        members.map(|(member, &result)| self.classify_member(address, member, self.node(result.into())?)).collect()
    }

    pub fn truth(&mut self, item: Item) -> Outcome<Operand> {
        match item {
            Item::Truth(holds) => Ok(holds),
            Item::Number(number) => Ok(self.is_nonzero(number)),
            Item::Tuple(members) => Ok(Operand::Int((!members.is_empty()).into())),
            Item::Object(object) => {
                let is_steady = self.is_steady(object) && !self.knows(Fact::Appends);
                let signs = object.fixed.map(|node| self.study.evidence.structure(node).signs).unwrap_or_default();
                if signs.contains(Signs::NUMBER) && self.assumptions.premise == super::assumptions::Premise::AnyArrays {
                    return self.number(item).map(|number| self.is_nonzero(number));
                }
                self.before_finding_place()?;
                let holds = self.find(is_steady, PythonOp::PeekTruth, &[object.address]);
                self.optional.extend((!signs.contains(Signs::NUMBER)).then_some(object.address));
                Ok(holds)
            }
            _ => Err("it tests a whole array"),
        }
    }

    pub fn is_same(&mut self, operands: &[Operand]) -> Outcome<Operand> {
        let [left, right] = [self.item(operands[0])?, self.item(operands[1])?];
        match (&left, &right) {
            (Item::Object(first), Item::Object(second)) => {
                self.optional.extend(self.is_none(&right).then_some(first.address));
                Ok(self.test(Condition::Equal, Type::Ptr, first.address, second.address))
            }
            (Item::Array(array), _) if self.is_none(&right) => {
                Ok(self.test(Condition::Equal, Type::Ptr, array.owner, NO))
            }
            _ if self.is_none(&right) => Ok(NO),
            _ => Err("it asks whether two numbers or arrays are one object"),
        }
    }

    /// Gives nothing if they are taken for numbers.
    pub fn compare_objects(&mut self, comparison: Operand, left: &Item, right: &Item) -> Outcome<Option<Operand>> {
        let (&Item::Object(left), &Item::Object(right)) = (left, right) else { return Ok(None) };
        if self.is_number(left) && self.is_number(right) {
            return Ok(None);
        }
        self.journal_effects()?;
        Ok(Some(self.peek(PythonOp::PeekCompare, &[comparison, left.address, right.address])))
    }

    pub fn contains(&mut self, operands: &[Operand]) -> Outcome<Operand> {
        let [item, container] = [self.item(operands[0])?, self.item(operands[1])?];
        let is_number = |member: &Item| matches!(member, Item::Number(number) if !number.is_shared);
        if let Some(members) =
            self.members(&container)?.filter(|members| members.len() <= 8 && members.iter().all(is_number))
        {
            let number = self.number(item)?;
            return members.into_iter().try_fold(NO, |any, member| {
                let is_equal = self.number(member).and_then(|member| self.compare(Condition::Equal, member, number))?;
                Ok(self.either(any, is_equal))
            });
        }
        let addresses =
            [item, container].map(|item| self.address(item).or(Err("it searches a container for a number")));
        self.journal_effects()?;
        Ok(self.peek(PythonOp::PeekContains, &[addresses[0]?, addresses[1]?]))
    }

    pub fn length(&mut self, item: Item) -> Outcome<Operand> {
        if let Some(array) = self.array(&item)? {
            return Ok(self.lengths(&array)[0]);
        }
        match item {
            Item::Tuple(members) => Ok(Operand::Int(members.len() as i64)),
            Item::Object(object) => {
                self.before_finding_place()?;
                Ok(self.find(
                    self.is_steady(object) && !self.knows(Fact::Appends),
                    PythonOp::PeekLength,
                    &[object.address],
                ))
            }
            _ => Err("it takes the length of something that has none"),
        }
    }

    /// Misses unless two objects are one.
    pub fn require_same(&mut self, is_fixed: bool, found: Operand, wanted: Operand) {
        let is_same = self.look_up(is_fixed, Op::Compare(Condition::Equal, Type::Ptr), &[found, wanted]).unwrap_or(YES);
        self.look_up(is_fixed, Op::Python(PythonOp::Guard), &[is_same]);
    }
}
