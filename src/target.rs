//! The machine that a module is built for.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail};

use pyrolith_ir::kernel::CpuLevel;

use crate::Cpu;
use crate::files::find_program;

const CPUS: [&str; 2] = ["x86_64", "aarch64"];

/// Linux with glibc, on one of [`CPUS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub cpu: &'static str,
}

impl Target {
    pub fn new(triple: Option<&str>) -> Result<Self> {
        let host = format!("{}-unknown-{}-gnu", env::consts::ARCH, env::consts::OS);
        let triple = triple.unwrap_or(&host);
        let mut known = CPUS.into_iter().map(|cpu| Self { cpu });
        let Some(target) = known.clone().find(|target| triple == target.triple() || triple == target.gnu_name()) else {
            let names: Vec<_> = known.by_ref().map(Self::triple).collect();
            bail!("unknown target '{triple}'; Pyrolith builds for {}", names.join(" and "));
        };
        Ok(target)
    }

    pub fn triple(self) -> String {
        format!("{}-unknown-linux-gnu", self.cpu)
    }

    /// As in the names of cross compilers and of extension modules.
    pub fn gnu_name(self) -> String {
        format!("{}-linux-gnu", self.cpu)
    }

    /// The levels to build kernels for, from the best.
    pub fn cpu_levels(self, only: Option<Cpu>) -> Result<Vec<CpuLevel>> {
        let known: &[_] = match self.cpu {
            "x86_64" => &[(Cpu::Avx512, CpuLevel::Avx512), (Cpu::Avx2, CpuLevel::Avx2), (Cpu::Sse2, CpuLevel::Sse2)],
            _ => &[(Cpu::Neon, CpuLevel::Neon)],
        };
        let chosen =
            Vec::from_iter(known.iter().filter(|(cpu, _)| only.is_none_or(|only| only == *cpu)).map(|it| it.1));
        if chosen.is_empty() {
            let names = Vec::from_iter(known.iter().map(|(_, level)| level.name()));
            bail!("for {}, --cpu takes {}", self.cpu, names.join(" or "));
        }
        Ok(chosen)
    }

    /// Whether plain `char` and `wchar_t` are signed.
    pub fn is_char_signed(self) -> bool {
        self.cpu == "x86_64"
    }

    /// Whether C passes a large struct on the stack, and not by the address of a copy.
    pub(crate) fn puts_structs_on_stack(self) -> bool {
        self.cpu == "x86_64"
    }

    pub fn is_host(self) -> bool {
        self.cpu == env::consts::ARCH
    }

    /// The command in `CC`, or else the usual C compiler for this target.
    pub fn c_compiler(self) -> Result<Vec<String>> {
        let named = shlex::split(&env::var("CC").unwrap_or_default()).context("CC has a quote that is not closed")?;
        if let Some(program) = named.first() {
            // The compiler runs in another folder.
            let is_relative = program.contains('/') && Path::new(program).is_relative();
            let program =
                if is_relative { std::path::absolute(program)?.display().to_string() } else { program.clone() };
            return Ok([&[program], &named[1..]].concat());
        }
        let gcc = if self.is_host() { "cc".into() } else { format!("{}-gcc", self.gnu_name()) };
        let exists = |name: &str| find_program(name.as_ref()).is_some();
        Ok(if !exists(&gcc) && exists("clang") {
            vec!["clang".into(), format!("--target={}", self.triple())]
        } else {
            vec![gcc]
        })
    }
}
