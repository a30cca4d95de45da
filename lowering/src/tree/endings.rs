//! Where a body can end with no `return`. A frame that outlives its call shows that line.

use pyrolith_frontend::tree::{NodeId, Stmt, StmtKind};
use rustc_hash::FxHashSet;

/// The statements that can be the last to run, and that may not move the frame's position themselves.
pub fn endings(body: &[Stmt]) -> FxHashSet<NodeId> {
    let mut found = FxHashSet::default();
    collect(body, &mut found);
    found
}

fn collect(block: &[Stmt], found: &mut FxHashSet<NodeId>) {
    let Some(last) = block.last() else { return };
    match &last.kind {
        StmtKind::Assign { .. } | StmtKind::Pass => drop(found.insert(last.id)),
        StmtKind::While { body, orelse, .. } | StmtKind::For { body, orelse, .. } => {
            collect_breaks(body, found);
            collect(orelse, found);
        }
        StmtKind::Try(attempt) if !attempt.finally.is_empty() => collect(&attempt.finally, found),
        // The exit of a manager runs last, and has its own position.
        StmtKind::Managed { .. } => {}
        _ => blocks(last).into_iter().for_each(|inner| collect(inner, found)),
    }
}

fn collect_breaks(block: &[Stmt], found: &mut FxHashSet<NodeId>) {
    for statement in block {
        match &statement.kind {
            StmtKind::Break => drop(found.insert(statement.id)),
            StmtKind::While { orelse, .. } | StmtKind::For { orelse, .. } => collect_breaks(orelse, found),
            _ => blocks(statement).into_iter().for_each(|inner| collect_breaks(inner, found)),
        }
    }
}

/// The blocks of a statement that chooses among them.
fn blocks(statement: &Stmt) -> Vec<&[Stmt]> {
    match &statement.kind {
        StmtKind::If { branches, orelse } => branches.iter().map(|it| &it.body[..]).chain([&orelse[..]]).collect(),
        StmtKind::Match { cases, .. } => cases.iter().map(|it| &it.body[..]).collect(),
        StmtKind::Try(attempt) => {
            attempt.handlers.iter().map(|it| &it.body[..]).chain([&attempt.body[..], &attempt.orelse[..]]).collect()
        }
        StmtKind::Unbinding { body, .. } => vec![body],
        _ => Vec::new(),
    }
}
