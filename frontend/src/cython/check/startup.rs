//! A module's body, and what must run before it.

use pyrolith_runtime_api::RuntimeFunction;

use super::externs::Spelled;
use super::{BodyChecker, Value};
use crate::cython::declare::{Entry, Home, OWN_MODULE, Origin, Publication};
use crate::cython::files::Request;
use crate::cython::gil;
use crate::cython::typed::{Convention, Op};
use crate::cython::types::Type;
use crate::source::Span;
use crate::tree::{DictItem, Expr, ExprKind, Name, Stmt, StmtKind};

impl BodyChecker<'_, '_> {
    /// Adds all to `out`.
    pub(super) fn module(&mut self, out: &mut Vec<Stmt>, body: Vec<Stmt>) {
        let body = self.statements_of_pxd().into_iter().chain(body).collect();
        let checked = self.block(body);
        let mut checked = self.owning(checked, Vec::new());
        gil::check(self.cx, &mut checked, true);
        let wrappers = self.publish_extern_functions();
        let publications = self.publications();
        self.span = Span::default();
        let (classes, enums, numpy) = (self.make_classes(), self.make_enums(), self.start_numpy());
        let (early, late): (Vec<_>, Vec<_>) = publications.into_iter().partition(|it| match *it {
            Publication::Function(_, id) => !matches!(self.declared.functions[id].origin, Origin::Imported),
            Publication::None(_) => true,
            Publication::Class(..) | Publication::Variable(..) => false,
        });
        let [early, late] = [early, late].map(|all| all.into_iter().map(|it| self.publish(it)).collect::<Vec<_>>());
        let (exports, defaults) = (self.exports(), self.check_wanted_functions());
        let defaults = self.owning(defaults, Vec::new());
        let objects = self.static_constructions();
        out.append(&mut self.found.c_functions);
        out.push(
            self.effect(Op::BeginModule { encoding: self.text_directive("c_string_encoding").unwrap_or_default() }, []),
        );
        // What others may need comes before what is needed from others, so that two modules can cimport each other.
        out.extend(
            [
                objects,
                early,
                exports,
                classes,
                std::mem::take(&mut self.found.early_classes),
                vec![self.effect(Op::ImportAll, [])],
                enums,
                late,
                numpy,
                defaults,
                wrappers,
                checked,
            ]
            .into_iter()
            .flatten(),
        );
        out.extend(self.doctests());
        out.push(self.effect(Op::Runtime(RuntimeFunction::CModuleEnd), []));
    }

    /// Of the module's own `.pxd`, only the values of constants and the `cpdef inline` functions take effect.
    fn statements_of_pxd(&mut self) -> Vec<Stmt> {
        let syntax = self.syntax.clone();
        let pxd = self.files.linked(&Request::Own).and_then(|file| syntax.definition_files.get(&file));
        let takes_effect = |stmt: &&Stmt| match &stmt.kind {
            StmtKind::Assign { targets, .. } => targets.iter().all(|target| {
                let ExprKind::Name(name) = &target.kind else { return false };
                syntax.initialized.contains(&target.id)
                    && matches!(self.lookup(name.name), Some(Entry::Variable(ty, Home::Memory(_))) if ty.is_const())
            }),
            StmtKind::FunctionDef(def) => {
                let functions = self.declared.definitions.get(&def.name.id).cloned().unwrap_or_default();
                let is_cpdef = !functions.is_empty() && self.declared.is_cpdef(&functions);
                // It is defined where it stands, so no use of it asks for another definition.
                functions.iter().for_each(|&id| self.declared.functions[id].is_used |= is_cpdef);
                is_cpdef
            }
            _ => false,
        };
        pxd.into_iter().flatten().filter(takes_effect).cloned().collect()
    }

    fn extern_address(&self, c_name: Name) -> Expr {
        self.typed(Op::AddressOf, Type::Null, [self.extern_node(Spelled::text(c_name), Type::Null, Type::Null)])
    }

    fn publish(&mut self, publication: Publication) -> Stmt {
        let (c_name, value) = match publication {
            Publication::Function(c_name, id) => {
                self.use_function(id);
                (
                    c_name,
                    self.typed(
                        Op::Function(id, Convention::Adapted),
                        Type::Function(self.declared.functions[id].signature.clone()),
                        [],
                    ),
                )
            }
            Publication::Class(c_name, id) => (c_name, self.type_object(&Type::Class(id))),
            Publication::Variable(c_name, id) => (c_name, self.typed(Op::AddressOf, Type::Null, [self.variable(id)])),
            Publication::None(c_name) => {
                let address = self.extern_address(c_name);
                let none = self.runtime(RuntimeFunction::CFilledPlace, Type::Void, [address]);
                return self.cx.evaluate(none);
            }
        };
        let conversion = if value.ty().is_object() {
            crate::cython::typed::Conversion::ObjectAddress
        } else {
            crate::cython::typed::Conversion::Assume
        };
        let effect = self.assignment_to(
            self.extern_node(Spelled::text(c_name), Type::Null, Type::Null),
            self.conversion(conversion, value, &Type::Null),
        );
        self.cx.evaluate(effect)
    }

