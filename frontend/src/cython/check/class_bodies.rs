//! Makes each `cdef class` before the module's body runs, and checks the `class` statements.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::Steps;
use super::classes::{Attribute, Class};
use super::expressions::Place;
use super::scopes::{Scope, ScopeKind};
use super::usage::Usage;
use super::{Checker, Value};
use crate::cython::op::{Condition, Op, Scalar};
use crate::cython::syntax::{ClassKind, Declaration, TypeKind};
use crate::cython::types::Type;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{ClassDef, Constant, Expr, ExprKind, FunctionDef, Keyword, Name, Stmt, StmtKind, UnaryOp};
use crate::visit::{Context, Edit, Rewriter};

const OPERATORS: [&str; 14] = [
    "add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "divmod", "pow", "lshift", "rshift", "and", "or",
    "xor",
];

/// The order of the bits that `pyl_c_class_new` takes.
const OPTIONS: [&str; 6] = ["final", "no_gc", "no_gc_clear", "internal", "__richcmp__", "__cinit__"];

/// Makes a method return the truth of each result, as the C slot for `__bool__` does.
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

impl Checker<'_, '_> {
    /// Whether a method is called for both sides of its operator, as with `c_api_binop_methods`.
    pub(super) fn is_old_operator(&self, name: Name) -> bool {
        let operator = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        operator.is_some_and(|operator| OPERATORS.contains(&operator)) && self.directive("c_api_binop_methods")
    }

    pub(super) fn define_class(&mut self, mut def: ClassDef, out: &mut Vec<Stmt>) {
        let kind = self.syntax.classes.get(&def.name.id).copied();
        if kind == Some(ClassKind::Property) {
            return self.define_property(def, out);
        }
        let class =
            self.extension_class(&def).filter(|&class| self.tables.classes[class].definition == Some(def.name.id));
        if kind.is_some() && class.is_none() {
            if !self.scopes.is_empty() {
                self.report("a cdef class can be defined only at the top of a module");
            }
            return;
        }
        let is_ordering = |it: &Expr| super::resolve::is_named(it, "total_ordering");
        for decorator in def.decorators.iter().filter(|it| class.is_some() && !is_ordering(it)) {
            self.cx.error(decorator.span, "a cdef class cannot have this decorator");
        }
        def.decorators = self.objects(def.decorators);
        if self.has_mark(def.name.id, "total_ordering") {
            def.decorators.push(self.imported("functools", "total_ordering"));
        }
        match class {
            Some(class) => {
                let record = self.class_record(class);
                let decorators = self.lend(self.node(ExprKind::Tuple(std::mem::take(&mut def.decorators))));
                def.bases = self.objects(def.bases.into_iter().skip(1).collect());
                self.embed_class_signature(&mut def);
                self.expand_dataclass(class, &mut def);
                def.keywords = vec![Keyword {
                    span: self.span,
                    name: Some("metaclass".into()),
                    value: self.object_call(RuntimeFunction::CClassFiller, [record, decorators]),
                }];
                self.adapt_special_methods(&mut def.body);
            }
            None => {
                def.bases = self.objects(def.bases);
                def.keywords =
                    def.keywords.into_iter().map(|it| Keyword { value: self.object(it.value), ..it }).collect();
                let syntax = self.syntax.clone();
                for stmt in &def.body {
                    if matches!(syntax.declarations.get(&stmt.id), Some(Declaration::Variables(_, it)) if !matches!(it[0].ty.kind, TypeKind::Hint(_)))
                    {
                        self.cx.error(stmt.span, "a cdef statement is not allowed in a Python class");
                    }
                }
            }
        }
        let mut usage = Usage::of(self.cx, &def.body);
        if let Some(class) = class {
            usage.bound.retain(|&name| {
                self.find_method(class, name).is_none_or(|it| self.tables.functions[it.functions[0]].signature.is_cpdef)
            });
            self.refuse_class_values(class, &def.body);
        }
        self.scopes.push(Scope { kind: ScopeKind::Class(class), name: def.name.name, usage, ..Scope::default() });
        let rest = def.body.split_off(usize::from(starts_with_docstring(&def.body)));
        // A property of that name takes the docstring's place in the namespace.
        let is_hidden = class.is_some_and(|it| self.tables.classes[it].python_names.contains(&"__doc__".into()))
            && !def.body.is_empty();
        let is_hidden = is_hidden && !rest.iter().any(|it| matches!(&it.kind, StmtKind::Assign { targets, .. } if super::resolve::is_named(&targets[0], "__doc__")));
        def.body.push(if is_hidden {
            self.cx.assign_name(self.span, ".docstring", self.name("__doc__"))
        } else {
            self.stmt(StmtKind::Pass)
        });
        def.body.extend(self.block(rest));
        self.scopes.pop();
        let name = def.name;
        out.push(self.stmt(StmtKind::ClassDef(Box::new(def))));
        if self.has_mark(name.id, "internal") {
            out.push(self.stmt(StmtKind::Delete(vec![self.name(&name.name)])));
        }
        self.rebind(name.name, true, out);
    }

