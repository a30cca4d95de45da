//! The file in which a module's profile is kept, beside its source.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pyrolith_frontend::limits::MAX_FILE_SIZE;
use pyrolith_optimizer::Profile;
use serde::{Deserialize, Serialize};

use crate::files;

/// Every later release must read this one.
const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Stored {
    format: u32,
    #[serde(default)]
    functions: Profile,
}

pub fn path_for(source: &Path) -> PathBuf {
    source.with_extension("profile.json")
}

/// Empty if the source has none.
pub fn load(source: &Path) -> Result<Profile> {
    let path = path_for(source);
    let read = || {
        let mut text = String::new();
        match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Profile::new()),
            file => file?.take(MAX_FILE_SIZE as u64).read_to_string(&mut text)?,
        };
        let stored: Stored = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        ensure!(stored.format == FORMAT, "its format is {}, and this release reads {FORMAT}", stored.format);
        Ok(stored.functions)
    };
    read().with_context(|| format!("the profile {} is ignored", path.display()))
}

pub fn save(source: &Path, functions: Profile) -> Result<()> {
    let (path, text) = (path_for(source), serde_json::to_string_pretty(&Stored { format: FORMAT, functions })? + "\n");
    files::replace(&path, text.as_bytes(), 0o666).with_context(|| format!("cannot write {}", path.display()))
}
