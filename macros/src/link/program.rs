//! How an entry spells an item and the paths in it, and how entries become the compiler's input.
//!
//! A path that no marked item answers is left for the front end to find among the built-ins.

use super::entry::{Entry, Kind};
use super::generated::has_word;
use super::ledger::ledger;
use super::{pin, stamp};
use kernelgraph_compiler::program::claims::{Choice, Origin, is_mirror};
use kernelgraph_compiler::program::route::Route;
use kernelgraph_compiler::program::signature::is_kernel;
use kernelgraph_compiler::program::{Item, ItemId, Namespace, Program, Resolution, namespaces};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use std::collections::HashMap;
use syn::ext::IdentExt;

/// Stands in a row for a `::` that does not end a segment.
const WITHIN_SEGMENT: &str = "/";

/// Opens the entries, with those of `own_units` to be reviewed. Whatever they need and lack is unmarked.
pub(super) fn open(entries: &[&Entry], own_units: &[&str]) -> syn::Result<Program> {
    let mut program = Program::default();
    let mut ids = HashMap::new();
    let mut tables = Vec::new();
    for entry in entries.iter().filter(|entry| entry.kind.is_item()) {
        let read = |input: syn::parse::ParseStream| Ok((input.parse()?, input.parse()?));
        let (table, syntax): (syn::LitStr, _) =
            syn::parse::Parser::parse2(read, entry.body.stream())?;
        ids.insert(&entry.id, ItemId(program.items.len() as u32));
        let scope = program.scope_named(&entry.id);
        program.origins.push(Origin {
            key: stamp::key(&entry.id),
            second_name: pin::second_name(&entry.id).to_string(),
            is_own: own_units.iter().any(|unit| entry.id.starts_with(unit)),
            is_local: ledger().has_marked(&entry.id) && !is_mirror(&syntax),
            is_stamped: entry.is_stamped,
            has_header: true,
            choices: entry.choices.split_terminator(',').filter_map(read_choice).collect(),
        });
        program.items.push(Item { syntax, scope });
        tables.push(table.value());
    }
    for answer in entries.iter().filter(|entry| entry.kind == Kind::Alias) {
        if let Some(&item) = answer.needs.first().and_then(|id| ids.get(id)) {
            ids.insert(&answer.id, item);
        }
    }
    for row in tables.iter().flat_map(|table| table.lines()).filter_map(Row::read) {
        let resolution = choose(&program, &row, &ids);
        let scope = program.scope_named(&row.scope);
        program.define(scope, row.namespace, row.written, resolution);
    }
    Ok(program)
}

/// As [`open`], but spares the parser the bodies that a review of `unit` cannot look into.
pub(super) fn open_for_review(entries: &[&Entry], unit: &str) -> syn::Result<Program> {
    let trim = |&entry: &&Entry| {
        let mut entry = entry.clone();
        if entry.kind.is_item() && !entry.id.starts_with(unit) {
            entry.body = Group::new(Delimiter::Brace, without_bodies(entry.body.stream(), true));
        }
        entry
    };
    let trimmed: Vec<_> = entries.iter().map(trim).collect();
    open(&trimmed.iter().collect::<Vec<_>>(), &[unit])
}

