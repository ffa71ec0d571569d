//! Changes a program at random: its syntax tree, or its tokens. The result always parses.

use super::corpus::{Corpus, Pieces, names};
use super::templates::*;
use crate::program::nesting;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;
use syn::parse::{Parse, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, File, Item};

/// Longer mutants would only make the search slow.
const MOST_BYTES: usize = 60_000;

/// The program with one change, unless a few tries find none that parses.
pub fn mutant(corpus: &Corpus, text: &str, rng: &mut fastrand::Rng) -> Option<String> {
    let file = parse(text).expect("only what parses is kept");
    let mut mutator = Mutator { corpus, own: Pieces::of(&file), rng };
    let unchanged = self::text(&file);
    let mut tries = (0..10).filter_map(|_| mutator.change(file.clone())).map(|it| it.to_string());
    tries.find(|new| new.len() <= MOST_BYTES && *new != unchanged && parse::<File>(new).is_some())
}

fn parse<T: Parse>(text: &str) -> Option<T> {
    let tokens = text.parse().ok()?;
    nesting::check(&tokens).and_then(|()| syn::parse2(tokens)).ok()
}

fn text(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

struct Mutator<'a> {
    corpus: &'a Corpus,
    /// Of the program that is being changed.
    own: Pieces,
    rng: &'a mut fastrand::Rng,
}

