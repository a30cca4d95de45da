//! Makes each `cdef class` before the module's body runs, with the functions that let Python reach its attributes.

use indexmap::IndexSet;
use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::Place;
use super::{BodyChecker, Value};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::{ClassId, Failure, Signature, Type};
use crate::tree::{Constant, Expr, ExprKind, Stmt};

/// The class that declares an attribute, and its position there.
type AttributeId = (ClassId, u32);

impl BodyChecker<'_, '_> {
    pub(super) fn make_classes(&mut self) -> Vec<Stmt> {
        let mut out = Vec::new();
        // They become globals in the order in which they were first named, each after its base.
        let lineages = self
            .declared
            .classes
            .iter()
            .flat_map(|(id, _)| Vec::from_iter(self.declared.ancestors(id)).into_iter().rev());
        let is_made = |id: &ClassId| self.declared.classes[*id].is_own() && self.declared.classes[*id].is_declared;
        for id in lineages.filter(is_made).collect::<IndexSet<_>>() {
            self.at(self.declared.classes[id].span, |this| this.make_class(id, &mut out));
        }
        out
    }

    fn make_class(&mut self, id: ClassId, out: &mut Vec<Stmt>) {
        let (class, record) = (self.declared.classes[id].clone(), self.typed(Op::ClassRecord(id), Type::Null, []));
        class.slots.iter().for_each(|&(_, function)| self.use_function(function));
        let slots = self.own_slots(id);
        out.push(self.effect(Op::MakeClass(id), slots));
        out.extend(self.member_lifetimes(id));
        for (position, attribute) in
            (0..).zip(&class.attributes).filter(|(_, it)| it.is_readable && it.field.name != "__dict__")
        {
            let [getter, setter] = self.at(attribute.span, |this| this.accessors((id, position)));
            let docstring = self.attribute_docstring(id, attribute).map_or(self.null(), |text| self.text(&text));
            out.push(self.effect(
                Op::Runtime(RuntimeFunction::CClassExpose),
                [record.clone(), self.text(&attribute.field.name), getter, setter, docstring],
            ));
        }
        if let Some([names, getter, setter]) = self.pickling(id) {
            out.push(self.effect(Op::Runtime(RuntimeFunction::CClassPickle), [record, names, getter, setter]));
        }
    }

    fn attribute_object(&mut self, instance: &Expr, attribute: AttributeId) -> Expr {
        let value = Value::of(self.attribute_place(instance.clone(), attribute));
        self.boxed(value)
    }

    fn store_attribute(&mut self, instance: &Expr, attribute: AttributeId, object: Expr, out: &mut Vec<Stmt>) {
        let place = self.attribute_place(instance.clone(), attribute);
        let value = self.convert(Value::object(object), place.ty());
        self.store(Place::Typed(place), self.after(vec![self.known(true)], value), out);
    }

    fn accessors(&mut self, id: AttributeId) -> [Expr; 2] {
        let (attribute, own) = (self.declared.attribute(id).clone(), Type::Class(id.0));
        let name = attribute.field.name;
        let getter = self.synthesize(
            &name,
            Signature::plain(Type::Object, [own.clone(), Type::Null], Failure::Never),
            |this, passed| {
                let object = this.attribute_object(&passed[0], id);
                vec![this.cx.give_back(object)]
            },
        );
        if !attribute.is_writable {
            return [getter, self.null()];
        }
        let signature = Signature::plain(Type::number("int"), [own, Type::Null, Type::Null], Failure::MINUS_ONE);
        let setter = self.synthesize(&name, signature, |this, passed| {
            // To delete an object is to assign `None`.
            let given = Value::of(passed[1].clone());
            let given = if attribute.field.ty.is_object() {
                given.expr
            } else {
                this.required(given, "NotImplementedError", "__del__")
            };
            let mut body = Vec::new();
            this.store_attribute(
                &passed[0],
                id,
                this.runtime(RuntimeFunction::CObjectOrNone, Type::Object, [given]),
                &mut body,
            );
            body
        });
        [getter, setter]
    }

    /// What lets instances be pickled by their attributes, or else the reason why they cannot be.
    fn pickling(&mut self, id: ClassId) -> Option<[Expr; 3]> {
        let lineage: Vec<ClassId> = self.declared.ancestors(id).collect();
        let binds = |name: &str| lineage.iter().any(|&it| self.declared.classes[it].binds(name));
        let (asked, has_cinit) = (self.optional_directive("auto_pickle"), binds("__cinit__"));
        if binds("__reduce__") || binds("__reduce_ex__") || asked == Some(false) {
            return None;
        }
        let all = lineage.iter().flat_map(|&class| {
            (0..self.declared.classes[class].attributes.len() as u32).map(move |position| (class, position))
        });
        let attributes: Vec<AttributeId> = all
            .filter(|&it| !matches!(self.declared.attribute(it).field.name.as_str(), "__weakref__" | "__dict__"))
            .collect();
        let fields: Vec<_> = attributes.iter().map(|&it| self.declared.attribute(it).field.clone()).collect();
        let converts = |ty: &Type| {
            let mut has_pointer = matches!(ty, Type::View(_));
            ty.walk(&mut |part| {
                has_pointer |= matches!(part, Type::Pointer(_))
                    || asked.is_none() && matches!(part, Type::Struct(_)) && !self.declared.is_cpp_class(part)
            });
            !has_pointer && self.declared.converts_with_cpp(ty)
        };
        let obstacle = match has_cinit {
            true => Some("no default __reduce__ due to non-trivial __cinit__"),
            false => (!fields.iter().all(|it| converts(&it.ty)))
                .then_some("an attribute cannot be converted to a Python object for pickling"),
        };
        if let Some(obstacle) = obstacle {
            if asked == Some(true) {
                self.report(format!("this class cannot be pickled automatically: {obstacle}"));
            }
            return Some([self.string(obstacle), self.null(), self.null()]);
        }
        let own = Type::Class(id);
        let getter = self.synthesize(
            "__reduce__",
            Signature::plain(Type::Object, [own.clone()], Failure::Never),
            |this, passed| {
                let values = attributes.iter().map(|&attribute| this.attribute_object(&passed[0], attribute)).collect();
                vec![this.cx.give_back(this.node(ExprKind::Tuple(values)))]
            },
        );
        let signature =
            Signature::plain(Type::number("int"), [own, Type::Void.pointer().pointer()], Failure::MINUS_ONE);
        let setter = self.synthesize("__setstate__", signature, |this, passed| {
            let mut body = Vec::new();
            for (position, &attribute) in (0..).zip(&attributes) {
                let item = this.item_at(passed[1].clone(), this.long(position));
                this.store_attribute(
                    &passed[0],
                    attribute,
                    this.conversion(Conversion::ObjectAt, item, &Type::Object),
                    &mut body,
                );
            }
            body
        });
        let pairs = fields.iter().map(|it| {
            Constant::Tuple(vec![Constant::string(it.name.as_str().into()), Constant::Bool(it.ty.is_object())])
        });
        Some([self.constant(Constant::Tuple(pairs.collect())), getter, setter])
    }
}
