//! Runs the same machine IR through every back end.

mod c_text;
mod libraries;
mod random;
mod toolchain;

use std::ops::Range;

use toolchain::{Toolchain, parse};

const PROGRAMS: [(&str, &str); 3] = [
    (include_str!("programs/memory.ir"), "4294967346\n1\n48\n1\n2a2f3f3f2f225c0030ff0a\n"),
    (include_str!("programs/calls.ir"), "173\n7\n5\n5\n"),
    (include_str!("programs/static.ir"), "5\n"),
];

fn check_programs(toolchain: &Toolchain) {
    for (program, expected) in PROGRAMS {
        assert_eq!(toolchain.agreed_output(&parse(program)), expected);
    }
}

fn check_random_programs(toolchain: &Toolchain, seeds: Range<u64>) {
    for seed in seeds {
        println!("seed {seed}");
        let output = toolchain.agreed_output(&parse(&random::program(seed)));
        assert!(output.lines().count() > 500);
    }
}

#[test]
fn written_programs_give_their_results() {
    check_programs(&Toolchain::host("cc"));
}

#[test]
fn random_programs_agree() {
    let count = std::env::var("PYROLITH_RANDOM_PROGRAMS").map_or(6, |count| count.parse().unwrap());
    check_random_programs(&Toolchain::host("cc"), 0..count);
}

#[test]
#[ignore = "needs clang-22"]
fn programs_agree_with_clang() {
    let toolchain = Toolchain::host("clang-22");
    check_programs(&toolchain);
    check_random_programs(&toolchain, 1000..1004);
}

#[test]
#[ignore = "needs qemu-user and gcc-aarch64-linux-gnu"]
fn programs_agree_on_aarch64() {
    let toolchain = Toolchain::aarch64();
    check_programs(&toolchain);
    check_random_programs(&toolchain, 2000..2004);
}
