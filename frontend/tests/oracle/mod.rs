//! A running CPython that says how it parses a source, and the comparison of our parser with it.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use pyrolith_frontend::source::Source;
use pyrolith_frontend::{PythonVersion, dump::dump, parser::parse};

pub struct Oracle {
    process: RefCell<(Child, BufReader<ChildStdout>)>,
    pub version: PythonVersion,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    SameTree,
    BothRefuse,
    /// CPython broke with an internal error, so there is nothing to compare with.
    NoAnswer,
    Differ(String),
}

impl Oracle {
    pub fn start(python: &str) -> Self {
        let mut child = Command::new(python)
            .args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/canonical_ast.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {python}: {error}"));
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut oracle = Self { process: RefCell::new((child, replies)), version: PythonVersion(0) };
        oracle.version = PythonVersion(oracle.ask("minor").parse().unwrap());
        oracle
    }

    pub fn ask(&self, request: &str) -> String {
        let (child, replies) = &mut *self.process.borrow_mut();
        writeln!(child.stdin.as_mut().unwrap(), "{request}").unwrap();
        replies.lines().next().unwrap_or_else(|| panic!("Python died on: {request:.400}")).unwrap()
    }

    fn our_tree(&self, bytes: &[u8]) -> Result<String, String> {
        let transcode = |codec: &str, bytes: &[u8]| {
            let reply = self.ask(&format!("decode {codec} {}", hex::encode(bytes)));
            let text = reply.strip_prefix("ok ").ok_or(&reply)?;
            Ok(String::from_utf8(hex::decode(text).unwrap()).unwrap())
        };
        let source = Source::decode(bytes, &transcode).map_err(|fault| fault.1.message)?;
        let (module, diagnostics) = parse(&source, self.version);
        match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            Some(error) => Err(format!("line {}: {}", source.locate(error.span.start).line, error.message)),
            None => Ok(dump(&module, &source, self.version)),
        }
    }

    pub fn compare(&self, bytes: &[u8]) -> Verdict {
        let ours = self.our_tree(bytes);
        let reply = self.ask(&format!("dump {}", hex::encode(bytes)));
        match (ours, reply.split_once(' ').unwrap()) {
            (_, ("failed", _)) => Verdict::NoAnswer,
            (Ok(ours), ("ok", theirs)) if ours == theirs => Verdict::SameTree,
            (Ok(ours), ("ok", theirs)) => {
                let from = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(80);
                Verdict::Differ(format!("\n    ours:    {:.200}\n    CPython: {:.200}", &ours[from..], &theirs[from..]))
            }
            (Ok(_), (_, message)) => Verdict::Differ(format!("only CPython refuses: {message}")),
            (Err(message), ("ok", _)) => Verdict::Differ(format!("only we refuse: {message}")),
            (Err(_), _) => Verdict::BothRefuse,
        }
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.get_mut().0.wait();
    }
}
