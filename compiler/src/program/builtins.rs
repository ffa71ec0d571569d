//! The real item behind each name that the front end takes for a built-in.
//!
//! A built-in that is missing here is not pinned, and an unmarked item could pass for it.

use super::Namespace;
use proc_macro2::TokenStream;
use quote::quote;

const NUMBERS: &str = "bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

const FLOAT_CONSTANTS: &str = "MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN RADIX DIGITS \
                               MANTISSA_DIGITS MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP";

/// The derives of std whose impls the front end writes for itself.
pub const DERIVES: [&str; 6] = ["Clone", "Default", "PartialEq", "PartialOrd", "Ord", "Hash"];

/// How a name is compared with the real thing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Type,
    /// A function or a variant.
    Value,
    /// A variant before braces, where Rust looks for it among types.
    Variant,
    /// One of `f32::consts`.
    Float,
    Trait,
    /// Host code has many aliases of this name, so only its variants are pinned.
    Alias,
}

/// The form, the module (`kg` is our crate), generic arguments that fit, and the names.
const TABLE: &[(Form, &str, &str, &str)] = &[
    (Form::Type, "core::primitive", "", NUMBERS),
    (Form::Type, "kg::prelude", "", "f16"),
    (Form::Type, "kg", "<u32>", "Atomic Packed"),
    (Form::Type, "kg", "<u32, 1>", "View"),
    (Form::Type, "kg::texture", "<kg::texture::R32Float>", "Texture Texel"),
    (Form::Type, "kg::texture", "", "Sampler D2 D2Array D3"),
    (
        Form::Type,
        "kg::texture",
        "",
        "R8Unorm Rg8Unorm Rgba8Unorm Rgba8UnormSrgb Bgra8Unorm Bgra8UnormSrgb Rgba8Snorm R16Float \
         Rg16Float Rgba16Float R32Float Rg32Float Rgba32Float R8Uint Rgba8Uint R16Uint Rgba16Uint \
         R32Uint Rg32Uint Rgba32Uint Rgba8Sint Rgba16Sint R32Sint Rg32Sint Rgba32Sint",
    ),
    (Form::Trait, "kg::texture", "", "TexelFormat TextureDimension"),
    (Form::Value, "kg::ops", "<u32>", "group_sum group_min group_max group_exclusive_sum"),
    (Form::Value, "kg::ops", "<u32, fn(u32, u32) -> u32>", "group_reduce"),
    (Form::Type, "kg::ops", "<f32, 8>", "LeftMatrix RightMatrix Accumulator"),
    (
        Form::Type,
        "kg::glam",
        "",
        "Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 BVec2 BVec3 BVec4 BVec3A BVec4A \
         Mat2 Mat3 Mat4",
    ),
    (Form::Type, "kg::glam", "", "Quat EulerRot Mat3A Affine2 Affine3 Affine3A DVec2 DVec3 DVec4"),
    (Form::Value, "kg::glam", "", "quat mat3a dvec2 dvec3 dvec4"),
    (Form::Trait, "kg::glam", "", "FloatExt"),
    (Form::Type, "kg", "", "bf16"),
    #[cfg(feature = "num-complex")]
    (Form::Type, "kg::num_complex", "<f32>", "Complex"),
    #[cfg(feature = "num-complex")]
    (Form::Type, "kg::num_complex", "", "Complex32 Complex64"),
    #[cfg(feature = "num-complex")]
    (Form::Value, "kg::num_complex", "<f32>", "c32 c64"),
    (Form::Type, "core::num", "<u32>", "NonZero"),
    (
        Form::Type,
        "core::num",
        "",
        "NonZeroU8 NonZeroU16 NonZeroU32 NonZeroU64 NonZeroU128 NonZeroUsize NonZeroI8 NonZeroI16 \
         NonZeroI32 NonZeroI64 NonZeroI128 NonZeroIsize",
    ),
    (Form::Type, "core::option", "<u32>", "Option"),
    (Form::Type, "core::cmp", "", "Ordering"),
    (Form::Type, "core::cmp", "<u32>", "Reverse"),
    (Form::Type, "core::num", "<u32>", "Wrapping Saturating"),
    (Form::Type, "core::marker", "<u32>", "PhantomData"),
    (Form::Type, "core::ops", "<u32>", "Range RangeInclusive RangeFrom RangeTo RangeToInclusive"),
    (Form::Type, "core::ops", "", "RangeFull"),
    (Form::Type, "core::ops", "<u32>", "Bound ControlFlow"),
    (Form::Alias, "core::result", "", "Result"),
    (
        Form::Value,
        "kg",
        "",
        "global_index local_index group_index global_id local_id group_id grid_size barrier",
    ),
    (
        Form::Value,
        "kg::ops",
        "",
        "group_size subgroup_size subgroup_lane subgroup_index subgroup_count subgroup_all \
         subgroup_any subgroup_ballot dot4_u8 dot4_i8",
    ),
    (
        Form::Value,
        "kg::ops",
        "<u32>",
        "subgroup_sum subgroup_product subgroup_min subgroup_max subgroup_inclusive_sum \
         subgroup_exclusive_sum subgroup_inclusive_product subgroup_exclusive_product \
         subgroup_and subgroup_or subgroup_xor subgroup_first subgroup_shuffle \
         subgroup_shuffle_up subgroup_shuffle_down subgroup_shuffle_xor uniform_load",
    ),
    (
        Form::Value,
        "kg::glam",
        "",
        "vec2 vec3 vec3a vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4",
    ),
    (
        Form::Value,
        "kg::__private",
        "",
        "optional_subgroup_size optional_subgroup_ballot optional_subgroup_shuffle",
    ),
    (Form::Value, "kg::ops", "<u32>", "detach"),
    (
        Form::Value,
        "kg::__private",
        "<u32, u32, fn(u32) -> u32, fn(u32, u32) -> u32>",
        "with_derivative",
    ),
    (Form::Value, "kg::ops::fast", "", "div sqrt rsqrt exp exp2 ln log2 powf sin cos"),
    (Form::Value, "core::option::Option", "<u32>", "Some None"),
    (Form::Value, "core::result::Result", "<u32, u32>", "Ok Err"),
    (Form::Value, "core::cmp::Ordering", "", "Less Equal Greater"),
    (Form::Variant, "core::option::Option", "<u32>", "Some None"),
    (Form::Variant, "core::result::Result", "<u32, u32>", "Ok Err"),
    (Form::Variant, "core::cmp::Ordering", "", "Less Equal Greater"),
    (Form::Value, "core::ops", "", "RangeFull"),
    (Form::Value, "core::cmp", "<u32>", "min max"),
    (Form::Value, "core::mem", "<u32>", "swap replace take size_of align_of drop"),
    (Form::Value, "core::array", "<u32, 1, fn(usize) -> u32>", "from_fn"),
    (Form::Value, "core::iter", "<[u32; 1], [u32; 1]>", "zip"),
    (Form::Value, "core::iter", "<u32>", "once repeat"),
    (Form::Value, "core::cmp", "<u32>", "Reverse"),
    (Form::Value, "core::num", "<u32>", "Wrapping Saturating"),
    (Form::Value, "core::marker", "<u32>", "PhantomData"),
    (Form::Value, "core::iter", "<u32, fn(&u32) -> ::core::option::Option<u32>>", "successors"),
    (Form::Value, "kg::bytemuck", "<u32, u32>", "cast"),
    (Form::Trait, "core::iter", "", "Sum Product"),
    (Form::Trait, "core::ops", "", "Deref DerefMut RangeBounds"),
    (Form::Trait, "core::convert", "", "TryFrom TryInto AsRef AsMut"),
    (Form::Trait, "core::borrow", "", "Borrow BorrowMut"),
    (Form::Trait, "core::hash", "", "Hash Hasher BuildHasher"),
    (Form::Trait, "core::iter", "", "FromIterator Extend"),
    (
        Form::Float,
        "core::f32::consts",
        "",
        "PI TAU E SQRT_2 FRAC_1_SQRT_2 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 \
         FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2",
    ),
    (
        Form::Trait,
        "core::ops",
        "",
        "Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr AddAssign SubAssign MulAssign \
         DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign Index \
         IndexMut Drop Fn FnMut FnOnce",
    ),
    (
        Form::Trait,
        "core::prelude::v1",
        "",
        "PartialEq Eq PartialOrd Ord Clone Copy Default From Into Iterator IntoIterator",
    ),
];

