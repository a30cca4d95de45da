//! The page. It has no script, and all that comes from the source is escaped.

use std::collections::BTreeMap;

use html_escape::encode_quoted_attribute as escape;

use super::Line;

const STYLE: &str = include_str!("page.css");

/// An operation in a loop counts for so many outside one.
const LOOP_WEIGHT: usize = 3;

pub fn write(module: &str, source: &str, lines: &[Line], code_title: &str) -> String {
    let rows = (1..).zip(source.lines().zip(lines)).map(|(number, (text, line))| row(number, text, line, code_title));
    let (rows, module) = (rows.collect::<String>(), escape(module));
    let count = lines.iter().filter(|line| !line.generic.is_empty()).count();
    let legend: String = (0..5).map(|shade| format!("<i class=\"shade{shade}\"></i>")).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{module} - Pyrolith</title>\n\
         <style>\n{STYLE}</style>\n<header><h1>{module}</h1>\n\
         <p>Generic work is left in {count} of {} lines. Click a line for its code.</p>\n\
         <p class=\"legend\">none {legend} most</p></header>\n<main>\n{rows}</main>\n</html>\n",
        lines.len()
    )
}

fn row(number: u32, text: &str, line: &Line, code_title: &str) -> String {
    let weight = line.generic.len() * if line.is_repeated { LOOP_WEIGHT } else { 1 };
    let shade = [1, 3, 6, 12].iter().filter(|&&least| weight >= least).count();
    let remarks: String =
        line.remarks.iter().map(|it| format!("<span class=\"remark\">{}</span>", escape(it))).collect();
    let head = format!("<b>{number}</b><code>{}</code>{remarks}", escape(text));
    if line.ir.is_empty() && line.machine_code.is_empty() {
        return format!("<div id=\"L{number}\" class=\"line shade0\">{head}</div>\n");
    }
    let listing = |title, items: &[String]| {
        format!("<section><h2>{title}</h2><pre>{}</pre></section>", escape(&items.join("\n")))
    };
    format!(
        "<details id=\"L{number}\"><summary class=\"line shade{shade}\">{head}</summary>\
         <div class=\"more\"><p>{}</p>{}{}</div></details>\n",
        summary(line),
        listing("IR", &line.ir),
        listing(code_title, &line.machine_code)
    )
}

fn summary(line: &Line) -> String {
    let mut counts = BTreeMap::new();
    line.generic.iter().for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} × {}", name.replace('_', " "))).collect();
    match parts.is_empty() {
        true => "No generic work, as long as the guesses hold.".into(),
        false => format!("Generic work{}: {}.", if line.is_repeated { ", in a loop" } else { "" }, parts.join(", ")),
    }
}