    fn refuse_class_values(&mut self, class: usize, body: &[Stmt]) {
        for stmt in body {
            if let StmtKind::Assign { targets, .. } = &stmt.kind
                && self.syntax.initialized.contains(&targets[0].id)
            {
                self.cx.error(stmt.span, "a C attribute cannot have an initial value");
            }
            if let StmtKind::FunctionDef(def) = &stmt.kind
                && def.name.name == "__new__"
                && self.tables.classes[class].foreign.is_none()
            {
                self.cx.error(stmt.span, "a cdef class cannot define '__new__'; use '__cinit__'");
            }
        }
    }

    /// Where an extension type's special methods differ from those of a Python class.
    fn adapt_special_methods(&mut self, body: &mut Vec<Stmt>) {
        let mut reflected = Vec::new();
        for stmt in body.iter_mut() {
            let StmtKind::FunctionDef(def) = &mut stmt.kind else { continue };
            // Cython's own types have only slots for these, and so no docstrings.
            if matches!(def.name.name.as_str(), "__bool__" | "__nonzero__" | "__richcmp__")
                && starts_with_docstring(&def.body)
            {
                def.body[0].kind = StmtKind::Pass;
            }
            if matches!(def.name.name.as_str(), "__bool__" | "__nonzero__") {
                Truths.visit_body(self.cx, &mut def.body);
                def.body.push(self.cx.give_back(self.constant(Constant::Bool(false))));
            }
            if matches!(def.name.name.as_str(), "__pow__" | "__rpow__" | "__ipow__")
                && let [_, _, modulus] = &mut def.parameters.positional[..]
            {
                modulus.default.get_or_insert_with(|| self.none());
            }
            if self.at(stmt.span, |this| this.is_old_operator(def.name.name)) {
                let swapped = self.object_call(RuntimeFunction::CSwapped, [self.lend(self.name(&def.name.name))]);
                let swapped = self.embed(Value::object(swapped));
                reflected.push(self.cx.assign_name(stmt.span, &format!("__r{}", &def.name.name[2..]), swapped));
            }
        }
        body.extend(reflected);
    }

    /// A `property name:` block.
    fn define_property(&mut self, block: ClassDef, out: &mut Vec<Stmt>) {
        if self.open_class().is_none() {
            return self.report("a 'property' block can stand only in a cdef class");
        }
        let mut parts = vec![self.none(); 4];
        let name = block.name.name;
        for (index, stmt) in block.body.into_iter().enumerate() {
            let role =
                |def: &FunctionDef| ["__get__", "__set__", "__del__"].iter().position(|role| def.name.name == *role);
            match stmt.kind {
                StmtKind::FunctionDef(mut def) if let Some(role) = role(&def) => {
                    self.at(stmt.span, |this| this.note_doctest(&def, &format!("{name}."), false));
                    let noted = self.output.doctests.len();
                    def.name.name = name;
                    self.at(stmt.span, |this| this.define_function(*def, out));
                    self.output.doctests.truncate(noted);
                    let (temp, save) = self.cx.save(stmt.span, self.name(&name));
                    out.push(save);
                    if let ExprKind::Take(_) = std::mem::replace(&mut parts[role], self.node(ExprKind::Take(temp))).kind
                    {
                        self.cx.error(stmt.span, "this method of the property is defined twice");
                    }
                }
                StmtKind::Expr(docstring) if index == 0 && matches!(docstring.kind, ExprKind::Constant(_)) => {
                    parts[3] = *docstring
                }
                StmtKind::Pass => {}
                _ => self.cx.error(stmt.span, "a property holds only a docstring, '__get__', '__set__' and '__del__'"),
            }
        }
        let property = self.imported("builtins", "property");
        out.push(self.cx.assign_name(self.span, &name, self.cx.call(self.span, property, parts)));
    }

