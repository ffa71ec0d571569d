//! The form in which marked items travel from macro to macro.
//!
//! Entries form a graph. Only their heads are read on the way: a body stays an unopened group, with
//! the user's spans, until a kernel is compiled.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};

/// The most entries that one item may reach.
const MAX_ENTRIES: usize = 4096;

/// Ends the id of the entry that needs what a method call anywhere in a unit might.
pub const COMMON: &str = "_common";

/// What an entry stands for. Items are told apart by how a name can be pinned to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A function with no generic parameters.
    Function,
    /// A constant that is an integer or a float.
    Number,
    /// A constant that is a `bool`, or an integer by way of an alias.
    Whole,
    /// A constant of any other type. A module of its name holds its second name.
    Compound,
    /// A constant that is not yet known to be either.
    Constant,
    /// A struct, enum or alias with no parameters.
    Type,
    Trait,
    OtherItem,
    /// Stands for what it needs: the answer to a question, or a module's traits.
    Alias,
    /// A question that the kernel has yet to ask.
    Question,
    /// Needs a loose impl, and then its anchors.
    Header,
    /// Refers to a supplement, whose path is its body.
    Supplement,
}

impl Kind {
    const ALL: [Self; 12] = [
        Self::Function,
        Self::Number,
        Self::Whole,
        Self::Compound,
        Self::Constant,
        Self::Type,
        Self::Trait,
        Self::OtherItem,
        Self::Alias,
        Self::Question,
        Self::Header,
        Self::Supplement,
    ];

    /// An impl vouches for it, so it needs no second name.
    pub fn has_stamp(self) -> bool {
        matches!(self, Self::Number | Self::Whole | Self::Type)
    }

    pub fn is_item(self) -> bool {
        !matches!(self, Self::Alias | Self::Question | Self::Header | Self::Supplement)
    }
}

#[derive(Clone)]
pub struct Entry {
    /// An identifier that is unique across crates.
    pub id: String,
    pub kind: Kind,
    /// An id that no entry has is an unmarked name.
    pub needs: Vec<String>,
    /// An enum's.
    pub variants: Vec<String>,
    /// It stands in a module, where others can ask for it.
    pub is_exported: bool,
    /// It has the stamps that claims use.
    pub is_stamped: bool,
    /// What its review has chosen, as text.
    pub choices: String,
    pub body: Group,
}

impl Entry {
    pub fn new(id: String, kind: Kind, needs: Vec<String>, body: TokenStream) -> Self {
        Self {
            id,
            kind,
            needs,
            variants: Vec::new(),
            is_exported: false,
            is_stamped: false,
            choices: String::new(),
            body: Group::new(Delimiter::Brace, body),
        }
    }

    pub fn alias(id: String, needs: Vec<String>) -> Self {
        Self::new(id, Kind::Alias, needs, TokenStream::new())
    }

    pub fn is_enum(&self) -> bool {
        !self.variants.is_empty()
    }

    pub fn is_common(&self) -> bool {
        self.kind == Kind::Alias && self.id.ends_with(COMMON)
    }

    /// An item's id ends in its name.
    pub fn is_named(&self, name: &str) -> bool {
        self.id.strip_suffix(name).is_some_and(|start| start.ends_with('_'))
    }

    fn read(head: &TokenTree, body: TokenTree) -> Option<Self> {
        let head = head.to_string();
        let mut parts = head.trim_matches('"').split(';');
        let mut words = parts.next()?.split(' ');
        let id = words.next()?.to_owned();
        let kind = *Kind::ALL.get(words.next()?.parse::<usize>().ok()?)?;
        let (is_exported, is_stamped) = (words.next()? == "1", words.next()? == "1");
        let needs = words.map(str::to_owned).collect();
        let variants = parts.next()?.split_terminator(' ').map(str::to_owned).collect();
        let choices = parts.next()?.to_owned();
        let TokenTree::Group(body) = body else { return None };
        Some(Self { id, kind, needs, variants, is_exported, is_stamped, choices, body })
    }
}

impl ToTokens for Entry {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let [is_exported, is_stamped] = [self.is_exported, self.is_stamped].map(u8::from);
        let mut head = format!("{} {} {is_exported} {is_stamped}", self.id, self.kind as usize);
        for need in &self.needs {
            head.extend([" ", need]);
        }
        head.extend([";", &self.variants.join(" "), ";", &self.choices]);
        head.to_tokens(tokens);
        self.body.to_tokens(tokens);
    }
}

/// The first of the entries in `tokens`.
pub fn first_entry(tokens: TokenStream) -> Option<Entry> {
    let mut tokens = tokens.into_iter();
    Entry::read(&tokens.next()?, tokens.next()?)
}

