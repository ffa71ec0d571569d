//! More names or impls than one chain of macros could ask for, and deep chains of items.

/// Declares a constant for each pair of names, and a function that sums them all.
macro_rules! constants {
    ($($module:ident)*; $names:tt) => {
        $(mod $module { constants!(@module $names); })*
        constants!(@sum [] $($module $names)*);
    };
    (@module [$($name:ident)*]) => { $(#[kernelgraph::gpu] pub const $name: u32 = 3;)* };
    (@sum [] $($module:ident [$($name:ident)*])*) => {
        #[kernelgraph::gpu]
        fn total() -> u32 {
            let mut total = 0;
            $($(total += $module::$name;)*)*
            total
        }
    };
}

mod wide {
    constants!(a b c d e f g h i j; [A B C D E F G H I J K L M N O P Q R S T]);
    crate::linking::agrees!(two_hundred_names_are_linked, |x| x + total());
}

/// Each level holds two constants that both need both of the level before.
macro_rules! diamonds {
    ($last:ident) => {};
    ($below:ident $level:ident $($rest:ident)*) => {
        mod $level {
            #[kernelgraph::gpu]
            pub const LEFT: u32 = (super::$below::LEFT + super::$below::RIGHT) % 1000;
            #[kernelgraph::gpu]
            pub const RIGHT: u32 = super::$below::LEFT ^ super::$below::RIGHT;
        }
        diamonds!($level $($rest)*);
    };
}

mod deep {
    #[kernelgraph::gpu]
    mod a {
        pub const LEFT: u32 = 1;
        pub const RIGHT: u32 = 6;
    }

    diamonds!(a b c d e f g h i j k l m n o p q r s t u v w x y z);
    crate::linking::agrees!(stacked_diamonds_are_linked_once, |x| x + z::LEFT);
}

mod many_impls {
    #[kernelgraph::gpu]
    struct Tagged<const TAG: u32>(u32);

    macro_rules! impls {
        ($($tag:literal)*) => {
            $(#[kernelgraph::gpu] impl Tagged<$tag> { #[allow(dead_code)] fn get(self) -> u32 { self.0 * $tag } })*
        };
    }
    impls!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25);
    impls!(26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50);

    crate::linking::agrees!(a_type_has_fifty_impls, |x| Tagged::<1>(x).get()
        + Tagged::<50>(x).get());
}

/// Each type is named only by the impl of the one before.
macro_rules! relay {
    ($last:ident) => {};
    ($this:ident $next:ident $($rest:ident)*) => {
        #[kernelgraph::gpu]
        pub struct $this(pub u32);
        #[kernelgraph::gpu]
        impl $this {
            pub fn pass(self) -> u32 {
                $next(self.0 + 1).pass()
            }
        }
        relay!($next $($rest)*);
    };
}

mod impls_behind_impls {
    mod runners {
        relay!(A B C D E F Last);

        #[kernelgraph::gpu]
        struct Last(u32);

        #[kernelgraph::gpu]
        impl Last {
            fn pass(self) -> u32 {
                self.0.thrice()
            }
        }

        #[kernelgraph::gpu]
        trait Thrice {
            fn thrice(self) -> u32;
        }

        #[kernelgraph::gpu]
        impl Thrice for u32 {
            fn thrice(self) -> u32 {
                3 * self
            }
        }
    }

    crate::linking::agrees!(an_impl_brings_the_impls_that_it_needs, |x| runners::A(x).pass());
}
