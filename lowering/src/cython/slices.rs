//! Memoryviews that are no objects.
//!
//! A *record* is a few words: the data pointer, the shape, the strides, and the *owner*, which is the view object that
//! keeps the items alive. If an axis may be indirect, the suboffsets follow. A local variable is a record and a flag that
//! says whether it is bound, and a C function takes the address of one. Slicing works on these words, so it takes no
//! allocation, no reference and no GIL. The owner may be another module's, whose geometry cannot be read.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::cython::declare::Storage;
use pyrolith_frontend::cython::typed::{Conversion, Op};
use pyrolith_frontend::cython::types::{Order, Type as CType, View};
use pyrolith_frontend::tree::{Constant, Expr, ExprKind, Identifier, Name};
use pyrolith_ir::{Condition, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{ZERO, int, sized};
use crate::tree::body::literal;

/// More than a view object takes.
const EMPTY_VIEW_SIZE: u32 = 512;

/// Where the words of a memoryview are.
#[derive(Clone)]
pub enum Slice {
    Record(Operand),
    /// A view object, or `None`.
    Object(Operand),
    Parts(Parts),
    /// The address of a slice in Cython's layout.
    Cythons(Operand),
}

#[derive(Clone)]
pub struct Parts {
    pub owner: Operand,
    pub data: Operand,
    /// The length and the stride of each.
    pub axes: Vec<[Operand; 2]>,
    /// Empty unless an axis may be indirect.
    pub suboffsets: Vec<Operand>,
}

/// What is done with a memoryview.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// No unknown code runs before it is over.
    Look {
        checks_bound: bool,
    },
    Pass,
}

pub fn view_of(ty: &CType) -> &View {
    let (CType::View(view) | CType::Buffer(_, view)) = ty else { unreachable!("'{ty}' is no memoryview") };
    view
}

/// The offset of the lengths, or of the strides, in a record.
pub fn axes_at(view: &View, is_strides: bool) -> u32 {
    8 + 8 * view.dimensions * u32::from(is_strides)
}

fn owner_at(view: &View) -> u32 {
    8 + 16 * view.dimensions
}

fn suboffset_count(view: &View) -> u32 {
    if view.may_be_indirect == 0 { 0 } else { view.dimensions }
}

pub fn record_size(view: &View) -> u32 {
    owner_at(view) + 8 + 8 * suboffset_count(view)
}

pub fn variable_size(view: &View) -> u32 {
    record_size(view) + 8
}

/// The flags that ask the runtime for a buffer.
fn request(view: &View, is_writable: bool) -> Operand {
    let axes = u32::from(view.may_be_indirect) << 8 | u32::from(view.is_indirect) << 16;
    int(view.order as u32 | u32::from(is_writable) << 2 | u32::from(view.casts) << 3 | axes)
}

fn unbound(variable: Name) -> String {
    format!("local variable '{variable}' referenced before assignment")
}

