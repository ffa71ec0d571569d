//! Guesses which crate an unmarked name comes from, by the text of the file that uses it.
//!
//! The guess only chooses the advice in an error. Each file is read once.

use super::environment;
use kernelgraph_compiler::program::Provenance;
use proc_macro2::Span;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};

type Names = BTreeMap<String, Provenance>;

/// `name` is the first segment of a path at `span`.
pub fn guess(name: &str, span: Span) -> Provenance {
    static CRATES: LazyLock<Vec<String>> = LazyLock::new(environment::crate_names);
    static FILES: Mutex<BTreeMap<PathBuf, Names>> = Mutex::new(BTreeMap::new());
    let mut files = FILES.lock().unwrap_or_else(PoisonError::into_inner);
    let read = |path: &PathBuf| scan(&std::fs::read_to_string(path).unwrap_or_default(), &CRATES);
    let names = files.entry(span.local_file().unwrap_or_default()).or_insert_with_key(read);
    names.get(name).copied().unwrap_or(Provenance::Unknown)
}

/// The crates, the names that the text imports from them, and those that it defines.
fn scan(text: &str, crates: &[String]) -> Names {
    const DEFINING: [&str; 8] =
        ["fn", "const", "static", "struct", "enum", "type", "trait", "macro_rules"];
    let mut names: Names = crates.iter().map(|it| (it.clone(), Provenance::AnotherCrate)).collect();
    let code: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
    for statement in code.join(" ").split(';') {
        let words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let defined = words.windows(2).filter(|pair| DEFINING.contains(&pair[0]));
        names.extend(defined.map(|pair| (pair[1].to_owned(), Provenance::ThisCrate)));
        let mut import = words.into_iter().skip_while(|&word| word != "use").skip(1);
        if import.next().is_some_and(|root| crates.iter().any(|it| it == root)) {
            for name in import.filter(|&name| name != "self") {
                names.entry(name.to_owned()).or_insert(Provenance::AnotherCrate);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_traced_to_its_definition_or_its_import() {
        let text = "use image::{\n    Luma, Rgb,\n};\nuse crate::scene::Sphere;\n\
                    // use image::Old;\nstruct Ray;";
        let names = scan(text, &["image".to_owned()]);
        assert_eq!([names["Rgb"], names["image"]], [Provenance::AnotherCrate; 2]);
        assert_eq!([names.get("Sphere"), names.get("Old")], [None; 2]);
        assert_eq!(names["Ray"], Provenance::ThisCrate);
    }
}
