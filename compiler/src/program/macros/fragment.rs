//! Finds where a fragment such as `$x:expr` ends.
//!
//! As in rustc, its first token decides whether it is tried at all. From then on it has to parse.

use super::token::{Form, Kind, Token, is_keyword, is_segment, operator};
use crate::program::nesting;
use proc_macro2::{Delimiter, Literal, Punct, Spacing, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};

const EXPRESSION_KEYWORDS: [&str; 19] = [
    "async", "box", "break", "continue", "do", "false", "for", "gen", "if", "loop", "match",
    "move", "return", "static", "true", "try", "unsafe", "while", "yield",
];

pub fn may_begin(kind: Kind, tokens: &[Token]) -> bool {
    let Some(Token { form, .. }) = tokens.first() else { return false };
    let is_among = |list: &str| list.split(' ').any(|it| it == operator(tokens));
    match (kind, form) {
        (Kind::Tt | Kind::Item | Kind::Stmt, _) => true,
        (Kind::Ident, Form::Word(_, word)) => &**word != "_",
        (Kind::Lifetime, Form::Lifetime(..)) => true,
        (Kind::Block, Form::Group(Delimiter::Brace, _) | Form::Fragment(Kind::Block, _)) => true,

        (Kind::Literal, Form::Literal(_) | Form::Fragment(Kind::Literal, _)) => true,
        (Kind::Literal, Form::Word(_, word)) => matches!(&**word, "true" | "false"),
        (Kind::Literal, Form::Punct(..)) => is_among("-"),
        (Kind::Literal, Form::Fragment(Kind::Expr, inside)) => {
            may_begin(kind, inside) && literal_len(inside) == Some(inside.len())
        }

        (Kind::Expr, Form::Word(_, word)) if matches!(&**word, "_" | "const") => true,
        (Kind::Expr | Kind::Expr2021, _) => match form {
            Form::Word(_, word) => is_segment(word) || EXPRESSION_KEYWORDS.contains(&&**word),
            Form::Punct(..) => is_among("! - * | || & && .. ... ..= < << :: #"),
            Form::Fragment(its, _) => {
                matches!(its, Kind::Block | Kind::Expr | Kind::Literal | Kind::Path)
            }
            Form::Lifetime(..) | Form::Literal(_) | Form::Group(..) => true,
        },

        (Kind::Ty, Form::Word(_, word)) => {
            is_segment(word)
                || matches!(&**word, "_" | "dyn" | "extern" | "fn" | "for" | "impl" | "unsafe")
        }
        (Kind::Ty, Form::Punct(..)) => is_among("! * & && ? < << ::"),
        (Kind::Ty, Form::Lifetime(..) | Form::Fragment(Kind::Ty | Kind::Path, _)) => true,
        (Kind::Ty | Kind::Pat | Kind::PatParam, Form::Group(its, _)) => *its != Delimiter::Brace,

        (Kind::Pat | Kind::PatParam, Form::Word(..) | Form::Literal(_)) => true,
        (Kind::Pat | Kind::PatParam, Form::Punct(..)) => {
            is_among("& && - .. ... ..= :: < <<") || (kind == Kind::Pat && is_among("|"))
        }
        (Kind::Path | Kind::Meta, Form::Word(..)) => true,
        (Kind::Path | Kind::Meta, Form::Punct(..)) => is_among("::"),
        (Kind::Pat | Kind::PatParam | Kind::Path | Kind::Meta, Form::Fragment(its, _)) => {
            !matches!(its, Kind::Block | Kind::Item | Kind::Vis)
        }

        (Kind::Vis, Form::Word(..) | Form::Fragment(..)) => true,
        (Kind::Vis, _) => is_among(",") || may_begin(Kind::Ty, tokens),
        _ => false,
    }
}

/// How many tokens the fragment has, given that it may begin here. `None` if it does not parse.
pub fn len(kind: Kind, tokens: &[Token]) -> Option<usize> {
    match (kind, &tokens.first()?.form) {
        (Kind::Tt, _) => Some(operator(tokens).len().max(1)),
        (Kind::Ident | Kind::Lifetime | Kind::Block, _) => Some(1),
        (Kind::Literal, _) => literal_len(tokens),
        (Kind::Stmt | Kind::Item | Kind::Vis | Kind::Meta, Form::Fragment(its, _))
            if *its == kind =>
        {
            Some(1)
        }
        (Kind::Vis, Form::Word(_, word)) if &**word == "pub" => {
            Some(1 + usize::from(tokens.get(1).is_some_and(is_restriction)))
        }
        (Kind::Vis, _) => Some(0),
        (Kind::Expr, first) if is_operand(first) && tokens.get(1).is_none_or(|it| it.is(',')) => {
            Some(1)
        }
        _ => parsed_len(kind, tokens),
    }
}

fn is_operand(form: &Form) -> bool {
    match form {
        Form::Word(_, word) => !is_keyword(word),
        Form::Literal(_) | Form::Group(..) | Form::Fragment(..) => true,
        Form::Lifetime(..) | Form::Punct(..) => false,
    }
}

fn literal_len(tokens: &[Token]) -> Option<usize> {
    let sign = usize::from(tokens.first()?.is('-'));
    let digits = &tokens[sign..];
    (may_begin(Kind::Literal, digits) && !digits[0].is('-')).then_some(sign + 1)
}

