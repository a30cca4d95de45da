//! Variables, members and items that only the shim can reach.
//!
//! While a module is checked, each is an [`Op::Extern`] place. At the end, every use of one becomes a call of the shim.

use std::rc::Rc;

use pyrolith_foreign::{Expression, Size};

use super::externs::Spelled;
use super::nodes::Steps;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Field, Reader, Struct};
use crate::cython::typed::{Conversion, ExternPlace, Op};
use crate::cython::types::{ClassId, Number, Type};
use crate::tree::{Expr, ExprKind, Name, Stmt};
use crate::visit::{Context, Rewriter};

impl BodyChecker<'_, '_> {
    pub(super) fn extern_node(&self, Spelled { expression, operands }: Spelled, ty: Type, declared: Type) -> Expr {
        self.typed(Op::Extern(Rc::new(ExternPlace { expression, declared })), ty, operands)
    }

    /// A number has the type that it really has, unless its declaration is exact.
    fn extern_place(&mut self, place: Spelled, declared: Type, is_exact: bool, is_enumerator: bool) -> Expr {
        // A bit field has no type until it is promoted.
        let is_member = matches!(place.expression, Expression::Member(..) | Expression::Arrow(..));
        // What is declared as a member of an enum may be a string.
        let is_promoted = is_member || is_enumerator && !self.is_header_enum(&declared);
        let spelled = if is_promoted { place.expression.promoted_type() } else { place.expression.type_of() };
        let is_exact = is_exact || is_member && self.is_header_enum(&declared);
        let real = if is_exact { declared.clone() } else { self.real_type(&declared, &spelled) };
        self.extern_node(place, if declared.is_const() { real.constant() } else { real }, declared)
    }

    pub(super) fn extern_variable(&mut self, c_name: Name, ty: Type, is_exact: bool, is_enumerator: bool) -> Expr {
        self.note_use(&ty);
        // The bundled declarations give the values of constants in place of their names.
        let literal = ty
            .as_number()
            .filter(|_| c_name.starts_with(|it: char| it.is_ascii_digit() || it == '-'))
            .and_then(|number| match number.is_float() {
                true => c_name
                    .parse()
                    .ok()
                    .map(|value| self.cast_number(self.typed(Op::Float(value), Type::number("double"), []), &ty)),
                false => {
                    c_name.parse::<i128>().ok().map(|value| self.int(number.wrap(value as i64), ty.plain().clone()))
                }
            });
        literal.unwrap_or_else(|| self.extern_place(Spelled::text(c_name), ty, is_exact, is_enumerator))
    }

    /// One that is no `int` to C, as a macro need not be, keeps its own type.
    pub(super) fn extern_enumerator(&mut self, c_name: Name, ty: Type, is_exact: bool) -> Value {
        let value = self.extern_variable(c_name, ty.clone(), is_exact, true);
        let is_int = value.ty().as_number().is_some_and(|it| it.is_like(Number::of("int")));
        if is_int || self.declared.enum_class(&ty).is_some() { self.as_declared(value, &ty) } else { Value::of(value) }
    }

    /// The type that a pointer to the place has.
    pub(super) fn declared_type(&self, place: &Expr) -> Option<Type> {
        match place.op()? {
            (Op::Extern(place), _) => Some(place.declared.clone()),
            _ => self.extern_field(place)?.1.declared.clone(),
        }
    }

    /// The header's struct and its field, if the place is a member of one.
    fn extern_field(&self, place: &Expr) -> Option<(&Struct, &Field)> {
        let (&Op::Member(position), [whole]) = place.op()? else { return None };
        let &Type::Struct(id) = whole.ty().item().unwrap_or(whole.ty()).plain() else { return None };
        let record = Some(&self.declared.structs[id]).filter(|record| record.foreign.is_some())?;
        Some((record, &record.fields[position as usize]))
    }

    /// How C spells a place that is a header's variable, or a member of a header's struct or class.
    pub(super) fn spelled_extern(&mut self, place: &Expr) -> Option<Spelled> {
        match place.op()? {
            (Op::Extern(_), _) => Some(self.spelled(place.clone())),
            (&Op::Attribute(class, position), [instance]) => {
                let declared = &self.declared.classes[class];
                (declared.foreign.is_some() && declared.module.is_some_and(|it| !self.declared.is_exact(it)))
                    .then(|| self.spelled_attribute(instance.clone(), (class, position)))
            }
            (_, operands) => {
                let name = self.extern_field(place)?.1.c_name.to_string();
                Some(self.spelled_member(operands[0].clone(), name))
            }
        }
    }