    pub(super) fn set_up_classes(&mut self) {
        for index in 0..self.tables.classes.len() {
            let class = &self.tables.classes[index];
            if class.namespace == 0 && class.foreign.is_none() && class.definition.is_none() {
                self.cx.error(class.span, format!("the class '{}' is declared but never defined", class.name));
            }
        }
        for index in self.tables.order.clone() {
            let class = self.tables.classes[index].clone();
            if class.definition.is_some() {
                self.span = class.span;
                let effect = self.make_class(index, &class);
                self.output.classes.push(effect);
            }
        }
    }

    fn make_class(&mut self, index: usize, class: &Class) -> Expr {
        let definition = class.definition.expect("it is defined here");
        let record = self.class_record(index);
        let mut steps = Steps::default();
        let base = match class.base {
            Some(base) => {
                class
                    .root
                    .into_iter()
                    .chain([base])
                    .filter_map(|it| self.class_import(it))
                    .for_each(|import| steps.run(import));
                self.class_record(base)
            }
            None => self.int(0),
        };
        let hook = |this: &mut Self, name: &str| match class.hooks.iter().find(|(own, _)| *own == name) {
            Some(&(_, function)) => this.function_address(function),
            None => this.int(0),
        };
        let pointers = |count| vec![Scalar::Pointer; count];
        let int = Type::number("int");
        let slot = |this: &mut Self, name: &str, function, parameters: Vec<Scalar>, result: &Type| {
            this.synthesize(name, &parameters, result, |this, passed| {
                this.runtime(function, [vec![record.clone()], passed].concat())
            })
        };
        let mut functions = vec![
            slot(self, "allocate", RuntimeFunction::CClassAllocate, pointers(3), &Type::Null),
            slot(self, "deallocate", RuntimeFunction::CClassDeallocate, pointers(1), &Type::Void),
            slot(self, "traverse", RuntimeFunction::CClassTraverse, pointers(3), &int),
            slot(self, "clear", RuntimeFunction::CClassClear, pointers(1), &int),
        ];
        let has_buffer = class.hooks.iter().any(|(name, _)| *name == "__getbuffer__");
        functions.push(if has_buffer {
            slot(self, "get_buffer", RuntimeFunction::CClassGetBuffer, [pointers(2), vec![Scalar::I32]].concat(), &int)
        } else {
            self.int(0)
        });
        functions.push(slot(
            self,
            "call",
            RuntimeFunction::CClassCall,
            [pointers(2), vec![Scalar::I64], pointers(1)].concat(),
            &Type::Null,
        ));
        functions
            .extend(["__getbuffer__", "__releasebuffer__", "__cinit__", "__dealloc__"].map(|name| hook(self, name)));
        let table = self.allocate(8 * functions.len() as u32, false);
        for (position, function) in (0..).zip(functions) {
            steps.run(self.write(Scalar::Pointer, function, self.offset(self.address(table), 8 * position)));
        }
        let has_python =
            |name: &str| class.python_names.contains(&name.into()) && class.hooks.iter().all(|(own, _)| *own != name);
        let is_set = |name: &str| {
            self.has_mark(definition, name)
                || name.starts_with('_') && has_python(name)
                || name == "final" && class.is_final
        };
        let mut options: u32 = OPTIONS.iter().enumerate().map(|(bit, name)| u32::from(is_set(name)) << bit).sum();
        options |= match self.mark_text(definition, "collection_type").as_deref() {
            None => 0,
            Some("sequence") => 1 << OPTIONS.len(),
            Some("mapping") => 2 << OPTIONS.len(),
            Some(_) => {
                self.report("a collection type is 'sequence' or 'mapping'");
                0
            }
        };
        let spare_count = self.freelist_size(definition);
        let number = |number: Option<u32>| Constant::Int(number.map_or(-1, i64::from).into());
        let special = |name: &str| number(class.attributes.iter().find(|it| it.name == name).map(|it| it.offset));
        let objects = class.attributes.iter().filter(|it| it.ty.is_object() && it.name != "__weakref__");
        let cannot_cycle =
            |ty: &Type| ["str", "bytes", "bytearray", "int", "float", "bool"].iter().any(|name| ty.is_builtin(name));
        let description = Constant::Tuple(vec![
            Constant::string(format!("{}.{}", self.files.module, class.name).as_str().into()),
            number(Some(options)),
            number(Some(class.size)),
            number(class.table_offset),
            number(Some(class.slots.len() as u32)),
            special("__weakref__"),
            special("__dict__"),
            Constant::Bool(objects.clone().any(|it| !cannot_cycle(&it.ty))),
            Constant::Tuple(objects.map(|it| number(Some(it.offset))).collect()),
            number(Some(class.base.map_or(0, |base| self.tables.classes[base].slots.len() as u32))),
            number(Some(spare_count)),
        ]);
        let root = class.root.map(|root| self.class_record(root)).unwrap_or_else(|| self.int(0));
        steps.run(self.status_call(
            RuntimeFunction::CClassNew,
            [record.clone(), base, root, self.lend(self.constant(description)), self.address(table)],
        ));
        for (position, (signature, function)) in (0..).zip(&class.slots) {
            if self.tables.functions[*function].class == Some(index) {
                let (address, table) = (self.adapted(*function, signature), self.class_table(index));
                steps.run(self.write(Scalar::Pointer, address, self.offset(table, 8 * position)));
            }
        }
        for attribute in class.attributes.iter().filter(|it| it.is_readable && it.name != "__dict__") {
            let [getter, setter] = self.at(attribute.span, |this| this.accessors(attribute));
            let name = self.text(attribute.name.as_bytes());
            steps.run(self.status_call(RuntimeFunction::CClassExpose, [record.clone(), name, getter, setter]));
        }
        if let Some(effect) = self.enable_pickling(index) {
            steps.run(effect);
        }
        self.effect(steps)
    }

