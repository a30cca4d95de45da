//! The variables of one frame. Their numbers are known only when the whole body has been seen.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::PythonVersion;
use crate::analysis::{Binding, Isolated, Scope, Variable, flags};
use crate::transforms::symbols::{
    Block, BlockId, BlockKind, CLASS_CELLS, CLASS_DICT, FORMAT, Resolution, Symbol, Usage,
};
use crate::tree::{Identifier, Name, NodeId};
use crate::visit::{Access, Context, Place};

type Names = IndexSet<Name, FxBuildHasher>;

pub struct Frame {
    block: BlockId,
    locals: Names,
    cells: Names,
    frees: Names,
    /// The variables of comprehensions that are inlined in a module or a class body.
    hidden: FxHashSet<Name>,
    /// The meanings that names have within the inlined comprehensions being visited.
    inlined_meanings: FxHashMap<Name, Meaning>,
    inlined_depth: u32,
    uses: Vec<(NodeId, Use)>,
    closures: Vec<(NodeId, Vec<Slot>)>,
    isolated: Vec<(NodeId, Vec<(Slot, bool)>)>,
}

#[derive(Clone, Copy)]
struct Meaning {
    resolution: Resolution,
    /// Whether a local lives in the frame, and not in a namespace.
    is_in_frame: bool,
}

/// What to put back when an inlined comprehension ends.
pub struct Outside(Vec<(Name, Option<Meaning>)>);

#[derive(Clone, Copy)]
enum Slot {
    Own(Name),
    Free(Name),
}

/// A [`Binding`] whose variables have no numbers yet.
enum Use {
    Local(Slot),
    Cell(Slot),
    Global,
    Namespace,
    NamespaceThenCell(Slot),
    ClassDictThenGlobal,
    ClassDictThenCell(Slot),
}

impl Frame {
    pub fn new(cx: &Context, id: BlockId) -> Self {
        let block = &cx.symbols[id];
        let sorted = |resolution, usage| {
            let is_chosen = |symbol: &Symbol| symbol.resolution == resolution || symbol.usage.contains(usage);
            let mut names: Names =
                block.symbols.iter().filter(|(_, it)| is_chosen(it)).map(|(&name, _)| name).collect();
            names.sort_unstable();
            names
        };
        let mut cells = sorted(Resolution::Cell, Usage::INLINED_CELL);
        let needed = [block.needs_class_cell, block.needs_class_dict, block.has_conditional_annotations];
        cells.extend(CLASS_CELLS.iter().zip(needed).filter(|(_, needed)| *needed).map(|(&name, _)| Name::from(name)));
        Self {
            block: id,
            locals: block.parameters.iter().copied().collect(),
            cells,
            frees: sorted(Resolution::Free, Usage::PASSED_THROUGH),
            hidden: FxHashSet::default(),
            inlined_meanings: FxHashMap::default(),
            inlined_depth: 0,
            uses: Vec::new(),
            closures: Vec::new(),
            isolated: Vec::new(),
        }
    }

    fn meaning(&self, block: &Block, name: Name) -> Meaning {
        let outside =
            || Meaning { resolution: block.symbol(name).resolution, is_in_frame: block.kind.is_function_like() };
        self.inlined_meanings.get(&name).copied().unwrap_or_else(outside)
    }

    pub fn bind(&mut self, cx: &Context, identifier: &Identifier, access: Access) {
        let (block, name) = (&cx.symbols[self.block], identifier.name);
        let is_load = access == Access::Load;
        let is_class = block.kind == BlockKind::Class;
        let in_namespace = if is_class { Use::Namespace } else { Use::Global };
        let meaning = self.meaning(block, name);
        let found = match (cx.places.get(&identifier.id), meaning.resolution) {
            (Some(Place::OwnCell), _) => Use::Cell(Slot::Own(name)),
            (Some(Place::FreeCell), _) => Use::Cell(Slot::Free(name)),
            (Some(Place::Namespace), _) => in_namespace,
            (None, Resolution::Cell | Resolution::Free) => {
                let slot = if meaning.resolution == Resolution::Cell { Slot::Own(name) } else { Slot::Free(name) };
                if is_load && is_class && self.inlined_depth == 0 {
                    Use::NamespaceThenCell(slot)
                } else if is_load && block.sees_class {
                    Use::ClassDictThenCell(slot)
                } else {
                    Use::Cell(slot)
                }
            }
            (None, Resolution::Local) if meaning.is_in_frame => {
                self.locals.insert(name);
                Use::Local(Slot::Own(name))
            }
            (None, Resolution::DeclaredGlobal) => Use::Global,
            (None, Resolution::Unbound) if is_load && block.sees_class => Use::ClassDictThenGlobal,
            // A comprehension does not see the names of the class around it.
            (None, _) if is_load && self.inlined_depth > 0 => Use::Global,
            (None, Resolution::Local | Resolution::Unbound) => in_namespace,
        };
        self.uses.push((identifier.id, found));
    }

    /// Records a function or a comprehension that this frame makes.
    pub fn enclose(&mut self, cx: &mut Context, id: NodeId, scope: Scope) {
        let block = &cx.symbols[self.block];
        let slot = |name: Name| {
            let is_class_cell = block.kind == BlockKind::Class && CLASS_CELLS.contains(&name.as_str());
            let is_own = is_class_cell || self.meaning(block, name).resolution == Resolution::Cell;
            if is_own || !self.frees.contains(&name) { Slot::Own(name) } else { Slot::Free(name) }
        };
        let captured = scope.variables.iter().filter(|variable| variable.is_free).map(|it| slot(it.name)).collect();
        self.closures.push((id, captured));
        cx.analysis.scopes.insert(id, scope);
    }