/// A place in the syntax tree that a mutation may change.
enum Node<'a> {
    Expr(&'a mut Expr),
    Literal(&'a mut Expr),
    Operator(&'a mut syn::BinOp),
    Block(&'a mut Block),
    Type(&'a mut syn::Type),
    Pattern(&'a mut syn::Pat),
    Function(&'a mut syn::ItemFn),
    Items(&'a mut Vec<Item>),
}

impl Node<'_> {
    /// Chosen so that each kind of node has a fair share of a typical program's total.
    fn weight(&self) -> u32 {
        match self {
            Self::Type(_) | Self::Pattern(_) => 1,
            Self::Expr(_) | Self::Items(_) => 3,
            Self::Literal(_) | Self::Operator(_) | Self::Function(_) => 4,
            Self::Block(_) => 10,
        }
    }
}

impl Mutator<'_> {
    fn change(&mut self, mut file: File) -> Option<TokenStream> {
        match self.rng.u8(..20) {
            0..2 => return Some(self.change_token(file.into_token_stream())),
            2 => return self.rename(file.into_token_stream(), false),
            3..6 => return self.rename(file.into_token_stream(), true),
            6 => self.splice(&mut file)?,
            _ => {
                let mut total = 0;
                Nodes(&mut |node| total += node.weight()).visit_file_mut(&mut file);
                let mut left = Some(self.rng.u32(..total));
                Nodes(&mut |node| {
                    let Some(before) = left else { return };
                    left = before.checked_sub(node.weight());
                    if left.is_none() {
                        self.change_node(node);
                    }
                })
                .visit_file_mut(&mut file);
            }
        }
        Some(file.into_token_stream())
    }

    /// Leaves the node as it is if the new one does not parse.
    fn change_node(&mut self, node: Node) -> Option<()> {
        match node {
            Node::Expr(expr) => *expr = parse(&self.new_expr(&text(expr)))?,
            Node::Literal(literal) => *literal = parse(&self.pick(NUMBERS))?,
            Node::Operator(operator) => *operator = parse(&self.pick(OPERATORS))?,
            Node::Type(ty) => *ty = parse(&self.wrap(TYPES, &text(ty)))?,
            Node::Pattern(pattern) => {
                let new = match self.rng.bool() {
                    true => self.wrap(PATTERNS, &text(pattern)),
                    false => self.piece(|pieces| &pieces.patterns),
                };
                *pattern = syn::Pat::parse_multi.parse_str(&new).ok()?;
            }
            Node::Block(block) => {
                let start = self.rng.usize(..=block.stmts.len());
                let range = start..self.rng.usize(start..=block.stmts.len());
                let old: String = block.stmts[range.clone()].iter().map(text).collect();
                let new = match self.rng.u8(..5) {
                    0 => self.piece(|pieces| &pieces.stmts) + ";" + &old,
                    _ => self.wrap(STMTS, &format!("{old};")),
                };
                block.stmts.splice(range, parse::<Block>(&format!("{{{new}}}"))?.stmts);
            }
            Node::Function(function) => self.change_signature(function)?,
            Node::Items(items) => {
                let at = self.rng.usize(..=items.len());
                match self.rng.bool() && at < items.len() {
                    true => drop(items.remove(at)),
                    false => items.insert(at, parse(&self.piece(|pieces| &pieces.items))?),
                }
            }
        }
        Some(())
    }

    fn new_expr(&mut self, old: &str) -> String {
        match self.rng.u8(..10) {
            0 | 1 => self.piece(|pieces| &pieces.exprs),
            2 => format!("({old}){}", self.piece(|pieces| &pieces.method_calls)),
            _ => self.wrap(EXPRS, &format!("({old})")),
        }
    }

    fn change_signature(&mut self, function: &mut syn::ItemFn) -> Option<()> {
        let attributes = |text: &str| Attribute::parse_outer.parse_str(text).ok();
        let at = self.rng.usize(..=function.sig.inputs.len());
        match function.sig.inputs.iter_mut().nth(at) {
            Some(syn::FnArg::Typed(param)) => param.attrs = attributes(&self.pick(ROLES))?,
            _ => function.attrs = attributes(&format!("#[kernel({})]", self.wrap(OPTIONS, "")))?,
        }
        Some(())
    }

    /// Adds another program's items, and runs its kernel's body at the end of this one's.
    fn splice(&mut self, file: &mut File) -> Option<()> {
        let mut other: File = parse(self.corpus.pick(self.rng))?;
        let (Item::Fn(kernel), Item::Fn(guest)) = (file.items.last_mut()?, other.items.pop()?)
        else {
            return None;
        };
        let name = |param: &syn::FnArg| match param {
            syn::FnArg::Typed(it) => text(&it.pat),
            syn::FnArg::Receiver(_) => String::new(),
        };
        let taken: Vec<_> = kernel.sig.inputs.iter().map(name).collect();
        kernel
            .sig
            .inputs
            .extend(guest.sig.inputs.into_iter().filter(|it| !taken.contains(&name(it))));
        *kernel.block = parse(&format!("{{ {}; {} }}", text(&kernel.block), text(&guest.block)))?;
        file.items.splice(..0, other.items);
        Some(())
    }

    /// Turns one name into another everywhere. With `scalars`, both name types of numbers.
    fn rename(&mut self, tokens: TokenStream, scalars: bool) -> Option<TokenStream> {
        let mut found = Vec::from_iter(names(tokens.clone()));
        found.retain(|name| !scalars || SCALARS.contains(&name.as_str()));
        let old = self.rng.choice(&found)?;
        let new = if scalars { self.pick(SCALARS) } else { self.pick(&found) };
        Some(substitute(tokens, &mut |name| (name == old).then(|| new.clone())))
    }

    /// Drops, doubles, moves or replaces one token, in macros and attributes too.
    fn change_token(&mut self, tokens: TokenStream) -> TokenStream {
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        if tokens.is_empty() {
            return TokenStream::new();
        }
        // A group is as likely as it is long, so that the change is seldom at the top.
        let sizes: Vec<_> = tokens.iter().map(|token| token.to_string().len()).collect();
        let mut left = self.rng.usize(..sizes.iter().sum::<usize>());
        let holds_it = |&size: &usize| left.checked_sub(size).map(|rest| left = rest).is_none();
        let at = sizes.iter().position(holds_it).expect("it is below the sum");
        let other = self.rng.usize(..tokens.len());
        match (&tokens[at], self.rng.u8(..10)) {
            (TokenTree::Group(group), _) if self.rng.u8(..10) > 0 => {
                tokens[at] =
                    Group::new(group.delimiter(), self.change_token(group.stream())).into();
            }
            (_, 0..2) => drop(tokens.remove(at)),
            (_, 2) => tokens.insert(at, tokens[other].clone()),
            (_, 3 | 4) => tokens.swap(at, other),
            (TokenTree::Literal(literal), _) if literal.to_string().starts_with('"') => {
                let spec =
                    self.pick(&["{", "}", "{}", "{1}", "{:?}", "{a:>8.3}", "{:#x}", "{:.*}"]);
                tokens[at] = proc_macro2::Literal::string(&format!("{literal}{spec}")).into();
            }
            _ => {
                let from = self.piece(|pieces| &pieces.exprs).parse().unwrap_or_default();
                let from = Vec::from_iter::<TokenStream>(from);
                tokens.splice(at..=at, self.rng.choice(from));
            }
        }
        tokens.into_iter().collect()
    }

    /// Puts `old` in one of the templates, and now and then does so over and over.
    fn wrap(&mut self, templates: &[&str], old: &str) -> String {
        let template = self.pick(templates);
        let times = if self.rng.u8(..25) == 0 { self.rng.usize(2..30) } else { 1 };
        let mut text = old.to_owned();
        for _ in 0..times {
            if text.len() < MOST_BYTES / 8 {
                text = self.fill(&template, &text);
            }
        }
        text
    }

    fn fill(&mut self, template: &str, old: &str) -> String {
        let filled = substitute(template.parse().unwrap(), &mut |name| {
            Some(match name {
                "OLD" => old.to_owned(),
                "ANY" => format!("({})", self.own_piece(|pieces| &pieces.exprs)),
                "VAR" => self.own_piece(|pieces| &pieces.variables),
                "TYPE" if self.rng.bool() => self.pick(SCALARS),
                "TYPE" => self.piece(|pieces| &pieces.types),
                "NUM" => self.pick(NUMBERS),
                "COND" => self.wrap(CONDITIONS, ""),
                _ => return None,
            })
        });
        filled.to_string()
    }

    /// Of this program, or of any.
    fn piece(&mut self, kind: fn(&Pieces) -> &Vec<String>) -> String {
        match self.rng.bool() {
            true => self.own_piece(kind),
            false => self.foreign_piece(kind),
        }
    }

    /// Its one-letter variables become this program's, or else it would seldom compile.
    fn foreign_piece(&mut self, kind: fn(&Pieces) -> &Vec<String>) -> String {
        let piece = self.pick(kind(&self.corpus.pieces));
        let mut renamed = HashMap::new();
        let adopted = substitute(piece.parse().unwrap(), &mut |name| {
            let is_variable = matches!(name.as_bytes(), [b'a'..=b'z']);
            let is_known = self.own.variables.iter().any(|own| own == name);
            let any_own = || self.own_piece(|pieces| &pieces.variables);
            (is_variable && !is_known)
                .then(|| renamed.entry(name.to_owned()).or_insert_with(any_own).clone())
        });
        adopted.to_string()
    }

    fn own_piece(&mut self, kind: fn(&Pieces) -> &Vec<String>) -> String {
        self.rng.choice(kind(&self.own)).cloned().unwrap_or_default()
    }

    fn pick(&mut self, choices: &[impl ToString]) -> String {
        choices[self.rng.usize(..choices.len())].to_string()
    }
}

/// Replaces each name for which `new` gives text.
fn substitute(tokens: TokenStream, new: &mut dyn FnMut(&str) -> Option<String>) -> TokenStream {
    let replace = |token: TokenTree| match &token {
        TokenTree::Ident(name) if let Some(text) = new(&name.to_string()) => {
            text.parse().unwrap_or_default()
        }
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), substitute(group.stream(), new)).into_token_stream()
        }
        _ => token.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}

/// Hands each node to a closure, after those within it.
struct Nodes<'a>(&'a mut dyn FnMut(Node));

impl VisitMut for Nodes<'_> {
    fn visit_file_mut(&mut self, file: &mut File) {
        visit_mut::visit_file_mut(self, file);
        self.0(Node::Items(&mut file.items));
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        visit_mut::visit_item_mut(self, item);
        match item {
            Item::Fn(function) => self.0(Node::Function(function)),
            Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => self.0(Node::Items(items)),
            _ => {}
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Lit(_) = expr {
            self.0(Node::Literal(expr));
        }
        self.0(Node::Expr(expr));
    }

    fn visit_bin_op_mut(&mut self, operator: &mut syn::BinOp) {
        self.0(Node::Operator(operator));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        self.0(Node::Block(block));
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        visit_mut::visit_type_mut(self, ty);
        self.0(Node::Type(ty));
    }

    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        self.0(Node::Pattern(pattern));
    }
}
