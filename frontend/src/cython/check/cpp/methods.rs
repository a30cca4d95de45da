//! The bodies of the methods of classes that Cython source defines. Each is a C function that takes `this` first.

use std::rc::Rc;

use pyrolith_foreign::class::TABLE;
use rustc_hash::FxHashSet;

use super::super::externs::Spelled;
use super::super::{BodyChecker, Value};
use super::fill;
use crate::cython::declare::cpp::DefinedMethod;
use crate::cython::declare::{Function, Origin};
use crate::cython::syntax::Declaration;
use crate::cython::types::{FunctionId, StructId, Type};
use crate::tree::{Expr, ExprKind, FunctionDef, Identifier, Name, Stmt};
use crate::visit::{Access, Context, Rewriter, Visitor};

const THIS: &str = "this";

/// The names that a body reads, and those that it binds in any of its scopes.
#[derive(Default)]
struct Names {
    read: Vec<Name>,
    bound: FxHashSet<Name>,
}

impl Visitor<'_> for Names {
    fn identifier(&mut self, _: &mut Context, identifier: &Identifier, access: Access) {
        match access {
            // `del member` destroys what the member leads to.
            Access::Load | Access::Delete | Access::Update => self.read.push(identifier.name),
            Access::Store | Access::Declare => _ = self.bound.insert(identifier.name),
        }
    }
}

/// Puts `this.` before these names.
struct ThroughThis(FxHashSet<Name>);

impl ThroughThis {
    fn qualify(&self, cx: &mut Context, expr: &mut Expr) {
        if let ExprKind::Name(Identifier { name, span, .. }) = expr.kind
            && self.0.contains(&name)
        {
            expr.kind = ExprKind::Attribute { object: Box::new(cx.name(span, THIS)), name, name_span: span };
        }
    }
}

impl Rewriter for ThroughThis {
    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        self.walk_expr(cx, expr);
        self.qualify(cx, expr);
    }

    fn target(&mut self, cx: &mut Context, target: &mut Expr, access: Access) {
        self.walk_target(cx, target, access);
        self.qualify(cx, target);
    }
}

impl BodyChecker<'_, '_> {
    fn names_in(&mut self, def: &FunctionDef) -> Names {
        let mut names = Names::default();
        names.visit_body(self.cx, &def.body);
        names.bound.extend(def.parameters.named().map(|it| it.name.name));
        for stmt in &def.body {
            if let Some(Declaration::Variables(_, variables)) = self.syntax.declarations.get(&stmt.id) {
                names.bound.extend(variables.iter().map(|it| it.name.name));
            }
        }
        names
    }

    fn add_method(&mut self, DefinedMethod { class, position, is_static, def, function }: DefinedMethod) {
        let (mut def, Names { read, bound }) = ((*def).clone(), self.names_in(&def));
        let (mut entries, mut members) = (self.types_in_class(class), FxHashSet::default());
        entries.retain(|name, _| !bound.contains(name));
        for name in read.into_iter().filter(|it| !bound.contains(it)) {
            let is_constructor = self.constructors(class).iter().any(|it| it.name == name);
            match self
                .static_member(&Type::Struct(class), name)
                .filter(|_| !is_constructor && !entries.contains_key(&name))
            {
                Some(_)
                    if !is_static
                        && (self.data_member(class, name).is_some() || !self.methods(class, name).is_empty()) =>
                {
                    members.insert(name);
                }
                Some(entry) => _ = entries.insert(name, entry),
                None => {}
            }
        }
        ThroughThis(members).visit_body(self.cx, &mut def.body);
        if !is_static {
            def.parameters.positional.insert(0, self.parameter(THIS.into(), None));
        }
        let name = def.name.name;
        let id = self.declared.functions.push(name, Function { origin: Origin::Inline(Rc::new(def)), ..function });
        self.declared.cpp.class_names.insert(id, entries);
        self.found.cpp_methods.push((class, position, id));
        self.use_function(id);
    }

    /// One that is yet to be checked.
    pub(in crate::cython::check) fn next_cpp_method(&mut self) -> Option<FunctionId> {
        while self.found.wanted.is_empty() {
            for method in self.next_defined_methods()? {
                self.at(method.def.name.span, |this| this.add_method(method));
            }
        }
        self.found.wanted.pop()
    }

    /// Tells each class where the functions of its methods are.
    pub(super) fn method_tables(&mut self) -> Vec<Stmt> {
        let methods = std::mem::take(&mut self.found.cpp_methods);
        let store = |(class, position, id): (StructId, usize, FunctionId)| {
            self.at(self.declared.functions[id].span, |this| {
                let address = this.function_address(id);
                let parts = [this.cpp_type(&Type::Struct(class)), this.spelled(this.assumed(address, &Type::Null))];
                let stored = this.in_shim(fill(&format!("$::{TABLE}()[{position}] = $"), parts), Type::Void);
                this.cx.evaluate(stored)
            })
        };
        methods.into_iter().map(store).collect()
    }

    /// Within a method, `Base.name()` is a call on the method's own object, which no override takes.
    pub(super) fn inherited_method(&mut self, class: StructId, name: String) -> Option<Spelled> {
        self.function_scope().filter(|it| it.parameters.first().is_some_and(|it| *it == THIS))?;
        let Value { expr, ty } = self.value(self.name(THIS));
        let own = ty.item().filter(|own| self.derives_from(own, &Type::Struct(class)))?;
        let object = self.receiver_of(self.pointee(expr, own));
        Some(fill("$.$::$", [object, self.cpp_type(&Type::Struct(class)), Spelled::text(name)]))
    }
}