    pub fn enter_comprehension(&mut self, cx: &Context, id: NodeId) -> Outside {
        let block = &cx.symbols[self.block];
        let leaves_class = block.kind == BlockKind::Class && self.inlined_depth == 0;
        let (mut outside, mut isolated) = (Vec::new(), Vec::new());
        for (&name, symbol) in &cx.symbols.body(id).symbols {
            let (inner, outer) = (symbol.resolution, self.meaning(block, name));
            // One name cannot be both a cell and a free variable, so the free variable's place is borrowed.
            let borrows_free = inner == Resolution::Cell && outer.resolution == Resolution::Free && !leaves_class;
            let keeps_meaning = borrows_free || (inner == Resolution::Free && !leaves_class);
            let mut meaning = if keeps_meaning { outer } else { Meaning { resolution: inner, ..outer } };
            if symbol.usage.contains(Usage::ASSIGNED) && !symbol.usage.contains(Usage::NONLOCAL) {
                meaning.is_in_frame = true;
                self.locals.insert(name);
                if !block.kind.is_function_like() {
                    self.hidden.insert(name);
                }
                isolated
                    .push((if borrows_free { Slot::Free(name) } else { Slot::Own(name) }, inner == Resolution::Cell));
            }
            // Before 3.14 a class body keeps a place for every name of the comprehension, and leaves the others empty.
            if leaves_class && cx.version < PythonVersion::V3_14 && !CLASS_CELLS.contains(&name.as_str()) {
                self.locals.insert(name);
                self.hidden.insert(name);
            }
            outside.push((name, self.inlined_meanings.insert(name, meaning)));
        }
        self.isolated.push((id, isolated));
        self.inlined_depth += 1;
        Outside(outside)
    }

    pub fn leave_comprehension(&mut self, outside: Outside) {
        self.inlined_depth -= 1;
        for (name, meaning) in outside.0 {
            match meaning {
                Some(meaning) => self.inlined_meanings.insert(name, meaning),
                None => self.inlined_meanings.remove(&name),
            };
        }
    }

    /// Numbers the variables and fills the side tables. The scope's parameters are left to the caller.
    pub fn finish(self, cx: &mut Context, start: u32) -> Scope {
        let own: Names = self.locals.iter().chain(&self.cells).copied().collect();
        let number = |slot| {
            let index = match slot {
                Slot::Own(name) => own.get_index_of(&name).ok_or(name),
                Slot::Free(name) => self.frees.get_index_of(&name).map(|index| own.len() + index).ok_or(name),
            };
            index.unwrap_or_else(|name| panic!("'{name}' has no place in the frame")) as u32
        };
        let class_dict = || number(Slot::Free(CLASS_DICT.into()));
        cx.analysis.bindings.extend(self.uses.iter().map(|(id, found)| {
            let binding = match *found {
                Use::Local(slot) => Binding::Local(number(slot)),
                Use::Cell(slot) => Binding::Cell(number(slot)),
                Use::Global => Binding::Global,
                Use::Namespace => Binding::Namespace,
                Use::NamespaceThenCell(slot) => Binding::NamespaceThenCell(number(slot)),
                Use::ClassDictThenGlobal => Binding::ClassDictThenGlobal { class_dict: class_dict() },
                Use::ClassDictThenCell(slot) => {
                    Binding::ClassDictThenCell { class_dict: class_dict(), cell: number(slot) }
                }
            };
            (*id, binding)
        }));
        for (id, slots) in &self.closures {
            let scope = cx.analysis.scopes.get_mut(id).expect("`enclose` recorded it");
            scope.captures = slots.iter().copied().map(number).collect();
        }
        for (id, slots) in &self.isolated {
            let isolated = slots.iter().map(|&(slot, is_cell)| Isolated { variable: number(slot), is_cell });
            cx.analysis.inlined.insert(*id, isolated.collect());
        }
        let block = &cx.symbols[self.block];
        let own = own.iter().map(|&name| Variable {
            // The parameter of `__annotate__` shows a plain name, which its annotations cannot see.
            name: if name == FORMAT && block.kind == BlockKind::Annotation { "format".into() } else { name },
            is_local: self.locals.contains(&name),
            is_cell: self.cells.contains(&name),
            is_free: false,
            is_hidden: self.hidden.contains(&name),
        });
        let free = |&name| Variable { name, is_local: false, is_cell: false, is_free: true, is_hidden: false };
        Scope {
            name: block.name,
            qualified_name: block.qualified_name,
            first_line: cx.source.locate(start).line,
            other_file: cx.source.other_file_at(start).as_deref().map(Name::from),
            flags: cx.future_flags | block_flags(block, cx.version),
            variables: own.chain(self.frees.iter().map(free)).collect(),
            ..Scope::default()
        }
    }
}

fn block_flags(block: &Block, version: PythonVersion) -> u32 {
    if !block.kind.is_function_like() {
        return 0;
    }
    let conditional = [
        (block.is_nested, flags::NESTED),
        (block.has_docstring && version >= PythonVersion::V3_14, flags::HAS_DOCSTRING),
        (block.is_method && version >= PythonVersion::V3_14, flags::METHOD),
    ];
    let set = conditional.into_iter().filter(|(is_set, _)| *is_set);
    set.fold(flags::OPTIMIZED | flags::NEW_LOCALS, |all, (_, flag)| all | flag)
}
