//! Reads the errors of GCC and Clang. A `#line` directive gives each piece of text a file name of ours and a number.

pub struct Complaint<'a> {
    pub message: &'a str,
    /// The error's line, and its notes.
    lines: Vec<&'a str>,
    /// What the compiler said before it, which names the includes that led there.
    before: &'a str,
}

impl Complaint<'_> {
    /// The number of the text under this file name that the error stands in, or was expanded from.
    pub fn number_in(&self, file: &str) -> Option<u32> {
        self.lines.iter().find_map(|line| number_after(line.strip_prefix(file)?))
    }

    /// The same for the text that included the header at fault.
    pub fn includer_in(&self, file: &str) -> Option<u32> {
        self.before.rsplit(&format!("from {file}")).find_map(number_after)
    }
}

fn number_after(rest: &str) -> Option<u32> {
    rest.strip_prefix(':')?.split([':', ',']).next()?.parse::<u32>().ok()?.checked_sub(1)
}

/// What makes the next line count as `number` of `file`.
pub fn mark(file: &str, number: u32) -> String {
    format!("#line {} \"{file}\"\n", number + 1)
}

pub fn complaints(said: &str) -> Vec<Complaint<'_>> {
    let (mut found, mut start, mut is_in_error) = (Vec::<Complaint>::new(), 0, false);
    // GCC names what instantiated a template before the errors in it.
    let mut instantiation = None;
    for line in said.split_inclusive('\n') {
        if line.contains("required from here") {
            instantiation = Some(line);
        } else if line.contains(": In function") {
            instantiation = None;
        }
        // A line that starts with a space quotes the source.
        let says = |kind| line.split_once(kind).filter(|_| !line.starts_with(' ')).map(|(_, rest)| rest.trim_end());
        if let Some(message) = says("error: ") {
            found.push(Complaint {
                message,
                lines: [line].into_iter().chain(instantiation).collect(),
                before: &said[..start],
            });
            is_in_error = true;
        } else if says("warning: ").is_some() {
            is_in_error = false;
        } else if let Some(last) = found.last_mut().filter(|_| is_in_error && says("note: ").is_some()) {
            last.lines.push(line);
        }
        start += line.len();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_leads_to_the_text_that_caused_it() {
        let said = "In file included from <own>:8:\n\
            a.h:1:2: error: first\n\
            <own>:20:1: warning: harmless\n\
            <own>:20:1: note: of the warning\n\
            a.h:3:4: error: second\n    3 | error: quoted\n\
            <own>:31:1: note: in expansion of macro 'M'\n";
        let [first, second] = &complaints(said)[..] else { panic!("there are two errors") };
        assert_eq!((first.message, first.number_in("<own>"), first.includer_in("<own>")), ("first", None, Some(7)));
        assert_eq!((second.message, second.number_in("<own>")), ("second", Some(30)));
    }
}
