//! More names than one chain of macros could ask for, and deep chains of items.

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