/// What follows `pub` in `pub(crate)`.
fn is_restriction(token: &Token) -> bool {
    match token.group(Delimiter::Parenthesis).map(|inside| &inside[..]) {
        Some([only]) => matches!(only.word(), Some("crate" | "self" | "super")),
        Some([first, ..]) => first.word() == Some("in"),
        _ => false,
    }
}

/// Parses up to the first place where it might end, and further only if it must. So a long list
/// takes no more time than its elements.
fn parsed_len(kind: Kind, tokens: &[Token]) -> Option<usize> {
    let may_end = |at: usize| {
        let (token, is_block) = (&tokens[at], tokens[at].group(Delimiter::Brace).is_some());
        let is_arrow = token.is('>') && at > 0 && operator(&tokens[at - 1..]) == "=>";
        token.is(',') || token.is(';') || is_arrow || (is_block && kind == Kind::Item)
    };
    let mut pieces = 1;
    loop {
        let last = (0..tokens.len()).filter(|&at| may_end(at)).nth(pieces - 1);
        let found = parse_start(kind, last.map_or(tokens, |last| &tokens[..=last]));
        if found.is_some() || last.is_none() {
            return found;
        }
        pieces *= 2;
    }
}

fn parse_start(kind: Kind, tokens: &[Token]) -> Option<usize> {
    let (mut trees, mut ends) = (Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        trees.extend(stand_in(token, at > 0 && tokens[at - 1].word() == Some("pub")));
        ends.push(trees.len());
    }
    let (count, outline) = (trees.len(), TokenStream::from_iter(trees));
    nesting::check(&outline).ok()?;
    let left_over = |input: ParseStream| {
        skip(kind, input)?;
        Ok(input.parse::<TokenStream>()?.into_iter().count())
    };
    let used = count - left_over.parse2(outline).ok()?;
    Some(ends.iter().position(|&end| end == used)? + 1)
}

/// What parses as the token does. Nothing between brackets bears on where a fragment ends.
fn stand_in(token: &Token, follows_pub: bool) -> TokenStream {
    match &token.form {
        Form::Word(word, _) => word.to_token_stream(),
        Form::Lifetime(..) => quote!('a),
        Form::Literal(literal) => literal.to_token_stream(),
        Form::Punct(punctuation, spacing) => Punct::new(*punctuation, *spacing).to_token_stream(),
        Form::Group(..) if follows_pub && is_restriction(token) => quote!((crate)),
        Form::Group(Delimiter::Bracket, _) => quote!([x]),
        Form::Group(Delimiter::Brace, _) | Form::Fragment(Kind::Block, _) => quote!({}),
        Form::Group(..) => quote!(()),
        Form::Fragment(Kind::Expr | Kind::Literal, _) => {
            Literal::u8_unsuffixed(0).to_token_stream()
        }
        Form::Fragment(Kind::Item, _) => quote!(
            mod x {}
        ),
        Form::Fragment(Kind::Vis, _) => quote!(pub(crate)),
        Form::Fragment(..) => quote!(x),
    }
}

fn skip(kind: Kind, input: ParseStream) -> syn::Result<()> {
    match kind {
        Kind::Item => input.parse::<syn::Item>().map(drop),
        Kind::Meta => input.parse::<syn::Meta>().map(drop),
        Kind::Pat => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        Kind::PatParam => syn::Pat::parse_single(input).map(drop),
        // As a bound, a path may end in `(A) -> B`.
        Kind::Path => input.parse::<syn::TraitBound>().map(drop),
        Kind::Stmt => skip_statement(input),
        Kind::Ty => input.parse::<syn::Type>().map(drop),
        _ => input.parse::<syn::Expr>().map(drop),
    }
}

/// Only an item takes its semicolon with it.
fn skip_statement(input: ParseStream) -> syn::Result<()> {
    if input.fork().parse().is_ok_and(|item| !matches!(item, syn::Item::Macro(_))) {
        return skip(Kind::Item, input);
    }
    input.call(syn::Attribute::parse_outer)?;
    if input.parse::<Option<syn::Token![let]>>()?.is_none() {
        return syn::Expr::parse_with_earlier_boundary_rule(input).map(drop);
    }
    skip(Kind::PatParam, input)?;
    if input.parse::<Option<syn::Token![:]>>()?.is_some() {
        skip(Kind::Ty, input)?;
    }
    if input.parse::<Option<syn::Token![=]>>()?.is_some() {
        skip(Kind::Expr, input)?;
    }
    if input.parse::<Option<syn::Token![else]>>()?.is_some() {
        input.parse::<syn::Block>()?;
    }
    Ok(())
}

/// The token that stands for a match in the macro's output.
pub fn seal(kind: Kind, tokens: &[Token], span: proc_macro2::Span) -> Vec<Token> {
    let mut tokens = tokens.to_vec();
    // A type may end in the middle of `>>`.
    if let Some(Token { form: Form::Punct(_, spacing), .. }) = tokens.last_mut() {
        *spacing = Spacing::Alone;
    }
    let kind = match kind {
        Kind::Tt | Kind::Ident | Kind::Lifetime => return tokens,
        Kind::Expr2021 => Kind::Expr,
        Kind::PatParam => Kind::Pat,
        other => other,
    };
    let inside = match &tokens[..] {
        [Token { form: Form::Fragment(its, inside), .. }] if *its == kind => inside.clone(),
        _ => tokens.into(),
    };
    vec![Token { form: Form::Fragment(kind, inside), span, mark: 0 }]
}