/// Entries with distinct ids, in the order of their arrival.
#[derive(Default)]
pub struct Entries {
    list: Vec<Entry>,
    index: HashMap<String, usize>,
}

impl Entries {
    /// The entries of all the groups that are left in `tokens`.
    pub fn read_groups(mut tokens: impl Iterator<Item = TokenTree>) -> Self {
        let mut entries = Self::default();
        while let Ok(more) = next_group(&mut tokens) {
            entries.absorb(more);
        }
        entries
    }

    pub fn add_need(&mut self, id: &str, need: &str) {
        if let Some(entry) = self.index.get(id).map(|&at| &mut self.list[at])
            && !entry.needs.iter().any(|known| known == need)
        {
            entry.needs.push(need.to_owned());
        }
    }

    /// Makes each item of the unit need these.
    pub fn add_needs(&mut self, unit: &str, needs: &[String]) {
        for entry in self.list.iter_mut().filter(|it| it.kind.is_item() && it.id.starts_with(unit))
        {
            entry.needs.extend_from_slice(needs);
        }
    }

    /// Replaces the entry of the same id, if there is one.
    pub fn insert(&mut self, entry: Entry) {
        match self.index.get(&entry.id) {
            Some(&at) => self.list[at] = entry,
            None => {
                self.index.insert(entry.id.clone(), self.list.len());
                self.list.push(entry);
            }
        }
    }

    /// Adds the entries in `tokens` that are new.
    pub fn absorb(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter();
        while let Some(entry) = tokens.next().and_then(|head| Entry::read(&head, tokens.next()?)) {
            if !self.index.contains_key(&entry.id) {
                self.insert(entry);
            }
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.list.iter()
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.index.get(id).map(|&at| &self.list[at])
    }

    /// The marked item that a question has led to.
    pub fn answer(&self, question_id: &str) -> Option<&Entry> {
        self.get(self.get(question_id)?.needs.first()?)
    }

    /// The entry `id`, followed by everything that it needs.
    pub fn reach(&self, id: &str) -> syn::Result<Vec<&Entry>> {
        let reached = self.reach_from(self.get(id).into_iter().collect());
        if reached.len() > MAX_ENTRIES {
            let message = format!(
                "this reaches more than {MAX_ENTRIES} `#[gpu]` items and references to them; \
                 split the kernel, or the `#[gpu]` modules that it uses"
            );
            return Err(syn::Error::new(Span::call_site(), message));
        }
        Ok(reached)
    }

    /// The unit's entries, followed by everything that they need.
    pub fn reach_unit(&self, unit: &str) -> Vec<&Entry> {
        self.reach_from(self.iter().filter(|it| it.id.starts_with(unit)).collect())
    }

    fn reach_from<'a>(&'a self, mut reached: Vec<&'a Entry>) -> Vec<&'a Entry> {
        let mut seen: HashSet<_> = reached.iter().map(|entry| &entry.id).collect();
        let mut next = 0;
        while let Some(&entry) = reached.get(next) {
            let fresh = entry.needs.iter().filter(|need| seen.insert(need));
            reached.extend(fresh.filter_map(|need| self.get(need)));
            next += 1;
        }
        reached
    }
}

impl ToTokens for Entries {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.list.iter().for_each(|entry| entry.to_tokens(tokens));
    }
}

/// Defines a macro that carries `payload`.
///
/// `name! { [next] tokens }` becomes `next! { tokens { payload } }`, so that macros form a chain.
/// Called as `cfg_select!`, it takes the arm that the real one never would.
pub fn carrier_macro(name: &Ident, payload: impl ToTokens) -> TokenStream {
    quote! {
        macro_rules! #name {
            (all() => $unmarked:tt _ => { $($marked:tt)* }) => { $($marked)* };
            ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* { #payload } } };
        }
    }
}

/// Calls each of `macros` in turn, and the last one with `tokens` and the others' payloads.
pub fn chain(macros: &[TokenStream], tokens: impl ToTokens) -> TokenStream {
    let (first, rest) = (macros.first(), macros.iter().skip(1));
    quote!(#first! { #([#rest])* #tokens })
}

/// An identifier of ours, which lints take for generated code.
pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// The contents of the next token, which is a group in all that we send ourselves.
pub fn next_group(tokens: &mut impl Iterator<Item = TokenTree>) -> syn::Result<TokenStream> {
    match tokens.next() {
        Some(TokenTree::Group(group)) => Ok(group.stream()),
        _ => Err(syn::Error::new(Span::call_site(), "this macro is private to kernelgraph")),
    }
}
