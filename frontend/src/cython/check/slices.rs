//! Memoryviews that are no objects. A *sketch* is memory that is laid out as a `PylView` is, but has no type, and
//! whose first word names its *owner*: the view that keeps the items alive. A slice is a sketch until something needs
//! an object, so making one takes no allocation, no reference and no GIL.
//!
//! A variable's *cache* holds the data pointer, the shape, the strides, the owner, and whether the variable is bound.
//! The Python variable of the same name only keeps the owner alive.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, c_node, int_of};
use super::expressions::{Meaning, Place};
use super::scopes::{Entry, Memory, Storage, Variable};
use super::views::{DATA, MOST_AXES};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::{Type, View};
use crate::tree::{Constant, Expr, ExprKind, Name, Stmt};

const SKETCH_SIZE: u32 = DATA + 8 + 16 * MOST_AXES;

pub(super) fn cache_size(view: &View) -> u32 {
    owner_at(view) + 16
}

fn owner_at(view: &View) -> u32 {
    8 + 16 * view.dimensions
}

/// For each word of the geometry: its offset in a cache, its offset in a `PylView`, and its type.
fn words(view: &View) -> impl Iterator<Item = (u32, u32, Scalar)> {
    let count = view.dimensions;
    let parts = (0..count).flat_map(|axis| [(axis, 0), (axis, 1)]);
    let axes = parts.map(move |(axis, part)| {
        (8 + 8 * (part * count + axis), DATA + 8 + 8 * (part * MOST_AXES + axis), Scalar::I64)
    });
    [(0, DATA, Scalar::Pointer)].into_iter().chain(axes)
}

/// The expression that fills the sketch and gives its address, if the view is made from one.
fn sketch_in(view: &Expr) -> Option<&Expr> {
    let Some((Op::Adopt, [checked])) = c_node(view) else { return None };
    let Some((Op::Let(_), [call, _])) = c_node(checked) else { return None };
    match c_node(call) {
        Some((Op::Runtime(RuntimeFunction::CViewKeep), [sketch, _])) => Some(sketch),
        _ => None,
    }
}

/// One part of an index, with its numbers evaluated.
enum Selector {
    Item { position: Expr, is_positive: bool },
    Range([Option<Expr>; 3]),
    NewAxis,
}

impl Checker<'_, '_> {
    /// The address of a view or of its sketch.
    pub(super) fn view_at(&self, view: Expr) -> Expr {
        sketch_in(&view).cloned().unwrap_or_else(|| self.lend(view))
    }

    /// What `is` compares: for a memoryview, the address of its owner.
    pub(super) fn identity_of(&self, object: &Expr) -> Option<Expr> {
        sketch_in(object).map(|sketch| self.read(Scalar::Pointer, sketch.clone()))
    }

    fn owner_of(&self, address: Expr) -> Expr {
        let is_object = self.is_nonzero(self.read(Scalar::Pointer, self.offset(address.clone(), 8)), Scalar::Pointer);
        self.op(Op::Select(Scalar::Pointer), [is_object, address.clone(), self.read(Scalar::Pointer, address)])
    }

    pub(super) fn cached_owner(&self, cache: Memory, view: &View) -> Expr {
        self.read(Scalar::Pointer, self.offset(self.address(cache), owner_at(view)))
    }

    pub(super) fn is_view_bound(&self, cache: Memory, view: &View) -> Expr {
        self.is_nonzero(self.read(Scalar::I64, self.offset(self.address(cache), owner_at(view) + 8)), Scalar::I64)
    }

    /// An effect that gives a cache the geometry of `None`, which is all zeros.
    pub(super) fn unbind_cache(&self, cache: Memory, view: &View) -> Expr {
        let at = |offset| self.offset(self.address(cache), offset);
        let mut effects: Vec<_> =
            words(view).map(|(own, _, scalar)| self.write(scalar, self.int(0), at(own))).collect();
        effects.push(self.write(Scalar::Pointer, self.borrow(self.none()), at(owner_at(view))));
        effects.push(self.write(Scalar::I64, self.int(0), at(owner_at(view) + 8)));
        self.op(Op::Sequence, effects)
    }

    /// An effect that copies from the view, the sketch or the `None` at an address.
    pub(super) fn fill_cache(&self, cache: Memory, view: &View, address: Expr) -> Expr {
        self.copy_to_cache(cache, view, address, false)
    }