/// A `const fn` may be evaluated, and an `impl Trait` may be revealed, so those keep theirs.
fn without_bodies(tokens: TokenStream, is_outermost: bool) -> TokenStream {
    let (mut in_function, mut keeps_body, mut holds_members) = (false, false, false);
    let mut tokens = tokens.into_iter().peekable();
    let mut trim = |token: TokenTree, is_argument: bool| {
        match &token {
            TokenTree::Ident(word) => match &*word.to_string() {
                "fn" => in_function = !holds_members,
                "impl" | "trait" if is_outermost && !in_function => holds_members = true,
                "impl" | "const" | "static" | "struct" | "enum" | "type" => keeps_body = true,
                _ => {}
            },
            TokenTree::Punct(it) if it.as_char() == ';' => {
                (in_function, keeps_body) = (false, false)
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && !is_argument => {
                if holds_members {
                    return Group::new(Delimiter::Brace, without_bodies(group.stream(), false))
                        .into();
                }
                let is_body = in_function && !keeps_body;
                (in_function, keeps_body) = (false, false);
                if is_body {
                    return Group::new(Delimiter::Brace, TokenStream::new()).into();
                }
            }
            TokenTree::Group(group) => {
                keeps_body |= in_function && has_word(group.stream(), "impl")
            }
            _ => {}
        }
        token
    };
    let next = || {
        let token = tokens.next()?;
        // Braces may also stand round a const argument.
        let is_argument = matches!(tokens.peek(), Some(TokenTree::Punct(it)) if matches!(it.as_char(), ',' | '>'));
        Some(trim(token, is_argument))
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn write_choices(choices: &[Choice]) -> String {
    let write = |Choice { function, node, owner, attempt }: &Choice| {
        format!("{function} {node} {owner} {attempt},")
    };
    choices.iter().map(write).collect()
}

fn read_choice(text: &str) -> Option<Choice> {
    let mut words = text.split(' ');
    Some(Choice {
        function: words.next()?.to_owned(),
        node: words.next()?.parse().ok()?,
        owner: words.next()?.parse().ok()?,
        attempt: words.next()?.parse().ok()?,
    })
}

/// The first candidate that is marked and fits the way in which the path is used.
fn choose(program: &Program, row: &Row, ids: &HashMap<&String, ItemId>) -> Resolution {
    let marked = row.candidates.iter().find_map(|Candidate { id, variant }| {
        let item = *ids.get(id)?;
        let fits = match (&program.items[item.0 as usize].syntax, variant) {
            (syn::Item::Enum(it), Some(name)) => {
                it.variants.iter().any(|variant| variant.ident.unraw() == name)
            }
            // A generic kernel answers to the name of its struct.
            (syn::Item::Fn(it), None) if is_kernel(it) => row.namespace == Namespace::Type,
            (syntax, None) => namespaces(syntax).contains(&row.namespace),
            _ => false,
        };
        fits.then(|| Resolution::Item(item, variant.iter().cloned().collect()))
    });
    let segments = || row.unmarked.split("::").map(|it| it.replace(WITHIN_SEGMENT, "::")).collect();
    marked.unwrap_or_else(|| Resolution::Unmarked(segments()))
}

/// What the leading segments of a path may mean in one scope.
pub(super) struct Row {
    pub scope: String,
    pub namespace: Namespace,
    pub written: String,
    pub candidates: Vec<Candidate>,
    /// The path with its imports expanded, in case that no candidate is marked.
    pub unmarked: String,
}

pub(super) struct Candidate {
    /// Of an item, or of the answer to a question.
    pub id: String,
    pub variant: Option<String>,
}

impl Row {
    pub fn new(namespace: Namespace, written: String) -> Self {
        let unmarked = written.clone();
        Self { scope: String::new(), namespace, written, candidates: Vec::new(), unmarked }
    }

    /// For a path that leads to something unmarked. As one segment, it passes for no built-in.
    pub fn of_no_builtin(namespace: Namespace, route: &Route) -> Self {
        let start = if route.is_anchored() { "" } else { "self::" };
        let unmarked = format!("{start}{}", route.text()).replace("::", WITHIN_SEGMENT);
        Self { unmarked, ..Self::new(namespace, route.text()) }
    }

    fn write(&self, table: &mut String) {
        let namespace = if self.namespace == Namespace::Type { "T" } else { "V" };
        table.extend([&self.scope, " ", namespace, " ", &self.written, " ", &self.unmarked]);
        for Candidate { id, variant } in &self.candidates {
            table.extend([" ", id, ".", variant.as_deref().unwrap_or_default()]);
        }
        table.push('\n');
    }

    fn read(line: &str) -> Option<Self> {
        let mut words = line.split(' ');
        let scope = words.next()?.to_owned();
        let namespace = if words.next()? == "T" { Namespace::Type } else { Namespace::Value };
        let (written, unmarked) = (words.next()?.to_owned(), words.next()?.to_owned());
        let candidates = words.filter_map(|word| word.split_once('.')).map(|(id, variant)| {
            Candidate { id: id.to_owned(), variant: (!variant.is_empty()).then(|| variant.into()) }
        });
        Some(Self { scope, namespace, written, candidates: candidates.collect(), unmarked })
    }
}

/// The body of an item's entry.
pub(super) fn entry_body(rows: &[Row], item: Option<&syn::Item>) -> TokenStream {
    let mut table = String::new();
    rows.iter().for_each(|row| row.write(&mut table));
    quote!(#table #item)
}