    fn freelist_size(&mut self, class: crate::tree::NodeId) -> u32 {
        let marks = self.syntax.marks.get(&class).into_iter().flatten();
        let Some((_, arguments)) = marks.into_iter().find(|(name, _)| *name == "freelist") else { return 0 };
        let size = match &arguments[..] {
            [Expr { kind: ExprKind::Constant(Constant::Int(size)), .. }] => u32::try_from(size).ok(),
            _ => None,
        };
        size.unwrap_or_else(|| {
            self.report("'freelist' takes the number of instances to keep");
            0
        })
    }

    fn attribute_getter(&mut self, instance: Expr, attribute: &Attribute) -> Expr {
        let mut steps = Steps::default();
        let place = self.attribute_place(instance, attribute);
        let mut value = self.load_place(place);
        if matches!(value.ty, Type::View(_)) {
            value = self.hold_value(&mut steps, value);
            steps.run(self.unless_none(
                self.borrow(value.expr.clone()),
                "AttributeError",
                "Memoryview is not initialized",
            ));
        }
        let object = self.to_object(value);
        self.after(steps, object)
    }

    fn attribute_setter(&mut self, instance: Expr, attribute: &Attribute, object: Expr) -> Expr {
        let Place::Memory { address, ty } = self.attribute_place(instance, attribute) else {
            unreachable!("an attribute is in memory")
        };
        let value = self.convert(Value::object(object), &ty);
        self.store_memory(value, address, &ty)
    }

