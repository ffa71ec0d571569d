//! Separately marked items, and the ways in which a name can lead to one.

use super::agrees;
use kernelgraph::prelude::*;

mod library {
    use kernelgraph::prelude::*;

    #[gpu]
    pub const BIAS: u32 = 11;

    #[gpu]
    pub fn triple(x: u32) -> u32 {
        x * 3
    }

    #[gpu]
    pub fn biased(x: u32) -> u32 {
        hidden(x) + BIAS
    }

    #[gpu]
    fn hidden(x: u32) -> u32 {
        x ^ 0x55
    }

    #[gpu]
    pub fn larger<T: PartialOrd>(a: T, b: T) -> T {
        if a > b { a } else { b }
    }

    #[gpu]
    #[derive(Clone, Copy)]
    pub enum Parity {
        Even,
        Odd(u32),
    }

    #[gpu]
    pub fn parity(x: u32) -> Parity {
        if x & 1 == 0 { Parity::Even } else { Parity::Odd(x / 2) }
    }

    pub mod again {
        pub use super::{BIAS as OFFSET, biased as shifted};
    }
}

#[gpu]
fn sibling(x: u32) -> u32 {
    x + 9
}

mod defined_later {
    super::agrees!(items_may_follow_their_users, |x| first(x));

    #[kernelgraph::gpu]
    fn first(x: Word) -> Word {
        Pair(x, SECOND).0 + second(Pair(1, x))
    }

    #[kernelgraph::gpu]
    fn second(pair: Pair) -> Word {
        pair.1 * SECOND
    }

    #[kernelgraph::gpu]
    const SECOND: Word = 2;

    #[kernelgraph::gpu]
    struct Pair(Word, Word);

    #[kernelgraph::gpu]
    type Word = u32;
}

mod swapped {
    use super::library::{biased as triple, triple as biased};
    super::agrees!(renames_are_followed, |x| triple(x) * 100 + biased(x));
}

mod globbed {
    use super::library::again::*;
    super::agrees!(globs_and_re_exports_are_followed, |x| shifted(x) + OFFSET);
}

mod paths {
    use super::library as lib;

    #[kernelgraph::gpu]
    fn own(x: u32) -> u32 {
        x + 1
    }

    super::agrees!(paths_are_followed, |x| {
        let x = self::own(super::sibling(lib::triple(x)));
        lib::larger(crate::linking::names::library::again::shifted(x), super::library::BIAS)
    });
}

mod marked_over_marked {
    use super::library::*;

    super::agrees!(a_marked_item_may_shadow_another, |x| triple(x) + BIAS + biased(x));

    #[kernelgraph::gpu]
    const BIAS: u32 = 500;

    #[kernelgraph::gpu]
    fn triple(x: u32) -> u32 {
        x + x + x + 1
    }
}

mod marked_over_builtin {
    #[allow(unused_imports)]
    use kernelgraph::prelude::*;

    #[kernelgraph::gpu]
    fn barrier() -> u32 {
        4
    }

    #[kernelgraph::gpu]
    fn line(x: u32) -> u32 {
        x * 2
    }

    #[kernelgraph::gpu]
    struct Vec3(u32);

    #[kernelgraph::gpu]
    struct Box(u32);

    super::agrees!(marked_items_beat_the_preludes, |x| Vec3(line(x)).0 + Box(barrier()).0);
}

mod locals {
    use super::library::*;

    super::agrees!(locals_hide_items_only_in_their_scope, |x| {
        let before = triple(x);
        let inner = {
            let triple = |y| y + 1;
            triple(x)
        };
        let arm = match Some(x) {
            Some(biased) if biased > 3 => biased,
            _ => biased(x),
        };
        before + inner + arm + triple(1)
    });
}

mod patterns {
    use super::library::{self, BIAS};

    #[kernelgraph::gpu]
    const LOW: u32 = 3;

