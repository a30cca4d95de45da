//! Makes `prange` agree with the user's own C, where that asks OpenMP about the team.

use std::fs;
use std::path::PathBuf;

use crate::Snippet;

pub const FLAG: &str = "-fopenmp";

/// Defines the functions through which the runtime then starts its teams.
pub const TEAMS: &str = include_str!("openmp_teams.h");

/// Whether the user's C may depend on OpenMP, by its verbatim text and the files that it reads.
pub fn is_mentioned(snippets: &[Snippet], files: &[PathBuf]) -> bool {
    let texts = files.iter().filter_map(|path| fs::read(path).ok());
    snippets.iter().any(|(_, text)| mentions(text)) || { texts }.any(|text| mentions(&String::from_utf8_lossy(&text)))
}

fn mentions(text: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.any(|word| word == "_OPENMP" || word == "omp" || word.starts_with("omp_"))
}
