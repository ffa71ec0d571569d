//! Matches a call's tokens against the left side of one rule.
//!
//! rustc refuses a call that a rule could take in two ways, so the first way found is the only one.

use super::token::{Form, Kind, Token, operator};
use super::{Budget, Failure, fragment};
use proc_macro2::Delimiter;
use std::ops::Range;
use std::rc::Rc;

pub struct Pattern {
    steps: Vec<Step>,
    pub variables: Vec<Rc<str>>,
}

enum Step {
    Token(Token),
    Group(Delimiter, Vec<Step>),
    Fragment {
        kind: Kind,
        variable: usize,
        depth: usize,
    },
    /// A repetition of these variables starts.
    Open {
        variables: Range<usize>,
        depth: usize,
    },
    /// Goes on with the next step or, should that fail, with this one.
    Either(usize),
    Jump(usize),
}

#[derive(Clone)]
pub enum Capture {
    One(Vec<Token>),
    Many(Vec<Capture>),
}

/// `$( body ) separator operator`, on either side of a rule.
pub struct Repetition<'a> {
    pub body: &'a [Token],
    pub separator: &'a [Token],
    operator: &'a Token,
}

impl<'a> Repetition<'a> {
    /// The one that the tokens start with, and what follows it.
    pub fn split(tokens: &'a [Token]) -> Option<(Self, &'a [Token])> {
        let [dollar, group, rest @ ..] = tokens else { return None };
        let body = group.group(Delimiter::Parenthesis).filter(|_| dollar.is('$'))?;
        let first = operator(rest);
        let len = if matches!(&*first, "*" | "+" | "?") { 0 } else { first.len().max(1) };
        let (separator, rest) = rest.split_at_checked(len)?;
        let (operator, rest) = rest.split_first()?;
        Some((Self { body, separator, operator }, rest))
    }
}

impl Pattern {
    pub fn read(tokens: &[Token]) -> Option<Self> {
        let (mut steps, mut variables) = (Vec::new(), Vec::new());
        compile(tokens, 0, &mut steps, &mut variables)?;
        Some(Self { steps, variables })
    }

    /// What each variable takes, if the rule fits. With `is_2021`, `expr` is that edition's.
    pub fn apply(
        &self,
        input: &[Token],
        is_2021: bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Capture>>, Failure> {
        let mut search = Search { found: Vec::new(), is_2021, budget };
        if !search.run(&self.steps, input)? {
            return Ok(None);
        }
        let mut captures = vec![Capture::Many(Vec::new()); self.variables.len()];
        for (variable, depth, capture) in search.found {
            captures[variable].add(depth, capture);
        }
        Ok(Some(captures))
    }
}

impl Capture {
    fn add(&mut self, depth: usize, new: Self) {
        match (depth, self) {
            (0, this) => *this = new,
            (1, Self::Many(list)) => list.push(new),
            (_, Self::Many(list)) => {
                if let Some(last) = list.last_mut() {
                    last.add(depth - 1, new);
                }
            }
            (_, Self::One(_)) => {}
        }
    }
}

fn compile(
    mut tokens: &[Token],
    depth: usize,
    steps: &mut Vec<Step>,
    variables: &mut Vec<Rc<str>>,
) -> Option<()> {
    while let [first, after_first @ ..] = tokens {
        if let Some((repetition, rest)) = Repetition::split(tokens) {
            compile_repetition(&repetition, depth, steps, variables)?;
            tokens = rest;
        } else if let [name, colon, kind, rest @ ..] = after_first
            && first.is('$')
            && colon.is(':')
        {
            let kind = Kind::named(kind.word()?)?;
            steps.push(Step::Fragment { kind, variable: variables.len(), depth });
            variables.push(name.word()?.into());
            tokens = rest;
        } else if let Form::Group(delimiter, inside) = &first.form {
            let mut inner = Vec::new();
            compile(inside, depth, &mut inner, variables)?;
            steps.push(Step::Group(*delimiter, inner));
            tokens = after_first;
        } else {
            steps.push(Step::Token(first.clone()));
            tokens = after_first;
        }
    }
    Some(())
}

fn compile_repetition(
    Repetition { body, separator, operator }: &Repetition,
    depth: usize,
    steps: &mut Vec<Step>,
    variables: &mut Vec<Rc<str>>,
) -> Option<()> {
    // These two are filled in once the end is known.
    let (open, first_variable) = (steps.len(), variables.len());
    steps.extend([Step::Jump(open + 1), Step::Jump(open + 2)]);
    compile(body, depth + 1, steps, variables)?;
    if !operator.is('?') {
        steps.push(Step::Either(steps.len() + separator.len() + 2));
        steps.extend(separator.iter().cloned().map(Step::Token));
        steps.push(Step::Jump(open + 2));
    }
    steps[open] = Step::Open { variables: first_variable..variables.len(), depth };
    if !operator.is('+') {
        steps[open + 1] = Step::Either(steps.len());
    }
    Some(())
}

struct Search<'a> {
    /// Each variable's captures with their depth, in order.
    found: Vec<(usize, usize, Capture)>,
    is_2021: bool,
    budget: &'a mut Budget,
}

impl Search<'_> {
    fn run(&mut self, steps: &[Step], input: &[Token]) -> Result<bool, Failure> {
        let mut ways = vec![(0, input, self.found.len())];
        while let Some((mut next, mut rest, found)) = ways.pop() {
            self.found.truncate(found);
            while let Some(step) = steps.get(next) {
                self.budget.step()?;
                next += 1;
                match step {
                    Step::Either(other) => ways.push((*other, rest, self.found.len())),
                    Step::Jump(to) => next = *to,
                    _ if let Some(len) = self.take(step, rest)? => rest = &rest[len..],
                    _ => next = usize::MAX,
                }
            }
            if next == steps.len() && rest.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many tokens the step takes, if it fits.
    fn take(&mut self, step: &Step, input: &[Token]) -> Result<Option<usize>, Failure> {
        Ok(match (step, input.first()) {
            (Step::Open { variables, depth }, _) => {
                let empty = |variable| (variable, *depth, Capture::Many(Vec::new()));
                self.found.extend(variables.clone().map(empty));
                Some(0)
            }
            (Step::Token(wanted), Some(first)) => wanted.takes(first).then_some(1),
            (Step::Group(delimiter, steps), Some(first))
                if let Some(inside) = first.group(*delimiter) =>
            {
                self.run(steps, inside)?.then_some(1)
            }
            (&Step::Fragment { kind, variable, depth }, Some(first)) => {
                let kind = if kind == Kind::Expr && self.is_2021 { Kind::Expr2021 } else { kind };
                if !fragment::may_begin(kind, input) {
                    return Ok(None);
                }
                let len = fragment::len(kind, input).ok_or(Failure::Unreadable)?;
                let sealed = fragment::seal(kind, &input[..len], first.span);
                self.found.push((variable, depth, Capture::One(sealed)));
                Some(len)
            }
            _ => None,
        })
    }
}
