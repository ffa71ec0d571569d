//! What a marked item has to ask rustc about one name.

use super::entry::{Entries, Entry, Kind, first_entry, next_group};
use kernelgraph_compiler::program::Namespace;
use kernelgraph_compiler::program::builtins;
use kernelgraph_compiler::program::route::Route;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    /// Which marked item the path means, if any.
    Path(Namespace),
    /// That the name, in a pattern, is no constant.
    Binding,
    /// That the globs do not hide an item of this name, which linking has found by itself.
    Unshadowed(Namespace),
    /// That the globs bring no value of this name, which would hide a variable.
    NoValue,
    /// Whether a name that the item does not mention is a marked trait or enum in its scope.
    Hint,
    /// That the macro of this name is std's.
    Macro,
    /// The same for a derive.
    Derive,
    /// That the path can be imported.
    Exists,
    /// That the name, `std` or `core`, is that crate.
    Crate,
    /// That the path, such as `u32::MAX`, is the constant of the primitive type.
    Constant,
}

impl Topic {
    const ALL: [Self; 12] = [
        Self::Path(Namespace::Type),
        Self::Path(Namespace::Value),
        Self::Binding,
        Self::NoValue,
        Self::Hint,
        Self::Macro,
        Self::Derive,
        Self::Exists,
        Self::Crate,
        Self::Constant,
        Self::Unshadowed(Namespace::Type),
        Self::Unshadowed(Namespace::Value),
    ];
}

#[derive(Clone)]
pub struct Question {
    /// The id that its answer gets as an entry.
    pub id: String,
    pub topic: Topic,
    /// The glob imports of function bodies that are in force, outermost first.
    pub globs: Vec<Route>,
    pub route: Route,
}

impl Question {
    /// A chain of macros answers it; all others need only a pin.
    pub fn is_probed(&self) -> bool {
        matches!(self.topic, Topic::Path(_) | Topic::Hint)
            && (self.topic == Topic::Path(Namespace::Value)
                || !builtins::is_primitive(&self.route.text()))
    }

    /// Questions with equal keys are asked under the same imports.
    pub fn globs_key(&self) -> String {
        self.globs.iter().map(|glob| glob.text() + " ").collect()
    }

    /// Takes what a probe has answered, and gives the marked item, if it is one.
    pub fn record(&self, answer: TokenStream, entries: &mut Entries) -> Option<Entry> {
        // An alias answers for the impls in a function body.
        let is_wanted = |it: &Entry| {
            self.topic != Topic::Hint
                || matches!(it.kind, Kind::Trait | Kind::Alias)
                || it.is_enum()
        };
        let item = first_entry(answer.clone()).filter(is_wanted);
        if item.is_some() {
            entries.absorb(answer);
        }
        entries
            .insert(Entry::alias(self.id.clone(), item.iter().map(|it| it.id.clone()).collect()));
        item
    }

    pub fn read_all(tokens: TokenStream) -> syn::Result<Vec<Self>> {
        let mut tokens = tokens.into_iter().peekable();
        let mut questions = Vec::new();
        while let Some(TokenTree::Group(_)) = tokens.peek() {
            questions.push(Self::parse.parse2(next_group(&mut tokens)?)?);
        }
        Ok(questions)
    }
}

impl ToTokens for Question {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { id, topic, globs, route } = self;
        let topic = Topic::ALL.iter().position(|other| other == topic);
        tokens.extend(quote!((#id #topic #route #(, #globs)*)));
    }
}

impl Parse for Question {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let id = input.parse::<syn::LitStr>()?.value();
        let topic = input.parse::<syn::LitInt>()?.base10_parse::<usize>()?;
        let topic = *Topic::ALL.get(topic).ok_or_else(|| input.error("unknown topic"))?;
        let route = input.parse()?;
        let mut globs = Vec::new();
        while input.parse::<Option<syn::Token![,]>>()?.is_some() {
            globs.push(input.parse()?);
        }
        Ok(Self { id, topic, globs, route })
    }
}
