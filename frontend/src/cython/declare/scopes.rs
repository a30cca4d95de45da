//! The scopes that are open, and what a name means in them.

use super::{Declarer, Entries, Entry, Home, OWN_MODULE};
use crate::cython::expressions::dotted;
use crate::cython::types::{ClassId, FunctionId, Type};
use crate::cython::usage::Usage;
use crate::tree::{Expr, ExprKind, Identifier, Name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScopeKind {
    #[default]
    Def,
    CFunction(FunctionId),
    Lambda,
    Comprehension,
    /// With its id if it is a `cdef class`.
    Class(Option<ClassId>),
}

#[derive(Default)]
pub struct Scope {
    pub kind: ScopeKind,
    /// Of a class.
    pub name: Name,
    pub usage: Usage,
    pub entries: Entries,
    pub parameters: Vec<Name>,
    /// `*args` and `**kwargs`, with the types that they start with.
    pub starred: Vec<(Identifier, Type)>,
    pub is_async: bool,
    /// The Python variable that holds its heap, once it needs one.
    pub heap: Option<Name>,
    /// The variables that `cdef` declares with a Python type, and that therefore start as `None`.
    pub nones: Vec<Name>,
}

impl Scope {
    pub fn has_declared_types(&self) -> bool {
        let is_typed =
            |entry: &Entry| matches!(entry, Entry::Variable(ty, _) if !matches!(ty, Type::Object | Type::Builtin(_)));
        let is_tested = |name: &Name| matches!(self.entries.get(name), Some(Entry::Variable(Type::Builtin(_), _)));
        self.entries.values().any(is_typed) || self.parameters.iter().any(is_tested)
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, ScopeKind::Def | ScopeKind::CFunction(_))
    }

    pub fn is_class(&self) -> bool {
        matches!(self.kind, ScopeKind::Class(_))
    }
}

/// What was written in a class for the private name `_Class__name`.
fn unmangled(name: Name) -> Option<Name> {
    let rest = name.strip_prefix('_').filter(|rest| !rest.starts_with('_'))?;
    Some(rest[rest.find("__")?..].into())
}

impl Declarer<'_, '_> {
    /// `None` for a Python variable of no known type.
    pub fn lookup(&self, name: Name) -> Option<Entry> {
        let entries =
            self.owner(name).map_or(&self.declared.modules[self.module].entries, |index| &self.scopes[index].entries);
        entries.get(&name).cloned()
    }

    /// The same for a use of the name. A private one that the class does not have may be a C name of the module's.
    pub fn lookup_use(&self, name: &Identifier) -> Option<(Name, Entry)> {
        self.lookup_written(name.name)
    }

    fn lookup_written(&self, name: Name) -> Option<(Name, Entry)> {
        let found = |name| Some((name, self.lookup(name)?));
        found(name).or_else(|| {
            let written = found(unmangled(name).filter(|_| self.owner(name).is_none())?)?;
            // An assignment after `global` binds the mangled name in the module, but means the declared variable.
            (self.is_builtin_name(name) || matches!(written.1, Entry::Variable(..))).then_some(written)
        })
    }

