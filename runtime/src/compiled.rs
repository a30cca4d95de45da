//! The runtime, compiled for one interpreter and target.

use std::path::Path;
use std::{fs, thread};

use anyhow::{Context, Result};
use pyrolith_foreign::CCompiler;
use pyrolith_ir::Layout;

use crate::{ID, SOURCES, layout};

pub struct Compiled {
    /// The relocatable object that is linked into each module.
    pub object: Vec<u8>,
    pub layout: Layout,
}

impl Compiled {
    /// Reads what [`compile`] gave.
    pub fn unpack(bundle: &[u8]) -> Result<Self> {
        let parts =
            bundle.split_first_chunk().and_then(|(size, rest)| rest.split_at_checked(usize::from_le_bytes(*size)));
        let (object, table) = parts.context("the compiled runtime is cut short")?;
        Ok(Self { object: object.to_vec(), layout: layout::parse(table)? })
    }
}

/// Gives the object and its layout table as one bundle, to be stored.
pub fn compile(compiler: &CCompiler) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    write_sources(folder.path()).context("cannot write the runtime's sources to a temporary folder")?;
    let identity = format!("-DPYL_RUNTIME_ID=\"{ID}\"");
    let (object, table) = thread::scope(|scope| {
        let table = scope.spawn(|| {
            layout::extract(&compiler.compile(folder.path(), "layout.c".as_ref(), std::slice::from_ref(&identity))?)
        });
        let object = compiler.compile(folder.path(), "runtime.c".as_ref(), &["-O2".into(), identity.clone()]);
        (object, table.join().expect("the thread reports its errors"))
    });
    let object = object?;
    Ok([&object.len().to_le_bytes()[..], &object, &table?].concat())
}

pub fn write_sources(folder: &Path) -> std::io::Result<()> {
    SOURCES.iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)
    })
}
