//! The items, the axes and the slices of memoryviews and buffers.

use pyrolith_frontend::cython::typed::{Checks, Op};
use pyrolith_frontend::cython::types::{Selector, Type as CType};
use pyrolith_frontend::tree::Expr;
use pyrolith_ir::{BinaryOp, Condition, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{ZERO, int};
use super::slices::{Parts, Slice, Use, view_of};

const NONE_INDEXED: &str = "Cannot index None memoryview slice";

/// Where the word lies that tells a memoryview attribute which was given `None` from one that was given nothing.
const IS_ASSIGNED_AT: u32 = 8;

impl<'a> TypedBody<'_, '_, 'a> {
    /// The value of a C attribute that is a memoryview.
    pub(super) fn view_attribute(&mut self, attribute: &'a Expr) -> Operand {
        let place = self.place(attribute);
        if self.unit.analysis.directives.is_on("initializedcheck", Some(attribute.span.start)) {
            let (object, mark) = (self.read(Type::Ptr, place, 0), self.read(Type::I64, place, IS_ASSIGNED_AT));
            let (is_none, is_unmarked) = (self.is_none(object), self.is_zero(Type::I64, mark));
            let is_unset = self.both(is_none, is_unmarked);
            self.raise_if(is_unset, "AttributeError", "Memoryview is not initialized");
        }
        self.load_from(place, attribute.ty())
    }

    /// Follows the evaluation of any place that is about to be assigned to.
    pub(super) fn note_assignment(&mut self, place: &Expr, address: Operand) {
        if matches!((place.op(), place.ty()), (Some((Op::Attribute(..), _)), CType::View(_))) {
            self.write(Type::I64, address, IS_ASSIGNED_AT, int(1));
        }
    }

    /// A memoryview whose geometry is about to be read. A variable that is `None` counts as empty, unless it is checked.
    fn inspected(&mut self, view: &'a Expr, checks: Checks, [class, message]: [&str; 2]) -> Slice {
        let (slice, ty) = (self.slice(view, Use::Look { checks_bound: checks.initialized }), view_of(view.ty()));
        let is_stored = view.op().is_some_and(|(op, _)| Op::is_place(op));
        let [class, message] = match slice {
            Slice::Object(_) => {
                [if is_stored { "AttributeError" } else { "TypeError" }, "Memoryview is not initialized"]
            }
            _ if (checks.none || ty.may_be_indirect != 0) && matches!(view.ty(), CType::View(_)) => [class, message],
            _ => return slice,
        };
        let owner = self.owner(&slice, ty);
        let is_none = self.is_none(owner);
        self.raise_if(is_none, class, message);
        slice
    }

    pub(super) fn view_axes(&mut self, view: &'a Expr, is_strides: bool, checks: Checks) -> Operand {
        let message = format!("'NoneType' object has no attribute '{}'", if is_strides { "strides" } else { "shape" });
        let slice = self.inspected(view, checks, ["AttributeError", &message]);
        self.axes(&slice, view_of(view.ty()), is_strides)
    }

    /// `index + length` where it is negative.
    fn wrapped(&mut self, index: Operand, length: Operand) -> Operand {
        let (is_negative, sum) = (self.is_negative(Type::I64, index), self.long(BinaryOp::Add, index, length));
        self.select(Type::I64, is_negative, sum, index)
    }

    /// Applies `wraparound` to the number at `at` of an index, and gives whether `boundscheck` refuses it.
    fn checked_index(&mut self, position: Operand, at: usize, length: Operand, checks: Checks) -> (Operand, Operand) {
        let position = if checks.wrapping >> at.min(31) & 1 != 0 { self.wrapped(position, length) } else { position };
        (
            position,
            if checks.bounds { self.compare(Condition::BelowOrEqual, Type::I64, length, position) } else { ZERO },
        )
    }

    pub(super) fn view_item(&mut self, view: &'a Expr, indices: &'a [Expr], checks: Checks) -> Operand {
        let positions: Vec<Operand> = indices.iter().map(|index| self.operand(index)).collect();
        let (slice, ty) = (self.inspected(view, checks, ["TypeError", NONE_INDEXED]), view_of(view.ty()));
        let mut address = self.items(&slice);
        for (axis, position) in (0..).zip(positions) {
            let [length, stride] = self.axis(&slice, ty, axis);
            let (position, is_outside) = self.checked_index(position, axis as usize, length, checks);
            self.raise_with(is_outside, |this| _ = this.runtime(RuntimeFunction::CRaiseIndex, &[int(axis)]));
            address = self.element(address, position, stride);
            if ty.may_be_indirect != 0 {
                let offset = self.suboffset(&slice, ty, axis);
                let is_direct = self.is_negative(Type::I64, offset);
                address = self.fork(Type::Ptr, is_direct, |this, is_direct| {
                    if is_direct {
                        return address;
                    }
                    let beyond = this.read(Type::Ptr, address, 0);
                    this.offset(beyond, offset)
                });
            }
        }
        address
    }

    /// The first index and the length of `[start:stop:step]`, by Python's rules.
    fn range_within(&mut self, length: Operand, [start, stop]: [Option<Operand>; 2], step: Operand) -> [Operand; 2] {
        let descends = self.is_negative(Type::I64, step);
        let least = self.select(Type::I64, descends, int(-1), ZERO);
        let most = self.long(BinaryOp::Add, length, least);
        let [start, stop] = [(start, [most, least]), (stop, [least, most])].map(|(bound, [downward, upward])| {
            let Some(bound) = bound else { return self.select(Type::I64, descends, downward, upward) };
            let bound = self.wrapped(bound, length);
            let is_low = self.compare(Condition::Less, Type::I64, bound, least);
            let bound = self.select(Type::I64, is_low, least, bound);
            let is_high = self.compare(Condition::Less, Type::I64, most, bound);
            self.select(Type::I64, is_high, most, bound)
        });
        let distance = self.long(BinaryOp::Subtract, stop, start);
        let reach = self.signed_by(descends, distance);
        let (has_items, count) =
            (self.compare(Condition::Less, Type::I64, ZERO, reach), self.steps_within(reach, descends, step));
        [start, self.select(Type::I64, has_items, count, ZERO)]
    }

    pub(super) fn view_slice(
        &mut self,
        whole: &'a Expr,
        selectors: &[Selector],
        numbers: &'a [Expr],
        checks: Checks,
    ) -> Parts {
        let numbers: Vec<Operand> = numbers.iter().map(|number| self.operand(number)).collect();
        let (slice, view, mut numbers) =
            (self.slice(whole, Use::Pass), view_of(whole.ty()), numbers.into_iter().enumerate());
        let owner = self.owner(&slice, view);
        let is_none = self.is_none(owner);
        self.raise_if(is_none, "TypeError", NONE_INDEXED);
        let (mut data, mut axes, mut axis) = (self.items(&slice), Vec::new(), 0);
        for &selector in selectors {
            if selector == Selector::NewAxis {
                axes.push([int(1), ZERO]);
                continue;
            }
            let [length, stride] = self.axis(&slice, view, axis);
            let first = match selector {
                Selector::WHOLE => {
                    axes.push([length, stride]);
                    ZERO
                }
                Selector::Range(given) => {
                    let [start, stop, step] =
                        given.map(|is_given| is_given.then(|| numbers.next()).flatten().map(|it| it.1));
                    let step = step.unwrap_or(int(1));
                    let is_zero = self.is_zero(Type::I64, step);
                    self.raise_if(is_zero, "ValueError", &format!("Step may not be zero (axis {axis})"));
                    let [first, count] = self.range_within(length, [start, stop], step);
                    axes.push([count, self.long(BinaryOp::Multiply, stride, step)]);
                    first
                }
                _ => {
                    let (at, position) = numbers.next().expect("an item has a number");
                    let (position, is_outside) = self.checked_index(position, at, length, checks);
                    self.raise_if(is_outside, "IndexError", &format!("Index out of bounds (axis {axis})"));
                    position
                }
            };
            data = if first == ZERO { data } else { self.element(data, first, stride) };
            axis += 1;
        }
        Parts { owner, data, axes, suboffsets: Vec::new() }
    }
}
