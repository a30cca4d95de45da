//! Prints machine IR as C11. Fields, sizes and constants stay symbolic, so the text serves any target.

mod conditions;
mod expression;
mod function;
mod kernels;
mod lines;
mod runtime;
mod scalars;
mod shared_runtime;
mod symbols;
mod text;

use indexmap::IndexMap;
use pyrolith_ir::{Module, Name};

use self::lines::{Line, Merged};
use self::symbols::Symbols;

const PREAMBLE: &str = include_str!("preamble.h");
const CPP_PRELUDE: &str = include_str!("prelude.hpp");
const CPP_CHECK: &str = "#ifndef __cplusplus\n#error \"This file must be compiled as C++\"\n#endif\n\n";
const PRELUDE: &str = include_str!("prelude.h");

/// Where the C file gets the runtime from.
#[derive(Clone, Copy, Debug)]
pub enum Runtime<'a> {
    /// It includes `pyrolith.h`, and is linked with the runtime's object.
    Linked,
    /// It holds the parts that it uses of these files, each a name and a text, of which `runtime.c` is the root.
    Embedded(&'a [(&'a str, &'a str)]),
    /// It holds all of them, and offers them to other modules.
    Offered(&'a [(&'a str, &'a str)]),
    /// It holds only their declarations, and imports the named module, which offers the rest.
    Borrowed(&'a [(&'a str, &'a str)], &'a str),
}

/// A release of Python 3, which stands for the later ones of its minor version too, up to the next that is named.
#[derive(Clone, Copy, Debug, Default)]
pub struct Release {
    pub minor: u8,
    pub patch: u8,
}

/// Prints a module. Lines of `source`, which may be empty, stand as comments beside their code.
pub fn print(module: &Module, source: &str, runtime: Runtime) -> String {
    file(module, &merged_code(&[(Release::default(), module)], source), runtime)
}

/// Prints one file from the modules that were lowered for several releases, in ascending order. It refuses all
/// but the `served` minor versions, for which a single module stands alone.
pub fn print_versions(versions: &[(Release, &Module)], served: &[u8], source: &str, runtime: Runtime) -> String {
    let (_, module) = versions.first().expect("there is a version");
    let others: Vec<_> = served.iter().map(|minor| format!("PY_MINOR_VERSION != {minor}")).collect();
    let served: Vec<_> = served.iter().map(|minor| format!("3.{minor}")).collect();
    let check =
        format!("#if {}\n#error \"This file serves Python {}\"\n#endif\n\n", others.join(" && "), served.join(", "));
    file(module, &(check + &merged_code(versions, source)), runtime)
}

fn file(module: &Module, code: &str, runtime: Runtime) -> String {
    let title = text::comment(&format!("The module {}, compiled by Pyrolith from {}.", module.name, module.file_name));
    let runtime = match runtime {
        Runtime::Linked if module.is_cpp => "extern \"C\" {\n#include \"pyrolith.h\"\n}\n".into(),
        Runtime::Linked => "#include \"pyrolith.h\"\n".into(),
        Runtime::Embedded(files) => embedded(files, code),
        Runtime::Offered(files) => {
            let offer = shared_runtime::offer(files);
            embedded(files, &[&offer, code].concat()) + &offer
        }
        Runtime::Borrowed(files, holder) => shared_runtime::borrow(files, holder, &[&module.foreign_c, code].concat()),
    };
    let (check, more) = if module.is_cpp { (CPP_CHECK, CPP_PRELUDE) } else { ("", "") };
    format!("{title}\n\n{check}{PREAMBLE}\n{runtime}\n{PRELUDE}\n{more}{}{code}", module.foreign_c)
}

fn embedded(files: &[(&str, &str)], user: &str) -> String {
    format!("{}\n{}", include_str!("embedding.h"), runtime::used_parts("runtime.c", files, user))
}

fn merged_code(versions: &[(Release, &Module)], source: &str) -> String {
    let source: Vec<&str> = source.lines().collect();
    let mut declarations = Merged::default();
    let mut functions = IndexMap::<Name, Merged>::new();
    for (index, (_, module)) in versions.iter().enumerate() {
        let symbols = Symbols::new(module);
        declarations.add(index, symbols.declarations().into_iter().map(Line::from).collect());
        for kernel in symbols.kernels() {
            let lines = kernels::print(kernel, &symbols.name(kernel.name));
            functions.entry(kernel.name).or_default().add(index, lines.into_iter().map(Line::from).collect());
        }
        for function in symbols.functions() {
            functions.entry(function.name).or_default().add(index, function::print(&symbols, function, &source));
        }
    }
    let releases: Vec<_> = versions.iter().map(|&(release, _)| release).collect();
    let has_kernels = versions.iter().any(|(_, module)| !module.kernels.is_empty());
    let mut code = String::from(if has_kernels { include_str!("vectors.h") } else { "" });
    [&declarations].into_iter().chain(functions.values()).for_each(|part| part.write(&releases, &mut code));
    code
}