/// The items of std whose names are too common to pin wherever they stand. A path means one only if
/// it has the module too. The rows are as above; after a `=` is the library's name, if that differs.
const BY_PATH: &[(Form, &str, &str, &str)] = &[
    (
        Form::Type,
        "core::slice",
        "<u32>",
        "Iter=SliceIter IterMut=SliceIterMut Chunks=SliceParts ChunksExact=SliceParts \
         Windows=SliceParts ChunksMut=SlicePartsMut ChunksExactMut=SlicePartsMut",
    ),
    (Form::Type, "core::array", "<u32, 1>", "IntoIter=ArrayIntoIter"),
    (Form::Type, "core::array", "", "TryFromSliceError=ConversionError"),
    (Form::Type, "core::num", "", "TryFromIntError=ConversionError"),
    (
        Form::Type,
        "core::iter",
        "<::core::option::IntoIter<[u32; 1]>>",
        "Copied=Cloned Cloned Enumerate Flatten Fuse Peekable Rev Skip StepBy Take FromFn \
         RepeatWith Repeat",
    ),
    (Form::Type, "core::iter", "<u32, u32>", "Chain Filter Map SkipWhile Successors TakeWhile Zip"),
    (Form::Value, "core::iter", "<u32>", "empty=iter_empty repeat_n"),
    (Form::Value, "core::iter", "<u32, fn() -> u32>", "repeat_with"),
    (
        Form::Value,
        "core::iter",
        "<u32, fn() -> ::core::option::Option<u32>>",
        "from_fn=iter_from_fn",
    ),
    (Form::Value, "core::array", "<u32, 1>", "repeat=array_repeat"),
    (Form::Value, "core::cmp", "<u32, fn(&u32, &u32) -> ::core::cmp::Ordering>", "min_by max_by"),
    (Form::Value, "core::convert", "<u32>", "identity"),
    (Form::Value, "core::slice", "<u32>", "from_ref=slice_from_ref"),
];

