//! Where variables and temporaries lie, and loads and stores of each type.

use pyrolith_foreign::Size;
use pyrolith_frontend::cython::declare::{ARRAY_MODULE, Storage};
use pyrolith_frontend::cython::typed::Op;
use pyrolith_frontend::cython::types::{Type as CType, VariableId};
use pyrolith_frontend::tree::{Expr, Identifier, Name};
use pyrolith_ir::{Array, Data, Element, Operand, PythonOp, StackArray, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{in_memory, int, number_register, sized, zero};

/// A larger copy is a call.
const MOST_WORDS: u32 = 8;

#[derive(Clone, Copy)]
pub enum Memory {
    Stack(StackArray),
    /// By its offset in the body's heap.
    Heap(Size),
}

/// How much memory something takes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: Size,
    pub alignment: Size,
}

impl<T: Into<Size>> From<T> for Extent {
    fn from(size: T) -> Self {
        Self { size: size.into(), alignment: 8.into() }
    }
}

impl Extent {
    /// It has a whole number of words, and at least one.
    fn array(self) -> Array {
        match (self.size, self.alignment) {
            (Size::Known(size), Size::Known(..=8)) => {
                Array { element: Element::Pointer, count: size.div_ceil(8).max(1) }
            }
            (Size::Known(size), Size::Known(unit)) => {
                Array { element: Element::Aligned(unit), count: size.div_ceil(unit).max(1) }
            }
            (size, alignment) => {
                let ty = format!("union {{ void *word; _Alignas({alignment}) char bytes[{size}]; }}");
                Array { element: Element::Named(ty.into()), count: 1 }
            }
        }
    }
}

impl<'a> TypedBody<'_, '_, 'a> {
    fn reserve(&mut self, heap: Name, Extent { size, alignment }: Extent) -> Size {
        let used = self.unit.c.heap_sizes.entry(heap).or_default();
        let offset = used.aligned_to(alignment);
        *used = (offset + size).aligned_to(8);
        offset
    }

    /// Memory that lasts for this call. That of a generator is on its heap, since it must outlive the C stack's frame.
    pub(super) fn allocate(&mut self, extent: impl Into<Extent>) -> Memory {
        match self.c.heap.filter(|_| self.unit.module.codes[self.code].is_resumable()) {
            Some((heap, _)) => Memory::Heap(self.reserve(heap.name, extent.into())),
            None => Memory::Stack(self.builder.function.stack.push(extent.into().array())),
        }
    }

    /// An open number may be stored in all its 64 bits.
    fn extent_of(&self, ty: &CType) -> Extent {
        let size = self.declared.size_of(ty);
        Extent { size: if ty.is_open() { size.max(8) } else { size }, alignment: self.declared.alignment_of(ty) }
    }

    fn in_heap(&mut self, heap: Operand, offset: Size) -> Operand {
        let start = self.field(heap, "PyBytesObject.ob_sval");
        self.offset(start, sized(offset))
    }

    pub(super) fn address(&mut self, memory: Memory) -> Operand {
        match (memory, self.c.heap) {
            (Memory::Stack(array), _) => Operand::Stack(array, 0),
            (Memory::Heap(offset), heap) => {
                let heap = self.borrow_variable(&heap.expect("the memory is in it").0);
                self.in_heap(heap, offset)
            }
        }
    }

    pub(super) fn room(&mut self, extent: impl Into<Extent>) -> Operand {
        let memory = self.allocate(extent);
        self.address(memory)
    }

    pub(super) fn room_for(&mut self, ty: &CType) -> Operand {
        self.room(self.extent_of(ty))
    }

    /// Zeroed memory that lasts for the process.
    pub(super) fn static_memory(&mut self, name: String, extent: impl Into<Extent>) -> Operand {
        self.data(name, || Data::Zeroed(extent.into().array()))
    }

    pub(super) fn make_heap(&mut self, name: &Identifier) {
        if let Some(&size) = self.unit.c.heap_sizes.get(&name.name) {
            let heap = self.runtime(RuntimeFunction::CStorage, &[sized(size)]);
            self.store(name, heap);
        }
    }

    pub(super) fn item_size(&self, pointer: &CType) -> Size {
        self.declared.size_of(&pointer.item().expect("it is a pointer or an array").sliced())
    }

