//! Lets users name what they recorded.

use super::{Culprit, Graph};
use crate::builtins::texture::TexelFormat;
use crate::error::{Origin, Problem};
use crate::recording::{Length, Node, NodeRef, Readback, Recording, Slot, TextureSlot};
use std::sync::Arc;

impl Graph {
    /// Names a slot, a length, a node or a read in errors, printed plans, profiles and graphics
    /// debuggers, and hands it back. A slice names the whole slot that it was cut from.
    #[track_caller]
    pub fn label<H: Handle>(&self, handle: H, label: impl AsRef<str>) -> H {
        let label = Some(label.as_ref().into());
        let state = &mut *self.state.borrow_mut();
        match handle.origin(sealed::Origins(Arc::make_mut(&mut state.recording))).0 {
            Some(origin) => origin.label = label,
            None => {
                let call = Origin { label, ..Origin::here("label") };
                state.failure.get_or_insert((
                    Problem::ForeignHandle { param: "handle" },
                    Culprit::Call(call),
                ));
            }
        }
        handle
    }
}

/// What [`Graph::label`] can name: a [`Slot`], a [`TextureSlot`], a [`Length`], a [`Node`] or a
/// [`Readback`].
pub trait Handle: Copy + sealed::Sealed {}

impl<T> Handle for Slot<T> {}
impl<F: TexelFormat, D> Handle for TextureSlot<F, D> {}
impl Handle for Length {}
impl<K> Handle for Node<K> {}
impl<T> Handle for Readback<T> {}

mod sealed {
    use super::{
        Length, Node, NodeRef, Origin, Readback, Recording, Slot, TexelFormat, TextureSlot,
    };

    pub struct Origins<'a>(pub(super) &'a mut Recording);

    /// `None` for another graph's handle.
    pub struct Found<'a>(pub(super) Option<&'a mut Origin>);

    pub trait Sealed {
        fn origin(self, origins: Origins<'_>) -> Found<'_>;
    }

    impl<T> Sealed for Slot<T> {
        fn origin(self, Origins(recording): Origins<'_>) -> Found<'_> {
            let slot = self.erased();
            Found((slot.graph == recording.id).then(|| &mut recording.roots[slot.root].origin))
        }
    }

    impl<F: TexelFormat, D> Sealed for TextureSlot<F, D> {
        fn origin(self, origins: Origins<'_>) -> Found<'_> {
            self.texels.origin(origins)
        }
    }

    impl Sealed for Length {
        fn origin(self, Origins(recording): Origins<'_>) -> Found<'_> {
            Found(match (self.size.follows.count, self.size.follows.length) {
                _ if self.graph != Some(recording.id) => None,
                (Some(count), _) => Some(&mut recording.roots[count.place.root].origin),
                (None, length) => length.map(|(index, _)| &mut recording.lengths[index].origin),
            })
        }
    }

    impl<K> Sealed for Node<K> {
        fn origin(self, origins: Origins<'_>) -> Found<'_> {
            of_node(self.inner, origins)
        }
    }

    impl<T> Sealed for Readback<T> {
        fn origin(self, origins: Origins<'_>) -> Found<'_> {
            of_node(self.inner, origins)
        }
    }

    fn of_node(node: NodeRef, Origins(recording): Origins<'_>) -> Found<'_> {
        Found((node.graph == recording.id).then(|| &mut recording.nodes[node.index].origin))
    }
}
