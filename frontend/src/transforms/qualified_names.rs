//! Gives each block of the symbol table its `__qualname__`.

use super::symbols::{BlockId, BlockKind, Resolution, Role};
use crate::PythonVersion;
use crate::visit::{Context, MODULE_ID};

pub fn run(cx: &mut Context) {
    let module = cx.symbols.find(MODULE_ID, Role::Body);
    cx.symbols[module].qualified_name = cx.symbols[module].name;
    // A block is made after the one around it.
    for id in cx.symbols.ids().skip(1) {
        let block = &cx.symbols[id];
        let mut name = block.name.to_string();
        let mut parent = frame_around(cx, id);
        let kind = cx.symbols[parent].kind;
        let is_skipped = kind.is_annotation_scope() && !is_function(cx, kind);
        if is_skipped {
            parent = frame_around(cx, parent);
        }
        let parent = &cx.symbols[parent];
        // CPython leaves the function's name out for a generic function at the top level.
        let names_function = cx.version >= PythonVersion::V3_15 && !(is_skipped && parent.kind == BlockKind::Module);
        if let Some(function) = block.annotated_function.filter(|_| names_function) {
            name = format!("{function}.{name}");
        }
        let is_global = |name| parent.symbol(name).resolution == Resolution::DeclaredGlobal;
        let qualified = match parent.kind {
            _ if block.defined_name.is_some_and(is_global) => name,
            BlockKind::Module => name,
            kind if is_function(cx, kind) => format!("{}.<locals>.{name}", parent.qualified_name),
            _ => format!("{}.{name}", parent.qualified_name),
        };
        cx.symbols[id].qualified_name = qualified.into();
    }
}

/// Before 3.14 the value of an alias counts as one.
fn is_function(cx: &Context, kind: BlockKind) -> bool {
    matches!(kind, BlockKind::Function { .. }) || (kind == BlockKind::TypeAlias && cx.version < PythonVersion::V3_14)
}

/// The nearest block around `id` that is not inlined.
fn frame_around(cx: &Context, id: BlockId) -> BlockId {
    let mut around = std::iter::successors(cx.symbols[id].parent, |&id| cx.symbols[id].parent);
    around.find(|&id| !cx.symbols[id].is_inlined).expect("the module is around every block")
}
