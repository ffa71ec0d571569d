//! Writes the outlines of a type that has no exact spelling: its outermost forms, with gaps within.
//!
//! What rustc has there fits one of them, so what none of them has, it lacks too.

use super::spelling::{ADAPTERS, Speller, builtin_path, generic_list, tuple};
use crate::front::context::TWIN_MASKS;
use crate::front::ty::Ty;
use crate::program::claims::{ANY_LENGTH, ANY_TYPE, ROOT, TypeText};

/// The library's types that stand for others of std's, each with those. A `?` is a gap.
const STAND_INS: [(&str, &str); 7] = [
    ("Cloned", "iter::Cloned<?> iter::Copied<?> str::Bytes<'_>"),
    ("ConversionError", "array::TryFromSliceError convert::Infallible num::TryFromIntError"),
    ("Copies", "iter::RepeatN<?>"),
    ("FilterMap", "iter::FilterMap<?,?>"),
    ("Flatten", "iter::FlatMap<?,?,?> iter::Flatten<?>"),
    ("Once", "iter::Empty<?> iter::Once<?> option::IntoIter<?> option::Iter<'_,?>"),
    ("WhileSome", "iter::MapWhile<?,?>"),
];

/// The generic built-ins whose parameters have no bounds.
const UNBOUNDED: &str = "Bound ControlFlow Option PhantomData Range RangeFrom RangeInclusive \
                         RangeTo RangeToInclusive Result Reverse Saturating Wrapping";

impl Speller<'_> {
    /// `None` if not even its outermost form can be written, as for a type that a body declares.
    pub fn outlines(&self, ty: &Ty) -> Option<Vec<TypeText>> {
        if let Some(text) = self.exactly(ty) {
            return Some(vec![text]);
        }
        Some(match ty {
            Ty::Ref(mutable, to) => {
                let borrow = if *mutable { "&mut " } else { "&" };
                self.outlines(to)?.iter().map(|to| format!("{borrow}{to}")).collect()
            }
            Ty::Tuple(parts) => vec![tuple(&self.parts(parts))],
            Ty::Array(element, len) => vec![format!("[{}; {}]", self.part(element), self.len(len))],
            Ty::Slice(element) => vec![format!("[{}]", self.part(element))],
            Ty::Adt(_, args) => self.builtin_outlines(self.cx.builtin_name(ty)?, args)?,
            _ => return None,
        })
    }

    fn builtin_outlines(&self, name: &str, args: &[Ty]) -> Option<Vec<TypeText>> {
        let of_core = |paths: &str| {
            paths.split(' ').map(|it| format!("::core::{}", it.replace('?', ANY_TYPE))).collect()
        };
        let of_slices = |names: &str, slice: &Ty| {
            let element = self.part(slice.inner().inner());
            names.split(' ').map(|it| format!("::core::slice::{it}<'_, {element}>")).collect()
        };
        Some(match (name, args) {
            ("Iter", [Ty::Array(element, len)]) => {
                vec![format!("::core::array::IntoIter<{}, {}>", self.part(element), self.len(len))]
            }
            ("Iter", [slice @ Ty::Ref(false, _)]) => of_slices("Iter", slice),
            ("Iter", [slice @ Ty::Ref(true, _)]) => of_slices("IterMut", slice),
            ("Iter", [source]) => self.outlines(source)?,
            ("Parts", [slice @ Ty::Ref(false, _)]) => {
                of_slices("Chunks ChunksExact Windows", slice)
            }
            ("Parts", [slice]) => of_slices("ChunksMut ChunksExactMut", slice),
            ("PartsFromEnd", [slice @ Ty::Ref(false, _)]) => {
                of_slices("RChunks RChunksExact", slice)
            }
            ("PartsFromEnd", [slice]) => of_slices("RChunksMut RChunksExactMut", slice),
            _ if TWIN_MASKS.contains(&name) => {
                ["", "A"].map(|it| format!("{ROOT}::glam::{name}{it}")).into()
            }
            _ if let Some((_, paths)) = STAND_INS.iter().find(|it| it.0 == name) => of_core(paths),
            _ if let Some((_, count)) = ADAPTERS.iter().find(|it| it.0 == name) => {
                vec![format!(
                    "::core::iter::{name}{}",
                    generic_list(&self.parts(args.get(..*count)?))
                )]
            }
            _ if UNBOUNDED.split(' ').any(|it| it == name) => {
                vec![builtin_path(name)? + &generic_list(&self.parts(args))]
            }
            _ => return None,
        })
    }

    fn exactly(&self, ty: &Ty) -> Option<TypeText> {
        self.has_used_stand_ins.set(false);
        self.ty(ty).filter(|_| !self.has_used_stand_ins.get())
    }

    fn part(&self, ty: &Ty) -> TypeText {
        self.exactly(ty).unwrap_or_else(|| ANY_TYPE.to_owned())
    }

    fn parts(&self, types: &[Ty]) -> Vec<TypeText> {
        types.iter().map(|ty| self.part(ty)).collect()
    }

    fn len(&self, len: &Ty) -> TypeText {
        self.ty(len).unwrap_or_else(|| ANY_LENGTH.to_owned())
    }
}