    fn spelled_member(&mut self, whole: Expr, name: String) -> Spelled {
        let (is_pointer, spelled) = (whole.ty().item().is_some(), self.spelled(whole));
        spelled.map(|whole| {
            if is_pointer { Expression::Arrow(whole.into(), name) } else { Expression::Member(whole.into(), name) }
        })
    }

    /// A member that has been measured, if the shim must reach it. Else `whole` as memory.
    pub(super) fn extern_member(&mut self, whole: Expr, record: &Type, position: u32, ty: &Type) -> Result<Expr, Expr> {
        let is_in_shim = matches!(whole.op(), Some((Op::Extern(_), _))) && whole.ty().item().is_none();
        let declared = if let &Type::Struct(id) = record {
            Some(&self.declared.structs[id]).filter(|it| it.foreign.is_some())
        } else {
            None
        };
        match declared.map(|it| (it.fields[position as usize].clone(), self.declared.is_exact(it.module))) {
            Some((field, is_exact)) if field.is_indirect || is_in_shim => {
                let member = self.spelled_member(whole, field.c_name.to_string());
                Ok(match field.is_indirect {
                    true => self.extern_place(member, ty.clone(), is_exact, false),
                    false => self.extern_node(member, ty.clone(), field.declared.unwrap_or(field.ty)),
                })
            }
            _ if is_in_shim => {
                let address = self.typed(Op::AddressOf, record.clone().pointer(), [whole]);
                Err(self.typed(Op::Item, record.clone(), [address, self.long(0)]))
            }
            _ => Err(whole),
        }
    }

    /// An item of a header's array or pointer, if that may have other items than it is declared with.
    pub(super) fn extern_item(&mut self, base: &Expr, index: &Expr) -> Option<Expr> {
        let item = base.ty().item()?.clone();
        let is_in_shim = matches!(base.op(), Some((Op::Extern(_), _)));
        let is_exact = self.extern_field(base).is_some_and(|(record, _)| self.declared.is_exact(record.module));
        // The header may have no name for the struct.
        let is_struct = matches!(*item.plain(), Type::Struct(id) if self.declared.structs[id].foreign.is_some())
            && (is_in_shim || self.shim.is_portable() && self.size_of(&item).known().is_none());
        if is_exact || !is_struct && !matches!(item.plain(), Type::Number(_) | Type::Array(..)) {
            return None;
        }
        let (base, index) = (
            self.spelled_extern(base)?,
            Spelled {
                expression: Expression::Operand(self.passed(index.ty(), Reader::Shim)),
                operands: vec![index.clone()],
            },
        );
        let place = base.join(index, Expression::Item);
        if is_struct {
            return Some(self.extern_node(place, item.clone(), item));
        }
        let own_type = place.expression.type_of();
        let is_as_declared = item.as_number().is_some() && self.real_type(&item, &own_type) == item;
        (is_in_shim || !is_as_declared).then(|| self.extern_place(place, item, false, false))
    }

    fn spelled_attribute(&mut self, instance: Expr, attribute: (ClassId, u32)) -> Spelled {
        let c_name = self.declared.attribute(attribute).field.c_name;
        let expression = Expression::Operand(self.passed(&Type::Class(attribute.0), Reader::Shim));
        Spelled { expression, operands: vec![instance] }.map(|it| Expression::Arrow(it.into(), c_name.to_string()))
    }

    pub(super) fn extern_attribute(&mut self, instance: Expr, attribute: (ClassId, u32)) -> Expr {
        let ty = self.declared.attribute(attribute).field.ty.clone();
        let is_exact = self.declared.classes[attribute.0].module.is_none_or(|it| self.declared.is_exact(it));
        let member = self.spelled_attribute(instance, attribute);
        self.extern_place(member, ty, is_exact, false)
    }

    /// Whether lowering cannot store this part of an aggregate.
    pub(super) fn is_out_of_reach(&self, ty: &Type, position: u32) -> bool {
        self.declared.part(ty, position).0.is_open()
            || matches!(*ty, Type::Struct(id) if self.declared.structs[id].fields[position as usize].is_indirect)
    }

    /// A struct like the header's, with the declared members at offsets that a description can give.
    pub(super) fn mirror(&mut self, ty: &Type) -> Option<Type> {
        match *ty.plain() {
            Type::Array(ref item, length @ Size::Known(_)) => Some(Type::Array(self.mirror(item)?.into(), length)),
            Type::Struct(id) if !self.declared.structs[id].is_union => {
                let (mut fields, mut differs) = (Vec::new(), false);
                for position in 0..self.declared.structs[id].fields.len() {
                    let member = self.member_at(ty, position as u32);
                    let (mirrored, field) = (self.mirror(&member), &self.declared.structs[id].fields[position]);
                    differs |= field.is_indirect || mirrored.is_some();
                    fields.push((field.name, mirrored.unwrap_or(member.plain().clone())));
                }
                differs.then(|| self.own_struct(id.name, fields))
            }
            _ => None,
        }
    }