fn keeper(variable: &Expr) -> &Identifier {
    let Some((_, [.., Expr { kind: ExprKind::Name(name), .. }])) = variable.op() else {
        unreachable!("it names its keeper")
    };
    name
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// Whether a memoryview has no object unless one is made.
    pub(super) fn is_made_of_parts(&self, view: &Expr) -> bool {
        match view.op() {
            _ if self.holds_slice(view) => true,
            Some((&Op::Variable(id), _)) => self.declared.variables[id].is_slice(),
            Some((Op::Parameter(_) | Op::ViewSlice(..) | Op::Transpose, _)) => matches!(view.ty(), CType::View(_)),
            _ => false,
        }
    }

    pub(super) fn slice(&mut self, view: &'a Expr, usage: Use) -> Slice {
        self.placed(view.span, |this| match view.op() {
            _ if this.holds_slice(view) => this.stored_slice(view, usage),
            Some((&Op::Variable(id), _)) if this.is_made_of_parts(view) => {
                let (address, ty) = (this.place(view), view_of(view.ty()));
                if usage != (Use::Look { checks_bound: false }) && matches!(view.ty(), CType::View(_)) {
                    let flag = this.read(Type::I64, address, record_size(ty));
                    let is_unbound = this.is_zero(Type::I64, flag);
                    this.raise_if(is_unbound, "UnboundLocalError", &unbound(id.name));
                }
                if usage == Use::Pass && this.declared.variables[id].storage != Storage::Local && !this.c.lacks_gil {
                    // A closure could rebind the variable meanwhile.
                    let owner = this.read(Type::Ptr, address, owner_at(ty));
                    let owner = this.retain(owner);
                    this.keep(owner);
                }
                Slice::Record(address)
            }
            Some((&Op::Parameter(position), default)) => {
                Slice::Record(this.view_parameter(position, view_of(view.ty()), default.first()))
            }
            Some((Op::ViewSlice(selectors, checks), [whole, numbers @ ..])) => {
                Slice::Parts(this.view_slice(whole, selectors, numbers, *checks))
            }
            Some((Op::Transpose, [whole])) => {
                let mut parts = this.parts(whole, usage);
                parts.axes.reverse();
                Slice::Parts(parts)
            }
            Some((Op::Convert(Conversion::Assume), [inner])) if matches!(inner.ty(), CType::View(_)) => {
                this.slice(inner, usage)
            }
            Some((Op::Sequence, operands)) => {
                let last = this.steps(operands);
                this.slice(last, usage)
            }
            _ => Slice::Object(if usage == Use::Pass { this.lend(view) } else { this.borrow(view) }),
        })
    }

    fn stored_slice(&mut self, place: &'a Expr, usage: Use) -> Slice {
        let address = self.place(place);
        // What a pointer leads to may have been filled by hand, and then has no owner.
        let is_checked = !matches!(place.op(), Some((Op::Item, _)));
        if is_checked && self.unit.analysis.directives.is_on("initializedcheck", Some(place.span.start)) {
            let owner = self.read_field(Type::Ptr, address, "PylSlice.owner");
            let is_unset = self.is_zero(Type::Ptr, owner);
            match place.op() {
                Some((Op::Variable(id), _)) => self.raise_if(is_unset, "UnboundLocalError", &unbound(id.name)),
                _ => self.raise_if(is_unset, "AttributeError", "Memoryview is not initialized"),
            }
        }
        if usage == Use::Pass && !self.c.lacks_gil {
            // Other code could assign to the place meanwhile.
            let owner = self.owner(&Slice::Cythons(address), view_of(place.ty()));
            let owner = self.retain(owner);
            self.keep(owner);
        }
        Slice::Cythons(address)
    }

    pub(super) fn owner(&mut self, slice: &Slice, view: &View) -> Operand {
        match *slice {
            Slice::Cythons(address) => {
                let owner = self.read_field(Type::Ptr, address, "PylSlice.owner");
                let (is_unset, none) = (self.is_zero(Type::Ptr, owner), self.constant_address(&Constant::None));
                self.select(Type::Ptr, is_unset, none, owner)
            }
            Slice::Record(address) => self.read(Type::Ptr, address, owner_at(view)),
            Slice::Object(owner) | Slice::Parts(Parts { owner, .. }) => owner,
        }
    }

    /// What `is` compares with `None`.
    pub(super) fn view_owner(&mut self, view: &'a Expr) -> Operand {
        let slice = self.slice(view, Use::Look { checks_bound: true });
        self.owner(&slice, view_of(view.ty()))
    }

    /// The address of a member of a view object's geometry.
    pub(super) fn geometry(&mut self, object: Operand, member: &str) -> Operand {
        let geometry = self.field(object, "PylView.at");
        self.field(geometry, member)
    }

    pub(super) fn items(&mut self, slice: &Slice) -> Operand {
        let address = match *slice {
            Slice::Record(address) => address,
            Slice::Object(object) => self.geometry(object, "PylGeometry.data"),
            Slice::Cythons(address) => self.field(address, "PylSlice.data"),
            Slice::Parts(Parts { data, .. }) => return data,
        };
        self.read(Type::Ptr, address, 0)
    }

    /// The address of the lengths, or of the strides.
    pub(super) fn axes(&mut self, slice: &Slice, view: &View, is_strides: bool) -> Operand {
        let record = match slice {
            &Slice::Object(object) => {
                return self.geometry(object, if is_strides { "PylGeometry.strides" } else { "PylGeometry.shape" });
            }
            &Slice::Cythons(address) => {
                return self.field(address, if is_strides { "PylSlice.strides" } else { "PylSlice.shape" });
            }
            &Slice::Record(address) => address,
            Slice::Parts(parts) => self.new_record(parts, view),
        };
        self.offset(record, int(axes_at(view, is_strides)))
    }

    fn axis_word(&mut self, slice: &Slice, view: &View, axis: u32, is_stride: bool) -> Operand {
        if let Slice::Parts(parts) = slice {
            return parts.axes[axis as usize][usize::from(is_stride)];
        }
        let words = self.axes(slice, view, is_stride);
        self.read(Type::I64, words, 8 * axis)
    }

    /// Of a memoryview that may be indirect.
    pub(super) fn suboffset(&mut self, slice: &Slice, view: &View, axis: u32) -> Operand {
        let words = match slice {
            &Slice::Record(address) => self.offset(address, int(owner_at(view) + 8)),
            &Slice::Object(object) => self.geometry(object, "PylGeometry.suboffsets"),
            &Slice::Cythons(address) => self.field(address, "PylSlice.suboffsets"),
            Slice::Parts(parts) => return parts.suboffsets[axis as usize],
        };
        self.read(Type::I64, words, 8 * axis)
    }

    /// Its length and its stride.
    pub(super) fn axis(&mut self, slice: &Slice, view: &View, axis: u32) -> [Operand; 2] {
        let is_dense =
            view.order == Order::C && axis + 1 == view.dimensions || view.order == Order::Fortran && axis == 0;
        let length = self.axis_word(slice, view, axis, false);
        [
            length,
            if is_dense { sized(self.declared.size_of(&view.item)) } else { self.axis_word(slice, view, axis, true) },
        ]
    }

    /// Reads all its words. The geometry of `None` is all zeros.
    pub(super) fn parts(&mut self, expr: &'a Expr, usage: Use) -> Parts {
        let slice = self.slice(expr, usage);
        self.parts_of(slice, view_of(expr.ty()))
    }

    pub(super) fn parts_of(&mut self, mut slice: Slice, view: &View) -> Parts {
        let owner = self.owner(&slice, view);
        if let Slice::Object(object) = &mut slice {
            let (is_none, empty) = (self.is_none(*object), self.static_memory("empty_view".into(), EMPTY_VIEW_SIZE));
            *object = self.select(Type::Ptr, is_none, empty, *object);
        }
        let axes = (0..view.dimensions)
            .map(|axis| [false, true].map(|is_stride| self.axis_word(&slice, view, axis, is_stride)))
            .collect();
        let suboffsets = (0..suboffset_count(view)).map(|axis| self.suboffset(&slice, view, axis)).collect();
        Parts { owner, data: self.items(&slice), axes, suboffsets }
    }

    /// Word by word, so that a record can stay in registers.
    fn write_record(&mut self, address: Operand, parts: &Parts, view: &View) {
        self.write(Type::Ptr, address, 0, parts.data);
        for (axis, &[length, stride]) in (0..).zip(&parts.axes) {
            self.write(Type::I64, address, axes_at(view, false) + 8 * axis, length);
            self.write(Type::I64, address, axes_at(view, true) + 8 * axis, stride);
        }
        self.write(Type::Ptr, address, owner_at(view), parts.owner);
        for (axis, &suboffset) in (1..).zip(&parts.suboffsets) {
            self.write(Type::I64, address, owner_at(view) + 8 * axis, suboffset);
        }
    }

    pub(super) fn new_record(&mut self, parts: &Parts, view: &View) -> Operand {
        let address = self.room(record_size(view));
        self.write_record(address, parts, view);
        address
    }

    /// The address of a copy, for a call.
    pub(super) fn record(&mut self, expr: &'a Expr) -> Operand {
        let parts = self.parts(expr, Use::Pass);
        self.new_record(&parts, view_of(expr.ty()))
    }

    pub(super) fn copy_slice_variable(&mut self, source: Operand, target: Operand, view: &View) {
        let (parts, flag) =
            (self.parts_of(Slice::Record(source), view), self.read(Type::I64, source, record_size(view)));
        self.write_record(target, &parts, view);
        self.write(Type::I64, target, record_size(view), flag);
    }

    pub(super) fn view_object(&mut self, expr: &'a Expr, view: &View) -> Operand {
        let (record, description) = (self.record(expr), self.kept_description(view));
        let arguments = [record, int(view.dimensions), int(view.may_be_indirect != 0), description];
        self.runtime(RuntimeFunction::CViewKeep, &arguments)
    }

    /// For the object that a memoryview gets if its owner is another module's. An item that converts to no object
    /// counts as its bytes.
    pub(super) fn kept_description(&mut self, view: &View) -> Operand {
        if self.declared.is_describable(&view.item) { self.item_description(view, view.is_const) } else { ZERO }
    }

    fn item_description(&mut self, view: &View, is_const: bool) -> Operand {
        self.description(&if is_const { view.item.clone().constant() } else { view.item.clone() })
    }

    pub(super) fn acquire(&mut self, object: &'a Expr, view: &View, is_writable: bool) -> Operand {
        let (object, description) = (self.lend(object), self.item_description(view, view.is_const));
        self.runtime(
            RuntimeFunction::CViewFrom,
            &[object, description, int(view.dimensions), request(view, is_writable)],
        )
    }

    pub(super) fn is_bound(&mut self, variable: &'a Expr) -> Operand {
        let address = self.place(variable);
        let flag = self.read(Type::I64, address, record_size(view_of(variable.ty())));
        self.is_nonzero(Type::I64, flag)
    }

    /// A buffer gets the view object that each assignment turns to another object.
    pub(super) fn unbind_slice(&mut self, variable: &'a Expr, address: Operand) {
        let view = view_of(variable.ty());
        let parts = Parts {
            owner: self.constant_address(&Constant::None),
            data: ZERO,
            axes: vec![[ZERO; 2]; view.dimensions as usize],
            suboffsets: vec![int(-1); suboffset_count(view) as usize],
        };
        self.write_record(address, &parts, view);
        self.write(Type::I64, address, record_size(view), ZERO);
        if let CType::Buffer(..) = variable.ty() {
            let description = self.item_description(view, false);
            let holder = self.runtime(RuntimeFunction::CViewOfNothing, &[description]);
            self.store(keeper(variable), holder);
        }
    }

    pub(super) fn bind_view(&mut self, value: &'a Expr, variable: &'a Expr, keeps_owner: bool) {
        let (parts, view) = (self.parts(value, Use::Look { checks_bound: true }), view_of(variable.ty()));
        let address = self.place(variable);
        self.write_record(address, &parts, view);
        self.write(Type::I64, address, record_size(view), int(1));
        if !keeps_owner {
            return;
        }
        let (keeper, frame) = (keeper(variable), self.frame);
        let keep = |this: &mut Self| {
            this.holding_gil(|body| {
                let owner = body.typed().retain(parts.owner);
                body.store(keeper, owner);
            });
        };
        match self.binding(keeper) {
            // The GIL is taken only on the rare occasion that the variable gets another owner.
            Binding::Local(index) if self.c.lacks_gil => {
                let held = self.value(PythonOp::LocalAddress, &[frame, literal(index)]);
                let differs = self.compare(Condition::NotEqual, Type::Ptr, parts.owner, held);
                self.when(differs, keep);
            }
            _ => keep(self),
        }
    }

    pub(super) fn bind_buffer(&mut self, object: &'a Expr, variable: &'a Expr, is_writable: bool) {
        let (object, holder, view) =
            (self.borrow(object), self.borrow_variable(keeper(variable)), view_of(variable.ty()));
        let status = self.raw_runtime(
            RuntimeFunction::CViewRetake,
            &[holder, object, int(view.dimensions), request(view, is_writable)],
        );
        self.after_call();
        let (parts, address) = (self.parts_of(Slice::Object(holder), view), self.place(variable));
        self.write_record(address, &parts, view);
        let has_failed = self.is_negative(Type::I32, status);
        self.fail_if(has_failed);
    }
}