    super::agrees!(constants_in_patterns_are_constants, |x| match x + 4 {
        BIAS => 1,
        0..=LOW => 2,
        other if matches!(other - 1, library::BIAS | LOW) => 3,
        other => other,
    });
}

mod variants_imported_in_the_module {
    use super::library::Parity::{self, *};

    super::agrees!(imported_variants_are_found, |x| {
        let parity: Parity = super::library::parity(x);
        match parity {
            Even => 7,
            Odd(half) => half,
        }
    });
}

mod captures {
    use super::library::{BIAS, triple};

    super::agrees!(macro_arguments_and_captures_are_linked, |x| {
        assert!(triple(1) == 3, "{BIAS} {{NOT_A_NAME}} {x} {named}", named = x);
        x + 1
    });
}

mod configured {
    #[kernelgraph::gpu]
    #[cfg(any())]
    fn pick() -> u32 {
        missing()
    }

    #[kernelgraph::gpu]
    #[cfg(test)]
    fn pick() -> u32 {
        let parts = Parts {
            #[cfg(not(test))]
            absent: nowhere::missing(),
            present: 6,
        };
        parts.present
    }

    #[kernelgraph::gpu]
    struct Parts {
        #[cfg(not(test))]
        absent: String,
        present: u32,
    }

    super::agrees!(cfg_is_evaluated_everywhere, |x| {
        #[cfg(debug_assertions)]
        let x = x + 1;
        #[cfg(not(debug_assertions))]
        let x = x + 2;
        match x {
            #[cfg(not(test))]
            2 => missing(),
            _ if cfg!(all(test, not(target_os = "none"))) => x * pick(),
            _ => 0,
        }
    });
}

mod stamped {
    macro_rules! stamp {
        ($module:ident, $factor:expr) => {
            mod $module {
                #[kernelgraph::gpu]
                pub const FACTOR: u32 = $factor * 2;

                #[kernelgraph::gpu]
                pub fn scale(x: u32) -> u32 {
                    x * FACTOR + $crate::linking::names::sibling(0)
                }
            }
        };
    }

    stamp!(by_six, 1 + 2);
    stamp!(by_ten, 5);

    super::agrees!(items_from_one_macro_stay_apart, |x| by_six::scale(x) ^ by_ten::scale(x));

    #[test]
    fn a_macros_argument_keeps_its_precedence() {
        assert_eq!(by_six::FACTOR, 6);
    }
}

mod hygiene {
    #[kernelgraph::gpu]
    struct Holder {
        word: u32,
    }

    // The macro has a `word` of its own, which it uses after this one is bound.
    super::agrees!(a_macros_variables_stay_its_own, |word| {
        let Holder { word } = Holder { word };
        assert!(word < u32::MAX, "{word}");
        word + 1
    });
}

mod modules_of_std {
    #![allow(clippy::legacy_numeric_constants, deprecated)]
    use std::{f32, u32};

    super::agrees!(a_number_may_share_its_name_with_stds_module, |x| {
        let root = f32::sqrt(f32::from(x as u16) * f32::consts::PI.floor() + f32::EPSILON.floor());
        u32::max(root as u32, u32::from(x as u8)) + u32::MAX % 7 + u32::BITS + std::cmp::min(x, 2)
    });
}

mod constructors {
    mod shapes {
        #[kernelgraph::gpu]
        pub struct Wrapped<T>(pub T);
        #[kernelgraph::gpu]
        pub struct Nothing;
        #[kernelgraph::gpu]
        pub struct Sealed(#[allow(dead_code)] u32);
    }
    use shapes::*;

    super::agrees!(constructors_are_confirmed_only_where_they_are_used, |x| {
        let (Wrapped(y), Nothing) = (Wrapped(x + 1), Nothing);
        let checked: Result<u32, Option<Sealed>> = Result::Ok(y);
        if let Ok(y) = checked { y ^ 1 } else { 0 }
    });
}

agrees!(an_item_beside_the_kernel_is_found, |x| sibling(x));