    pub(super) fn variable_extent(&self, id: VariableId) -> Extent {
        let variable = &self.declared.variables[id];
        if variable.is_slice() {
            super::slices::variable_size(super::slices::view_of(&variable.ty)).into()
        } else if variable.is_exported {
            self.extent_of(&variable.ty.sliced())
        } else {
            self.extent_of(&variable.ty)
        }
    }

    /// That of a variable of this very body.
    pub(super) fn local(&mut self, id: VariableId) -> Operand {
        let memory = self.c.locals.get(&id).copied().unwrap_or_else(|| {
            let memory = self.allocate(self.variable_extent(id));
            self.c.locals.insert(id, memory);
            if let Memory::Stack(array) = memory {
                self.describe_variable(id, array);
            }
            memory
        });
        self.address(memory)
    }

    /// `operands` are those of its node.
    pub(super) fn variable_address(&mut self, id: VariableId, operands: &'a [Expr]) -> Operand {
        match self.declared.variables[id].storage {
            Storage::Local => self.shared_variable(id).unwrap_or_else(|| self.local(id)),
            Storage::Static => self.static_memory(format!("static{}", id.index()), self.variable_extent(id)),
            Storage::Imported(_) => self.imported_variable(id),
            Storage::Captured(heap) => {
                let offset = self
                    .unit
                    .c
                    .heap_offsets
                    .get(&id)
                    .copied()
                    .unwrap_or_else(|| self.reserve(heap, self.variable_extent(id)));
                self.unit.c.heap_offsets.insert(id, offset);
                let heap = self.borrow(&operands[0]);
                self.in_heap(heap, offset)
            }
        }
    }

    /// The address of a place.
    pub(super) fn place(&mut self, place: &'a Expr) -> Operand {
        self.placed(place.span, |this| match place.op() {
            Some((&Op::Variable(id), operands)) => this.variable_address(id, operands),
            Some((Op::Item, [pointer, index])) => {
                let [address, position] = [pointer, index].map(|part| this.operand(part));
                if position == int(0) {
                    address
                } else {
                    this.element(address, position, sized(this.item_size(pointer.ty())))
                }
            }
            Some((&Op::Member(position), [whole])) => {
                let (address, record) = (this.operand(whole), whole.ty().item().unwrap_or(whole.ty()));
                this.offset(address, sized(this.declared.part(record, position).1))
            }
            Some((&Op::Attribute(class, position), [instance])) => {
                let (instance, field) = (this.borrow(instance), &this.declared.attribute((class, position)).field);
                match this.declared.classes[class].foreign {
                    Some(foreign) if foreign.module == ARRAY_MODULE => this.field(instance, &field.c_name),
                    _ => this.within_instance(instance, class, field.offset),
                }
            }
            Some((&Op::ViewItem(checks), [view, indices @ ..])) => this.view_item(view, indices, checks),
            Some((&Op::ViewAxes { is_strides, checks }, [view])) => this.view_axes(view, is_strides, checks),
            _ => unreachable!("the checker gives a place here"),
        })
    }

    /// The same for a place that may be stored to.
    pub(super) fn writable_place(&mut self, place: &'a Expr) -> Operand {
        let address = self.place(place);
        let is_in_buffer = place.ty().is_object() && matches!(place.op(), Some((Op::ViewItem(_), _)));
        if is_in_buffer { self.runtime(RuntimeFunction::CFilledPlace, &[address]) } else { address }
    }

    pub(super) fn load_from(&mut self, address: Operand, ty: &CType) -> Operand {
        match *ty.plain() {
            CType::Number(number) => {
                let value = self.read(in_memory(number), address, 0);
                self.resize(value, in_memory(number), number_register(number), number.is_signed())
            }
            CType::Function(_) => address,
            _ if ty.is_aggregate() => address,
            _ => {
                let word = self.read(Type::Ptr, address, 0);
                if ty.is_object() { self.retain(word) } else { word }
            }
        }
    }

    /// An object takes the place of the one that was there.
    pub(super) fn store_at(&mut self, address: Operand, ty: &CType, value: Operand) {
        match *ty.plain() {
            CType::Number(number) => {
                let value = self.resize(value, number_register(number), in_memory(number), false);
                self.write(in_memory(number), address, 0, value);
            }
            _ if ty.is_object() => self.run(PythonOp::Replace, &[address, value]),
            _ if ty.is_aggregate() => self.copy(value, address, ty.plain()),
            _ => self.write(Type::Ptr, address, 0, value),
        }
    }

