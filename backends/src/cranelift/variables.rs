//! DWARF for variables and their types.

use gimli::write::{AttributeValue, Expression, Unit, UnitEntryId};
use gimli::{DwAt, DwAte, DwTag, Register};
use pyrolith_ir::EntityRef;
use pyrolith_ir::debug::{Described, Shape};
use rustc_hash::FxHashMap;

use crate::program::Location;

pub struct Variables {
    frame_pointer: Register,
    types: FxHashMap<Shape, UnitEntryId>,
}

type Attribute = (DwAt, AttributeValue);

fn add(
    unit: &mut Unit,
    parent: UnitEntryId,
    tag: DwTag,
    attributes: impl IntoIterator<Item = Attribute>,
) -> UnitEntryId {
    let id = unit.add(parent, tag);
    attributes.into_iter().for_each(|(name, value)| unit.get_mut(id).set(name, value));
    id
}

fn named(name: &str) -> Attribute {
    (gimli::DW_AT_name, AttributeValue::String(name.into()))
}

fn typed(ty: UnitEntryId) -> Attribute {
    (gimli::DW_AT_type, AttributeValue::UnitRef(ty))
}

impl Variables {
    pub fn new(frame_pointer: Register) -> Self {
        Self { frame_pointer, types: FxHashMap::default() }
    }

    /// `arrays` has the offsets of the function's arrays from the frame pointer.
    pub fn add(&mut self, unit: &mut Unit, function: UnitEntryId, variable: &Described, at: &Location, arrays: &[i64]) {
        let mut place = Expression::new();
        place.op_breg(self.frame_pointer, arrays[at.array.index()]);
        if at.is_indirect {
            place.op_deref();
        }
        place.op_plus_uconst(at.offset.into());
        if at.is_tagged {
            place.op_deref();
            place.op_constu(!1);
            place.op(gimli::DW_OP_and);
            place.op(gimli::DW_OP_stack_value);
        }
        let tag = if variable.parameter.is_some() { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable };
        let ty = self.ty(unit, &variable.shape);
        add(
            unit,
            function,
            tag,
            [named(&variable.name), typed(ty), (gimli::DW_AT_location, AttributeValue::Exprloc(place))],
        );
    }

    fn ty(&mut self, unit: &mut Unit, shape: &Shape) -> UnitEntryId {
        if let Some(&known) = self.types.get(shape) {
            return known;
        }
        let (root, size) = (unit.root(), (gimli::DW_AT_byte_size, AttributeValue::Udata(shape.size())));
        let made = match shape {
            Shape::Object => {
                let is_declaration = (gimli::DW_AT_declaration, AttributeValue::FlagPresent);
                let object = add(unit, root, gimli::DW_TAG_structure_type, [named("_object"), is_declaration]);
                let object = add(unit, root, gimli::DW_TAG_typedef, [named("PyObject"), typed(object)]);
                add(unit, root, gimli::DW_TAG_pointer_type, [size, typed(object)])
            }
            Shape::Number { name, encoding, .. } => {
                let encoding = (gimli::DW_AT_encoding, AttributeValue::Encoding(DwAte(*encoding as u8)));
                add(unit, root, gimli::DW_TAG_base_type, [named(name), size, encoding])
            }
            Shape::Pointer(item) => {
                let item = item.as_ref().map(|item| typed(self.ty(unit, item)));
                add(unit, root, gimli::DW_TAG_pointer_type, item.into_iter().chain([size]))
            }
            Shape::Array(item, count) => {
                let item = self.ty(unit, item);
                let array = add(unit, root, gimli::DW_TAG_array_type, [typed(item)]);
                let count = (gimli::DW_AT_count, AttributeValue::Udata((*count).into()));
                add(unit, array, gimli::DW_TAG_subrange_type, [count]);
                array
            }
            Shape::Record { name, members, .. } => {
                let record = add(unit, root, gimli::DW_TAG_structure_type, [named(name), size]);
                for (name, offset, member) in members {
                    let offset = (gimli::DW_AT_data_member_location, AttributeValue::Udata((*offset).into()));
                    let member = self.ty(unit, member);
                    add(unit, record, gimli::DW_TAG_member, [named(name), typed(member), offset]);
                }
                record
            }
        };
        self.types.insert(shape.clone(), made);
        made
    }
}
