//! Compiler directives.

/// Checks one `-X name=value`.
pub fn validate_option(name: &str, _value: &str) -> Result<(), String> {
    Err(format!("unknown directive '{name}'"))
}
