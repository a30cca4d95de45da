//! `build --train`: runs a command on instrumented modules, and saves what it saw as their profiles.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::SIGINT;
use tempfile::NamedTempFile;

use crate::modules::{Found, Unit};
use crate::{Backend, Instrumentation, Options, profile};

pub struct Training {
    log: NamedTempFile,
}

impl Training {
    pub fn new() -> Result<Self> {
        Ok(Self { log: NamedTempFile::new().context("cannot make the training log")? })
    }

    /// Those for the instrumented build, which is used once.
    pub fn options(&self, options: Options) -> Result<Options> {
        let log = self.log.path().to_str().context("the temporary folder's name is not valid UTF-8")?.into();
        let instrumentation = Some(Instrumentation::Training { log });
        Ok(Options { instrumentation, backend: Backend::Cranelift, opt_level: 1, cache_modules: false, ..options })
    }

    /// The profiles change only if the command succeeds.
    pub fn run(&self, command: &str, modules: &[Found], options: &Options) -> Result<()> {
        // Ctrl-C ends only the command, so that the instrumented modules are still replaced.
        let is_interruptible = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, is_interruptible.clone())?;
        let status = Command::new("sh").arg("-c").arg(command).status();
        is_interruptible.store(true, Ordering::SeqCst);
        let status = status.context("cannot start a shell for the training command")?;
        ensure!(status.success(), "the training command failed ({status}), so no profile has changed");
        let log = std::fs::read(self.log.path()).context("cannot read the training log")?;
        let mut profiles = pyrolith_optimizer::summarize(&String::from_utf8_lossy(&log));
        ensure!(!profiles.is_empty(), "the training command imported none of the compiled modules");
        for module in modules {
            if let Some(functions) = profiles.remove(&Unit::name_of(&module.path, options)?) {
                profile::save(&module.path, functions)?;
            }
        }
        Ok(())
    }
}
