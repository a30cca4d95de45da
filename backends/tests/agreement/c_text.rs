//! What the C text holds.

use pyrolith_backends::c::{self, Runtime};
use pyrolith_ir::Module;

use crate::toolchain::{RUNTIME, Toolchain, parse};

fn reporting(numbers: &[i64]) -> String {
    let calls: String = numbers.iter().map(|number| format!("@report {number} at 0\n")).collect();
    format!(
        "module \"*/\" \"\\xc3\\xa9/*.py\"\ncode 0 = \"f\" \"*/f\"\n positions (1:0 1:1)\nhidden @report(i64)\n\
         function @PyInit_program() exported code 0 {{\n{calls}return\n}}\n"
    )
}

#[test]
fn source_lines_stay_comments() {
    let (toolchain, module) = (Toolchain::host("cc"), parse(&reporting(&[1])));
    for line in ["x = '*/ report(2); /*'", "*\\", "*??/", "a\0b\rc", "'\u{202e}é'", "/", "**//**"] {
        let text = c::print(&module, line, Runtime::Embedded(RUNTIME));
        assert_eq!(toolchain.run_c(&text, &[]), "1\n");
    }
    assert!(c::print(&module, "    café = 1", Runtime::Linked).contains("/* 1: café = 1 */"));
}

#[test]
fn only_the_used_parts_of_the_runtime_are_kept() {
    let text = c::print(&parse(&reporting(&[1])), "", Runtime::Embedded(RUNTIME));
    assert!(text.contains("void report(int64_t number) {"));
    for unused in ["report_byte", "weigh(", "shared_number", "follows the unwind tables", "#include \""] {
        assert!(!text.contains(unused), "{unused}");
    }
}

#[test]
fn the_runtime_is_followed_through_macros_tables_and_conditions() {
    let runtime = r#"#include <stdint.h>
#include <stdio.h>
static int brace(void) { return sizeof "}" + '{' - 123; }
static int (*const steps[])(void) = {brace};
static int step_at(int index) { return steps[index](); }
#define STEP(how, index) step_##how(index)
#ifdef ABSENT
static int forgotten(void) { return 0; }
#endif
PYL_API void report(int64_t number) {
#ifdef ABSENT
    if (number < 0) {
#else
    if (number > 0) {
#endif
        printf("%d\n", STEP(at, 0));
    }
}
static int last(void) { return 0; }
"#;
    let text = c::print(&parse(&reporting(&[1])), "", Runtime::Embedded(&[("runtime.c", runtime)]));
    assert_eq!(Toolchain::host("cc").run_c(&text, &[]), "2\n");
    assert!(!text.contains("forgotten") && !text.contains("last(") && text.matches("#ifdef ABSENT").count() == 1);
}

fn from_3_11(modules: &[Module]) -> Vec<(c::Release, &Module)> {
    (11..).map(|minor| c::Release { minor, patch: 0 }).zip(modules).collect()
}

#[test]
fn versions_share_what_is_the_same() {
    let numbers: [&[i64]; 4] = [&[100, 11, 200], &[100, 12, 200, 300], &[100, 12, 200], &[100, 11, 14, 200, 300]];
    let modules = numbers.map(|numbers| parse(&reporting(numbers)));
    let text = c::print_versions(
        &from_3_11(&modules),
        &Vec::from_iter((11..).take(modules.len())),
        "",
        Runtime::Embedded(RUNTIME),
    );
    for number in [100, 11, 12, 14, 200, 300] {
        assert_eq!(text.matches(&format!("report({number});")).count(), 1);
    }
    let toolchain = Toolchain::host("cc");
    for (minor, numbers) in (11..).zip(numbers) {
        let expected: String = numbers.iter().map(|number| format!("{number}\n")).collect();
        assert_eq!(toolchain.run_c(&text, &[&format!("-DPY_MINOR_VERSION={minor}")]), expected);
    }
    assert!(text.contains("#error \"This file serves Python 3.11, 3.12, 3.13, 3.14\""));
}

#[test]
fn unrelated_versions_still_merge_correctly() {
    let modules = [1, 2, 3].map(|seed| parse(&crate::random::program(seed)));
    let text = c::print_versions(
        &from_3_11(&modules),
        &Vec::from_iter((11..).take(modules.len())),
        "",
        Runtime::Embedded(RUNTIME),
    );
    let toolchain = Toolchain::host("cc");
    for (minor, module) in (11..).zip(&modules) {
        let alone = toolchain.run_c(&c::print(module, "", Runtime::Embedded(RUNTIME)), &[]);
        assert_eq!(toolchain.run_c(&text, &[&format!("-DPY_MINOR_VERSION={minor}")]), alone);
    }
}
