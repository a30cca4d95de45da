//! The targets that code can be made for.

use anyhow::{Result, bail};
use target_lexicon::{Aarch64Architecture, Environment, OperatingSystem, Triple};

/// Both are little-endian, with 64-bit pointers, and run Linux with glibc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    X86_64,
    Aarch64,
}

impl Architecture {
    /// Refuses a target that is not supported.
    pub fn of(triple: &Triple) -> Result<Self> {
        let is_gnu_linux = triple.operating_system == OperatingSystem::Linux && triple.environment == Environment::Gnu;
        match triple.architecture {
            target_lexicon::Architecture::X86_64 if is_gnu_linux => Ok(Self::X86_64),
            target_lexicon::Architecture::Aarch64(Aarch64Architecture::Aarch64) if is_gnu_linux => Ok(Self::Aarch64),
            _ => bail!(
                "the target `{triple}` is not supported: use x86_64-unknown-linux-gnu or aarch64-unknown-linux-gnu"
            ),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}
