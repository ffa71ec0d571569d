//! Expands `macro_rules!` in a marked item, as rustc does.
//!
//! A call that cannot be expanded stays, and is an error only once a kernel reaches it. So host code
//! in a `#[gpu] mod` is free to use any macro.

mod bodies;
mod fragment;
mod hygiene;
mod items;
mod lookup;
mod pattern;
mod print;
mod rules;
mod token;

use super::route::spelling;
use super::scopes::Outside;
use hygiene::{Definition, Hygiene};
use lookup::Lookup;
use print::Printer;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use rules::Call;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::parse::Parser;
use syn::visit::Visit;

/// Calls within calls: rustc's default.
const MAX_DEPTH: usize = 128;
/// The tokens that one call writes, with all the calls that it leads to.
const MAX_TOKENS: usize = 250_000;
/// The steps that matching them takes.
const MAX_STEPS: usize = 16 * MAX_TOKENS;

/// The macro that stands for a call which has failed. Its argument is the message.
pub const REFUSAL: &str = "__kernelgraph_refusal";

/// The macros of std that a kernel cannot use, and that nobody can mark.
pub const OTHERS_OF_STD: &str = "vec format format_args write writeln concat stringify line column \
                                 file module_path env option_env include include_str include_bytes \
                                 compile_error thread_local cfg_select";

/// Starts the message for a call that rustc most likely refuses too, and in better words.
pub const UNREADABLE: &str = "a kernel cannot expand";

/// Gives the rules of a macro from outside the item, if it is marked.
pub type Source<'a> = &'a mut dyn FnMut(&Outside) -> Option<TokenStream>;

pub struct Expansion {
    /// The item for kernels.
    pub expanded: syn::Item,
    /// The item for rustc. A call in a module is replaced if linking has to add to what it writes.
    pub kept: syn::Item,
}

/// `None` if the item calls no macro that is known.
pub fn expand(item: &syn::Item, source: Source) -> Option<Expansion> {
    let mut expander = Expander {
        lookup: Lookup::new(source),
        hygiene: Hygiene::default(),
        printer: Printer::default(),
        budget: Budget::default(),
        depth: 0,
        nesting: 0,
        pattern: None,
        constants: constants(item),
        failure: None,
        call_count: 0,
        failure_count: 0,
    };
    let mut expanded = item.clone();
    let kept = expander.root(&mut expanded);
    (expander.call_count > 0).then(|| Expansion { expanded, kept: kept.unwrap_or(item.clone()) })
}

fn constants(item: &syn::Item) -> HashSet<String> {
    struct Find(HashSet<String>);
    impl Visit<'_> for Find {
        fn visit_item_const(&mut self, constant: &syn::ItemConst) {
            self.0.insert(spelling(&constant.ident));
        }
    }
    let mut find = Find(HashSet::new());
    find.visit_item(item);
    find.0
}

struct Expander<'a> {
    lookup: Lookup<'a>,
    hygiene: Hygiene,
    printer: Printer,
    /// What the outermost call has used.
    budget: Budget,
    /// How many calls the walk is in, and how many expressions, types and patterns within them.
    depth: usize,
    nesting: usize,
    /// Where the bindings of the pattern that is being walked start, and whether it may fail.
    pattern: Option<(usize, bool)>,
    /// The names of those that the item declares, which bind nothing in a pattern.
    constants: HashSet<String>,
    /// What has ended the outermost call.
    failure: Option<Failure>,
    call_count: usize,
    failure_count: usize,
}

#[derive(Clone, Copy)]
enum Failure {
    TooDeep,
    TooLarge,
    TooNested,
    Edition,
    Unreadable,
}