    /// The scope that has the name, unless that is the module.
    pub fn owner(&self, name: Name) -> Option<usize> {
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            if scope.is_class() && index + 1 < self.scopes.len() {
                continue;
            }
            if scope.usage.globals.contains(&name) {
                return None;
            }
            let is_bound = scope.usage.bound.contains(&name) && !scope.usage.nonlocals.contains(&name);
            if is_bound || scope.entries.contains_key(&name) || scope.parameters.contains(&name) {
                return Some(index);
            }
        }
        None
    }

    /// Whether the name is that of a variable, typed or not.
    pub fn is_variable_name(&self, name: Name) -> bool {
        self.lookup(name).map_or_else(|| !self.is_builtin_name(name), |entry| matches!(entry, Entry::Variable(..)))
    }

    pub fn is_builtin_name(&self, name: Name) -> bool {
        let module = &self.declared.modules[self.module];
        self.owner(name).is_none() && !module.entries.contains_key(&name) && !module.bound.contains(&name)
    }

    pub fn builtin_name(&self, expr: &Expr) -> Option<&'static str> {
        let ExprKind::Name(name) = expr.kind else { return None };
        match self.lookup_use(&name).map(|(_, entry)| entry) {
            Some(Entry::Builtin(own)) => Some(own.as_str()),
            Some(_) => None,
            None => self.is_builtin_name(name.name).then(|| name.name.as_str()),
        }
    }

    /// The name and the arguments of a call of a builtin that passes each by position.
    pub fn builtin_call<'e>(&self, expr: &'e Expr) -> Option<(&'static str, &'e [Expr])> {
        let ExprKind::Call { callee, arguments, keywords } = &expr.kind else { return None };
        let is_plain = keywords.is_empty() && !crate::cython::expressions::has_star(arguments);
        self.builtin_name(callee).filter(|_| is_plain).map(|name| (name, &arguments[..]))
    }

    /// What follows `cython.` in the path that an expression names.
    pub fn cython_name(&self, expr: &Expr) -> Option<&'static str> {
        let Entry::Cython(path) = self.entry_of(expr)? else { return None };
        path.as_str().strip_prefix("cython.")
    }

    /// Whether the manager of a `with` takes the GIL or lets it go, if it does either. In a `.pyx` these two are keywords.
    pub fn gil_switch(&self, manager: &Expr) -> Option<bool> {
        let callee = if let ExprKind::Call { callee, .. } = &manager.kind { callee } else { manager };
        let keyword = if let ExprKind::Name(name) = callee.kind { Some(name.name.as_str()) } else { None };
        let name = self.cython_name(callee).or(keyword.filter(|_| self.has_cython_syntax()))?;
        matches!(name, "gil" | "nogil").then(|| name == "gil")
    }

    /// What a name or a dotted path through modules means.
    pub fn entry_of(&self, expr: &Expr) -> Option<Entry> {
        self.entry_at_path(&dotted(expr)?)
    }

    pub fn entry_at_path(&self, path: &[Name]) -> Option<Entry> {
        let (_, first) = self.lookup_written(path[0])?;
        path[1..].iter().try_fold(first, |entry, &name| self.member_entry(&entry, name))
    }

    /// What a module or an enum has under a name.
    pub fn member_entry(&self, entry: &Entry, name: Name) -> Option<Entry> {
        match entry {
            &Entry::Module(index) => {
                let entries = &self.declared.modules[index].entries;
                entries.get(&name).or_else(|| entries.get(&unmangled(name)?)).cloned()
            }
            Entry::Cython(path) => Some(Entry::Cython(format!("{path}.{name}").into())),
            Entry::Type(ty) => self.declared.enums[self.declared.enum_of(ty)?].members.get(&name).cloned(),
            _ => None,
        }
    }

    pub fn entries(&mut self) -> &mut Entries {
        match self.scopes.last_mut() {
            Some(scope) => &mut scope.entries,
            None => &mut self.declared.modules[self.module].entries,
        }
    }

    pub fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a scope is open")
    }

    pub(super) fn define(&mut self, name: Identifier, entry: Entry) {
        let is_alike = match (self.entries().get(&name.name), &entry) {
            (None, _)
            | (Some(Entry::Constant(..)), Entry::Constant(..))
            | (Some(Entry::Function(_)), Entry::Function(_)) => true,
            (Some(Entry::Type(old)), Entry::Type(new)) => {
                old.is_same(new) || old.as_number().is_some_and(|it| it.foreign.is_some())
            }
            (Some(Entry::Variable(old, home)), Entry::Variable(new, _)) => {
                old.is_same(new) || matches!(home, Home::Extern { .. })
            }
            _ => false,
        };
        // What is cimported can be hidden, and a header may be described twice.
        if !is_alike && self.module == OWN_MODULE && !matches!(entry, Entry::Variable(_, Home::Extern { .. })) {
            self.cx.error(name.span, format!("'{}' is declared twice, in different ways", name.name));
        }
        self.entries().insert(name.name, entry);
    }

    /// The innermost `def` or C function, unless a lambda or a class stands between.
    pub fn function_scope(&self) -> Option<&Scope> {
        self.frameless_scope().filter(|scope| scope.is_function())
    }

    /// The innermost function of any kind, unless a class stands between. It has no frame that a builtin could see.
    pub fn frameless_scope(&self) -> Option<&Scope> {
        self.scopes.iter().rfind(|scope| scope.kind != ScopeKind::Comprehension).filter(|scope| !scope.is_class())
    }

    pub fn open_c_function(&self) -> Option<FunctionId> {
        if let ScopeKind::CFunction(function) = self.function_scope()?.kind { Some(function) } else { None }
    }

    /// The `cdef class` whose body is open.
    pub fn open_class(&self) -> Option<ClassId> {
        if let ScopeKind::Class(class) = self.scopes.last()?.kind { class } else { None }
    }
}
