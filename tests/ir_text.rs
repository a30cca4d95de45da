//! What `emit --format ir` prints after any pass parses back, and prints the same again.

use std::fs;
use std::path::Path;

use pyrolith::{Compiler, Format, Options};

#[test]
fn the_text_of_real_programs_parses_back() {
    let compiler = Compiler::new(Options::default()).unwrap();
    let optimizing = pyrolith_optimizer::PASSES.iter().map(|pass| pass.name);
    let passes: Vec<&str> = optimizing.chain(pyrolith_lowering::late::PASSES.iter().map(|pass| pass.name)).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let programs = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_for_any_version = |name: &str| name.ends_with(".py") && !name.contains("_py3");
    let mut programs: Vec<_> =
        programs.filter(|path| path.file_name().unwrap().to_str().is_some_and(is_for_any_version)).collect();
    programs.sort();
    assert!(programs.len() >= passes.len());
    for (program, pass) in programs.iter().zip(passes.iter().cycle()) {
        let text = String::from_utf8(compiler.emit(program, Format::Ir, Some(pass)).unwrap().value).unwrap();
        let place = format!("{} after {pass}", program.display());
        let parsed = pyrolith_ir::text::parse(&text).unwrap_or_else(|error| panic!("{place}: {error}"));
        let again = parsed.to_string();
        let difference = text.lines().zip(again.lines()).find(|(before, after)| before != after);
        assert!(text == again, "{place}: {difference:?}");
    }
}
