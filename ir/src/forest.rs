//! Finds a function's natural loops, and how they nest.

use crate::{Block, Function, SecondaryMap, cfg};

pub struct NaturalLoop {
    /// In reverse postorder, so the header is first. Those of inner loops are among them.
    pub blocks: Vec<Block>,
    pub children: Vec<usize>,
    pub parent: Option<usize>,
}

pub struct Forest {
    /// An outer loop precedes its inner ones.
    pub loops: Vec<NaturalLoop>,
    pub rank: SecondaryMap<Block, usize>,
    pub predecessors: SecondaryMap<Block, Vec<Block>>,
    innermost: SecondaryMap<Block, Option<usize>>,
}

impl Forest {
    pub fn of(function: &Function) -> Self {
        let order = cfg::reverse_postorder(function);
        let predecessors = cfg::predecessors(function, &order);
        let mut forest =
            Self { loops: Vec::new(), rank: SecondaryMap::new(), predecessors, innermost: SecondaryMap::new() };
        for (rank, &block) in order.iter().enumerate() {
            forest.rank[block] = rank;
        }
        let mut seen_from = SecondaryMap::<Block, Option<Block>>::new();
        'headers: for &header in &order {
            let is_later = |block: &Block| forest.rank[*block] >= forest.rank[header];
            let mut pending: Vec<Block> = forest.predecessors[header].iter().copied().filter(is_later).collect();
            if pending.is_empty() {
                continue;
            }
            let mut blocks = vec![header];
            seen_from[header] = Some(header);
            while let Some(block) = pending.pop() {
                // The cycle can be entered in its middle, as a generator's is.
                if !is_later(&block) {
                    continue 'headers;
                }
                if seen_from[block].replace(header) != Some(header) {
                    blocks.push(block);
                    pending.extend(&forest.predecessors[block]);
                }
            }
            blocks.sort_by_key(|&block| forest.rank[block]);
            let (index, parent) = (forest.loops.len(), forest.innermost[header]);
            blocks.iter().for_each(|&block| forest.innermost[block] = Some(index));
            forest.loops.push(NaturalLoop { blocks, children: Vec::new(), parent });
            if let Some(parent) = parent {
                forest.loops[parent].children.push(index);
            }
        }
        forest
    }

    pub fn outermost(&self) -> Vec<usize> {
        (0..self.loops.len()).filter(|&index| self.loops[index].parent.is_none()).collect()
    }

    pub fn header(&self, index: usize) -> Block {
        self.loops[index].blocks[0]
    }

    pub fn innermost(&self, block: Block) -> Option<usize> {
        self.innermost[block]
    }

    pub fn contains(&self, index: usize, block: Block) -> bool {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent).any(|found| found == index)
    }
}