    /// Makes the Python class of each `cpdef enum`, or the globals for its members if it has none.
    fn make_enums(&mut self) -> Vec<Stmt> {
        let published: Vec<_> =
            self.declared.enums.iter().filter(|(_, it)| it.is_published).map(|(id, it)| (id, it.clone())).collect();
        let mut out = Vec::new();
        for (id, declared) in published {
            let mut pairs = Vec::new();
            for (name, entry) in declared.members {
                let meaning = self.at(declared.span, |this| this.meaning_of_entry(name, entry));
                let number = self.load_as(meaning, &Type::number("long"));
                let number = self.boxed(Value::of(number));
                pairs.push(self.node(ExprKind::Tuple(vec![self.string(&name), number])));
            }
            let name = if declared.class.is_some() { self.string(&id.name) } else { self.none() };
            let module = self.string(&self.declared.modules[declared.module].name);
            let docstring = declared.definition.and_then(|id| self.syntax.docstrings.get(&id));
            let docstring = docstring.map_or(self.none(), |text| self.string(text));
            let is_scoped = declared.definition.is_some_and(|id| self.syntax.scoped_enums.contains_key(&id));
            let [is_own, is_scoped] = [declared.module == OWN_MODULE, is_scoped].map(|it| self.c_int(it));
            let made = self.runtime(
                RuntimeFunction::CEnumNew,
                Type::Object,
                [name, module, docstring, self.node(ExprKind::Tuple(pairs)), is_own, is_scoped],
            );
            out.push(
                self.cx.evaluate(
                    declared.class.map_or(made.clone(), |class| self.assignment_to(self.variable(class), made)),
                ),
            );
        }
        out
    }

    fn exports(&mut self) -> Vec<Stmt> {
        let mut exported: Vec<([String; 2], Expr)> = Vec::new();
        let module = self.declared.modules[OWN_MODULE].clone();
        for &name in &module.exported {
            match module.entries.get(&name) {
                Some(Entry::Function(functions)) => {
                    for &id in functions.iter() {
                        // A header may define what the `.pxd` declares.
                        if matches!(self.declared.functions[id].origin, Origin::Own | Origin::Extern(_)) {
                            exported.push((self.declared.function_export(id), self.function_address(id)));
                        }
                    }
                }
                Some(Entry::Variable(ty, home)) => {
                    let address = match *home {
                        Home::Memory(id) => self.typed(Op::AddressOf, Type::Null, [self.variable(id)]),
                        Home::Extern { c_name, .. } => self.extern_address(c_name),
                        _ => continue,
                    };
                    let ty = if let Home::Memory(id) = *home { &self.declared.variables[id].ty } else { ty };
                    exported.push(([name.to_string(), self.declared.variable_export(ty)], address));
                }
                _ => {}
            }
        }
        let export = |([key, spelled], address): ([String; 2], Expr)| {
            self.effect(Op::Runtime(RuntimeFunction::CExportAddress), [self.text(&key), self.text(&spelled), address])
        };
        exported.into_iter().map(export).collect()
    }

    /// NumPy's functions go through a table that must be fetched first. A mention of `_import_array` says that the
    /// module sees to that itself.
    fn start_numpy(&mut self) -> Vec<Stmt> {
        let numpy = self.declared.modules.iter().find(|it| it.name == "numpy" && it.file.is_some());
        let function = |name: &str| {
            if let Entry::Function(it) = numpy?.entries.get(&Name::from(name))? { Some(it[0]) } else { None }
        };
        let is_used = |id| self.declared.functions[id].is_used;
        let start =
            function("import_array").filter(|&it| !is_used(it) && !function("_import_array").is_some_and(is_used));
        let call = start.map(|start| self.call_function(&[start], None, Vec::new()).expr);
        call.map(|call| self.cx.evaluate(call)).into_iter().collect()
    }

    fn doctests(&mut self) -> Option<Stmt> {
        if self.optional_directive("autotestdict") == Some(false)
            || self.declared.modules[OWN_MODULE].bound.contains(&"__test__".into())
        {
            return None;
        }
        let entries = std::mem::take(&mut self.found.doctests).into_iter();
        let items = entries.map(|(key, text)| DictItem { key: Some(self.string(&key)), value: self.constant(text) });
        Some(self.cx.assign_name(self.span, "__test__", self.node(ExprKind::Dict(items.collect()))))
    }
}