    fn copy_to_cache(&self, cache: Memory, view: &View, address: Expr, is_sketch: bool) -> Expr {
        let mut steps = Steps::default();
        let address = self.hold(&mut steps, address);
        let (source, owner) = if is_sketch {
            (address.clone(), self.read(Scalar::Pointer, address))
        } else {
            let arms =
                [self.is_none_at(address.clone()), self.op(Op::Static { id: 0, size: SKETCH_SIZE }, []), address];
            let owner = self.owner_of(arms[2].clone());
            (self.hold(&mut steps, self.op(Op::Select(Scalar::Pointer), arms)), owner)
        };
        let at = |offset| self.offset(self.address(cache), offset);
        for (own, theirs, scalar) in words(view) {
            steps.run(self.write(scalar, self.read(scalar, self.offset(source.clone(), theirs)), at(own)));
        }
        steps.run(self.write(Scalar::Pointer, owner, at(owner_at(view))));
        steps.run(self.write(Scalar::I64, self.int(1), at(owner_at(view) + 8)));
        self.effect(steps)
    }

    /// `geometry` has the data pointer, and then the length and the stride of each axis.
    fn sketched(&mut self, mut steps: Steps, view: &View, owner: Expr, geometry: Vec<Expr>) -> Expr {
        let memory = self.allocate(SKETCH_SIZE, false);
        let at = |offset| self.offset(self.address(memory), offset);
        for ((_, offset, scalar), word) in words(view).zip(geometry) {
            steps.run(self.write(scalar, word, at(offset)));
        }
        steps.run(self.write(Scalar::Pointer, owner, at(0)));
        steps.run(self.write(Scalar::Pointer, self.int(0), at(8)));
        let sketch = self.after(steps, at(0));
        self.uses_view = true;
        self.object_call(RuntimeFunction::CViewKeep, [sketch, self.int(view.dimensions)])
    }

    pub(super) fn check_view_is_bound(&mut self, steps: &mut Steps, name: Name, cache: Memory, view: &View) {
        let message = format!("local variable '{name}' referenced before assignment");
        steps.run(self.raise_if(self.not(self.is_view_bound(cache, view)), "UnboundLocalError", &message));
    }

    pub(super) fn load_view(&mut self, name: Name, cache: Memory, view: &View) -> Expr {
        let mut steps = Steps::default();
        self.check_view_is_bound(&mut steps, name, cache, view);
        let owner = self.cached_owner(cache, view);
        if view.may_be_indirect != 0 {
            self.uses_view = true;
            return self.retain(self.after(steps, owner));
        }
        // A closure could rebind the variable while the sketch is in use.
        let owner =
            if matches!(cache, Memory::Heap { .. }) && self.has_gil { self.lend(self.retain(owner)) } else { owner };
        let word = |(own, _, scalar)| self.read(scalar, self.offset(self.address(cache), own));
        let geometry = words(view).map(word).collect();
        self.sketched(steps, view, owner, geometry)
    }

    /// Whether a sketch is part of what a variable holds until the function ends.
    fn has_lasting_owner(&self, sketch: &Expr) -> bool {
        let mut part = sketch;
        let owner = loop {
            match c_node(part) {
                Some((Op::Sequence, [effect, rest])) => match c_node(effect) {
                    Some((Op::Store(Scalar::Pointer), [owner, place]))
                        if matches!(c_node(place), Some((Op::Local { .. }, _))) =>
                    {
                        break owner;
                    }
                    _ => part = rest,
                },
                Some((Op::Let(_), [_, rest])) => part = rest,
                _ => return false,
            }
        };
        let Some((Op::Load(_), [place])) = c_node(owner) else { return false };
        let Some((Op::Offset, [cache, _])) = c_node(place) else { return false };
        let (Some((Op::Local { id, .. }, _)), Some(scope)) = (c_node(cache), self.scopes.last()) else { return false };
        scope.entries.iter().any(|(name, entry)| {
            matches!(entry, Entry::Variable(Variable { cache: Some(Memory::Stack { id: own, .. }), .. }) if *own == id)
                && scope.usage.is_steady(*name, scope.parameters.contains(name))
        })
    }

    pub(super) fn store_view(&mut self, name: Name, view: &View, cache: Memory, value: Expr, out: &mut Vec<Stmt>) {
        match sketch_in(&value).filter(|_| view.may_be_indirect == 0) {
            Some(sketch) => {
                out.push(self.cx.evaluate(self.copy_to_cache(cache, view, sketch.clone(), true)));
                if !self.has_lasting_owner(sketch) || !matches!(cache, Memory::Stack { .. }) {
                    out.push(self.keep_owner(name, cache, view));
                }
            }
            None => {
                out.push(self.cx.assign_name(self.span, &name, value));
                out.push(self.cx.evaluate(self.fill_cache(cache, view, self.borrow(self.name(&name)))));
            }
        }
    }

