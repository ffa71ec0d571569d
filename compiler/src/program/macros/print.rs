//! Turns an expansion into tokens that `syn` can parse, and that mean the same without seals.
//!
//! A name carries its mark in its spelling, until the walk has resolved it. The arguments of an
//! inner call are set aside, so they keep their seals and are not printed at every level.

use super::token::{self, Form, Kind, Mark, Token, is_keyword, is_segment, operator};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use std::rc::Rc;

const MARK: &str = "__kg_mark";
const SET_ASIDE: &str = "__kg_arguments";

/// Takes the mark off a name.
pub fn unmark(name: &mut Ident) -> Mark {
    let text = name.to_string();
    let Some((plain, mark)) = text.rsplit_once(MARK) else { return 0 };
    let make = if is_keyword(plain) { Ident::new_raw } else { Ident::new };
    *name = make(plain, name.span());
    mark.parse().unwrap_or_default()
}

#[derive(Default)]
pub struct Printer {
    set_aside: Vec<Rc<[Token]>>,
}

impl Printer {
    /// The arguments of a call, whether it is the user's or has been printed here.
    pub fn arguments(&self, stream: TokenStream) -> Rc<[Token]> {
        let tokens = token::read(stream);
        let number = tokens.first().and_then(|it| it.word()?.strip_prefix(SET_ASIDE)?.parse().ok());
        number
            .and_then(|at: usize| self.set_aside.get(at).cloned())
            .unwrap_or_else(|| tokens.into())
    }

    pub fn marked(&mut self, tokens: &[Token]) -> TokenStream {
        print(tokens, Some(self))
    }
}

/// Without marks, and with nothing set aside.
pub fn plain(tokens: &[Token]) -> TokenStream {
    print(tokens, None)
}

fn print(tokens: &[Token], printer: Option<&mut Printer>) -> TokenStream {
    let mut trees = Vec::new();
    append(&unsealed(tokens), printer, &mut trees);
    trees.into_iter().collect()
}

fn append(tokens: &[Token], mut printer: Option<&mut Printer>, trees: &mut Vec<TokenTree>) {
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let name = |word: &Ident, text: &str, is_marked: bool| match printer {
            Some(_) if is_marked && token.mark > 0 => {
                let text = format!("{}{MARK}{}", text.trim_start_matches("r#"), token.mark);
                Ident::new(&text, token.span)
            }
            _ => word.clone(),
        };
        let mut tree: TokenTree = match &token.form {
            Form::Word(word, text) => name(word, text, may_be_variable(text, after)).into(),
            Form::Lifetime(word, text) => {
                trees.extend(print(&[punct('\'', Spacing::Joint, token.span)], None));
                name(word, text, !is_keyword(text)).into()
            }
            Form::Literal(literal) => literal.clone().into(),
            Form::Punct(punctuation, spacing) => Punct::new(*punctuation, *spacing).into(),
            Form::Group(delimiter, inside) => {
                let inside = match printer.as_deref_mut() {
                    Some(printer) if opens_macro(before) => {
                        let name = format!("{SET_ASIDE}{}", printer.set_aside.len());
                        printer.set_aside.push(inside.clone());
                        TokenTree::from(Ident::new(&name, token.span)).into()
                    }
                    _ if before.last().is_some_and(|last| last.is('#')) => plain(inside),
                    printer => print(inside, printer),
                };
                Group::new(*delimiter, inside).into()
            }
            Form::Fragment(..) => continue,
        };
        tree.set_span(token.span);
        trees.push(tree);
    }
}

fn may_be_variable(word: &str, after: &[Token]) -> bool {
    let next_word = after.first().and_then(Token::word);
    let acts_as_keyword = matches!(word, "auto" | "default" | "raw" | "safe" | "union")
        && next_word.is_some_and(|next| !matches!(next, "as" | "else" | "if" | "in"));
    let is_path = matches!(&*operator(after), "!" | "::");
    !(is_keyword(word) || acts_as_keyword || is_path || word.starts_with('$'))
}

/// Whether a group after these tokens holds a macro's arguments, or its rules.
fn opens_macro(before: &[Token]) -> bool {
    match before {
        [.., name, bang] if bang.is('!') => name.word().is_some_and(|it| !is_keyword(it)),
        [.., keyword, bang, _] => bang.is('!') && keyword.word() == Some("macro_rules"),
        _ => false,
    }
}

fn punct(punctuation: char, spacing: Spacing, span: Span) -> Token {
    Token { form: Form::Punct(punctuation, spacing), span, mark: 0 }
}

/// The tokens with each fragment among them opened, and bracketed where it has to stay whole.
fn unsealed(tokens: &[Token]) -> Vec<Token> {
    let mut output: Vec<Token> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Form::Fragment(kind, inside) = &token.form else {
            output.push(token.clone());
            continue;
        };
        let (mut inside, after) = (unsealed(inside), &tokens[at + 1..]);
        // Lints leave alone what a macro has written.
        let span = Span::mixed_site().located_at(token.span);
        let bracketed = |inside: Vec<Token>| {
            vec![Token { form: Form::Group(Delimiter::Parenthesis, inside.into()), span, mark: 0 }]
        };
        match kind {
            Kind::Expr | Kind::Literal if holds_together(&inside, after) => {}
            Kind::Expr | Kind::Literal => inside = bracketed(inside),
            Kind::Pat if inside.iter().any(|it| it.is('|')) => {
                inside = bracketed(inside);
            }
            Kind::Stmt if needs_semicolon(&inside, after) => {
                inside.push(punct(';', Spacing::Alone, span));
            }
            Kind::Ty | Kind::Path => add_turbofish(&mut inside, span),
            _ => {}
        }
        output.append(&mut inside);
    }
    output
}

/// Brackets would keep such an expression out of patterns and generic arguments.
fn holds_together(expression: &[Token], after: &[Token]) -> bool {
    let is_path = |tokens: &[Token]| {
        tokens.iter().all(|token| token.is(':') || token.word().is_some_and(is_segment))
    };
    match expression {
        [only] if only.group(Delimiter::Brace).is_some() => {
            after.first().is_none_or(|next| next.is(',') || next.is(';') || next.is('>'))
        }
        [_] => true,
        [minus, Token { form: Form::Literal(_), .. }] if minus.is('-') => operator(after) != ".",
        [path @ .., _, arguments] if opens_macro(&expression[..expression.len() - 1]) => {
            is_path(path) && arguments.group(Delimiter::Brace).is_none()
        }
        _ => is_path(expression),
    }
}

fn needs_semicolon(statement: &[Token], after: &[Token]) -> bool {
    match after.first() {
        Some(next) => !next.is(';'),
        None => statement.first().and_then(Token::word) == Some("let"),
    }
}

/// `Pair::<u32>` is right in a type, an expression and a pattern alike.
fn add_turbofish(ty: &mut Vec<Token>, span: Span) {
    if let Some(at) = ty.iter().position(|token| token.is('<'))
        && at > 0
        && ty[at - 1].word().is_some_and(is_segment)
    {
        ty.splice(at..at, token::read(quote_spanned!(span=> ::)));
    }
}
