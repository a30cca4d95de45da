//! The sizes of the tiles that a kernel is cut into.

use pyrolith_ir::kernel::CpuLevel;

use super::cost::widest;
use super::plan::Plan;
use super::terms::Node;

/// One loop across, which takes as many iterations as fill its tiles, and leaves the rest to the next.
#[derive(Clone, Copy)]
pub struct Stage {
    pub lanes: u32,
    pub copies: u32,
    /// It takes all the rest, and masks the lanes beyond the end.
    pub is_masked: bool,
}

pub struct Tiles {
    pub stages: Vec<Stage>,
    /// How many rows are jammed together. Both this and a stage's width are powers of two.
    pub rows: u32,
    /// Whether each column of tiles is finished before the next, so that what its rows share stays in the cache.
    pub by_columns: bool,
}

pub fn tiles(plan: &Plan, level: Option<CpuLevel>) -> Tiles {
    let (nest, across) = (&plan.nest, plan.across);
    let inner = || nest.transfers.iter().zip(&plan.addresses).filter(|(transfer, _)| transfer.owner > across);
    let moves = |of| move |(_, address): &(_, &super::dependence::Affine)| address.stride(of).is_some();
    let has_rows = across == 1 && plan.is_deep;
    let by_columns = has_rows && inner().filter(moves(1)).any(|transfer| !moves(0)(&transfer));
    let rows_share = has_rows && inner().any(|transfer| !moves(0)(&transfer));

    // Half of the registers are for what the inner loops carry.
    let carried = plan.needed.iter().filter(|&&term| matches!(nest.facts.terms.node(term), Node::Carried(..))).count();
    let registers = level.map_or(16, CpuLevel::register_count) as usize;
    let by_registers = registers / 2 / (carried + plan.promoted.len()).max(1);
    let by_size = 256 / plan.needed.len().max(1);
    let room = 1 << by_registers.min(by_size).max(1).ilog2();
    let rows = if rows_share && room >= 4 { (room / 2).min(4) } else { 1 };
    let is_plain = !plan.is_deep && plan.reductions.is_empty() && nest.violations.is_empty();
    let most_copies = if is_plain { 2 } else { 4 };
    let (rows, copies) = match level {
        Some(_) => (rows, (room / rows).min(most_copies)),
        None if rows > 1 => (2, room / 2),
        None => (1, room.max(4)),
    };

    let lanes = level.map_or(1, |level| level.vector_size() / widest(plan));
    let narrowest = plan.addresses.iter().map(|address| address.ty.size()).min().unwrap_or(8);
    let stage = |lanes, copies, is_masked| Stage { lanes, copies, is_masked };
    let mut stages = vec![stage(lanes, copies, false)];
    if level.is_some_and(|level| level.has_masks(narrowest)) {
        stages.push(stage(lanes, 1, true));
    } else {
        stages.extend((copies > 1 && lanes > 2).then(|| stage(lanes, 1, false)));
        stages.push(stage(1, 1, false));
    }
    Tiles { stages, rows, by_columns }
}