    /// Puts a cache's owner into the Python variable, unless it is there.
    pub(super) fn keep_owner(&mut self, name: Name, cache: Memory, view: &View) -> Stmt {
        let owner = self.cached_owner(cache, view);
        let store = self.with_gil_if_lacking(self.cx.assign_name(self.span, &name, self.retain(owner.clone())));
        if self.has_gil {
            return store;
        }
        let held = self.op(Op::Held, [self.name(&name)]);
        self.when(self.compare(Condition::NotEqual, Scalar::Pointer, owner, held), vec![store])
    }

    fn selectors(&mut self, steps: &mut Steps, parts: &[Expr], spare: usize) -> Option<Vec<Selector>> {
        let errors = self.cx.diagnostics.len();
        let (mut selectors, mut rest) = (Vec::new(), spare);
        let mut number = |this: &mut Self, part: &Expr| {
            let value = this.value(part.clone());
            let is_unsigned = !value.ty.as_integer()?.is_signed();
            let position = this.index_of(value);
            Some((is_unsigned || int_of(&position).is_some_and(|it| it >= 0), this.hold(steps, position)))
        };
        let whole = |count| (0..count).map(|_| Selector::Range([None, None, None]));
        let mut add = |this: &mut Self, part: &Expr| {
            match &part.kind {
                ExprKind::Constant(Constant::Ellipsis) => selectors.extend(whole(std::mem::take(&mut rest))),
                ExprKind::Constant(Constant::None) => selectors.push(Selector::NewAxis),
                ExprKind::Slice { lower, upper, step } => {
                    let mut bounds = [None, None, None];
                    for (bound, given) in bounds.iter_mut().zip([lower, upper, step]) {
                        let given =
                            given.as_deref().filter(|it| !matches!(it.kind, ExprKind::Constant(Constant::None)));
                        *bound = if let Some(given) = given { Some(number(this, given)?.1) } else { None };
                    }
                    selectors.push(Selector::Range(bounds));
                }
                _ => selectors.extend(
                    [number(this, part)?].map(|(is_positive, position)| Selector::Item { position, is_positive }),
                ),
            }
            Some(())
        };
        if parts.iter().try_for_each(|part| add(self, part)).is_none() {
            self.cx.diagnostics.truncate(errors);
            return None;
        }
        selectors.extend(whole(rest));
        Some(selectors)
    }

    /// The first index and the length of `[start:stop:step]`, by Python's rules.
    fn range_within(&self, steps: &mut Steps, length: &Expr, [start, stop, step]: [Option<Expr>; 3]) -> [Expr; 2] {
        let apply = |op, left: &Expr, right: &Expr| self.arithmetic(op, Scalar::I64, left.clone(), right.clone());
        let is_less =
            |left: &Expr, right: &Expr| self.compare(Condition::Less, Scalar::I64, left.clone(), right.clone());
        let pick = |truth: Expr, yes: &Expr, no: &Expr| match int_of(&truth) {
            Some(known) => (if known != 0 { yes } else { no }).clone(),
            None => self.op(Op::Select(Scalar::I64), [truth, yes.clone(), no.clone()]),
        };
        let (zero, one, step) = (self.int(0), self.int(1), step.unwrap_or_else(|| self.int(1)));
        let descends = int_of(&step).map_or_else(|| is_less(&step, &zero), |step| self.int(step < 0));
        let descends = self.hold(steps, descends);
        let least = self.hold(steps, pick(descends.clone(), &self.int(-1), &zero));
        let most = self.hold(steps, apply(Arithmetic::Add, length, &least));
        let [start, stop] = [(start, [&most, &least]), (stop, [&least, &most])].map(|(bound, [downward, upward])| {
            let Some(bound) = bound else { return self.hold(steps, pick(descends.clone(), downward, upward)) };
            let bound = self.hold(steps, self.wrapped(bound, length.clone()));
            let bound = self.hold(steps, pick(is_less(&bound, &least), &least, &bound));
            self.hold(steps, pick(is_less(&most, &bound), &most, &bound))
        });
        let size = |value: &Expr| pick(descends.clone(), &apply(Arithmetic::Subtract, &zero, value), value);
        let reach = self.hold(steps, size(&apply(Arithmetic::Subtract, &stop, &start)));
        let later = apply(Arithmetic::DivideUnsigned, &apply(Arithmetic::Subtract, &reach, &one), &size(&step));
        let count = if int_of(&step) == Some(1) { reach.clone() } else { apply(Arithmetic::Add, &later, &one) };
        [start, pick(is_less(&zero, &reach), &count, &zero)]
    }

