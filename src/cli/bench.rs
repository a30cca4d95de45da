//! `bench`: times a script or a call under the interpreter and under each back end, taking turns.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, bail};
use clap::ValueEnum;
use indicatif::ProgressBar;
use serde::Serialize;

use super::arguments::Bench;
use super::run::{launcher, local_options, memory_file};
use super::{limit_threads, print, show_report};
use crate::error::usage;
use crate::modules::Unit;
use crate::target::Target;
use crate::{Backend, Compiler, Error, Options, files, interpreter};

const BAR_WIDTH: f64 = 30.0;

#[derive(Default, Serialize)]
struct Contender {
    name: String,
    compile_seconds: Option<f64>,
    /// In the order in which they were taken.
    seconds: Vec<f64>,
    median_seconds: f64,
    /// The range of the samples, as a fraction of their median.
    spread: f64,
    speedup: f64,
    /// Whether every result was the interpreter's first.
    agrees: bool,
    #[serde(skip)]
    library: Option<File>,
}

/// The exit status is 1 if a back end's result differs from one that the interpreter gives steadily.
pub fn bench(arguments: &Bench) -> Result<u8, Error> {
    let options = local_options(&arguments.common)?;
    let python = interpreter::program(options.python.as_deref()).map_err(usage)?;
    let read = |path| if arguments.call.is_some() { Unit::module(path, &options) } else { Unit::script(path) };
    let unit = read(&arguments.source).map_err(usage)?;
    limit_threads(&arguments.common);
    let mut contenders = vec![Contender { name: "interpreted".into(), agrees: true, ..Default::default() }];
    for backend in arguments.common.backend.map_or_else(usable_backends, |backend| vec![backend]) {
        let compiler = Compiler::new(Options { backend, ..options.clone() })?;
        // The runtime is compiled once for all modules, so it is no part of this one's time.
        compiler.runtime()?;
        let start = Instant::now();
        let output = compiler.compile(&unit)?;
        let compile_seconds = Some(start.elapsed().as_secs_f64());
        if contenders.len() == 1 {
            show_report(&output.warnings);
        }
        let (name, library) = (backend.to_string(), Some(memory_file(&output.value)?));
        contenders.push(Contender { name, compile_seconds, library, agrees: true, ..Default::default() });
    }
    take_turns(&mut contenders, &python, &unit, arguments)?;
    summarize(&mut contenders);
    let text = if arguments.json {
        let python = python.to_string_lossy();
        format!("{:#}\n", serde_json::json!({ "python": python, "call": arguments.call, "contenders": contenders }))
    } else {
        table(&contenders)
    };
    print(text.as_bytes())?;
    Ok(u8::from(contenders[0].agrees && contenders.iter().any(|contender| !contender.agrees)))
}

fn usable_backends() -> Vec<Backend> {
    let command = Target::new(None).and_then(Target::c_compiler);
    let has_c_compiler = command.is_ok_and(|command| files::find_program(command[0].as_ref()).is_some());
    let is_usable = |backend: &Backend| backend.is_available() && (*backend != Backend::C || has_c_compiler);
    Backend::value_variants().iter().copied().filter(is_usable).collect()
}

/// Each round starts with another contender, so that none is always the first or the last.
fn take_turns(contenders: &mut [Contender], python: &Path, unit: &Unit, arguments: &Bench) -> Result<(), Error> {
    let (rounds, count) = (arguments.warmup + arguments.repeat.get(), contenders.len());
    let bar = ProgressBar::new((rounds * count) as u64);
    let mut expected = None;
    for round in 0..rounds {
        for turn in 0..count {
            let contender = &mut contenders[(round + turn) % count];
            let (seconds, result) =
                sample(contender, python, unit, arguments).inspect_err(|_| bar.finish_and_clear())?;
            contender.agrees &= *expected.get_or_insert_with(|| result.clone()) == result;
            contender.seconds.extend((round >= arguments.warmup).then_some(seconds));
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    Ok(())
}

/// Runs a contender in a new process. The result is a call's value, or all that a script prints.
fn sample(contender: &Contender, python: &Path, unit: &Unit, arguments: &Bench) -> Result<(f64, Vec<u8>), Error> {
    let mut report = memory_file(&[])?;
    let mut command = launcher(python, unit, contender.library.as_ref(), Some(&report), arguments.call.as_deref());
    command.args(&arguments.arguments).stdin(Stdio::null());
    if std::env::var_os("PYTHONHASHSEED").is_none() {
        command.env("PYTHONHASHSEED", "0");
    }
    let mut run = || {
        let done = command.output().with_context(|| format!("cannot run {}", python.display()))?;
        if !done.status.success() {
            let said = String::from_utf8_lossy(&done.stderr);
            bail!("{} failed ({}, {})\n{}", unit.path.display(), contender.name, done.status, said.trim_end());
        }
        report.rewind()?;
        let report = io::read_to_string(&report)?;
        let (seconds, value) = report.split_once('\n').context("the program ended its process before it was timed")?;
        Ok((seconds.parse()?, if arguments.call.is_some() { value.into() } else { done.stdout }))
    };
    run().map_err(usage)
}

fn summarize(contenders: &mut [Contender]) {
    let mut baseline = None;
    for contender in contenders {
        let mut sorted = contender.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        contender.median_seconds = f64::midpoint(sorted[last / 2], sorted[last.div_ceil(2)]);
        contender.spread = (sorted[last] - sorted[0]) / contender.median_seconds;
        contender.speedup = *baseline.get_or_insert(contender.median_seconds) / contender.median_seconds;
    }
}

fn table(contenders: &[Contender]) -> String {
    let slowest = contenders.iter().map(|contender| contender.median_seconds).fold(0.0, f64::max);
    let mut text = format!("{:11} {:>9} {:>9} {:>7} {:>8}\n", "", "compile", "median", "spread", "speed-up");
    for Contender { name, compile_seconds, median_seconds, spread, speedup, .. } in contenders {
        let (compile, median) = (compile_seconds.map(duration).unwrap_or_default(), duration(*median_seconds));
        let bar = "█".repeat((BAR_WIDTH * median_seconds / slowest).ceil() as usize);
        text += &format!("{name:11} {compile:>9} {median:>9} {:>6.1}% {speedup:>7.2}×  {bar}\n", 100.0 * spread);
    }
    let differing: Vec<_> = contenders.iter().filter(|one| !one.agrees).map(|one| one.name.as_str()).collect();
    text + &match differing.as_slice() {
        [] => "The results agree.\n".into(),
        _ if !contenders[0].agrees => "The interpreter's own results vary, so they cannot be compared.\n".into(),
        _ => format!("The results differ from the interpreter's on: {}.\n", differing.join(", ")),
    }
}

fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
