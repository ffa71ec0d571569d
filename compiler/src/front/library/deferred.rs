//! The parts of the library that are parsed only when a kernel asks for them.
//!
//! Parsing is a large part of a small crate's build, and most kernels need none of these. So their
//! files are cut into items and methods by their lines, which must be laid out as rustfmt does. They
//! hold no modules, imports or derives. What a kernel is given never depends on an earlier kernel.

use crate::front::ast::{Def, DefId, Function, Impl};
use crate::front::syntax::{Converter, LibraryNames};
use crate::front::ty::Ty;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

macro_rules! declare_formats {
    ($($name:ident($count:literal $channel:ident): $texel:ty => $value:ty;)*) => {
        concat!(
            "pub trait TexelFormat {\n    type Texel;\n    type Value;\n}\n",
            $(
                "pub enum ", stringify!($name), " {}\n",
                "impl TexelFormat for ", stringify!($name), " {\n",
                "    type Texel = ", stringify!($texel), ";\n",
                "    type Value = ", stringify!($value), ";\n",
                "}\n",
            )*
        )
    };
}

const SOURCES: &[&str] = &[
    include_str!("source/elementary/tools.rs"),
    include_str!("source/elementary/exponentials.rs"),
    include_str!("source/elementary/logarithms.rs"),
    include_str!("source/elementary/angles.rs"),
    include_str!("source/vector_methods.rs"),
    include_str!("source/vector_integers.rs"),
    include_str!("source/vector_floats.rs"),
    include_str!("source/glam/affine.rs"),
    include_str!("source/glam/aligned_matrix.rs"),
    include_str!("source/glam/conversions.rs"),
    include_str!("source/glam/double.rs"),
    include_str!("source/glam/euler.rs"),
    include_str!("source/glam/float_ext.rs"),
    include_str!("source/glam/matrix_methods.rs"),
    include_str!("source/glam/quat.rs"),
    include_str!("source/glam/turns.rs"),
    include_str!("source/bfloat.rs"),
    include_str!("source/bound.rs"),
    include_str!("source/by_path.rs"),
    include_str!("source/chunks.rs"),
    include_str!("source/collecting.rs"),
    #[cfg(feature = "num-complex")]
    include_str!("source/complex.rs"),
    include_str!("source/control_flow.rs"),
    include_str!("source/fuse.rs"),
    include_str!("source/hash.rs"),
    include_str!("source/lending.rs"),
    include_str!("source/non_zero.rs"),
    include_str!("source/option_extras.rs"),
    include_str!("source/range_bounds.rs"),
    include_str!("source/saturating.rs"),
    include_str!("source/sequences.rs"),
    include_str!("source/slice_ends.rs"),
    include_str!("source/slopes.rs"),
    include_str!("source/strict.rs"),
    include_str!("source/text.rs"),
    include_str!("source/texture.rs"),
    kernelgraph_abi::with_texture_formats!(declare_formats),
    include_str!("source/wide.rs"),
    include_str!("source/wrapping_assign.rs"),
];

pub struct Deferred {
    /// The number of the first of `items`.
    first: u32,
    items: Vec<Lazy<Def>>,
    members: HashMap<&'static str, Vec<Member>>,
    /// By the name of the trait.
    impls: HashMap<&'static str, Vec<TraitImpl>>,
}

struct Lazy<T> {
    text: &'static str,
    parsed: OnceCell<T>,
}

enum Member {
    /// With the header of its `impl`.
    Inherent(&'static str, Lazy<Rc<Function>>),
    OfTrait(u32),
}

struct TraitImpl {
    /// The numbers of its file's items, if that declares a type. Then one of those types is its
    /// `Self`, or an argument of its trait.
    types: Option<Range<u32>>,
    block: Lazy<Rc<Impl>>,
}

impl Deferred {
    /// Adds the items to `names`, numbered on from `first`.
    pub fn index(first: u32, names: &mut LibraryNames) -> Self {
        let mut this =
            Self { first, items: Vec::new(), members: HashMap::new(), impls: HashMap::new() };
        SOURCES.iter().for_each(|source| this.add_file(source, names));
        this
    }

    fn next_number(&self) -> u32 {
        self.first + self.items.len() as u32
    }

    fn add_file(&mut self, source: &'static str, names: &mut LibraryNames) {
        let (first, mut has_types, mut impls) = (self.next_number(), false, Vec::new());
        for piece in pieces(source, "") {
            let (number, text) = (self.next_number(), piece.text);
            if piece.keyword != "impl" {
                names.insert(piece.name.into(), DefId::Library(number), piece.is_public);
                has_types |= matches!(piece.keyword, "struct" | "enum");
                self.items.push(Lazy::new(text));
                if piece.keyword == "trait" {
                    for member in pieces(text, "    ").iter().filter(|it| it.keyword != "type") {
                        self.members.entry(member.name).or_default().push(Member::OfTrait(number));
                    }
                }
            } else if let Some(implemented) = implemented_trait(text) {
                impls.push((implemented, text));
            } else if let Some((open, close)) = text.find("{\n").zip(text.rfind("\n}")) {
                for member in pieces(&text[open..close], "    ") {
                    let inherent = Member::Inherent(&text[..open], Lazy::new(member.text));
                    self.members.entry(member.name).or_default().push(inherent);
                }
            }
        }
        for (implemented, text) in impls {
            let types = has_types.then(|| first..self.next_number());
            let block = Lazy::new(text);
            self.impls.entry(implemented).or_default().push(TraitImpl { types, block });
        }
    }

