//! Reads a format string and pairs each of its holes with an argument.

use super::Converter;
use crate::front::ast::*;

impl Converter<'_> {
    /// `args` are those of `format!`; none at all make an empty text.
    pub(super) fn format(&mut self, args: &[syn::Expr]) -> syn::Result<Format> {
        let mut format = Format { pieces: Vec::new(), args: Vec::new() };
        let Some((template, args)) = args.split_first() else { return Ok(format) };
        let template = string_literal(template)?;
        let error = |why: &str| syn::Error::new(template.span(), why);

        let mut names = Vec::new();
        for arg in args {
            let (name, value) = match arg {
                syn::Expr::Assign(it) => {
                    (Some(quote::ToTokens::to_token_stream(&it.left).to_string()), &*it.right)
                }
                _ => (None, arg),
            };
            names.push(name);
            format.args.push(self.expr(value));
        }

        let text = template.value();
        let (mut rest, mut positional) = (text.as_str(), 0..);
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = (&rest[at..=at], &rest[at + 1..]);
            if let Some(after) = after.strip_prefix(brace) {
                format.pieces.push(Piece::Text(rest[..=at].into()));
                rest = after;
                continue;
            }
            let (hole, after) = after
                .split_once('}')
                .ok_or_else(|| error("this format string has an unmatched brace"))?;
            let (name, spec) = hole.split_once(':').unwrap_or((hole, ""));
            if spec.ends_with('$')
                || spec.contains("$.")
                || spec.contains("$?")
                || spec.contains(".*")
            {
                return Err(error(
                    "a kernel's widths and precisions are fixed; write the number, as in `{:8.3}`",
                ));
            }
            let name = name.trim();
            let given = if name.is_empty() { positional.next() } else { name.parse().ok() };
            let index =
                match given.or_else(|| names.iter().position(|it| it.as_deref() == Some(name))) {
                    Some(index) if index < format.args.len() => index,
                    Some(_) => return Err(error("this format string lacks an argument")),
                    None => {
                        let mut ident: syn::Ident = syn::parse_str(name)
                            .or_else(|_| syn::parse_str(&format!("r#{name}")))?;
                        ident.set_span(template.span());
                        let captured = self.value_path(None, &ident.into());
                        format.args.push(self.make(self.span(template.span()), captured));
                        format.args.len() - 1
                    }
                };
            format.pieces.extend([
                Piece::Text(rest[..at].into()),
                Piece::Argument { index, spec: spec.into() },
            ]);
            rest = after;
        }
        format.pieces.push(Piece::Text(rest.into()));
        Ok(format)
    }
}

fn string_literal(expr: &syn::Expr) -> syn::Result<&syn::LitStr> {
    match expr {
        syn::Expr::Group(inner) => string_literal(&inner.expr),
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Ok(text),
        _ => Err(syn::Error::new_spanned(
            expr,
            "a kernel's format string is a plain literal; write it out",
        )),
    }
}
