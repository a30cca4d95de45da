//! What names mean, where variables live, and the inference of their types.

use std::rc::Rc;

use indexmap::IndexMap;
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::usage::Usage;
use super::views::buffer_holder;
use super::{Checker, Value};
use crate::cython::op::{Op, Scalar};
use crate::cython::types::{Type, spanning};
use crate::tree::{Constant, Expr, Identifier, Name, Stmt};

/// Where the memory of a `bytes` starts, and so that of `pyl_c_storage`.
pub(super) const BYTES_START: u32 = 32;

pub(super) type Entries = IndexMap<Name, Entry, FxBuildHasher>;

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Variable(Variable),
    /// Its specialisations, of which there is one unless it is fused.
    Function(Rc<[usize]>),
    Type(Type),
    /// A member of an enum.
    Constant(i64, Type),
    Module(usize),
    /// A dotted path that starts with `cython`.
    Cython(Name),
    /// A builtin function that is cimported under another name.
    Builtin(Name),
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub ty: Type,
    pub storage: Storage,
    /// For a memoryview or a buffer: its geometry.
    pub cache: Option<Memory>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Storage {
    /// An object in the Python variable of the same name.
    Python,
    /// The same, converted to the variable's type whenever it is read.
    Boxed,
    /// An object that a C function's caller keeps alive, by the index of its parameter.
    Lent(u32),
    Memory(Memory),
    /// By the index of its module, and its name there.
    Imported(usize, Name),
    /// By its name in C. A member of an extern enum is no variable, but is read in the same way.
    Foreign {
        c_name: Name,
        is_enumerator: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Memory {
    Stack {
        id: u32,
        size: u32,
    },
    Static {
        id: u32,
        size: u32,
    },
    /// Within the object in a hidden Python variable, which closures and generators keep alive.
    Heap {
        holder: Name,
        offset: u32,
        /// For the geometry of a memoryview or a buffer: the Python variable that keeps the items alive.
        keeper: Option<Name>,
    },
}

/// The source's module, or one that is cimported.
pub(super) struct Namespace {
    pub name: Name,
    pub file: usize,
    pub entries: Entries,
    /// The Python globals that the module binds.
    pub bound: FxHashSet<Name>,
    /// What its `.pxd` declares for other modules to use.
    pub exported: Vec<Name>,
}

impl Namespace {
    pub fn new(name: Name, file: usize) -> Self {
        Self { name, file, entries: IndexMap::default(), bound: FxHashSet::default(), exported: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ScopeKind {
    #[default]
    Def,
    /// A C function, by its index.
    Native(usize),
    Lambda,
    Comprehension,
    /// With its index if it is a `cdef class`.
    Class(Option<usize>),
}

#[derive(Default)]
pub(super) struct Scope {
    pub kind: ScopeKind,
    /// Of a class.
    pub name: Name,
    pub usage: Usage,
    pub entries: Entries,
    pub parameters: Vec<Name>,
    /// The parameters that have been tested, and are never assigned to.
    pub never_none: Vec<Name>,
    /// Of a C method: the index of `self` among the machine's parameters.
    pub receiver: Option<u32>,
    pub is_resumable: bool,
    /// The variable that holds its heap memory, and the size of that.
    pub heap: Option<(Name, u32)>,
    /// What runs before its body.
    pub prologue: Vec<Stmt>,
    pub inference: Inference,
}

/// A variable takes the type of its first value. If a later one does not fit, the function is checked again.
#[derive(Default)]
pub(super) struct Inference {
    pub types: IndexMap<Name, Type, FxBuildHasher>,
    pub has_changed: bool,
    /// Those that were taken for objects before they had a type.
    seen: FxHashSet<Name>,
    may_be_none: FxHashSet<Name>,
    /// Those that are operands of arithmetic, and are C integers only until it is clear that none becomes a float.
    overflowing: FxHashSet<Name>,
}

impl Inference {
    /// Follows each round.
    pub fn box_what_may_overflow(&mut self) {
        if self.has_changed {
            return;
        }
        for (name, ty) in &mut self.types {
            if self.overflowing.contains(name) && spanning::may_overflow(ty) {
                (*ty, self.has_changed) = (Type::Object, true);
            }
        }
    }
}

impl Checker<'_, '_> {
    /// `None` for a Python variable of no known type.
    pub(super) fn lookup(&mut self, name: Name) -> Option<Entry> {
        match self.owner(name) {
            Some(index) => {
                let scope = &mut self.scopes[index];
                scope.inference.seen.insert(name);
                scope.entries.get(&name).cloned()
            }
            None => self.tables.namespaces[self.namespace].entries.get(&name).cloned(),
        }
    }

    /// The scope that has the name, unless that is the module.
    fn owner(&self, name: Name) -> Option<usize> {
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            if matches!(scope.kind, ScopeKind::Class(_)) && index + 1 < self.scopes.len() {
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
    pub(super) fn is_variable_name(&mut self, name: Name) -> bool {
        match self.lookup(name) {
            Some(entry) => matches!(entry, Entry::Variable(_)),
            None => !self.is_builtin_name(name),
        }
    }

    pub(super) fn is_inferred(&self, name: Name) -> bool {
        self.owner(name).is_some_and(|index| self.scopes[index].inference.types.contains_key(&name))
    }

    pub(super) fn is_builtin_name(&self, name: Name) -> bool {
        let module = &self.tables.namespaces[self.namespace];
        self.owner(name).is_none() && !module.entries.contains_key(&name) && !module.bound.contains(&name)
    }

    pub(super) fn entries(&mut self) -> &mut Entries {
        match self.scopes.last_mut() {
            Some(scope) => &mut scope.entries,
            None => &mut self.tables.namespaces[self.namespace].entries,
        }
    }

    pub(super) fn define(&mut self, name: Identifier, entry: Entry) {
        let is_alike = match (self.entries().get(&name.name), &entry) {
            (None, _) | (Some(Entry::Constant(..)), Entry::Constant(..)) => true,
            (Some(Entry::Type(old)), Entry::Type(new)) => {
                old.is_same(new) || old.as_number().is_some_and(|it| it.foreign.is_some())
            }
            (Some(Entry::Variable(old)), Entry::Variable(new)) => {
                old.ty.is_same(&new.ty) || matches!(old.storage, Storage::Foreign { .. })
            }
            (Some(Entry::Function(_)), Entry::Function(_)) => true,
            _ => false,
        };
        // What is cimported can be hidden, and a header may be described twice.
        if !is_alike
            && self.namespace == 0
            && !matches!(entry, Entry::Variable(Variable { storage: Storage::Foreign { .. }, .. }))
        {
            self.cx.error(name.span, format!("'{}' is declared twice, in different ways", name.name));
        }
        self.entries().insert(name.name, entry);
    }

    /// The innermost `def` or C function, unless a lambda or a class stands between.
    pub(super) fn function_scope(&self) -> Option<usize> {
        let index = self.scopes.iter().rposition(|scope| scope.kind != ScopeKind::Comprehension)?;
        matches!(self.scopes[index].kind, ScopeKind::Def | ScopeKind::Native(_)).then_some(index)
    }

    /// The innermost function of any kind, unless a class stands between. It has no frame that a builtin could see.
    pub(super) fn frameless_scope(&self) -> Option<&Scope> {
        self.scopes
            .iter()
            .rfind(|scope| scope.kind != ScopeKind::Comprehension)
            .filter(|scope| !matches!(scope.kind, ScopeKind::Class(_)))
    }

    pub(super) fn native_function(&self) -> Option<usize> {
        if let ScopeKind::Native(function) = self.scopes[self.function_scope()?].kind { Some(function) } else { None }
    }

    pub(super) fn static_memory(&mut self, size: u32) -> Memory {
        Memory::Static { id: self.fresh_number(), size }
    }

    /// Memory that lasts for this call. It is on the heap if it must outlive the C stack's frame.
    pub(super) fn allocate(&mut self, size: u32, is_captured: bool) -> Memory {
        let id = self.fresh_number();
        match self.function_scope().map(|index| &mut self.scopes[index]) {
            Some(scope) if is_captured || scope.is_resumable => {
                let (holder, used) = scope.heap.get_or_insert((format!(".memory{id}").into(), 0));
                let offset = *used;
                *used = used.saturating_add(size.next_multiple_of(8));
                Memory::Heap { holder: *holder, offset, keeper: None }
            }
            _ => Memory::Stack { id, size },
        }
    }

    pub(super) fn address(&self, memory: Memory) -> Expr {
        match memory {
            Memory::Stack { id, size } => self.op(Op::Local { id, size }, []),
            Memory::Static { id, size } => self.op(Op::Static { id, size }, []),
            Memory::Heap { holder, offset, keeper } => {
                let address = self.offset(self.borrow(self.name(&holder)), BYTES_START + offset);
                let is_own = self.scopes.last().and_then(|scope| scope.heap).is_some_and(|(own, _)| own == holder);
                match keeper.filter(|_| !is_own) {
                    // A closure captures the variables that it names.
                    Some(keeper) => self.op(Op::Sequence, [self.op(Op::Held, [self.name(&keeper)]), address]),
                    None => address,
                }
            }
        }
    }

    /// A static variable. One for an object starts as `None`.
    pub(super) fn static_variable(&mut self, ty: &Type) -> Memory {
        let size = self.size_of(ty);
        let memory = self.static_memory(size);
        if ty.is_object() {
            let none = self.op(Op::Surrender, [self.none()]);
            self.output.early.push(self.write(Scalar::Pointer, none, self.address(memory)));
        }
        memory
    }

    /// Adds a variable to the innermost scope, which is a function's. A C scalar starts as zero.
    pub(super) fn local_variable(&mut self, name: Name, ty: Type) -> Variable {
        let is_captured = self.scopes.last().is_some_and(|scope| scope.usage.captured.contains(&name));
        self.note_use(&ty);
        let mut variable = Variable { storage: Storage::Python, cache: None, ty };
        let mut start = None;
        let size = if variable.ty.is_object() { 0 } else { self.size_of(&variable.ty) };
        // What starts it runs on entry, so debuggers must not take it for the line at hand.
        let span = std::mem::take(&mut self.span);
        if let Type::View(view) | Type::Buffer(_, view) = &variable.ty {
            let mut memory = self.allocate(super::slices::cache_size(view), is_captured);
            if let Memory::Heap { keeper, .. } = &mut memory {
                *keeper = Some(if matches!(variable.ty, Type::View(_)) { name } else { buffer_holder(name).into() });
            }
            variable.cache = Some(memory);
            start = Some(self.unbind_cache(memory, view));
        } else if !variable.ty.is_object() {
            let memory = self.allocate(size, is_captured);
            variable.storage = Storage::Memory(memory);
            if self.holds_mutex(&variable.ty)
                || matches!(variable.ty, Type::Struct(index) if self.tables.structs[index].name == "Py_tss_t")
            {
                start = Some(self.runtime(RuntimeFunction::CZero, [self.address(memory), self.int(size)]));
            } else if !variable.ty.is_aggregate() {
                let scalar = variable.ty.as_number().map_or(Scalar::Pointer, |number| number.in_memory());
                start = Some(self.write(scalar, self.zero(scalar), self.address(memory)));
            }
        }
        self.span = span;
        let holder = if let Type::Buffer(_, view) = &variable.ty { Some(self.open_buffer(name, view)) } else { None };
        if holder.is_some() && !self.has_gil {
            self.report("a buffer needs the GIL, which this function may not hold; a memoryview does not");
        }
        self.describe_local(name, &variable);
        let start = holder.into_iter().chain(start.map(|effect| self.cx.evaluate(effect))).collect::<Vec<_>>();
        let scope = self.scopes.last_mut().expect("a function is open");
        scope.prologue.extend(start);
        scope.entries.insert(name, Entry::Variable(variable.clone()));
        variable
    }

    pub(super) fn is_inferable(&self, name: Name) -> bool {
        let Some(scope) = self.scopes.last().filter(|it| matches!(it.kind, ScopeKind::Def | ScopeKind::Native(_)))
        else {
            return false;
        };
        let Usage { globals, nonlocals, opaque, .. } = &scope.usage;
        scope.inference.types.contains_key(&name)
            || !scope.entries.contains_key(&name)
                && !scope.parameters.contains(&name)
                && ![globals, nonlocals, opaque].iter().any(|names| names.contains(&name))
                && self.optional_directive("infer_types") != Some(false)
    }

    /// Notes that `value` is assigned to a variable that is inferable.
    pub(super) fn infer(&mut self, name: Name, value: &Value) {
        let scope = self.scopes.last().expect("a function is open");
        let may_overflow =
            self.has_gil && scope.usage.overflowing.contains(&name) && self.optional_directive("infer_types").is_none();
        let is_assigned_twice = scope.usage.assigned_twice.contains(&name);
        let old = scope.inference.types.get(&name).cloned();
        let offered = match &value.ty {
            Type::Error => return,
            ty if may_overflow && !is_assigned_twice && spanning::may_overflow(ty) => Type::Object,
            Type::Number(_) if matches!(value.literal(), Some(Constant::Int(_))) => Type::number("long"),
            Type::Function(signature) if signature.is_cpdef => Type::Object,
            Type::Function(_) => value.ty.clone().pointer(),
            Type::Void => Type::Object,
            Type::View(view) if view.may_be_indirect != 0 => Type::Object,
            Type::Buffer(base, _) => (**base).clone(),
            other => other.clone(),
        };
        let mut new = match &old {
            _ if value.is_none() => old.clone(),
            Some(old) => Some(self.spanning_type(old, &offered)),
            None => Some(offered),
        }
        .map(|ty| spanning::variable_type(ty, is_assigned_twice));
        let inference = &mut self.scopes.last_mut().expect("a function is open").inference;
        inference.overflowing.extend(may_overflow.then_some(name));
        if value.is_none() {
            inference.may_be_none.insert(name);
        }
        if inference.may_be_none.contains(&name) {
            new = new.map(|ty| if ty.is_object() { ty } else { Type::Object });
        }
        if let Some(new) = new.filter(|new| old.as_ref() != Some(new)) {
            inference.has_changed |= old.is_some() || new != Type::Object && inference.seen.contains(&name);
            inference.types.insert(name, new.clone());
            self.local_variable(name, new);
        }
    }
}
