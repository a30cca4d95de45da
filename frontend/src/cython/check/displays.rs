//! Tuples, lists and dicts that are written out. Each is an object, or fills the aggregate that is wanted.

use pyrolith_foreign::Size;

use super::meanings::Part;
use super::{BodyChecker, Value};
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::{DictItem, Expr, ExprKind, Name};

impl BodyChecker<'_, '_> {
    pub(super) fn display(&mut self, is_list: bool, items: Vec<Part>, wanted: Option<&Type>) -> Value {
        let positional = |items: Vec<Part>| items.into_iter().map(|item| (None, item)).collect();
        match wanted {
            Some(ty @ (Type::Array(..) | Type::Tuple(_) | Type::Struct(_))) => {
                Value::of(self.aggregate(ty, positional(items)))
            }
            Some(Type::Pointer(item)) if is_list && *item.plain() != Type::Void => {
                let array = Type::Array(item.clone(), (items.len() as u32).into());
                Value::of(self.aggregate(&array, positional(items)))
            }
            _ => {
                let items = items.into_iter().map(|item| self.part_as(item, &Type::Object)).collect();
                let (kind, name) =
                    if is_list { (ExprKind::List(items), "list") } else { (ExprKind::Tuple(items), "tuple") };
                Value { expr: self.node(kind), ty: Type::python(name) }
            }
        }
    }

    pub(super) fn members(&mut self, members: Vec<(Name, Part)>, wanted: Option<&Type>) -> Value {
        if let Some(ty @ Type::Struct(_)) = wanted {
            return Value::of(self.aggregate(ty, members.into_iter().map(|(name, part)| (Some(name), part)).collect()));
        }
        let item = |(name, part): (Name, Part)| DictItem {
            key: Some(self.string(&name)),
            value: self.part_as(part, &Type::Object),
        };
        let items = members.into_iter().map(item).collect();
        Value { expr: self.node(ExprKind::Dict(items)), ty: Type::python("dict") }
    }

    /// Each part is given by its name or its position.
    pub(super) fn aggregate(&mut self, ty: &Type, parts: Vec<(Option<Name>, Part)>) -> Expr {
        self.size_of(ty);
        let (names, is_union) = (self.declared.member_names(ty), self.declared.is_union(ty));
        let count = match ty {
            Type::Array(_, count) => count.known().map_or(parts.len(), |it| it as usize),
            _ => names.len(),
        };
        if let (Type::Array(_, length @ Size::Symbolic(_)), 1..) = (ty, count) {
            let offset = self.span.start;
            self.shim.assume(&format!("{length} == {count}"), offset);
        }
        let may_be_short = parts.is_empty() || matches!(ty, Type::Struct(_));
        if parts.len() > count || parts.len() < count && !may_be_short {
            return self.error(format!("'{ty}' takes {count} values, not {}", parts.len())).expr;
        }
        if parts.len() > 1 && is_union {
            return self.error("only one member of a union can be given").expr;
        }
        let (mut positions, mut operands, mut later) = (Vec::new(), Vec::new(), Vec::new());
        let holds_objects = self.declared.holds_cpp_class(ty);
        for (index, (name, part)) in parts.into_iter().enumerate() {
            let Some(position) = name.map_or(Some(index), |name| names.iter().position(|&own| own == name)) else {
                return self.error(format!("'{ty}' has no member '{}'", name.unwrap_or_default())).expr;
            };
            let item =
                if let Type::Array(item, _) = ty { (**item).clone() } else { self.member_at(ty, position as u32) };
            if item.is_object() {
                return self.unsupported("a display for a struct that holds objects").expr;
            }
            self.size_of(&item);
            // From the first part that needs the shim, all are assigned in turn.
            if !later.is_empty() || holds_objects || self.is_out_of_reach(ty, position as u32) {
                later.push((position as u32, part));
                continue;
            }
            positions.push(position as u32);
            operands.push(self.part_as(part, &item));
        }
        // A pointer to a display of the module's must stay good after its body has run.
        let lasts = self.scopes.is_empty() && matches!(ty, Type::Array(..));
        let whole = match holds_objects {
            true => self.blank_object(ty),
            false => self.typed(Op::Aggregate { positions, lasts }, ty.clone(), operands),
        };
        if later.is_empty() {
            return whole;
        }
        let mut steps = Vec::new();
        let whole = self.hold(&mut steps, whole);
        for (position, part) in later {
            let place = if ty.item().is_some() {
                self.item_at(whole.clone(), self.long(position))
            } else {
                self.member_of(whole.clone(), position, false)
            };
            let value = self.part_as(part, place.ty());
            steps.push(self.assignment_to(place, value));
        }
        self.after(steps, whole)
    }

    /// The place of a member of an aggregate, or of one that a pointer leads to.
    pub(super) fn member_of(&mut self, whole: Expr, position: u32, is_const: bool) -> Expr {
        let record = whole.ty().item().unwrap_or(whole.ty()).plain().clone();
        let ty = self.member_at(&record, position);
        let ty = if is_const { ty.constant() } else { ty };
        self.extern_member(whole, &record, position, &ty)
            .unwrap_or_else(|whole| self.typed(Op::Member(position), ty, [whole]))
    }

    /// The items of an array or the members of a ctuple, each of which is read where it is used. `whole` can be cloned.
    pub(super) fn parts_of(&mut self, whole: &Expr) -> Vec<Value> {
        let places: Vec<Expr> = match whole.ty() {
            Type::Array(_, count) => {
                (0..count.known().unwrap_or(0)).map(|index| self.item_at(whole.clone(), self.long(index))).collect()
            }
            ty => (0..self.declared.member_names(ty).len() as u32)
                .map(|position| self.member_of(whole.clone(), position, false))
                .collect(),
        };
        places.into_iter().map(Value::of).collect()
    }
}
