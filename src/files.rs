//! Finding programs, and replacing files safely.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const LARGEST_WRITE: usize = 64 << 10;

/// Writes a new file and renames it into place. A reader sees the old file or the new, and never a part of one, and a
/// process that has the old one mapped keeps it.
pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    // Linux caches each write as one unit, and maps all of that unit into a process that touches any of it.
    bytes.chunks(LARGEST_WRITE).try_for_each(|piece| file.write_all(piece))?;
    file.persist(path)?;
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder's whole path with no link in it, as far as it exists.
pub fn resolved_folder(folder: &Path) -> PathBuf {
    let whole = std::path::absolute(Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned());
    let resolve =
        |start: &Path| Some(start.canonicalize().ok()?.iter().chain(whole.strip_prefix(start).ok()?).collect());
    whole.ancestors().find_map(resolve).unwrap_or_else(|| whole.clone())
}

/// The same for a file. If that is itself a link it keeps its name, by which Python knows it.
pub fn resolved(path: &Path) -> PathBuf {
    resolved_folder(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// Looks a program up as a shell would. Links stay, since a virtual environment is known by its link.
pub fn find_program(name: &Path) -> Option<PathBuf> {
    which::which(name).ok()
}

/// What changes when the file behind a path is replaced or rewritten.
pub fn identity(path: &Path) -> Option<(u64, u64, i64, i64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.ino(), metadata.size(), metadata.mtime(), metadata.mtime_nsec()))
}