/// Each item of [`BY_PATH`] that has this name, with the library's name for it.
fn known_by_path(name: &str) -> impl Iterator<Item = (Builtin, &'static str)> {
    let rows = BY_PATH.iter().filter(move |row| row.3.contains(name));
    rows.filter_map(move |&(form, module, arguments, names)| {
        let mut pairs = names.split(' ').map(|it| it.split_once('=').unwrap_or((it, it)));
        let (name, in_library) = pairs.find(|it| it.0 == name)?;
        Some((Builtin { form, module, arguments, name }, in_library))
    })
}

/// The library's name for `module::name`, if that is known only by its path.
pub fn by_path(module: &str, name: &str, namespace: Namespace) -> Option<&'static str> {
    known_by_path(name).find(|it| it.0.is_in(module, namespace)).map(|it| it.1)
}

pub fn is_known_by_path(module: &str, name: &str) -> bool {
    [Namespace::Type, Namespace::Value].into_iter().any(|it| by_path(module, name, it).is_some())
}

/// How a kernel can name the item of std that has this name, if it is known only by its path.
pub fn path_for(name: &str) -> Option<String> {
    known_by_path(name)
        .next()
        .map(|(it, _)| format!("{}::{name}", it.module.replace("core", "std")))
}

pub struct Builtin {
    pub form: Form,
    module: &'static str,
    arguments: &'static str,
    name: &'static str,
}

impl Builtin {
    pub fn named(name: &str, namespace: Namespace) -> Option<Self> {
        let is_type = namespace == Namespace::Type;
        let rows = TABLE.iter().filter(|row| matches!(row.0, Form::Value | Form::Float) != is_type);
        rows.filter(|row| row.3.contains(name)).find_map(|&(form, module, arguments, names)| {
            let name = names.split(' ').find(|&other| other == name)?;
            Some(Self { form, module, arguments, name })
        })
    }

    /// What the front end takes the path for.
    pub fn at(path: &str, namespace: Namespace) -> Option<Self> {
        let (module, name) = path.rsplit_once("::").unwrap_or(("", path));
        let by_path = known_by_path(name).map(|it| it.0).find(|it| it.is_in(module, namespace));
        by_path.or_else(|| Self::named(name, namespace))
    }

    fn is_in(&self, module: &str, namespace: Namespace) -> bool {
        self.module.strip_prefix("core::") == Some(module)
            && (self.form == Form::Type) == (namespace == Namespace::Type)
    }

    /// Whether it is one of `ops::fast`, whose names users also give to their own functions.
    pub fn is_approximation(&self) -> bool {
        self.module == "kg::ops::fast"
    }

    /// Whether it is a variant with no fields, which its type does not tell from other values.
    pub fn is_unit_variant(&self) -> bool {
        matches!(self.name, "None" | "Less" | "Equal" | "Greater")
    }

    /// Its path, given that of our crate.
    pub fn path(&self, root: &TokenStream) -> TokenStream {
        let (start, rest) = match self.module.strip_prefix("kg") {
            Some(rest) => (Some(root), rest.to_owned()),
            None => (None, format!("::{}", self.module)),
        };
        let rest = lex(&format!("{rest}::{}", self.name));
        quote!(#start #rest)
    }

    /// A turbofish, if it is generic. `root` is the path of our crate.
    pub fn arguments(&self, root: &TokenStream) -> Option<TokenStream> {
        if let Some(rest) = self.arguments.strip_prefix("<kg").map(lex) {
            return Some(quote!(::<#root #rest));
        }
        (!self.arguments.is_empty()).then(|| lex(&format!("::{}", self.arguments)))
    }
}

/// Whether `rest` leads from the primitive type to one of std's constants, as `MAX` or `consts::PI` do.
pub fn is_constant_of(primitive: &str, rest: &[String]) -> bool {
    let is_float = matches!(primitive, "f32" | "f64");
    match rest {
        [name] if is_float => FLOAT_CONSTANTS.split(' ').any(|it| it == name),
        [name] if primitive != "bool" => {
            is_number(primitive) && matches!(&**name, "MIN" | "MAX" | "BITS")
        }
        [module, name] if is_float && module == "consts" => {
            Builtin::named(name, Namespace::Value).is_some_and(|it| it.form == Form::Float)
        }
        _ => false,
    }
}

pub fn is_pinned(name: &str) -> bool {
    [Namespace::Type, Namespace::Value].into_iter().any(|it| Builtin::named(name, it).is_some())
}

fn lex(text: &str) -> TokenStream {
    text.parse().unwrap_or_default()
}

/// An integer, a float or `bool`.
pub fn is_number(name: &str) -> bool {
    NUMBERS.split(' ').any(|number| number == name)
}

/// Rust has a type of this name in every scope. Ours is not its unstable `f16`.
pub fn is_primitive(name: &str) -> bool {
    matches!(name, "f16" | "char" | "str") || is_number(name)
}