    fn accessors(&mut self, attribute: &Attribute) -> [Expr; 2] {
        let getter = self.synthesize(&attribute.name, &[Scalar::Pointer; 2], &Type::Object, |this, passed| {
            this.attribute_getter(passed[0].clone(), attribute)
        });
        if !attribute.is_writable {
            return [getter, self.int(0)];
        }
        let setter = self.synthesize(&attribute.name, &[Scalar::Pointer; 3], &Type::number("int"), |this, passed| {
            let mut steps = Steps::default();
            if !attribute.ty.is_object() {
                let is_deletion = this.compare(Condition::Equal, Scalar::Pointer, passed[1].clone(), this.int(0));
                steps.run(this.raise_if(is_deletion, "NotImplementedError", "__del__"));
            }
            let object = this.object_call(RuntimeFunction::CObjectOrNone, [passed[1].clone()]);
            steps.run(this.attribute_setter(passed[0].clone(), attribute, object));
            this.after(steps, this.int(0))
        });
        [getter, setter]
    }

    /// Lets instances be pickled by their attributes' names, where each attribute can be and no `__cinit__` interferes.
    fn enable_pickling(&mut self, index: usize) -> Option<Expr> {
        let lineage: Vec<Class> = self.ancestors(index).map(|it| self.tables.classes[it].clone()).collect();
        let binds =
            |names: &[&str]| lineage.iter().any(|it| it.python_names.iter().any(|name| names.contains(&name.as_str())));
        let asked = self.optional_directive("auto_pickle");
        if binds(&["__reduce__", "__reduce_ex__"]) || asked == Some(false) {
            return None;
        }
        let attributes: Vec<&Attribute> = lineage
            .iter()
            .flat_map(|it| &it.attributes)
            .filter(|it| !matches!(it.name.as_str(), "__weakref__" | "__dict__"))
            .collect();
        let mut is_possible = !binds(&["__cinit__"]);
        for attribute in &attributes {
            let mut has_pointer = matches!(attribute.ty, Type::View(_));
            attribute.ty.walk(&mut |part| {
                has_pointer |= matches!(part, Type::Pointer(_)) || asked.is_none() && matches!(part, Type::Struct(_))
            });
            is_possible &= !has_pointer && self.describe(&attribute.ty).is_some();
        }
        if !is_possible && asked == Some(true) {
            self.report("this class cannot be pickled automatically");
        }
        let record = self.class_record(index);
        let [mut getter, mut setter] = [self.int(0), self.int(0)];
        if is_possible {
            getter = self.synthesize("__reduce__", &[Scalar::Pointer], &Type::Object, |this, passed| {
                let values =
                    attributes.iter().map(|attribute| this.attribute_getter(passed[0].clone(), attribute)).collect();
                this.node(ExprKind::Tuple(values))
            });
            setter = self.synthesize("__setstate__", &[Scalar::Pointer; 2], &Type::number("int"), |this, passed| {
                let mut steps = Steps::default();
                for (position, attribute) in (0..).zip(&attributes) {
                    let item = this.retain(this.read(Scalar::Pointer, this.offset(passed[1].clone(), 8 * position)));
                    steps.run(this.attribute_setter(passed[0].clone(), attribute, item));
                }
                this.after(steps, this.int(0))
            });
        }
        let pair = |it: &&Attribute| vec![Constant::string(it.name.as_str().into()), Constant::Bool(it.ty.is_object())];
        let names = match is_possible {
            true => Constant::Tuple(attributes.iter().map(pair).map(Constant::Tuple).collect()),
            false if binds(&["__cinit__"]) => {
                Constant::string("no default __reduce__ due to non-trivial __cinit__".into())
            }
            false => Constant::string("an attribute cannot be converted to a Python object for pickling".into()),
        };
        Some(self.status_call(
            RuntimeFunction::CClassPickle,
            [record, self.op(Op::Lend, [self.constant(names)]), getter, setter],
        ))
    }
}
