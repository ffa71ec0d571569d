//! Holds each crate's imports to the order of its table in `docs/architecture.md`, and free of
//! circles.

mod circles;
mod imports;

use imports::{Import, imports};
use std::fs;
use std::path::Path;

const CRATES: [&str; 3] = ["compiler/src", "macros/src", "runtime/src"];

fn read(path: &str) -> Option<String> {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).ok()
}

fn imports_of(folder: &str) -> (Vec<String>, Vec<Import>) {
    imports(&|file| read(&format!("{folder}/{file}")))
}

/// The modules in the first column of the table for `folder`, from the top.
fn stated_order(page: &str, folder: &str) -> Vec<String> {
    let header = format!("| In `{folder}` |");
    let table = page.lines().skip_while(|line| !line.starts_with(&header));
    let rows = table.take_while(|line| line.starts_with('|')).skip(2);
    let first_cells = rows.filter_map(|row| row.split('|').nth(1));
    first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// The place in `order` of the innermost module that holds `file`.
fn rank(order: &[String], file: &str) -> Option<usize> {
    let path = Path::new(file.trim_end_matches(".rs"));
    let holders = (0..order.len()).filter(|&at| path.starts_with(&order[at]));
    holders.max_by_key(|&at| order[at].len())
}

/// Every way in which a crate and its table disagree. The crate's root belongs to no row.
fn breaches(order: &[String], files: &[String], imports: &[Import]) -> Vec<String> {
    let mut breaches = Vec::new();
    for file in files.iter().filter(|file| *file != "lib.rs" && rank(order, file).is_none()) {
        breaches.push(format!("{file} is in no row"));
    }
    for (at, module) in order.iter().enumerate() {
        if files.iter().all(|file| rank(order, file) != Some(at)) {
            breaches.push(format!("`{module}` has a row and no file"));
        }
    }
    for import in imports {
        if let (Some(from), Some(to)) = (rank(order, &import.from), rank(order, &import.to))
            && to < from
        {
            breaches.push(format!("{import}, but `{}` stands above `{}`", order[to], order[from]));
        }
    }
    breaches
}

#[track_caller]
fn assert_none(complaints: impl Fn(&str) -> Vec<String>) {
    let in_crate = |folder| complaints(folder).into_iter().map(move |it| format!("{folder}: {it}"));
    let all: Vec<_> = CRATES.into_iter().flat_map(in_crate).collect();
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}

#[test]
fn imports_run_down_the_tables_of_the_architecture_page() {
    let page = read("docs/architecture.md").unwrap();
    assert_none(|folder| {
        let (files, imports) = imports_of(folder);
        breaches(&stated_order(&page, folder), &files, &imports)
    });
}

#[test]
fn no_import_runs_in_a_circle() {
    assert_none(|folder| circles::find(&imports_of(folder).1));
}

#[test]
fn planted_mistakes_are_found() {
    let source = |file: &str| {
        let text = match file {
            "lib.rs" => "mod high; mod low; mod stray; pub use high::Handle;",
            "high/mod.rs" => "mod a; mod b; pub use a::*; pub struct Whole(b::Part);",
            "high/a.rs" => "use super::{Whole, b}; pub struct Handle; fn f() { dbg!(b::make()); }",
            "high/b.rs" => "pub struct Part; pub fn make() { crate::low::help() }",
            "low.rs" => "use crate::Handle as H; #[cfg(test)] use crate::high::Whole;",
            "stray.rs" => "",
            _ => return None,
        };
        Some(text.to_owned())
    };
    let (files, imports) = imports(&source);
    let page = "| In `x` | Job |\n|---|---|\n| `high` | `a` |\n| `low`, `gone` | |\n\n| `stray` |";
    assert_eq!(
        breaches(&stated_order(page, "x"), &files, &imports),
        [
            "stray.rs is in no row",
            "`gone` has a row and no file",
            "low.rs uses `Handle` of high/a.rs, but `high` stands above `low`",
        ]
    );
    assert_eq!(
        circles::find(&imports),
        ["high/a.rs uses `make` of high/b.rs; high/b.rs uses `help` of low.rs; \
          low.rs uses `Handle` of high/a.rs"]
    );
}
