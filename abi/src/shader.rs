//! A kernel's shader, in the pieces that the runtime joins.
//!
//! The compiler holds their text as `String`s, and generated code as literals.

/// A stretch of a module, in [markup](crate::markup). Every kernel has the same sequence of kinds.
#[derive(Clone, Copy, Debug)]
pub enum Section<Text = &'static str> {
    /// In a fused chain, the text of the stage that has the entry point stands for all.
    Once(Text),
    /// In a fused chain, every stage's text follows the last one's.
    EachStage(Text),
    /// The same, but it is statements. Those of a stage in a [hook](crate::hook) go there.
    Statements(Text),
}

impl<Text> Section<Text> {
    pub fn text(&self) -> &Text {
        let (Self::Once(text) | Self::EachStage(text) | Self::Statements(text)) = self;
        text
    }
}

/// How the shader reaches one field of the binding struct.
#[derive(Clone, Copy, Debug)]
pub enum ParamCode<Text = &'static str> {
    /// Launch words.
    Value {
        /// They are declared as an array of vectors: aligned, padded and never immediates.
        is_array: bool,
        /// Unless it is zero, the kernel has a faster body for values that are multiples of this.
        round: u32,
    },
    /// An override.
    Spec {
        /// Its name in WGSL.
        name: Text,
    },
    /// A storage binding.
    Buffer {
        /// The bytes of one element of the WGSL array, when the slot is aligned.
        unit: u64,
        /// Some store changes only a part of such an element.
        lane_stores: bool,
        /// Cooperative matrices are read from it or written to it.
        tiled: bool,
        /// It can lie in the bundle, where a device has too few bindings.
        can_bundle: bool,
        /// It needs no binding if its slot is empty.
        can_be_absent: bool,
        /// Maps can be fused into its loads or its stores, through a [hook](crate::hook).
        can_hook: bool,
        /// For an `#[each]` parameter whose elements pass through a variable, that variable.
        stream: Option<Text>,
        /// A store to a part of a word. That of an `#[each]` element is not made in a batch.
        narrow_store: Option<NarrowStore<Text>>,
    },
    Texture(crate::texture::TextureBindings),
}

impl<Text> ParamCode<Text> {
    pub fn narrow_store(&self) -> Option<&NarrowStore<Text>> {
        match self {
            Self::Buffer { narrow_store, .. } => narrow_store.as_ref(),
            Self::Value { .. } | Self::Spec { .. } | Self::Texture(_) => None,
        }
    }
}

/// The first store of a kernel that changes only a part of some word of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct NarrowStore<Text = &'static str> {
    pub file: Text,
    pub line: u32,
    /// The buffer's elements have no field of a single byte.
    pub is_of_halves: bool,
    /// It stores single bytes, and no thread touches the buffer after such a store.
    pub can_join: bool,
}
