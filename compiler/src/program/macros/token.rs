//! Tokens as `macro_rules!` sees them: with whole operators, sealed fragments and hygiene.
//!
//! A mark of punctuation is joint exactly if the next one belongs to the same operator.

use proc_macro2::{Delimiter, Ident, Literal, Spacing, Span, TokenStream, TokenTree};
use std::rc::Rc;

/// Numbers the chain of expansions that a token has come through. The user's own have 0.
pub type Mark = usize;

const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "...", "..=", "::", "->", "=>", "<-", "==", "!=", "<=", ">=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..",
];

#[derive(Clone)]
pub struct Token {
    pub form: Form,
    pub span: Span,
    pub mark: Mark,
}

#[derive(Clone)]
pub enum Form {
    /// With its text, which costs a call into rustc each time that it is asked for.
    Word(Ident, Rc<str>),
    Lifetime(Ident, Rc<str>),
    Literal(Literal),
    Punct(char, Spacing),
    Group(Delimiter, Rc<[Token]>),
    /// What a variable has matched. Other macros can take it only as a whole.
    Fragment(Kind, Rc<[Token]>),
}

/// What follows the colon in `$x:expr`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Block,
    Expr,
    Expr2021,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "block" => Self::Block,
            "expr" => Self::Expr,
            "expr_2021" => Self::Expr2021,
            "ident" => Self::Ident,
            "item" => Self::Item,
            "lifetime" => Self::Lifetime,
            "literal" => Self::Literal,
            "meta" => Self::Meta,
            "pat" => Self::Pat,
            "pat_param" => Self::PatParam,
            "path" => Self::Path,
            "stmt" => Self::Stmt,
            "tt" => Self::Tt,
            "ty" => Self::Ty,
            "vis" => Self::Vis,
            _ => return None,
        })
    }
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        if let Form::Word(_, text) = &self.form { Some(text) } else { None }
    }

    pub fn is(&self, punctuation: char) -> bool {
        matches!(self.form, Form::Punct(it, _) if it == punctuation)
    }

    pub fn group(&self, delimiter: Delimiter) -> Option<&Rc<[Self]>> {
        match &self.form {
            Form::Group(its, inside) if *its == delimiter => Some(inside),
            _ => None,
        }
    }

    /// How many tokens it is, with all that it holds.
    pub fn size(&self) -> usize {
        match &self.form {
            Form::Group(_, inside) | Form::Fragment(_, inside) => {
                1 + inside.iter().map(Self::size).sum::<usize>()
            }
            _ => 1,
        }
    }

    /// Whether a pattern that has this token takes `other`. Hygiene plays no part.
    pub fn takes(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Word(_, a), Form::Word(_, b)) | (Form::Lifetime(_, a), Form::Lifetime(_, b)) => {
                a == b
            }
            (Form::Literal(a), Form::Literal(b)) => a.to_string() == b.to_string(),
            (Form::Punct(a, a_spacing), Form::Punct(b, b_spacing)) => {
                a == b && a_spacing == b_spacing
            }
            _ => false,
        }
    }
}

pub fn read(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    append(stream, &mut tokens);
    let mut at = 0;
    while at < tokens.len() {
        let marks = operator(&tokens[at..]);
        let len = OPERATORS.iter().find(|it| marks.starts_with(*it)).map_or(1, |it| it.len());
        at += len;
        if let Form::Punct(_, spacing) = &mut tokens[at - 1].form {
            *spacing = Spacing::Alone;
        }
    }
    tokens
}

fn append(stream: TokenStream, tokens: &mut Vec<Token>) {
    for tree in stream {
        let span = tree.span();
        let form = match tree {
            // rustc too looks through one of these, once it has passed through an attribute.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                append(group.stream(), tokens);
                continue;
            }
            TokenTree::Group(group) => Form::Group(group.delimiter(), read(group.stream()).into()),
            TokenTree::Ident(word) => {
                let text = word.to_string().into();
                match tokens.pop_if(|last| last.is('\'')) {
                    Some(_) => Form::Lifetime(word, text),
                    None => Form::Word(word, text),
                }
            }
            TokenTree::Punct(it) => Form::Punct(it.as_char(), it.spacing()),
            TokenTree::Literal(it) => Form::Literal(it),
        };
        tokens.push(Token { form, span, mark: 0 });
    }
}

/// The operator that the tokens start with, which is empty if there is none.
pub fn operator(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens.iter().take(3) {
        let Form::Punct(punctuation, spacing) = token.form else { break };
        text.push(punctuation);
        if spacing == Spacing::Alone {
            break;
        }
    }
    text
}

pub fn is_keyword(word: &str) -> bool {
    const KEYWORDS: [&str; 53] = [
        "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const",
        "continue", "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for",
        "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut",
        "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait",
        "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while",
        "yield",
    ];
    KEYWORDS.contains(&word)
}

/// Whether the word can be a segment of a path.
pub fn is_segment(word: &str) -> bool {
    !is_keyword(word) || matches!(word, "self" | "Self" | "super" | "crate")
}
