//! Cuts the repository's tests and examples into small programs of one kernel each.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use syn::visit::Visit;
use syn::{Expr, Item};

const FOLDERS: [&str; 4] = ["benches", "examples", "runtime/src/algo", "tests"];

/// What a macro's variables are taken to be, in turn.
const MACRO_ARGUMENTS: [&str; 6] = ["u8", "i32", "u64", "f32", "f64", "Vec3"];

/// All is kept as text, since syntax trees hold spans and those do not outlive a mutant.
#[derive(Default)]
pub struct Corpus {
    /// The programs of each file, so that a file with many need not crowd out the others.
    files: Vec<Vec<String>>,
    pub pieces: Pieces,
}

/// The distinct pieces of some programs, in a fixed order.
#[derive(Default)]
pub struct Pieces {
    pub exprs: Vec<String>,
    pub stmts: Vec<String>,
    pub types: Vec<String>,
    pub patterns: Vec<String>,
    pub items: Vec<String>,
    /// Such as `.min(b)`.
    pub method_calls: Vec<String>,
    pub variables: Vec<String>,
}

impl Corpus {
    pub fn read() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let mut paths = Vec::new();
        FOLDERS.iter().for_each(|folder| find_sources(&root.join(folder), &mut paths));
        paths.sort();
        let mut corpus = Self::default();
        for path in paths {
            let text = std::fs::read_to_string(&path).unwrap();
            if !["#[kernel", "#[gpu", "agree!"].iter().any(|mark| text.contains(mark)) {
                continue;
            }
            let tokens: TokenStream = text.parse().unwrap();
            let file = crate::program::nesting::check(&tokens).and_then(|()| syn::parse2(tokens));
            let programs = file.map(|file| programs(file, &mut corpus.pieces)).unwrap_or_default();
            if !programs.is_empty() {
                corpus.files.push(programs);
            }
        }
        corpus.pieces.drop_repeats();
        corpus
    }

    /// Half of the time, every program is as likely as any other; else every file is.
    pub fn pick(&self, rng: &mut fastrand::Rng) -> &str {
        let programs: Vec<_> = match rng.bool() {
            true => self.files.iter().flatten().collect(),
            false => self.files[rng.usize(..self.files.len())].iter().collect(),
        };
        programs[rng.usize(..programs.len())]
    }
}

fn find_sources(folder: &Path, paths: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("target") && !path.ends_with("scratch") {
            find_sources(&path, paths);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            paths.push(path);
        }
    }
}

/// An item that others may use, with the names that it defines and mentions.
struct Shared {
    text: String,
    defines: BTreeSet<String>,
    mentions: BTreeSet<String>,
}

/// Each kernel of the file, with the marked items that it may name.
fn programs(file: syn::File, pieces: &mut Pieces) -> Vec<String> {
    let (mut kernels, mut shared, mut imports) = (Vec::new(), Vec::new(), String::new());
    for item in &file.items {
        let tokens = item.to_token_stream();
        let mentions = names(tokens.clone());
        match item {
            Item::Use(_) => imports += &tokens.to_string(),
            Item::Macro(_) => kernels.extend(agreements(tokens)),
            _ if mentions.contains("kernel") => kernels.push(item.clone()),
            _ if mentions.contains("gpu") => {
                kernels.extend(caller_of_f(item));
                pieces.visit_item(item);
                shared.push(Shared { text: tokens.to_string(), defines: defined(item), mentions });
            }
            _ => {}
        }
    }
    let program = |kernel: &Item| {
        pieces.visit_item(kernel);
        let (mut text, mut wanted) = (imports.clone(), names(kernel.to_token_stream()));
        let mut unused: Vec<_> = shared.iter().collect();
        while let Some(at) = unused.iter().position(|item| !item.defines.is_disjoint(&wanted)) {
            let item = unused.remove(at);
            text += &item.text;
            wanted.extend(item.mentions.iter().cloned());
        }
        text + &kernel.to_token_stream().to_string()
    };
    kernels.iter().map(program).collect()
}

pub fn names(tokens: TokenStream) -> BTreeSet<String> {
    let within = |token| match token {
        TokenTree::Ident(name) => BTreeSet::from([name.to_string()]),
        TokenTree::Group(group) => names(group.stream()),
        TokenTree::Punct(_) | TokenTree::Literal(_) => BTreeSet::new(),
    };
    tokens.into_iter().flat_map(within).collect()
}

