//! `class` statements, of Python's classes and of `cdef` ones.

use pyrolith_runtime_api::RuntimeFunction;

use super::BodyChecker;
use crate::cython::declare::properties::accessor_role;
use crate::cython::declare::{Scope, ScopeKind};
use crate::cython::expressions::{dotted, text_of};
use crate::cython::syntax::{ClassKind, Declaration, TypeKind};
use crate::cython::typed::Op;
use crate::cython::types::{ClassId, Type};
use crate::cython::usage::Usage;
use crate::source::Span;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{ClassDef, Constant, Expr, ExprKind, FunctionDef, Keyword, Name, Stmt, StmtKind, UnaryOp};
use crate::visit::{Context, Edit, Rewriter};

/// Makes a method return the truth of each result, as the C slots for `__bool__` and `__contains__` do.
struct Truths;

impl Rewriter for Truths {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        match &mut stmt.kind {
            StmtKind::FunctionDef(_) | StmtKind::ClassDef(_) => {}
            StmtKind::Return(value) => {
                let not = |operand| Box::new(cx.expr(stmt.span, ExprKind::Unary { op: UnaryOp::Not, operand }));
                *value = Some(not(not(value.take().unwrap_or_else(|| cx.constant(stmt.span, Constant::None).into()))));
            }
            _ => self.walk_stmt(cx, stmt),
        }
        Edit::Keep
    }
}

impl BodyChecker<'_, '_> {
    pub(super) fn define_class(&mut self, mut def: ClassDef, out: &mut Vec<Stmt>) {
        let kind = self.syntax.classes.get(&def.name.id).copied();
        if kind == Some(ClassKind::Property) {
            return self.define_property(def, out);
        }
        let class =
            self.extension_class(&def).filter(|&class| self.declared.classes[class].definition == Some(def.name.id));
        if kind.is_some() && class.is_none() {
            if !self.scopes.is_empty() {
                self.report("a cdef class can be defined only at the top of a module");
            }
            return;
        }
        let mut is_ordered = self.has_mark(def.name.id, "total_ordering");
        match class {
            Some(class) => {
                is_ordered |= self.take_ordering(&mut def);
                self.prepare_extension(class, &mut def, is_ordered);
            }
            None => self.prepare_python_class(&mut def, is_ordered),
        }
        let mut usage = Usage::of(self.cx, &def.body);
        if let Some(class) = class {
            usage.bound.retain(|&name| {
                self.declared.find_method(class, name).is_none_or(|it| self.declared.is_cpdef(&it.functions))
            });
        }
        self.scopes.push(Scope { kind: ScopeKind::Class(class), name: def.name.name, usage, ..Scope::default() });
        let rest = def.body.split_off(usize::from(starts_with_docstring(&def.body)));
        def.body.push(self.stmt(StmtKind::Pass));
        def.body.extend(match class {
            Some(class) => self.fill_extension(class, is_ordered, rest),
            None => self.block(rest),
        });
        self.scopes.pop();
        let name = def.name.name;
        out.push(self.stmt(StmtKind::ClassDef(Box::new(def))));
        if class.is_some_and(|class| self.declared.classes[class].options.is_internal) {
            out.push(self.stmt(StmtKind::Delete(vec![self.name(&name)])));
        }
        self.rebind(name, true, out);
    }

    /// Adds the early statement of the open class, and gives the body of the real one.
    fn fill_extension(&mut self, class: ClassId, is_ordered: bool, body: Vec<Stmt>) -> Vec<Stmt> {
        let (early, late) = self.extension_body(class, body);
        if !early.is_empty() {
            let def = ClassDef {
                name: self.cx.identifier(self.span, &class.name),
                type_params: Vec::new(),
                bases: Vec::new(),
                keywords: self.filling(class, is_ordered, true),
                decorators: Vec::new(),
                body: early,
            };
            self.found.early_classes.push(self.stmt(StmtKind::ClassDef(Box::new(def))));
        }
        late
    }

    /// The statement's metaclass puts what it binds into the type that exists already.
    fn filling(&self, class: ClassId, is_ordered: bool, is_early: bool) -> Vec<Keyword> {
        let arguments =
            [self.typed(Op::ClassRecord(class), Type::Null, []), self.c_int(is_ordered), self.c_int(is_early)];
        let value = self.runtime(RuntimeFunction::CClassFiller, Type::Object, arguments);
        vec![Keyword { span: self.span, name: Some("metaclass".into()), value }]
    }

    /// Removes the decorators of a `cdef class`, and tells whether `functools.total_ordering` was among them.
    fn take_ordering(&mut self, def: &mut ClassDef) -> bool {
        let is_ordering =
            |it: &Expr| dotted(it).is_some_and(|path| self.real_name(path[path.len() - 1]) == "total_ordering");
        let (orderings, others): (Vec<Expr>, _) = def.decorators.drain(..).partition(is_ordering);
        others.iter().for_each(|it| self.error_at(it.span, "a cdef class cannot have this decorator"));
        !orderings.is_empty()
    }

    fn prepare_python_class(&mut self, def: &mut ClassDef, is_ordered: bool) {
        def.decorators = self.objects(std::mem::take(&mut def.decorators));
        def.decorators.extend(is_ordered.then(|| self.imported("functools", "total_ordering")));
        def.bases = self.objects(std::mem::take(&mut def.bases));
        def.keywords = std::mem::take(&mut def.keywords)
            .into_iter()
            .map(|it| Keyword { value: self.object(it.value), ..it })
            .collect();
        for stmt in &def.body {
            if matches!(self.syntax.declarations.get(&stmt.id), Some(Declaration::Variables(_, it)) if !matches!(it[0].ty.kind, TypeKind::Hint(_)))
            {
                self.error_at(stmt.span, "a cdef statement is not allowed in a Python class");
            }
        }
    }

