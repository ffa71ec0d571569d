//! Each kind of fragment, repetition and recursion.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::num::Wrapping;

#[gpu]
#[derive(Clone, Copy)]
struct Pair<T> { left: T, right: T }

#[gpu]
macro_rules! which {
    () => { 0 };
    (-> $l:lifetime) => { 1 };
    (- >) => { 2 };
    ($l:literal) => { 3 };
    ($i:ident) => { 4 };
    (do $b:block) => { 5 };
    ([$($t:tt)*]) => { 6 $(+ { let _ = which!(@ $t); 10 })* };
    (@ $t:tt) => { 7 };
    (type $t:ty) => { 8 };
    ($e:expr) => { 9 };
}

#[gpu]
macro_rules! forward {
    (expr $e:expr) => { which!($e) };
    (ident $i:ident) => { which!($i) };
    (tt $($t:tt)*) => { which!($($t)*) };
}

#[gpu]
macro_rules! largest {
    ($x:expr $(,)?) => { $x };
    ($x:expr, $($rest:expr),+ $(,)?) => {{ let (x, y) = ($x, largest!($($rest),+)); if x > y { x } else { y } }};
}

#[gpu]
macro_rules! rpn {
    ([$b:expr, $a:expr $(, $s:expr)*] + $($t:tt)*) => { rpn!([$a.wrapping_add($b) $(, $s)*] $($t)*) };
    ([$b:expr, $a:expr $(, $s:expr)*] >> $($t:tt)*) => { rpn!([$a >> $b % 32 $(, $s)*] $($t)*) };
    ([$($s:expr),*] $n:tt $($t:tt)*) => { rpn!([$n $(, $s)*] $($t)*) };
    ([$result:expr]) => { $result };
}

agree!(rules_are_tried_in_order(a: u32, b: u32) -> u32 => {
    which!(); which!(-> 'a); which!(-1); which!(true); which!(a); which!(do { a }); which!(a + b);
    which!([<<= a 'b :: (x y) + - ..=]); which!(type Pair<Pair<u8>>); which!(|x, y| x < y);
    forward!(expr a); forward!(expr 1); forward!(ident a); forward!(tt -> 'a); forward!(expr { a });
    largest!(a); largest!(a, 7, b, a / 2,); rpn!([] a b + 3u32 a + >>);
});

agree!(fragments_stay_whole(a: u16, b: u16) -> i64 => {
    { macro_rules! m { ($x:expr) => { $x * 2 }; } m!(a as i64 + b as i64) };
    { macro_rules! m { ($x:expr) => { $x + 1 }; } 3 * m!(a as i64) };
    { macro_rules! m { ($x:literal) => { $x.abs() + $x }; } m!(-3i64) };
    { macro_rules! m { ($x:expr) => { match a as i32 - 2 { $x => 1, _ => 0 } }; } m!(-1) };
    { macro_rules! m { ($p:pat => $e:expr) => { match a { n @ $p => n + $e, _ => 9 } }; } m!(1 | 2 | 5..=7 => 4) };
    { macro_rules! m { ($($p:pat_param)|+) => { 0 $(+ matches!(a, $p) as i64)+ }; } m!(0 | 0..=3 | 2) };
    { macro_rules! m { ($x:ident) => { (0 | 1, $x) }; } if let m!(y) = (a, b) { y } else { 5 } };
    { macro_rules! m { ($t:ty) => { <$t>::MAX as i64 + (a as $t) as i64 }; } m!(i8) };
    { macro_rules! m { (Pair<$t:ty>) => { size_of::<$t>() }; } m!(Pair<Wrapping<u16>>) };
    { macro_rules! m { ($p:path) => {{ let $p { left, .. } = Pair { left: a, right: b }; left }}; } m!(Pair<u16>) };
    { macro_rules! m { ($n:expr) => { [u16; $n + 1] }; } let x: m!(2) = [a, b, 3]; x[a as usize % 3] };
    { macro_rules! m { ($n:expr) => { len::<$n>() }; } fn len<const N: usize>() -> usize { N } m!({ 2 + 3 }) };
    { macro_rules! m { ($($s:stmt);*) => { $($s)* }; } m!(let x: u16 = a / 2; let mut y = x; y += b / 2); y };
    { macro_rules! m { ($($i:item)*) => { $($i)* }; } m! { const K: u16 = 3; fn f(x: u16) -> u16 { x / K } } f(a) };
    { macro_rules! m { ($(#[$m:meta])* $v:vis fn $f:ident $b:block) => { $(#[$m])* $v fn $f() -> u8 $b }; }
      m!(#[cfg(false)] pub(crate) fn f { 1 }); m!(#[inline] #[cfg(true)] fn f { 2 }); f() };
    { macro_rules! m { ($l:lifetime, $e:expr) => { $l: loop { loop { $e } } }; } m!('out, break 'out a) };
    { macro_rules! m { ($r:expr) => {{ let mut n = 0; for i in $r { n += i } n }}; } m!(0..a % 5) };
    { macro_rules! m { ($($k:literal: [$($x:expr),*]);*) => { 0 $($(+ $k * $x as i64)*)* }; } m!(2: [a, b]; 3: []; 5: [a]) };
    { macro_rules! m { ($x:expr $(, or $y:expr)?) => { $x $(| $y)? }; } m!(a) ^ m!(a, or b) };
    { macro_rules! m { ($x:expr, $op:tt, $y:expr) => { $x $op $y }; } let mut x = a; m!(x, >>=, 2); m!(x, <=, b) };
    { macro_rules! m { ($c:meta) => { if cfg!($c) { a } else { b } }; } m!(all()) / 2 + m!(any()) / 4 };
    { macro_rules! m { ($n:ident = $k:expr) => { macro_rules! $n { () => { $k } } }; } m!(half = a / 2); half!() };
});