/// A module counts as defining its types and traits too, which a `use` may bring.
fn defined(item: &Item) -> BTreeSet<String> {
    let name = match item {
        Item::Fn(it) => &it.sig.ident,
        Item::Const(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Type(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Mod(it) => {
            let inner = it.content.iter().flat_map(|content| &content.1).flat_map(defined);
            let is_telling = |name: &String| name.len() > 4;
            return inner.filter(is_telling).chain([it.ident.to_string()]).collect();
        }
        _ => return BTreeSet::new(),
    };
    BTreeSet::from([name.to_string()])
}

/// A kernel for a module in the style of `tests/wrapping`, which has a `fn f(u32, u32) -> u32`.
fn caller_of_f(item: &Item) -> Option<Item> {
    let Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) = item else {
        return None;
    };
    items.iter().any(|item| defined(item).contains("f")).then(|| {
        syn::parse_quote! {
            #[kernel] fn subject(a: u32, #[each] b: &mut u32) { *b = #ident::f(a, *b); }
        }
    })
}

/// A kernel for each expression of each `agree!(name(parameters) -> Out … => { expressions })`.
fn agreements(tokens: TokenStream) -> Vec<Item> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut kernels = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        if !matches!(&tokens[..at], [.., TokenTree::Ident(name), _] if name == "agree") {
            kernels.extend(agreements(group.stream()));
        } else if group.to_string().contains('$') {
            let filled = MACRO_ARGUMENTS.map(|argument| fill(group.stream(), argument));
            kernels.extend(filled.into_iter().filter_map(agreement).flatten());
        } else {
            kernels.extend(agreement(group.stream()).unwrap_or_default());
        }
    }
    kernels
}

fn agreement(tokens: TokenStream) -> Option<Vec<Item>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let [_, TokenTree::Group(params), _, _, out, .., body] = &tokens[..] else { return None };
    let (params, body) = (params.stream(), syn::parse2::<syn::Block>(quote!(#body)).ok()?);
    let kernels = body.stmts.iter().filter_map(|stmt| {
        let syn::Stmt::Expr(expr, _) = stmt else { return None };
        let kernel = quote! {
            #[kernel] fn subject(#params, out: &mut [#out]) { out[global_index()] = (#expr) as #out; }
        };
        syn::parse2(kernel).ok()
    });
    Some(kernels.collect())
}

/// Puts `argument` in the place of each `$variable`.
fn fill(tokens: TokenStream, argument: &str) -> TokenStream {
    let mut filled = TokenStream::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        filled.extend([match token {
            TokenTree::Punct(punct) if punct.as_char() == '$' => {
                tokens.next();
                Ident::new(argument, Span::call_site()).into()
            }
            TokenTree::Group(group) => {
                proc_macro2::Group::new(group.delimiter(), fill(group.stream(), argument)).into()
            }
            other => other,
        }]);
    }
    filled
}

impl Pieces {
    pub fn of(file: &syn::File) -> Self {
        let mut pieces = Self::default();
        pieces.visit_file(file);
        pieces.drop_repeats();
        pieces
    }

    fn drop_repeats(&mut self) {
        let Self { exprs, stmts, types, patterns, items, method_calls, variables } = self;
        for list in [exprs, stmts, types, patterns, items, method_calls, variables] {
            list.sort();
            list.dedup();
        }
    }
}

fn text(node: impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

impl Visit<'_> for Pieces {
    fn visit_expr(&mut self, expr: &Expr) {
        self.exprs.push(text(expr));
        if let Expr::MethodCall(syn::ExprMethodCall { method, turbofish, args, .. }) = expr {
            self.method_calls.push(text(quote!(.#method #turbofish (#args))));
        }
        syn::visit::visit_expr(self, expr);
    }

    fn visit_stmt(&mut self, stmt: &syn::Stmt) {
        self.stmts.push(text(stmt));
        syn::visit::visit_stmt(self, stmt);
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.types.push(text(ty));
        syn::visit::visit_type(self, ty);
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.patterns.push(text(pattern));
        if let syn::Pat::Ident(it) = pattern {
            self.variables.push(it.ident.to_string());
        }
        syn::visit::visit_pat(self, pattern);
    }

    fn visit_item(&mut self, item: &Item) {
        self.items.push(text(item));
        syn::visit::visit_item(self, item);
    }
}
