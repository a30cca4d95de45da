//! Lets emitted modules use the runtime of one of them, through a table of its functions and variables.
//!
//! Both sides do their part in `pyl_module_init`, which a module's entry point calls before any other code runs.

use std::fmt::Write;

use super::runtime::{declared_in, used_parts};
use super::text::literals;

const HEADER: &str = "pyrolith.h";
const ENTRY: &str = "pyl_module_init";
/// A module that has kernels calls this even before that.
const CPU_CHOICE: &str = "pyl_c_choose_cpu";

/// The name of the capsule that holds the table, and its key in the interpreter's dict.
const TABLE_NAME: &str = "#define PYL_TABLE_NAME \"pyrolith.table.\" PYL_RUNTIME_ID \".\" PY_VERSION\n";

/// What follows the runtime in the module that holds it.
pub fn offer(files: &[(&str, &str)]) -> String {
    let names = declared_in(&super::runtime::whole(HEADER, files));
    let entries: String = names.iter().flat_map(|name| ["    (void *)&", name, ",\n"]).collect();
    format!("\n{TABLE_NAME}\nstatic void *pyl_runtime_table[] = {{\n{entries}}};\n\n{}", include_str!("offering.h"))
}

/// What stands in place of the runtime in a module that imports `holder`, and whose own C is `user`.
pub fn borrow(files: &[(&str, &str)], holder: &str, user: &str) -> String {
    let names = declared_in(&super::runtime::whole(HEADER, files));
    let mut text = used_parts(HEADER, files, user);
    let used = declared_in(&text);
    let holder = literals(holder.as_bytes()).join(" ");
    write!(text, "\n{TABLE_NAME}#define PYL_HOLDER {holder}\n\nstatic void *pyl_runtime_table[{}];\n\n", names.len())
        .expect("a string takes any text");
    text += include_str!("borrowing.h");
    for (index, name) in names.iter().enumerate().filter(|(_, name)| used.contains(name)) {
        let entry = format!("(*(__typeof__({name}) *)pyl_runtime_table[{index}])");
        text += &match name.as_str() {
            ENTRY => format!("#define {name}(...) (pyl_borrow_runtime() < 0 ? NULL : {entry}(__VA_ARGS__))\n"),
            CPU_CHOICE => format!("#define {name}() (pyl_borrow_runtime() < 0 ? -1 : {entry}())\n"),
            _ => format!("#define {name} {entry}\n"),
        };
    }
    text
}