    pub fn def(&self, number: u32, names: &LibraryNames) -> &Def {
        let item = &self.items[(number - self.first) as usize];
        item.parsed.get_or_init(|| convert(item.text, number, names).0)
    }

    pub fn members(&self, name: &str, names: &LibraryNames) -> Vec<Rc<Function>> {
        let function = |member: &Member| match member {
            Member::Inherent(header, member) => {
                let parse = || convert_impl(&format!("{header}{{ {}\n}}", member.text), names);
                Some(member.parsed.get_or_init(|| parse().members.remove(0)).clone())
            }
            Member::OfTrait(number) => {
                let Def::Trait(declared) = self.def(*number, names) else { return None };
                declared.members.iter().find(|it| *it.name == *name).cloned()
            }
        };
        self.members.get(name).into_iter().flatten().filter_map(function).collect()
    }

    /// The `impl`s of a trait whose file declares one of `args`.
    pub fn impls_about<'a>(
        &'a self,
        of: &str,
        args: &[Ty],
        names: &'a LibraryNames,
    ) -> impl Iterator<Item = &'a Rc<Impl>> {
        self.impls_of(of).iter().filter(|it| it.is_about(args)).map(|it| it.get(names))
    }

    /// The others that may fit. One about a deferred type can do so only if an argument `is_open`.
    pub fn other_impls<'a>(
        &'a self,
        of: &str,
        args: &[Ty],
        is_open: bool,
        names: &'a LibraryNames,
    ) -> impl Iterator<Item = &'a Rc<Impl>> {
        let may_fit = move |it: &&TraitImpl| it.types.is_none() || is_open && !it.is_about(args);
        self.impls_of(of).iter().filter(may_fit).map(|it| it.get(names))
    }

    fn impls_of(&self, of: &str) -> &[TraitImpl] {
        self.impls.get(of).map_or(&[], Vec::as_slice)
    }
}

impl<T> Lazy<T> {
    fn new(text: &'static str) -> Self {
        Self { text, parsed: OnceCell::new() }
    }
}

impl TraitImpl {
    fn is_about(&self, args: &[Ty]) -> bool {
        let Some(types) = &self.types else { return false };
        args.iter().any(|arg| matches!(arg, Ty::Adt(DefId::Library(it), _) if types.contains(it)))
    }

    fn get(&self, names: &LibraryNames) -> &Rc<Impl> {
        self.block.parsed.get_or_init(|| Rc::new(convert_impl(self.block.text, names)))
    }
}

fn convert(text: &str, number: u32, names: &LibraryNames) -> (Def, Vec<Impl>) {
    let item = syn::parse_str(text).unwrap_or_else(|error| panic!("{error}, in:\n{text}"));
    Converter::new(names, None).item(DefId::Library(number), &item)
}

fn convert_impl(text: &str, names: &LibraryNames) -> Impl {
    convert(text, 0, names).1.pop().unwrap_or_else(|| panic!("no known trait, in:\n{text}"))
}

/// An item or a member, with its attributes and whatever comments follow it.
struct Piece {
    is_public: bool,
    keyword: &'static str,
    name: &'static str,
    text: &'static str,
}

/// Cuts the text before each declaration that is indented by just `indent`.
fn pieces(source: &'static str, indent: &str) -> Vec<Piece> {
    let (mut pieces, mut starts) = (Vec::new(), Vec::new());
    let (mut at, mut attributes) = (0, None);
    for line in source.split_inclusive('\n') {
        let start = at;
        at += line.len();
        let Some(line) = line.strip_prefix(indent) else { continue };
        match line.as_bytes() {
            [b'#', ..] => _ = attributes.get_or_insert(start),
            [b'a'..=b'z', ..] if !line.starts_with("where") => {
                let private = line.strip_prefix("pub ");
                let mut words = private.unwrap_or(line).split([' ', '<', '(', ':']);
                let (keyword, name) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
                pieces.push(Piece { is_public: private.is_some(), keyword, name, text: "" });
                starts.push(attributes.take().unwrap_or(start));
            }
            _ => {}
        }
    }
    starts.push(source.len());
    for (piece, ends) in pieces.iter_mut().zip(starts.windows(2)) {
        piece.text = &source[ends[0]..ends[1]];
    }
    pieces
}

/// The `Mul` of `impl<T: Float> Mul<T> for ..`.
fn implemented_trait(block: &str) -> Option<&str> {
    let (before, _) = block.lines().next()?.split_once(" for ")?;
    let mut depth = 0;
    let (_, written) = before.split_once(|c| {
        // The `-` of an arrow makes up for its `>`.
        depth += i32::from(c == '<' || c == '-') - i32::from(c == '>');
        c == ' ' && depth == 0
    })?;
    written.split('<').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_give_the_pieces_that_a_parser_finds() {
        for source in SOURCES {
            let (items, pieces) = (syn::parse_file(source).unwrap().items, pieces(source, ""));
            assert_eq!(items.len(), pieces.len(), "in:\n{source}");
            for (item, Piece { text, .. }) in items.iter().zip(pieces) {
                let syn::Item::Impl(block) = item else { continue };
                let last = block.trait_.as_ref().and_then(|it| it.0.segments.last());
                let name = last.map(|segment| segment.ident.to_string());
                assert_eq!(implemented_trait(text), name.as_deref(), "in:\n{text}");
                assert_eq!(super::pieces(text, "    ").len(), block.items.len(), "in:\n{text}");
            }
        }
    }
}
