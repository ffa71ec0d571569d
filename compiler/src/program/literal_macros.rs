//! Works out `stringify!`, `concat!`, `line!` and `file!`, and says whether rustc is sure to agree.
//!
//! How rustc spaces tokens is its own affair, and a macro cannot see which call wrote a token. So a
//! value that may differ is fit only for a message.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Path};

pub const NAMES: [&str; 4] = ["stringify", "concat", "line", "file"];

pub struct Outcome {
    pub literal: Lit,
    pub is_exact: bool,
}

/// `is_std` is told of the path of each call, and says whether it may be std's macro.
pub fn evaluate(call: &syn::Macro, is_std: &mut dyn FnMut(&Path) -> bool) -> Option<Outcome> {
    let (first, name) = (&call.path.segments.first()?.ident, &call.path.segments.last()?.ident);
    if !NAMES.iter().any(|it| name == it) || !is_std(&call.path) {
        return None;
    }
    let span = name.span();
    let text = |text: &str, is_exact| Outcome {
        literal: Lit::Str(syn::LitStr::new(text, span)),
        is_exact,
    };
    Some(match &*name.to_string() {
        "stringify" => text(&as_written(call.tokens.clone()), is_one_token(call.tokens.clone())),
        "file" => text(&span.file(), false),
        "line" => {
            let line = syn::LitInt::new(&format!("{}u32", first.span().start().line), span);
            let is_exact = [first.span(), call.bang_token.span].into_iter().all(is_outside_macros);
            Outcome { literal: Lit::Int(line), is_exact }
        }
        _ => {
            let parser = Punctuated::<Expr, syn::Token![,]>::parse_terminated;
            let (mut all, mut is_exact) = (String::new(), true);
            for part in call.parse_body_with(parser).ok()? {
                is_exact &= append(&part, &mut all, is_std)?;
            }
            text(&all, is_exact)
        }
    })
}

/// Adds one argument of a `concat!`, and says whether that is exact.
fn append(part: &Expr, all: &mut String, is_std: &mut dyn FnMut(&Path) -> bool) -> Option<bool> {
    let Outcome { literal, is_exact } = match part {
        Expr::Group(inner) => return append(&inner.expr, all, is_std),
        Expr::Paren(inner) => return append(&inner.expr, all, is_std),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            all.push('-');
            return append(expr, all, is_std);
        }
        Expr::Lit(it) => Outcome { literal: it.lit.clone(), is_exact: true },
        Expr::Macro(it) => evaluate(&it.mac, is_std)?,
        _ => return None,
    };
    *all += &match &literal {
        Lit::Str(it) => it.value(),
        Lit::Char(it) => it.value().to_string(),
        Lit::Bool(it) => it.value.to_string(),
        Lit::Int(it) => it.base10_digits().to_owned(),
        Lit::Float(it) => it.base10_digits().to_owned(),
        _ => return None,
    };
    // syn tidies the digits of a float, where rustc keeps some as they are written.
    let is_float = matches!(literal, Lit::Float(_)) || literal.suffix().starts_with('f');
    Some(is_exact && !is_float)
}

fn is_one_token(tokens: TokenStream) -> bool {
    match &tokens.into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Group(it)] => it.delimiter() == Delimiter::None && is_one_token(it.stream()),
        // A negative number is two tokens to rustc.
        [only] => !only.to_string().starts_with(['-', '$']),
        all => all.is_empty(),
    }
}

/// Stable Rust shows a span's syntax context only in its `Debug` text, as `#0 bytes(..)`.
fn is_outside_macros(span: Span) -> bool {
    format!("{span:?}").starts_with("#0 ")
}

/// The tokens on one line, spaced as in the source. Printing them would give `* y + x [0]`.
pub fn as_written(tokens: TokenStream) -> String {
    let (mut text, mut end, mut is_joint) = (String::new(), None, false);
    let mut last_start = None;
    for token in tokens {
        let span = token.span();
        // A macro's own tokens all stand at its call, so their places say nothing.
        let is_call = last_start.replace(span.start()) == Some(span.start())
            && matches!(token, TokenTree::Group(_))
            && text.ends_with(char::is_alphanumeric);
        let clings = matches!(&token, TokenTree::Punct(it) if matches!(it.as_char(), '.' | ','));
        let is_tight = is_joint || is_call || clings || text.ends_with('.');
        if end.replace(span.end()).is_some_and(|end| end != span.start()) && !is_tight {
            text.push(' ');
        }
        is_joint = matches!(&token, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
        text += &match &token {
            TokenTree::Group(group) => match (group.delimiter(), as_written(group.stream())) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) => format!("{{ {inner} }}"),
                (Delimiter::None, inner) => inner,
            },
            other => other.to_string(),
        };
    }
    text
}
