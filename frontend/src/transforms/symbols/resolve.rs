//! Decides for each symbol whether it is local, a cell, free or global, and which comprehensions are inlined.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    BlockId, BlockKind, CLASS_CELL, CLASS_CELLS, CLASS_DICT, CONDITIONAL_ANNOTATIONS, Resolution, Role, Symbol,
    Symbols, Usage,
};
use crate::PythonVersion;
use crate::tree::{ComprehensionKind, Name};
use crate::visit::{Context, MODULE_ID};

type Names = IndexSet<Name, FxBuildHasher>;

pub fn resolve(cx: &mut Context, symbols: &mut Symbols) {
    let module = symbols.find(MODULE_ID, Role::Body);
    Resolver { symbols, visible: FxHashMap::default(), shadowed: Vec::new() }.block(cx, module, None);
}

struct Resolver<'a> {
    symbols: &'a mut Symbols,
    /// The variables of the enclosing functions, and how each is used there.
    visible: FxHashMap<Name, Usage>,
    /// What to put back in `visible` as each block ends. A copy for each block would be quadratic.
    shadowed: Vec<(Name, Option<Usage>)>,
}

/// The names that a block needs from around it.
#[derive(Default)]
struct Needs {
    free: Names,
    /// Those that an inner block with a frame of its own needs.
    captured: FxHashSet<Name>,
}

