//! Prints machine IR as C11. Fields, sizes and constants stay symbolic, so the text serves any target.

use pyrolith_ir::Module;

/// Where the C file gets the runtime from.
#[derive(Clone, Copy, Debug)]
pub enum Runtime<'a> {
    /// It includes `pyrolith.h`, and is linked with the runtime's object.
    Linked,
    /// It holds the parts that it uses of these files, each a name and a text, of which `runtime.c` is the root.
    Embedded(&'a [(&'a str, &'a str)]),
}

/// Prints a module. Lines of `source`, which may be empty, stand as comments beside their code.
pub fn print(module: &Module, source: &str, runtime: Runtime) -> String {
    print_versions(&[(0, module)], source, runtime)
}

/// Prints one file from the modules that were lowered for several versions of Python 3, each with its minor version,
/// in ascending order.
pub fn print_versions(versions: &[(u8, &Module)], source: &str, runtime: Runtime) -> String {
    let _ = (versions, source, runtime);
    "#error \"the C back end prints nothing yet\"\n".into()
}
