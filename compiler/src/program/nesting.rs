//! Bounds how deep a program nests, before it is parsed, so that no input overflows the stack.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// Every stage recurses over the syntax tree, unoptimised and on rustc's stack.
const MAX_BRACKETS: usize = 64;
/// A macro that is an operand of itself needs a pair of parentheses for each of rustc's 128 levels.
/// They cost the stack no more than the links of a chain, which they also count as.
const MAX_PARENTHESES_OF_MACROS: usize = 128;
/// The most operators, calls and `else`s that may lie on the way to any token.
const MAX_CHAIN: usize = 512;

/// Refuses tokens whose syntax tree could be too deep, without building it.
pub fn check(tokens: &TokenStream) -> syn::Result<()> {
    check_with(tokens, 0)
}

/// The same for all that a call of a macro has led to.
pub fn check_expansion(tokens: &TokenStream) -> syn::Result<()> {
    check_with(tokens, MAX_PARENTHESES_OF_MACROS)
}

/// `spare` pairs of parentheses do not count among the brackets.
fn check_with(tokens: &TokenStream, spare: usize) -> syn::Result<()> {
    let mut levels = vec![(tokens.clone().into_iter().peekable(), Chain::within(0), 0)];
    while let Some((tokens, chain, parentheses)) = levels.last_mut() {
        let parentheses = *parentheses;
        let Some(token) = tokens.next() else {
            levels.pop();
            continue;
        };
        let len = chain.extend(&token, tokens.peek());
        let message = if len > MAX_CHAIN {
            format!("this expression chains more than {MAX_CHAIN} operations; split it with `let`")
        } else if levels.len() - spare.min(parentheses) > MAX_BRACKETS + 1 {
            format!("this is nested more than {MAX_BRACKETS} brackets deep; split it up")
        } else {
            if let TokenTree::Group(group) = token {
                let within = parentheses + usize::from(group.delimiter() == Delimiter::Parenthesis);
                levels.push((group.stream().into_iter().peekable(), Chain::within(len), within));
            }
            continue;
        };
        return Err(syn::Error::new(token.span(), message));
    }
    Ok(())
}

/// An upper bound on how deep the tree is at a token, brackets aside.
struct Chain {
    outer: usize,
    len: usize,
    /// What `len` was at the last `if`. Its `else` hangs from there, and not from its condition.
    len_at_if: usize,
    /// Open generic argument lists, within which a comma ends nothing.
    angles: usize,
    after_type: bool,
    in_attribute: bool,
}

impl Chain {
    fn within(outer: usize) -> Self {
        Self { outer, len: 0, len_at_if: 0, angles: 0, after_type: false, in_attribute: false }
    }

    fn extend(&mut self, token: &TokenTree, next: Option<&TokenTree>) -> usize {
        let after_type = std::mem::take(&mut self.after_type);
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => *self = Self::within(self.outer),
                ',' => self.len = self.angles,
                '#' => self.in_attribute = true,
                '!' if self.in_attribute => {}
                '<' if after_type && punct.spacing() == Spacing::Alone => {
                    self.angles += 1;
                    self.len += 4;
                }
                '>' if self.angles > 0 => self.angles -= 1,
                ':' | '\'' => {}
                _ => self.len += 1,
            },
            TokenTree::Ident(word) => {
                let word = word.to_string();
                self.after_type =
                    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
                self.len +=
                    usize::from(matches!(&*word, "as" | "if" | "match" | "return" | "break"));
                if word == "if" {
                    self.len_at_if = self.len;
                }
            }
            TokenTree::Group(_) if std::mem::take(&mut self.in_attribute) => {}
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let goes_on = match next {
                    Some(TokenTree::Ident(word)) if word == "else" => {
                        self.len = self.len_at_if;
                        true
                    }
                    Some(TokenTree::Ident(word)) => word == "as",
                    Some(TokenTree::Punct(punct)) => !matches!(punct.as_char(), '#' | '\''),
                    _ => false,
                };
                if !goes_on {
                    let len = self.outer + self.len;
                    *self = Self::within(self.outer);
                    return len;
                }
            }
            TokenTree::Group(_) => self.len += 1,
            TokenTree::Literal(_) => {}
        }
        self.outer + self.len
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_accepted(source: &str) -> bool {
        check(&source.parse().unwrap()).is_ok()
    }

    #[test]
    fn long_but_flat_code_is_accepted() {
        for line in
            ["let x = a + b;", "if a < b { c += 1 }", "/// A line.\n", "a < b,", "fn f() {}"]
        {
            assert!(is_accepted(&line.repeat(5000)), "{line}");
        }
    }

    #[test]
    fn deep_code_is_refused() {
        for link in ["a + ", "!", "if a {} else ", ".f()", "Pair<u32, ", "|a| "] {
            assert!(!is_accepted(&link.repeat(600)), "{link}");
        }
        let nested = |depth| "(".repeat(depth) + "x" + &")".repeat(depth);
        assert!(is_accepted(&nested(MAX_BRACKETS)) && !is_accepted(&nested(MAX_BRACKETS + 1)));
    }
}
