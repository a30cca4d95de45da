//! Reads the table that `layout.c` leaves in its object file.

use std::ffi::CStr;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};
use pyrolith_ir::{Layout, Name};

const SECTION: &str = ".pyl_layout";

/// The size of a `PylLayoutEntry`: a little-endian value, then a name.
const ENTRY_SIZE: usize = 128;

/// The table's bytes, which are the same for every C compiler.
pub(crate) fn extract(object: &[u8]) -> Result<Vec<u8>> {
    let file = object::File::parse(object)?;
    Ok(file.section_by_name(SECTION).context("the layout's object file has no table")?.data()?.to_vec())
}

pub(crate) fn parse(table: &[u8]) -> Result<Layout> {
    let entry = |bytes: &[u8]| {
        let (value, name) = bytes.split_first_chunk().context("the layout table is cut short")?;
        let name = CStr::from_bytes_until_nul(name).context("a name in the layout table is too long")?;
        Ok((Name::from(name.to_str()?), i64::from_le_bytes(*value)))
    };
    table.chunks(ENTRY_SIZE).map(entry).collect()
}