impl Resolver<'_> {
    /// `class` is the class whose names the block can see.
    fn block(&mut self, cx: &mut Context, id: BlockId, class: Option<BlockId>) -> Needs {
        let mut needs = Needs::default();
        for index in 0..self.symbols[id].symbols.len() {
            let (&name, symbol) = self.symbols[id].symbols.get_index(index).expect("the index is in range");
            let resolution = self.name(cx, id, name, symbol.usage, class);
            self.symbols[id].symbols[index].resolution = resolution;
            if resolution == Resolution::Free {
                needs.free.insert(name);
            }
        }
        let mark = self.shadowed.len();
        self.publish(cx, id);
        let (kind, sees_class) = (self.symbols[id].kind, self.symbols[id].sees_class);
        let mut inner = Names::default();
        for child in self.symbols[id].children.clone() {
            let child_class = if kind == BlockKind::Class { Some(id) } else { class };
            let mut child_needs = self.block(cx, child, child_class.filter(|_| self.symbols[child].sees_class));
            let is_eager = matches!(self.symbols[child].kind, BlockKind::Comprehension(kind) if kind != ComprehensionKind::Generator);
            // Cython source is lowered alike for all versions, and only a namespace needs 3.12 to hide variables.
            let may_inline = match cx.source.has_cython_syntax(0) {
                true => !matches!(kind, BlockKind::Module | BlockKind::Class),
                false => cx.version >= PythonVersion::V3_12,
            };
            if is_eager && !sees_class && may_inline {
                self.inline(id, child, &mut child_needs);
                needs.captured.extend(child_needs.captured);
            } else {
                needs.captured.extend(child_needs.free.iter().copied());
            }
            inner.extend(child_needs.free);
        }
        for (name, usage) in self.shadowed.drain(mark..).rev() {
            match usage {
                Some(usage) => self.visible.insert(name, usage),
                None => self.visible.remove(&name),
            };
        }
        self.provide(id, &mut inner);
        needs.captured.retain(|name| inner.contains(name));
        needs.free.extend(inner);
        needs
    }

    fn name(&self, cx: &mut Context, id: BlockId, name: Name, usage: Usage, class: Option<BlockId>) -> Resolution {
        let block = &self.symbols[id];
        if usage.contains(Usage::NONLOCAL) {
            let message = match self.visible.get(&name) {
                _ if usage.contains(Usage::GLOBAL) => format!("name '{name}' is nonlocal and global"),
                _ if block.kind == BlockKind::Module => "nonlocal declaration not allowed at module level".into(),
                None => format!("no binding for nonlocal '{name}' found"),
                Some(outer) if outer.contains(Usage::TYPE_PARAMETER) => {
                    format!("nonlocal binding not allowed for type parameter '{name}'")
                }
                Some(_) => return Resolution::Free,
            };
            cx.error(block.declarations[&name], message);
            return Resolution::Unbound;
        }
        let in_class = class.map(|class| self.symbols[class].symbol(name).usage).unwrap_or_default();
        if usage.contains(Usage::GLOBAL) {
            Resolution::DeclaredGlobal
        } else if usage.intersects(Usage::BOUND) {
            Resolution::Local
        } else if name == CLASS_DICT && class.is_some() {
            // The block needs the hidden cell even if the class has a variable of that name.
            Resolution::Free
        } else if in_class.contains(Usage::GLOBAL) {
            Resolution::DeclaredGlobal
        } else if in_class.intersects(Usage::BOUND) && !in_class.contains(Usage::NONLOCAL) {
            Resolution::Unbound
        } else if self.visible.contains_key(&name) {
            Resolution::Free
        } else {
            Resolution::Unbound
        }
    }

    /// Shows a block's variables to the blocks in it.
    fn publish(&mut self, cx: &Context, id: BlockId) {
        let block = &self.symbols[id];
        if block.kind == BlockKind::Class {
            let count = match cx.version {
                PythonVersion::V3_11 => 1,
                PythonVersion::V3_12 | PythonVersion::V3_13 => 2,
                _ => 3,
            };
            for name in CLASS_CELLS[..count].iter().map(|&name| Name::from(name)) {
                self.shadowed.push((name, self.visible.insert(name, Usage::ASSIGNED)));
            }
        } else if block.kind.is_function_like() {
            for (&name, symbol) in &block.symbols {
                match symbol.resolution {
                    Resolution::Local => self.shadowed.push((name, self.visible.insert(name, symbol.usage))),
                    Resolution::DeclaredGlobal => self.shadowed.push((name, self.visible.remove(&name))),
                    _ => {}
                }
            }
        }
    }

    /// Merges a comprehension's names into the block around it (PEP 709).
    fn inline(&mut self, id: BlockId, comprehension: BlockId, needs: &mut Needs) {
        self.symbols[comprehension].is_inlined = true;
        let mut inner = std::mem::take(&mut self.symbols[comprehension].symbols);
        let block = &mut self.symbols[id];
        let is_class = block.kind == BlockKind::Class;
        for (&name, symbol) in inner.iter_mut().filter(|(_, symbol)| !symbol.usage.contains(Usage::PARAMETER)) {
            let mut stays_free = true;
            if is_class && symbol.resolution == Resolution::Free && CLASS_CELLS.contains(&name.as_str()) {
                // A class's own frame cannot read these cells by name.
                symbol.resolution = Resolution::Unbound;
                stays_free = false;
            }
            stays_free &= is_class || !block.symbol(name).usage.intersects(Usage::BOUND);
            if !stays_free && !needs.captured.contains(&name) {
                needs.free.swap_remove(&name);
            }
            let outer = block.symbols.entry(name).or_insert(*symbol);
            if symbol.resolution == Resolution::Cell || symbol.usage.contains(Usage::INLINED_CELL) {
                outer.usage |= Usage::INLINED_CELL;
            }
        }
        self.symbols[comprehension].symbols = inner;
    }

    /// Makes cells of the block's own variables in `needed`, and leaves there what must come from further out.
    fn provide(&mut self, id: BlockId, needed: &mut Names) {
        let block = &mut self.symbols[id];
        if block.kind == BlockKind::Class {
            block.needs_class_cell = needed.swap_remove(&Name::from(CLASS_CELL));
            block.needs_class_dict = needed.swap_remove(&Name::from(CLASS_DICT));
            block.has_conditional_annotations |= needed.swap_remove(&Name::from(CONDITIONAL_ANNOTATIONS));
        } else if block.kind.is_function_like() {
            for (name, symbol) in block.symbols.iter_mut().filter(|(_, symbol)| symbol.resolution == Resolution::Local)
            {
                if needed.swap_remove(name) || symbol.usage.contains(Usage::INLINED_CELL) {
                    symbol.resolution = Resolution::Cell;
                }
            }
        }
        let passes_through = block.kind == BlockKind::Class || block.sees_class;
        for &name in needed.iter() {
            let free = Symbol { usage: Usage::empty(), resolution: Resolution::Free };
            let symbol = block.symbols.entry(name).or_insert(free);
            if passes_through {
                symbol.usage |= Usage::PASSED_THROUGH;
            }
        }
    }
}
