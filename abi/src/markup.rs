//! The markup by which one text stands for all variants of a shader.
//!
//! `«Split 3?yes¦no»` is a [`Choice`], whose arms may hold further markup, and whose `¦no` is
//! optional. `«Stream 3»` is a [`Blank`]. [`SUFFIX`] ends each name that must differ between fused
//! stages. No identifier can hold these characters.

use std::fmt;

/// Short for [`Blank::Suffix`].
pub const SUFFIX: char = '§';

/// What [`Blank::Suffix`] is, ahead of the stage's number, in every stage but the first.
pub const STAGE_SUFFIX: &str = "_stage";

/// Defines an enum that is written in markup under the names of its variants. Those after the `;`
/// hold the number of a field of the binding struct.
macro_rules! spelt_by_name {
    (
        $(#[$doc:meta])*
        enum $name:ident {
            $($(#[$plain_doc:meta])* $plain:ident),*;
            $($(#[$field_doc:meta])* $of_field:ident(usize)),*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$plain_doc])* $plain,)*
            $($(#[$field_doc])* $of_field(usize),)*
        }

        impl $name {
            fn parse(text: &str) -> Option<Self> {
                match text.split_once(' ') {
                    None => match text {
                        $(stringify!($plain) => Some(Self::$plain),)*
                        _ => None,
                    },
                    $(Some((stringify!($of_field), field)) => field.parse().ok().map(Self::$of_field),)*
                    Some(_) => None,
                }
            }

            fn spell(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$plain => f.write_str(stringify!($plain)),)*
                    $(Self::$of_field(field) => write!(f, "{} {field}", stringify!($of_field)),)*
                }
            }
        }
    };
}

spelt_by_name! {
    /// A question that only the runtime can answer.
    enum Choice {
        /// A browser compiles the shader, in place of naga.
        Browser,
        /// The launch words are immediates, not a uniform buffer.
        Immediates,
        /// The dispatch is cut into calls, each of which runs one window of its threads.
        Windowed,
        /// The report buffer is bound.
        Reports,
        /// The driver may end a loop early without a word, so the shader looks for that.
        Watch,
        /// Each thread takes several `#[each]` elements.
        Batched,
        /// The workgroups are dispatched in the shape of the grid, and all in one call.
        Unfolded,
        /// No thread of the dispatch lies past the grid.
        Full,
        /// Each workgroup of the dispatch runs [`TURNS`](crate::launch::TURNS) of the grid's.
        TakesTurns,
        /// The driver is told to compute sums and products as they are written, so most fences are empty.
        Precise,
        /// Buffers can hold `atomic<f32>`.
        FloatAtomics,
        /// The device filters textures of `f32`.
        FiltersFloats,
        /// `fma` is known to round only once, which WGSL does not promise.
        Fuses,
        /// `pack2x16float` is known to round as Rust does, which WGSL does not promise either.
        RoundsHalves,
        /// The device has 64-bit integers of its own.
        Int64,
        /// The device has subgroup operations. Only a kernel that can do without them asks.
        Subgroups,
        /// Some slot is [joined](Choice::Joined).
        Joins,
        /// Some read-only slots share one binding, the bundle.
        Bundles,
        /// The thread's large locals lie in a buffer.
        Spilled,
        /// The shader's compiler refuses a barrier that depends on a `read_write` binding.
        DoubtsWritable,
        /// Two atomic parameters share some of their memory.
        AtomicsOverlap,
        /// Memory is an array of scalars if single lanes are stored or matrices lie in it.
        ScalarCells;

        /// The value is a multiple of [`ParamCode::Value::round`](crate::ParamCode::Value::round).
        Round(usize),
        /// The [premise](crate::premise) of this number holds. It is the one choice of no field.
        Holds(usize),
        /// The slot has a binding of its own.
        Bound(usize),
        /// Fused maps work out what is read from it, or take what is stored: see [`crate::hook`].
        Hooked(usize),
        /// It lies in the bundle instead, shifted and split.
        Bundled(usize),
        /// It is optional and empty, so a variable of one element stands in for its binding.
        Absent(usize),
        /// Its binding is `read_write`.
        Writable(usize),
        /// The slot starts somewhere inside its binding.
        Shifted(usize),
        /// Its binding is an array of scalars, not of vectors.
        Split(usize),
        /// Its binding is an array of 16-bit integers, so storing one needs no atomics.
        Shorts(usize),
        /// Lanes of a subgroup that store the bytes of one word have one of them store the word.
        Joined(usize),
        /// It declares the variable through which its elements pass.
        Owner(usize),
        /// It fills that variable from its buffer.
        Loaded(usize),
        /// It stores that variable in its buffer.
        Stored(usize)
    }
}

spelt_by_name! {
    /// Text that only the runtime knows.
    enum Blank {
        /// What keeps this stage's names apart from those of the other fused stages.
        Suffix,
        /// The number of this stage.
        Stage,
        /// The next index in the bind group.
        Binding;

        /// The variable through which an `#[each]` parameter's elements pass.
        Stream(usize)
    }
}

impl Choice {
    /// Starts the arm for yes.
    pub fn open(self) -> String {
        format!("«{}?", fmt::from_fn(|f| self.spell(f)))
    }

    /// Ends the arm for yes, and starts that for no.
    pub const OTHERWISE: &str = "¦";

    /// Ends the last arm.
    pub const CLOSE: &str = "»";

    /// Markup that is `text` if the answer is yes, and otherwise nothing.
    pub fn when(self, text: &str) -> String {
        self.open() + text + Self::CLOSE
    }

    /// Markup that is one of two texts.
    pub fn either(self, yes: &str, no: &str) -> String {
        self.open() + yes + Self::OTHERWISE + no + Self::CLOSE
    }
}

/// Writes its markup.
impl fmt::Display for Blank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "«{}»", fmt::from_fn(|f| self.spell(f)))
    }
}

/// What one kernel's markup comes to in one variant.
pub trait Answers {
    fn choose(&self, choice: Choice) -> bool;
    fn fill(&mut self, blank: Blank, out: &mut String);
}

/// Appends `template` to `out` with all its markup resolved.
///
/// # Panics
///
/// If the markup was not written by [`Choice`] and [`Blank`].
pub fn expand(mut template: &str, answers: &mut impl Answers, out: &mut String) {
    // How many choices are open, counting from the outermost whose current arm is not taken.
    let mut skipping = 0;
    while let Some((text, mark, rest)) = next_mark(template) {
        if skipping == 0 {
            out.push_str(text);
        }
        template = rest;
        match (mark, skipping) {
            ('«', 0) => {
                let end = rest.find(['?', '»']).expect("a choice or a blank has an end");
                let (name, rest) = rest.split_at(end);
                if let Some(arms) = rest.strip_prefix('?') {
                    let choice = Choice::parse(name).expect("only `Choice` writes choices");
                    skipping = usize::from(!answers.choose(choice));
                    template = arms;
                } else {
                    answers.fill(Blank::parse(name).expect("only `Blank` writes blanks"), out);
                    template = &rest[Choice::CLOSE.len()..];
                }
            }
            ('«', _) => skipping += 1,
            ('¦', 0) => skipping = 1,
            ('¦', 1) => skipping = 0,
            ('»', 1..) => skipping -= 1,
            (SUFFIX, 0) => answers.fill(Blank::Suffix, out),
            _ => {}
        }
    }
    out.push_str(template);
}

/// The text before the first mark, that mark, and the text after it.
///
/// It searches bytes, since decoding every character is slow in an unoptimised build. In UTF-8,
/// each mark is `0xc2` and then its own code.
fn next_mark(text: &str) -> Option<(&str, char, &str)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if bytes[at] == 0xc2
            && let mark @ ('«' | '¦' | '»' | SUFFIX) = char::from(bytes[at + 1])
        {
            return Some((&text[..at], mark, &text[at + 2..]));
        }
        at += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Only(&'static [Choice]);

    impl Answers for Only {
        fn choose(&self, choice: Choice) -> bool {
            self.0.contains(&choice)
        }

        fn fill(&mut self, blank: Blank, out: &mut String) {
            out.push_str(&format!("<{blank:?}>"));
        }
    }

    #[test]
    fn nested_choices_and_blanks_resolve() {
        let inner = Choice::Split(2).either("B", &Blank::Stream(7).to_string());
        let other = Blank::Stage.to_string() + &Choice::Watch.either("y", "n§");
        let text = format!("µ§ {}.", Choice::Batched.either(&format!("A{inner}"), &other));
        for (yes, expected) in [
            (&[Choice::Batched, Choice::Split(2)][..], "µ<Suffix> AB."),
            (&[Choice::Batched, Choice::Split(1)], "µ<Suffix> A<Stream(7)>."),
            (&[Choice::Split(2), Choice::Watch], "µ<Suffix> <Stage>y."),
            (&[], "µ<Suffix> <Stage>n<Suffix>."),
        ] {
            let mut out = String::new();
            expand(&text, &mut Only(yes), &mut out);
            assert_eq!(out, expected);
        }
    }
}
