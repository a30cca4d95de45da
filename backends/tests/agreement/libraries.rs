//! What linked libraries hold.

use object::{Object, ObjectSection, ObjectSymbol};
use pyrolith_backends::{Backend, Format, Options, emit, link};

use crate::random;
use crate::toolchain::{NATIVE_BACKENDS, Toolchain, layout, parse};

const POSITIONED: &str = r#"module "sample" "sample.py"
code 0 = "f" "f" line 3
  positions (3:0 3:1, 57:4 57:9)
hidden @report(i64)
function @PyInit_program() exported code 0 {
    @report 1 at 1
    @report 2 at 0
    return
}
"#;

#[test]
fn only_the_entry_point_is_exported() {
    let (toolchain, module) = (Toolchain::host("cc"), parse(POSITIONED));
    for &backend in NATIVE_BACKENDS {
        let library = toolchain.link(backend, &module, &Options::default());
        let file = object::File::parse(&*library).unwrap();
        let exports: Vec<_> = file.exports().unwrap().iter().map(|export| export.name()).collect();
        assert_eq!(exports, [b"PyInit_program"]);
        assert_eq!(file.symbols().count(), 0);
    }
}

#[test]
fn a_debug_library_has_symbols_and_lines_but_no_unused_code() {
    let (toolchain, module) = (Toolchain::host("cc"), parse(POSITIONED));
    for &backend in NATIVE_BACKENDS {
        let library = toolchain.link(backend, &module, &Options { debug: true, ..Options::default() });
        let file = object::File::parse(&*library).unwrap();
        assert!(file.symbol_by_name("report").is_some() && file.symbol_by_name("weigh").is_none());
        let table = file.section_by_name(".debug_line").unwrap().data().unwrap();
        let table = gimli::DebugLine::new(table, gimli::LittleEndian);
        let mut rows = table.program(gimli::DebugLineOffset(0), 8, None, None).unwrap().rows();
        let entry = file.symbol_by_name("PyInit_program").unwrap();
        let mut lines = Vec::new();
        while let Some((_, row)) = rows.next_row().unwrap() {
            assert!((entry.address()..=entry.address() + entry.size()).contains(&row.address()));
            lines.extend(row.line().map(u64::from));
        }
        lines.dedup();
        assert!(lines.ends_with(&[57, 3]), "{backend:?}: {lines:?}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let (toolchain, module) = (Toolchain::host("cc"), parse(&random::program(1)));
    for &backend in NATIVE_BACKENDS {
        let [alone, together] = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| toolchain.link(backend, &module, &Options { debug: true, ..Options::default() }))
        });
        assert!(alone == together, "{backend:?}");
    }
}

#[test]
fn listings_name_the_functions() {
    for &backend in NATIVE_BACKENDS {
        for format in [Format::Assembly, Format::Intermediate] {
            let listing = emit(backend, format, &parse(POSITIONED), &layout(), &Options::default()).unwrap();
            let listing = String::from_utf8(listing).unwrap();
            assert!(listing.contains("PyInit_program") && listing.contains("report") && !listing.contains('\0'));
        }
    }
}

#[test]
fn an_unknown_target_is_named() {
    let options = Options { triple: "riscv64gc-unknown-linux-gnu".parse().unwrap(), ..Options::default() };
    let error = emit(Backend::Cranelift, Format::Object, &parse(POSITIONED), &layout(), &options).unwrap_err();
    assert!(error.to_string().starts_with("the target `riscv64gc-unknown-linux-gnu` is not supported"));
}

#[test]
fn a_missing_library_is_named() {
    let libraries = link::Libraries { names: vec!["nowhere".into()], ..link::Libraries::default() };
    let error = link::shared_library(&[], &libraries, &Options::default()).unwrap_err();
    assert!(error.to_string().contains("nowhere"), "{error}");
}
