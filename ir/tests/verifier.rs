//! Each test gives the verifier a function that breaks one invariant, beside one that keeps it.

use pyrolith_ir::text;
use pyrolith_ir::verifier::{Level, verify};

const ITEMS: &str = r#"constant $0 = none
code 0 = "f" "f" flags 3 line 1 arguments 0 0 0
  variables ("a" local, "b" local)
"#;

fn verdict(level: Level, body: &str) -> Result<(), String> {
    let text = format!("{ITEMS}function @f() -> owned ordinary code 0 slots 1 {{\n{}\n}}\n", body.replace("; ", "\n"));
    let module = text::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    verify(&module, level).map_err(|violation| violation.message)
}

#[track_caller]
fn tells_apart(level: Level, good: &str, bad: &str, complaint: &str) {
    assert_eq!(verdict(level, good), Ok(()));
    let message = verdict(level, bad).expect_err("the function is accepted");
    assert!(message.contains(complaint), "{message}");
}

#[test]
fn a_reference_is_consumed_exactly_once() {
    let good = "%a = retain $0; release %a; return (retain $0)";
    tells_apart(Level::Object, good, "%a = retain $0; return (retain $0)", "owned leaks");
    tells_apart(Level::Object, good, "%a = retain $0; release %a; return %a", "used after it is consumed");
}

#[test]
fn both_sides_of_a_branch_consume() {
    let start = "%a = retain $0; branch (is %a, $0), yes, no; yes:; return %a; no:";
    let (good, bad) = (format!("{start}; return %a"), format!("{start}; return (retain $0)"));
    tells_apart(Level::Object, &good, &bad, "leaks on one edge");
}

#[test]
fn an_error_edge_leaves_references_behind_only_until_the_clean_up() {
    let untidy = "%a = retain $0; poll else fail; return %a";
    let tidy = "%a = retain $0; poll else undo; return %a; undo:; release %a; fail";
    assert_eq!(verdict(Level::Object, untidy), Ok(()));
    tells_apart(Level::Cleaned, tidy, untidy, "leaks on the error edge");
}

#[test]
fn a_frame_is_popped_on_every_path() {
    let with_handler = |handler| {
        format!("%f = frame_push else fail; poll else {handler}; frame_pop %f; return (retain $0); undo:; unreachable")
    };
    let good = with_handler("undo").replace("unreachable", "frame_pop %f; fail");
    tells_apart(Level::Object, &good, &with_handler("fail"), "frame leaks on the error edge");
}

#[test]
fn a_kept_exception_is_restored_or_dropped() {
    let handler = |end| format!("poll else caught; return (retain $0); caught:; %k = exception_keep; {end}fail");
    tells_apart(Level::Object, &handler("exception_restore %k; "), &handler(""), "keeper leaks");
}

#[test]
fn a_borrowed_reference_does_not_live_across_unknown_code() {
    let around = |first, second| {
        format!("%f = frame_push else fail; %a: borrowed = local_get %f, 0; {first}; {second}; frame_pop %f; return %b")
    };
    let (retain, clear) = ("%b = retain %a", "local_clear %f, 1");
    tells_apart(Level::Object, &around(retain, clear), &around(clear, retain), "borrowed lives across unknown code");
}

#[test]
fn a_slot_is_filled_once_and_emptied() {
    let put = "slot_put ^0, (retain $0)";
    let good = format!("{put}; return (slot_take ^0)");
    tells_apart(Level::Object, &good, &format!("{put}; {good}"), "slot 0 holds Some(Object)");
    tells_apart(Level::Object, &good, &format!("{put}; return (slot_get ^0)"), "still full");
    tells_apart(Level::Object, &good, "return (slot_take ^0)", "slot 0 holds None");
}

#[test]
fn a_value_is_defined_on_every_path() {
    let define = "%c = is $0, $0";
    let with = |before, within| {
        format!("{before}branch (is_debug), one, both; one:; {within}jump both; both:; return (from_bool %c)")
    };
    let definition = format!("{define}; ");
    tells_apart(Level::Object, &with(&*definition, ""), &with("", &definition), "does not define it");
}

#[test]
fn operations_have_their_types_and_error_edges() {
    let good = "return (box_int (add.i64 1, 2) else fail)";
    tells_apart(Level::Object, good, "return (box_int (add.i32 1, 2) else fail)", "does not fit its role");
    tells_apart(Level::Object, good, "return (box_int (add.i64 1, 2))", "exactly if it can fail");
    assert!(verdict(Level::Machine, good).is_err());
}