impl Failure {
    fn message(self, name: &str) -> String {
        match self {
            Self::TooDeep => {
                format!("`{name}!` leads to macros more than {MAX_DEPTH} deep; use a repetition")
            }
            Self::TooLarge => {
                format!("`{name}!` writes more than {MAX_TOKENS} tokens; use a loop or a function")
            }
            Self::TooNested => format!(
                "`{name}!` writes more brackets within brackets, or operations in one chain, than a \
                 kernel can hold; use a repetition, or `let`"
            ),
            Self::Edition => format!(
                "the rule that `{name}!` takes here depends on its edition; put the rule for `_` \
                 or `const` first, or write `expr_2021`"
            ),
            Self::Unreadable => format!("{UNREADABLE} this `{name}!`; write it out"),
        }
    }
}

#[derive(Default)]
struct Budget {
    tokens: usize,
    steps: usize,
}

impl Budget {
    fn write(&mut self, tokens: usize) -> Result<(), Failure> {
        self.tokens += tokens;
        if self.tokens > MAX_TOKENS { Err(Failure::TooLarge) } else { Ok(()) }
    }

    fn step(&mut self) -> Result<(), Failure> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(Failure::TooLarge) } else { Ok(()) }
    }
}

impl Expander<'_> {
    /// Parses what the call expands to, and walks that. An outermost call that fails is turned into
    /// a [`REFUSAL`].
    fn call<T: Printable>(
        &mut self,
        call: &mut syn::Macro,
        parser: impl Parser<Output = T>,
        walk: impl FnOnce(&mut Self, &mut T),
    ) -> Option<T> {
        let Some(definition) = self.lookup.find(&call.path, &self.hygiene) else {
            self.foreign_call(call);
            return None;
        };
        let (name, bang) = (call.path.segments.last()?.ident.span(), call.bang_token.span);
        // The name may be an argument of the macro that has written this call.
        let span = if name.start().line == bang.start().line { name } else { bang };
        self.call_count += 1;
        if self.depth == 0 {
            self.budget = Budget::default();
        }
        self.depth += 1;
        let parsed = self.step(&definition, call, span).and_then(|tokens| {
            super::nesting::check(&tokens).map_err(|_| Failure::TooNested)?;
            parser.parse2(tokens).map_err(|_| Failure::Unreadable)
        });
        let mut output = parsed.map_err(|failure| self.failure = Some(failure)).ok();
        if let Some(output) = &mut output {
            walk(self, output);
        }
        self.depth -= 1;
        if self.depth > 0 {
            return output;
        }
        let is_too_nested = |it: &T| super::nesting::check_expansion(&it.tokens()).is_err();
        let failure = self.failure.take();
        let failure =
            failure.or_else(|| is_too_nested(output.as_ref()?).then_some(Failure::TooNested));
        let Some(failure) = failure else { return output };
        self.failure_count += 1;
        let message = failure.message(&definition.name);
        call.path = syn::Ident::new(REFUSAL, span).into();
        call.tokens = quote_spanned!(span=> #message);
        None
    }

    fn step(
        &mut self,
        definition: &Rc<Definition>,
        call: &syn::Macro,
        span: Span,
    ) -> Result<TokenStream, Failure> {
        if let Some(failure) = self.failure {
            return Err(failure);
        } else if self.depth > MAX_DEPTH {
            return Err(Failure::TooDeep);
        }
        let (input, mut marks) = (self.printer.arguments(call.tokens.clone()), HashMap::new());
        let mark =
            &mut |old| *marks.entry(old).or_insert_with(|| self.hygiene.new_mark(old, definition));
        let rules = definition.rules.as_ref().ok_or(Failure::Unreadable)?;
        let output = rules.expand(Call { input: &input, span, mark, budget: &mut self.budget })?;
        Ok(self.printer.marked(&output))
    }

    /// Forgets afterwards what `walk` binds and defines.
    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let position = self.hygiene.position();
        let result = walk(self);
        self.hygiene.forget_since(position);
        result
    }
}

/// What a call can expand to.
trait Printable {
    fn tokens(&self) -> TokenStream;
}

impl<T: ToTokens> Printable for Vec<T> {
    fn tokens(&self) -> TokenStream {
        self.iter().map(T::to_token_stream).collect()
    }
}

impl<T: ToTokens> Printable for Box<T> {
    fn tokens(&self) -> TokenStream {
        self.to_token_stream()
    }
}