    /// A slice as a sketch. Gives the base back unless each part of the index is a C integer, and the base is direct.
    pub(super) fn slice_inline(
        &mut self,
        base: Meaning,
        [view, sliced]: [&View; 2],
        parts: &[Expr],
        spare: usize,
    ) -> Result<Expr, Box<Meaning>> {
        let is_held = match &base {
            Meaning::Value(value) => sketch_in(&value.expr).is_some(),
            Meaning::Place(Place::Variable(_, variable)) => variable.cache.is_some(),
            _ => true,
        };
        let mut steps = Steps::default();
        let selectors = (is_held && view.may_be_indirect == 0).then(|| self.selectors(&mut steps, parts, spare));
        let Some(selectors) = selectors.flatten() else { return Err(base.into()) };
        let (owner, source) = match &base {
            Meaning::Place(Place::Variable(_, Variable { cache: Some(cache @ Memory::Stack { .. }), .. })) => {
                (self.cached_owner(*cache, view), base)
            }
            _ => {
                let value = self.load(base);
                let address = self.hold(&mut steps, self.view_at(value.expr));
                let owner = self.hold(&mut steps, self.owner_of(address.clone()));
                (owner, Meaning::Value(Value { expr: address, ty: Type::Null }))
            }
        };
        let geometry = self.geometry(&mut steps, source, view);
        steps.run(self.raise_if(self.is_none_at(owner.clone()), "TypeError", "Cannot index None memoryview slice"));
        let (mut data, mut words, mut axis) = (self.read(Scalar::Pointer, geometry.data.clone()), Vec::new(), 0);
        for selector in selectors {
            if matches!(selector, Selector::NewAxis) {
                words.extend([self.int(1), self.int(0)]);
                continue;
            }
            let [length, stride] = self.axis_of(&geometry, view, axis).map(|word| self.hold(&mut steps, word));
            let first = match selector {
                Selector::Item { position, is_positive } => {
                    self.checked_index(&mut steps, position, is_positive || !view.wraps, length, axis)
                }
                Selector::Range(bounds) if bounds.iter().any(Option::is_some) => {
                    let step = bounds[2].clone().unwrap_or_else(|| self.int(1));
                    if int_of(&step).is_none_or(|step| step == 0) {
                        let is_zero = self.not(self.is_nonzero(step.clone(), Scalar::I64));
                        steps.run(self.raise_if(is_zero, "ValueError", &format!("Step may not be zero (axis {axis})")));
                    }
                    let [first, count] = self.range_within(&mut steps, &length, bounds);
                    words.extend([count, self.arithmetic(Arithmetic::Multiply, Scalar::I64, stride.clone(), step)]);
                    first
                }
                _ => {
                    words.extend([length, stride.clone()]);
                    self.int(0)
                }
            };
            data = self.element(data, first, stride);
            axis += 1;
        }
        words.insert(0, data);
        Ok(self.sketched(steps, sliced, owner, words))
    }

    /// Declares a memoryview parameter of a C function, whose caller keeps the owner alive.
    pub(super) fn take_view(&mut self, name: Name, ty: &Type, passed: Expr, takes_gil: bool, out: &mut Vec<Stmt>) {
        let (Type::View(view), Variable { cache: Some(cache), .. }) = (ty, self.local_variable(name, ty.clone()))
        else {
            unreachable!("it is a memoryview")
        };
        out.push(self.cx.evaluate(self.fill_cache(cache, view, passed)));
        if takes_gil || !matches!(cache, Memory::Stack { .. }) {
            out.push(self.keep_owner(name, cache, view));
        }
    }

    /// The cache of a variable that is a memoryview.
    pub(super) fn view_cache(&mut self, name: Name) -> Option<(Memory, std::rc::Rc<View>)> {
        match self.lookup(name)? {
            Entry::Variable(Variable { ty: Type::View(view), cache: Some(cache), storage: Storage::Python }) => {
                Some((cache, view))
            }
            _ => None,
        }
    }

    /// An effect that copies one cache to another, word by word, so that both can stay in registers.
    pub(super) fn copy_cache(&self, view: &View, source: Expr, target: Expr) -> Expr {
        let rest = [(owner_at(view), Scalar::Pointer), (owner_at(view) + 8, Scalar::I64)];
        let copy = |(at, scalar)| {
            self.write(scalar, self.read(scalar, self.offset(source.clone(), at)), self.offset(target.clone(), at))
        };
        self.op(
            Op::Sequence,
            words(view).map(|(own, _, scalar)| (own, scalar)).chain(rest).map(copy).collect::<Vec<_>>(),
        )
    }
}
