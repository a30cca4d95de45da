//! Which part of a statement a traceback marks. Patch releases narrowed several, from the whole to one expression.

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::source::Span;

use super::body::Body;

/// An expression that came to be marked.
#[derive(Clone, Copy, Debug)]
pub enum Blamed {
    AssertTest,
    ForIterable,
    /// That of a comprehension or of an `async for`.
    OtherIterable,
    ContextManager,
}

/// The first release of a version, and each for which a source may be lowered otherwise than for the one before.
pub fn patches_that_differ(version: PythonVersion) -> &'static [u8] {
    match version {
        PythonVersion::V3_11 => &[0, 9],
        PythonVersion::V3_12 => &[0, 3, 5, 6],
        _ => &[0],
    }
}

impl Body<'_, '_> {
    pub fn blame(&self, blamed: Blamed, part: Span, whole: Span) -> Span {
        let release = (self.unit.version.0, self.unit.patch);
        let is_narrowed = match blamed {
            Blamed::AssertTest => release >= (12, 3) || ((11, 9)..(12, 0)).contains(&release),
            Blamed::ForIterable => release >= (12, 5),
            Blamed::OtherIterable | Blamed::ContextManager => release >= (12, 6),
        };
        if is_narrowed { part } else { whole }
    }
}
