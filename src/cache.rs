//! A store of results under the hash of all that they were made from.
//!
//! An entry is one file: a checksum, then the result. Entries are replaced atomically, so builds can share the cache,
//! and one that is missing, damaged or cannot be written only costs time.

use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::files;

const DEFAULT_MAX_MEBIBYTES: u64 = 1024;

/// One write in this many, chosen by its key, checks the size bound.
const WRITES_PER_TRIM: u128 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Interpreter,
    Runtime,
    Module,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Interpreter, Self::Runtime, Self::Module];

    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Interpreter => "interpreters",
            Self::Runtime => "runtimes",
            Self::Module => "modules",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(Kind, u128);

impl Key {
    pub fn new(kind: Kind, inputs: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        inputs.hash(&mut hasher);
        Self(kind, hasher.digest128())
    }
}

pub struct Entry {
    pub path: PathBuf,
    pub size: u64,
    used: SystemTime,
}

pub struct Cache {
    pub folder: PathBuf,
    pub max_size: u64,
}

impl Cache {
    pub fn from_environment() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = variable("PYROLITH_CACHE_DIR").unwrap_or_else(|| {
            let caches = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
            caches.unwrap_or_else(|| ".cache".into()).join("pyrolith")
        });
        let mebibytes = env::var("PYROLITH_CACHE_MIB").ok().and_then(|size| size.parse().ok());
        Self { folder, max_size: mebibytes.unwrap_or(DEFAULT_MAX_MEBIBYTES).saturating_mul(1 << 20) }
    }

    fn path(&self, Key(kind, hash): Key) -> PathBuf {
        self.folder.join(kind.folder_name()).join(format!("{hash:032x}"))
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        let entry = fs::read(&path).ok()?;
        let (checksum, result) = entry.split_first_chunk()?;
        if u128::from_le_bytes(*checksum) != xxh3_128(result) {
            return None;
        }
        // The time tells `trim` what is in use.
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(result.to_vec())
    }

    pub fn put(&self, key: Key, result: &[u8]) {
        let _ = files::replace(&self.path(key), &[&xxh3_128(result).to_le_bytes(), result].concat(), 0o666);
        if key.1.is_multiple_of(WRITES_PER_TRIM) {
            let _ = self.trim(self.max_size);
        }
    }

    /// For a result that is slow to make: of several builds that need it at once, one makes it and the others wait.
    pub fn get_or_make<E>(&self, key: Key, make: impl FnOnce() -> Result<Vec<u8>, E>) -> Result<Vec<u8>, E> {
        if let Some(result) = self.get(key) {
            return Ok(result);
        }
        let _lock = lock(&self.path(key).with_extension("lock"));
        self.get(key).map_or_else(|| make().inspect(|result| self.put(key, result)), Ok)
    }

    /// Only files that are named as entries count, so a folder that holds other things as well loses none of them.
    pub fn entries(&self, kind: Kind) -> Vec<Entry> {
        let entry = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            u128::from_str_radix(&name, 16).ok().filter(|_| name.len() == 32)?;
            let metadata = file.metadata().ok()?;
            Some(Entry { path: file.path(), size: metadata.len(), used: metadata.modified().ok()? })
        };
        fs::read_dir(self.folder.join(kind.folder_name())).into_iter().flatten().flatten().filter_map(entry).collect()
    }

    /// Removes the entries that were used longest ago, until the rest fit into `size`.
    pub fn trim(&self, size: u64) -> io::Result<()> {
        let mut entries: Vec<_> = Kind::ALL.into_iter().flat_map(|kind| self.entries(kind)).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let mut total = 0;
        for entry in entries {
            total += entry.size;
            if total > size {
                let _ = fs::remove_file(entry.path.with_extension("lock"));
                fs::remove_file(entry.path)?;
            }
        }
        Ok(())
    }
}

fn lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(files::folder_of(path))?;
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_keeps_what_was_used_last_and_what_is_no_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), max_size: u64::MAX };
        let keys = [0, 1, 2].map(|input| Key::new(Kind::Module, input));
        for (age, key) in (1..).zip(keys) {
            cache.put(key, &[0; 84]);
            File::open(cache.path(key)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        let stranger = folder.path().join("modules/notes.txt");
        fs::write(&stranger, "mine").unwrap();
        assert!(cache.get(keys[2]).is_some());
        cache.trim(200).unwrap();
        assert_eq!(keys.map(|key| cache.get(key).is_some()), [true, false, true]);
        cache.trim(0).unwrap();
        assert!(cache.entries(Kind::Module).is_empty() && stranger.exists());
    }
}