    fn prepare_extension(&mut self, class: ClassId, def: &mut ClassDef, is_ordered: bool) {
        def.keywords = self.filling(class, is_ordered, false);
        def.bases = self.objects(def.bases.split_off(def.bases.len().min(1)));
        self.embed_class_signature(def);
        self.expand_dataclass(class, def);
        let (mut reflected, mut properties) = (Vec::new(), Vec::new());
        for stmt in &mut def.body {
            match &mut stmt.kind {
                StmtKind::FunctionDef(method) => {
                    self.check_accessor(method, &mut properties);
                    reflected.extend(self.at(stmt.span, |this| this.adapt_special_method(method)))
                }
                StmtKind::Assign { targets, .. } if self.syntax.initialized.contains(&targets[0].id) => {
                    self.error_at(stmt.span, "a C attribute cannot have an initial value");
                }
                _ => {}
            }
        }
        def.body.extend(reflected);
    }

    /// A property becomes a descriptor of C's, which calls the very functions.
    fn check_accessor(&mut self, def: &FunctionDef, properties: &mut Vec<Name>) {
        let role = |it| accessor_role(it).filter(|(_, owner)| owner.is_none_or(|it| properties.contains(&it)));
        let Some((own, (_, owner))) = def.decorators.iter().rev().find_map(|it| Some((it, role(it)?))) else { return };
        properties.push(def.name.name);
        if self.syntax.functions.contains_key(&def.name.id) {
            return;
        }
        if let Some(owner) = owner.filter(|&it| it != def.name.name) {
            return self.error_at(own.span, format!("this method must have the name of its property, '{owner}'"));
        }
        for other in def.decorators.iter().filter(|it| it.id != own.id) {
            self.error_at(other.span, "a method of a cdef class's property cannot have another decorator");
        }
    }

    /// Where an extension type's special methods differ from those of a Python class. Gives the definition of the
    /// reflected operator if the method serves for that too.
    fn adapt_special_method(&mut self, def: &mut FunctionDef) -> Option<Stmt> {
        let name = def.name.name;
        // A slot of C gives zero if the body runs to its end. That has no place in the source.
        let end = Span { start: self.span.end, end: self.span.end };
        let last_resort = |zero, cx: &Context| cx.give_back(cx.constant(end, zero));
        // Cython's own types have only slots for these, and so no docstrings.
        if matches!(name.as_str(), "__bool__" | "__nonzero__" | "__richcmp__") && starts_with_docstring(&def.body) {
            def.body[0].kind = StmtKind::Pass;
        }
        match (name.as_str(), &mut def.parameters.positional[..]) {
            ("__new__", _) => self.report("a cdef class cannot define '__new__'; use '__cinit__'"),
            ("__init_subclass__", _) => self.report("a cdef class cannot define '__init_subclass__'"),
            ("__len__" | "__hash__", _) => def.body.push(last_resort(Constant::Int(0.into()), self.cx)),
            ("__bool__" | "__nonzero__" | "__contains__", _) => {
                Truths.visit_body(self.cx, &mut def.body);
                def.body.push(last_resort(Constant::Bool(false), self.cx));
            }
            ("__pow__" | "__rpow__" | "__ipow__", [_, _, modulus]) => {
                _ = modulus.default.get_or_insert_with(|| self.none())
            }
            _ => {}
        }
        let swapped = self
            .is_old_operator(name)
            .then(|| self.runtime(RuntimeFunction::CSwapped, Type::Object, [self.name(&name)]))?;
        Some(self.cx.assign_name(self.span, &format!("__r{}", &name[2..]), swapped))
    }

    /// A `property name:` block.
    fn define_property(&mut self, block: ClassDef, out: &mut Vec<Stmt>) {
        if self.open_class().is_none() {
            return self.report("a 'property' block can stand only in a cdef class");
        }
        let (mut parts, name) = (vec![self.none(); 4], block.name.name);
        for (index, stmt) in block.body.into_iter().enumerate() {
            let role =
                |def: &FunctionDef| ["__get__", "__set__", "__del__"].iter().position(|role| def.name.name == *role);
            match stmt.kind {
                StmtKind::FunctionDef(mut def) if let Some(role) = role(&def) => {
                    self.at(stmt.span, |this| this.note_doctest(&def, &format!("{name}."), false));

                    def.name.name = name;
                    if let Some(docstring) = self.property_docstring(&def, text_of(&parts[3])).filter(|_| role == 0) {
                        parts[3] = self.string(&docstring);
                    }
                    self.at(stmt.span, |this| this.define_python_function(*def, out, Self::decorated_statement));

                    let (temp, save) = self.cx.save(stmt.span, self.name(&name));
                    out.push(save);
                    if let ExprKind::Take(_) = std::mem::replace(&mut parts[role], self.node(ExprKind::Take(temp))).kind
                    {
                        self.error_at(stmt.span, "this method of the property is defined twice");
                    }
                }
                StmtKind::Expr(docstring) if index == 0 && matches!(docstring.kind, ExprKind::Constant(_)) => {
                    parts[3] = *docstring
                }
                StmtKind::Pass => {}
                _ => self.error_at(stmt.span, "a property holds only a docstring, '__get__', '__set__' and '__del__'"),
            }
        }
        out.push(self.cx.assign_name(self.span, &name, self.call_of(self.imported("builtins", "property"), parts)));
    }
}