    /// Copies a struct into its mirror, or back.
    pub(super) fn reflected(&mut self, value: Expr, to: &Type) -> Expr {
        if value.ty() == to.plain() || !matches!(to.plain(), Type::Struct(_) | Type::Array(..)) {
            return value;
        }
        let mut steps = Steps::new();
        let whole = self.hold(&mut steps, value);
        let mut parts = Vec::new();
        for (position, part) in (0..).zip(self.parts_of(&whole)) {
            let ty =
                if let Type::Array(item, _) = to.plain() { (**item).clone() } else { self.member_at(to, position) };
            parts.push((None, (self.span, Meaning::Value(Value::of(self.reflected(part.expr, &ty))))));
        }
        let made = self.aggregate(to.plain(), parts);
        self.after(steps, made)
    }

    pub(super) fn resolve_externs(&mut self, body: &mut Vec<Stmt>) {
        // The walk needs a context only for its trail, and the checker holds the real one.
        let mut scratch = Context::new(self.cx.source, self.cx.options, Default::default());
        Resolver(self).visit_body(&mut scratch, body);
    }

    /// The place, if it is one that the shim reads and writes.
    fn place_in_shim(&mut self, place: &Expr) -> Option<Spelled> {
        match place.op()? {
            (Op::Extern(extern_place), operands) => {
                Some(Spelled { expression: extern_place.expression.clone(), operands: operands.into() })
            }
            _ => self.is_open_in_memory(place).then(|| self.spelled_place(place.clone())),
        }
    }

    fn resolved(&mut self, expr: &Expr) -> Option<Expr> {
        let ty = expr.ty().clone();
        Some(match expr.op()? {
            _ if let Some(resolved) = self.resolved_cpp(expr) => resolved,
            (Op::AddressOf, [place]) if let Some((Op::Extern(_), _)) = place.op() => {
                let place = self.place_in_shim(place)?;
                self.in_shim(place.map(Expression::address), ty)
            }
            (Op::Assign, [value, place]) if let Some(spelled) = self.place_in_shim(place) => {
                if place.ty().is_object() || matches!(place.ty(), Type::Array(..)) {
                    let address = self.in_shim(
                        spelled.map(|it| if place.ty().is_object() { it.address() } else { it }),
                        place.ty().clone().pointer(),
                    );
                    return Some(self.assignment_to(
                        self.typed(Op::Item, place.ty().clone(), [address, self.long(0)]),
                        value.clone(),
                    ));
                }
                // The value comes first, as in any assignment.
                let mut steps = Steps::new();
                let value =
                    if spelled.operands.is_empty() { value.clone() } else { self.hold(&mut steps, value.clone()) };
                let value = if value.ty().is_address() && !self.shim.is_cpp() {
                    self.assumed(value, &Type::Null)
                } else {
                    value
                };
                let value = self.spelled(value);
                let write = self.in_shim(spelled.join(value, |place, value| place.assign(*value)), Type::Void);
                self.after(steps, write)
            }
            _ if let Some(place) = self.place_in_shim(expr) => match ty {
                _ if ty.is_object() => {
                    let address = self.in_shim(place, Type::Null);
                    self.conversion(Conversion::ObjectAt, address, &ty)
                }
                Type::Array(..) | Type::Function(_) => {
                    let address = self.in_shim(place, Type::Null);
                    self.assumed(address, &ty)
                }
                _ => self.in_shim(place, ty),
            },
            _ => self.resolved_open(expr)?,
        })
    }
}

struct Resolver<'r, 'c, 'a>(&'r mut BodyChecker<'c, 'a>);

impl Rewriter for Resolver<'_, '_, '_> {
    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        if let Some(resolved) =
            expr.typed().is_some().then(|| self.0.at(expr.span, |checker| checker.resolved(expr))).flatten()
        {
            *expr = resolved;
        }
        match &mut expr.kind {
            // The last operand is a place that is not read.
            ExprKind::Typed(node) if matches!(node.op, Op::AddressOf | Op::Assign | Op::Clear) => {
                let (place, values) = node.operands.split_last_mut().expect("it has a place");
                values.iter_mut().for_each(|value| self.expr(cx, value));
                self.walk_expr(cx, place);
            }
            _ => self.walk_expr(cx, expr),
        }
    }
}
