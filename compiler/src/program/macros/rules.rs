//! A macro's rules, and one step of its expansion.
//!
//! What a rule adds stands at the call, which is where rustc's panics in it say that they are.

use super::pattern::{Capture, Pattern, Repetition};
use super::token::{Form, Mark, Token};
use super::{Budget, Failure};
use proc_macro2::Span;
use std::rc::Rc;

pub struct Rules(Vec<(Pattern, Rc<[Token]>)>);

/// One use of a macro.
pub struct Call<'a> {
    pub input: &'a [Token],
    pub span: Span,
    /// Gives the mark of a token of the macro's own, from the one that it had.
    pub mark: &'a mut dyn FnMut(Mark) -> Mark,
    pub budget: &'a mut Budget,
}

impl Rules {
    pub fn read(tokens: &[Token]) -> Option<Self> {
        let rule = |tokens: &[Token]| match tokens {
            [
                Token { form: Form::Group(_, left), .. },
                _,
                _,
                Token { form: Form::Group(_, right), .. },
            ] => Some((Pattern::read(left)?, right.clone())),
            _ => None,
        };
        let rules = tokens.split(|token| token.is(';')).filter(|tokens| !tokens.is_empty());
        rules.map(rule).collect::<Option<_>>().map(Self)
    }

    pub fn expand(&self, mut call: Call) -> Result<Vec<Token>, Failure> {
        let mut chosen = self.choose(&mut call, false)?;
        // The macro's edition is unknown, and tells whether `expr` takes `_` and `const {}`.
        if depends_on_edition(call.input) {
            chosen = match (chosen, self.choose(&mut call, true)?) {
                (Some((new, _)), Some((old, _))) if new != old => return Err(Failure::Edition),
                (new, old) => new.or(old),
            };
        }
        let (number, captures) = chosen.ok_or(Failure::Unreadable)?;
        let (pattern, template) = &self.0[number];
        let mut writer = Writer { names: &pattern.variables, captures, passes: Vec::new(), call };
        let mut output = Vec::new();
        writer.write(template, &mut output)?;
        Ok(output)
    }

    fn choose(
        &self,
        call: &mut Call,
        is_2021: bool,
    ) -> Result<Option<(usize, Vec<Capture>)>, Failure> {
        for (number, (pattern, _)) in self.0.iter().enumerate() {
            if let Some(captures) = pattern.apply(call.input, is_2021, call.budget)? {
                return Ok(Some((number, captures)));
            }
        }
        Ok(None)
    }
}

fn depends_on_edition(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| match &token.form {
        Form::Group(_, inside) => depends_on_edition(inside),
        _ => matches!(token.word(), Some("_" | "const")),
    })
}

struct Writer<'a, 'b> {
    names: &'a [Rc<str>],
    captures: Vec<Capture>,
    /// Which pass each repetition around this point is in, outermost first.
    passes: Vec<usize>,
    call: Call<'b>,
}

impl Writer<'_, '_> {
    /// What the variable that the tokens start with stands for in this pass.
    fn capture(&self, tokens: &[Token]) -> Option<&Capture> {
        let [dollar, name, ..] = tokens else { return None };
        let name = name.word().filter(|_| dollar.is('$'))?;
        let whole = &self.captures[self.names.iter().position(|it| **it == *name)?];
        self.passes.iter().try_fold(whole, |capture, &pass| match capture {
            Capture::Many(list) => list.get(pass),
            Capture::One(_) => Some(capture),
        })
    }

    fn pass_count(&self, body: &[Token]) -> Option<usize> {
        (0..body.len()).find_map(|at| match (&body[at].form, self.capture(&body[at..])) {
            (Form::Group(_, inside), _) => self.pass_count(inside),
            (_, Some(Capture::Many(list))) => Some(list.len()),
            _ => None,
        })
    }

    fn write(&mut self, mut template: &[Token], output: &mut Vec<Token>) -> Result<(), Failure> {
        while let [first, rest @ ..] = template {
            if let Some((repetition, rest)) = Repetition::split(template) {
                self.repeat(&repetition, output)?;
                template = rest;
            } else if let Some(capture) = self.capture(template) {
                let Capture::One(tokens) = capture else { return Err(Failure::Unreadable) };
                let size = tokens.iter().map(Token::size).sum();
                output.extend_from_slice(tokens);
                self.call.budget.write(size)?;
                template = &rest[1..];
            } else {
                // Another crate's `$crate` has come as one token. This is our own.
                if !(first.is('$') && rest.first().and_then(Token::word) == Some("crate")) {
                    output.push(self.own(first)?);
                }
                template = rest;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, repetition: &Repetition, output: &mut Vec<Token>) -> Result<(), Failure> {
        for pass in 0..self.pass_count(repetition.body).ok_or(Failure::Unreadable)? {
            self.call.budget.step()?;
            if pass > 0 {
                self.write(repetition.separator, output)?;
            }
            self.passes.push(pass);
            self.write(repetition.body, output)?;
            self.passes.pop();
        }
        Ok(())
    }

    fn own(&mut self, token: &Token) -> Result<Token, Failure> {
        self.call.budget.write(1)?;
        let form = match &token.form {
            Form::Group(delimiter, template) => {
                let mut inside = Vec::new();
                self.write(template, &mut inside)?;
                Form::Group(*delimiter, inside.into())
            }
            other => other.clone(),
        };
        let (span, mark) = (token.span.located_at(self.call.span), (self.call.mark)(token.mark));
        Ok(Token { form, span, mark })
    }
}