    fn copy(&mut self, source: Operand, target: Operand, ty: &CType) {
        let (whole, alignment) = (self.declared.size_of(ty), self.declared.alignment_of(ty).known().unwrap_or(1));
        let (unit, width) = match *ty {
            CType::Complex(part) if !ty.is_wide() => (in_memory(part), part.size),
            _ if alignment >= 8 => (Type::I64, 8),
            _ => (Type::I32, 4),
        };
        let Some(size) = whole.known().filter(|&size| alignment >= width && size <= MOST_WORDS * width) else {
            self.runtime(RuntimeFunction::CCopy, &[target, source, sized(whole)]);
            return;
        };
        let offsets = (0..size).step_by(width as usize);
        let words: Vec<Operand> = offsets.clone().map(|at| self.read(unit, source, at)).collect();
        offsets.zip(words).for_each(|(at, word)| self.write(unit, target, at, word));
    }

    /// The bytes of a display that holds only constants.
    fn constant_bytes(&self, expr: &Expr, bytes: &mut [u8]) -> Option<()> {
        let bits = match (expr.op()?, expr.ty().as_number().map(in_memory)) {
            ((Op::Aggregate { positions, .. }, parts), _) => {
                return positions.iter().zip(parts).try_for_each(|(&position, part)| {
                    let (ty, offset) = self.declared.part(expr.ty(), position);
                    self.constant_bytes(
                        part,
                        &mut bytes[offset.known()? as usize..][..self.declared.size_of(&ty).known()? as usize],
                    )
                });
            }
            ((&Op::Int(bits), _), _) => bits as u64,
            ((&Op::Float(number), _), Some(Type::F32)) => (number as f32).to_bits().into(),
            ((&Op::Float(number), _), _) => number.to_bits(),
            _ => return None,
        };
        bytes.copy_from_slice(bits.to_le_bytes().get(..bytes.len())?);
        Some(())
    }

    pub(super) fn aggregate(&mut self, ty: &CType, positions: &[u32], parts: &'a [Expr], lasts: bool) -> Operand {
        let size = self.declared.size_of(ty);
        let address = if lasts {
            self.unit.c.lasting_count += 1;
            self.static_memory(format!("display{}", self.unit.c.lasting_count), self.extent_of(ty))
        } else {
            self.room_for(ty)
        };
        if let Some(length) = size.known().filter(|&it| it > 8 * MOST_WORDS && !parts.is_empty()) {
            let mut bytes = vec![0; length as usize];
            let fill = |(&position, part): (&u32, &Expr)| {
                let (item, offset) = self.declared.part(ty, position);
                self.constant_bytes(
                    part,
                    &mut bytes[offset.known()? as usize..][..self.declared.size_of(&item).known()? as usize],
                )
            };
            if positions.iter().zip(parts).try_for_each(fill).is_some() {
                let source = self.bytes(&bytes);
                self.runtime(RuntimeFunction::CCopy, &[address, source, sized(size)]);
                return address;
            }
        }
        let count = if let CType::Array(_, count) = *ty {
            count.known().map_or(usize::MAX, |it| it as usize)
        } else {
            self.declared.member_names(ty).len()
        };
        if parts.len() < count || count == 0 {
            self.runtime(RuntimeFunction::CZero, &[address, sized(size)]);
        }
        for (&position, part) in positions.iter().zip(parts) {
            let ((item, offset), value) = (self.declared.part(ty, position), self.operand(part));
            let place = self.offset(address, sized(offset));
            self.store_at(place, &item, value);
        }
        address
    }

    /// A scalar starts as zero, and so does what holds a lock.
    pub(super) fn clear(&mut self, variable: &'a Expr) {
        let (address, ty) = (self.place(variable), variable.ty());
        match ty {
            CType::View(_) | CType::Buffer(..) => self.unbind_slice(variable, address),
            CType::Struct(id) if id.name == "Py_tss_t" => {
                _ = self.runtime(RuntimeFunction::CZero, &[address, sized(self.declared.size_of(ty))])
            }
            _ if self.declared.holds_mutex(ty) => {
                _ = self.runtime(RuntimeFunction::CZero, &[address, sized(self.declared.size_of(ty))])
            }
            _ if ty.is_aggregate() => {}
            _ => {
                let unit = ty.as_number().map_or(Type::Ptr, in_memory);
                self.write(unit, address, 0, zero(unit));
            }
        }
    }
}
