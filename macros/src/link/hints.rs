//! Guesses which traits and enums a kernel may use without naming them.
//!
//! A macro cannot list what is in scope, so the guesses come from the text of the kernel's file.
//! Each is only a name to probe: rustc says whether it is in scope, and a wrong one does no harm.

use super::entry::ident;
use kernelgraph_compiler::program::Namespace;
use kernelgraph_compiler::program::builtins::Builtin;
use proc_macro2::{Ident, Span};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

const MAX_HINTS: usize = 64;

/// From every file that holds one of `spans`: a `macro_rules!` may have put the kernel together.
pub fn names_near(spans: impl Iterator<Item = Span>) -> Vec<Ident> {
    static FILES: Mutex<BTreeMap<PathBuf, Vec<String>>> = Mutex::new(BTreeMap::new());
    let mut files = FILES.lock().unwrap_or_else(PoisonError::into_inner);
    let read = |path: &PathBuf| scan(&std::fs::read_to_string(path).unwrap_or_default());
    let mut names = Vec::new();
    for path in spans.filter_map(|span| span.local_file()).collect::<BTreeSet<_>>() {
        names.extend(files.entry(path).or_insert_with_key(read).iter().map(|name| ident(name)));
    }
    names
}

/// The traits that the text declares, then the names in camel case that it imports.
fn scan(text: &str) -> Vec<String> {
    let (mut traits, mut imports) = (BTreeSet::new(), BTreeSet::new());
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    let (mut in_import, mut previous) = (false, "");
    for piece in code.flat_map(|line| line.split_inclusive(';')) {
        let words = piece.split(|c: char| !c.is_alphanumeric() && c != '_');
        for word in words.filter(|word| !word.is_empty()) {
            in_import |= word == "use";
            if previous == "trait" && is_candidate(word) {
                traits.insert(word);
            } else if in_import && is_candidate(word) {
                imports.insert(word);
            }
            previous = word;
        }
        in_import &= !piece.ends_with(';');
    }
    let names = traits.iter().chain(imports.difference(&traits));
    names.take(MAX_HINTS).map(|&name| name.to_owned()).collect()
}

fn is_candidate(word: &str) -> bool {
    word.is_ascii()
        && word.starts_with(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && word != "Self"
        && Builtin::named(word, Namespace::Type).is_none()
}

#[cfg(test)]
mod tests {
    #[test]
    fn traits_come_before_imports() {
        let text = "use shapes::{\n    Area, Op::*, LIMIT,\n}; struct Other;\n\
                    // use old::Gone;\npub trait Twice {}\nuse core::ops::Add;";
        assert_eq!(super::scan(text), ["Twice", "Area", "Op"]);
    }
}
