//! The declarations that come with the compiler. `include/README.md` says how they are written.

macro_rules! bundle {
    ($($package:literal: [$($module:literal)*])*) => {
        &[$($((concat!($package, ".", $module), include_str!(concat!("../../include/", $package, "/", $module, ".pxd"))),)*)*]
    };
}

const MODULES_OF_PACKAGES: &[(&str, &str)] = bundle!(
    "libc": [
        "complex" "errno" "float" "limits" "locale" "math" "setjmp" "signal" "stdbool" "stddef" "stdint" "stdio"
        "stdlib" "string" "threads" "time"
    ]
    "libcpp": [
        "algorithm" "any" "atomic" "barrier" "bit" "cast" "cmath" "complex" "condition_variable" "deque" "exception"
        "execution" "forward_list" "functional" "future" "iterator" "latch" "limits" "list" "map" "memory" "mutex"
        "numbers" "numeric" "optional" "pair" "queue" "random" "semaphore" "set" "shared_mutex" "span" "stack"
        "stop_token" "string" "string_view" "typeindex" "typeinfo" "unordered_map" "unordered_set" "utility"
        "vector"
    ]
    "posix": [
        "dlfcn" "fcntl" "ioctl" "mman" "resource" "select" "signal" "stat" "stdio" "stdlib" "strings" "time" "types"
        "uio" "unistd" "wait"
    ]
    "numpy": ["math"]
    "cpython": [
        "_builtin" "array" "bool" "buffer" "bytearray" "bytes" "cellobject" "ceval" "codecs" "complex" "contextvars"
        "conversion" "datetime" "descr" "dict" "exc" "fileobject" "float" "frozendict" "function" "genobject"
        "getargs" "instance" "iterator" "iterobject" "list" "long" "longintrepr" "mapping" "marshal" "mem"
        "memoryview" "method" "module" "number" "object" "pycapsule" "pylifecycle" "pyport" "pystate" "pythread"
        "ref" "sentinel" "sequence" "set" "slice" "time" "tuple" "type" "unicode" "version" "weakref"
    ]
);

/// `cimport *` from a bundled module stops at the declaration of this name.
pub(crate) const END_OF_STAR: &str = "ONLY_BY_NAME";

/// The types that need no cimport, and the module that declares them.
pub(crate) const BUILTIN_STRUCTS: [&str; 3] = ["Py_buffer", "Py_complex", "Py_tss_t"];
pub(crate) const BUILTIN_MODULE: &str = "cpython._builtin";
/// It declares the class of what `typeid` gives.
pub const TYPEID_MODULE: &str = "libcpp.typeinfo";

/// The text of a bundled module.
pub(super) fn text_of(module: &str) -> Option<&'static str> {
    match module {
        "libc" | "posix" => Some(""),
        "cpython" => Some(include_str!("../../include/cpython/__init__.pxd")),
        "libcpp" => Some(include_str!("../../include/libcpp/__init__.pxd")),
        "openmp" => Some(include_str!("../../include/openmp.pxd")),
        _ => MODULES_OF_PACKAGES.iter().find(|it| it.0 == module).map(|it| it.1),
    }
}

/// The text, with the classes for which each line such as `# Iterators: forward over T` stands.
pub(super) fn with_iterators(text: &str) -> String {
    let mut out = String::new();
    for line in text.split_inclusive('\n') {
        let marked = line.split_once("# Iterators: ");
        let Some((indent, (kind, item))) = marked.and_then(|it| Some((it.0, it.1.split_once(" over ")?))) else {
            out.push_str(line);
            continue;
        };
        let classes = match kind {
            "forward" => include_str!("../../include/libcpp/iterators/forward.pxi"),
            "bidirectional" => include_str!("../../include/libcpp/iterators/bidirectional.pxi"),
            "random_access" => include_str!("../../include/libcpp/iterators/random_access.pxi"),
            _ => unreachable!("no iterators are called {kind}"),
        };
        out.extend(classes.replace("ITEM", item.trim_end()).split_inclusive('\n').flat_map(|line| [indent, line]));
    }
    out
}

/// Whether `from module cimport member` may have to look in `cpython` itself, which takes longer to read.
pub(super) fn may_be_in_cpython(module: &str, member: &str) -> bool {
    let mentions = |text: &str| {
        let mut code = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        code.any(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').any(|word| word == member))
    };
    module.starts_with("cpython.") && member != "*" && text_of(module).is_some_and(|text| !mentions(text))
}
