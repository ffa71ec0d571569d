//! Tuples, structs, enums, `Option` and `Result`, with the traits that they derive.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
mod types {
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Version {
        pub major: u8,
        pub minor: i16,
        pub beta: bool,
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct Metres(pub f32);

    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Nothing;

    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    pub enum Shape {
        Circle(u32),
        #[default]
        Point,
        Rectangle {
            width: u32,
            height: u32,
        },
    }

    impl Shape {
        pub fn from_code(code: u8) -> Self {
            match code % 3 {
                0 => Self::Circle(code as u32 / 64),
                1 => Self::Point,
                _ => Self::Rectangle { width: code as u32 / 16, height: 2 },
            }
        }

        pub fn area(&self) -> u32 {
            match *self {
                Self::Circle(radius) => 3 * radius * radius,
                Self::Point => 0,
                Self::Rectangle { width, height } => width * height,
            }
        }

        pub fn grow(&mut self) {
            match self {
                Self::Circle(size) | Self::Rectangle { width: size, .. } => *size += 1,
                Self::Point => *self = Self::Circle(1),
            }
        }
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    #[repr(i8)]
    pub enum Level {
        High = 5,
        Low = -3,
        Next,
    }

    pub type Grid2 = [[u8; 2]; 2];
    pub type Both<T> = (T, T);

    pub const START: Version = Version { major: 1, minor: -2, beta: true };
    pub const SHAPES: [Option<Shape>; 3] = [Some(Shape::Circle(2)), None, Some(Shape::Point)];
}
use types::*;

#[gpu]
fn version(code: u8) -> Version {
    Version { major: code / 64, minor: (code % 4) as i16 - 2, beta: code & 4 == 0 }
}

#[gpu]
fn maybe(code: u8) -> Option<u8> {
    (code & 1 == 1).then_some(code / 2)
}

agree!(structs(a: u8, b: u8) -> u32 => {
    version(a) == version(b); version(a) < version(b); version(a).max(version(b)).minor;
    version(a).cmp(&START) as i32; Version { major: a, ..Default::default() }.major;
    Version { beta: false, ..version(b) }.minor; Metres(a as f32) != Metres(b as f32);
    [a as f32].map(Metres)[0].0; Nothing == Nothing::default();
    { let mut v = [version(a); 3]; v[b as usize % 3].minor += 9; v[1].minor };
    { let p = version(a); let mut q = p; q.major = 9; p.major };
    { let t = (a, (b, 3u16), ()); t.1.0 as u16 + t.1.1 };
    (a, b) < (b, a); (a / 9, b / 9) == (0, 0); (a, 1).max((b, 2)).1;
    { let grid: Grid2 = [[a, b], [1, 2]]; grid[a as usize % 2][b as usize % 2] };
    { let both: Both<u8> = (a, b); both.1 };
    { let empty: [u32; 0] = []; empty.len() + empty.iter().count() };
    { let mut large = [0u32; 40]; large[a as usize % 40] = 7; large[b as usize % 40] };
});

agree!(enums(a: u8, b: u8) -> u32 => {
    Shape::from_code(a).area(); Shape::from_code(a) == Shape::from_code(b);
    Shape::from_code(a) < Shape::from_code(b); Shape::default() == Shape::from_code(a);
    { let mut shape = Shape::from_code(a); shape.grow(); shape.area() };
    { let mut shapes = [a, b].map(Shape::from_code); shapes[a as usize % 2].grow(); shapes.iter().map(Shape::area).sum::<u32>() };
    [Level::High, Level::Low, Level::Next][a as usize % 3] as i32;
    [Level::High, Level::Low, Level::Next][a as usize % 3] < Level::Next;
    SHAPES[a as usize % 3].map_or(77, |shape| shape.area());
});

agree!(options(a: u8, b: u8) -> u32 => {
    maybe(a).is_some(); maybe(a).unwrap_or(b); maybe(a).unwrap_or_default(); maybe(a | 1).unwrap();
    maybe(a | 1).expect("it is odd"); maybe(a).is_some_and(|x| x > b); maybe(a).is_none_or(|x| x > b);
    maybe(a).map(u32::from).map_or_else(|| 77, |x| x * 3); maybe(a).and_then(maybe).unwrap_or(77);
    maybe(a).filter(|&x| x > b).or(maybe(b)).unwrap_or(77); maybe(a).xor(maybe(b)).unwrap_or(77);
    maybe(a).and(maybe(b)).or_else(|| Some(1)).unwrap(); maybe(a).map(maybe).flatten().unwrap_or(77);
    maybe(a).zip(maybe(b)).map_or(77, |(x, y)| x + y); maybe(a) == maybe(b); maybe(a) < maybe(b);
    maybe(a).max(maybe(b)).unwrap_or(77); maybe(a).as_ref() == Some(&3); maybe(a).iter().count();
    { let mut x = maybe(a); let old = x.take(); old.is_some() && x.is_none() };
    { let mut x = maybe(a); x.replace(b).unwrap_or(1) ^ x.unwrap() };
    { let mut x = maybe(a); *x.get_or_insert(9) += 1; x.unwrap() };
    { let mut x = maybe(a); if let Some(x) = &mut x { *x += 1; } x.unwrap_or(0) };
    { let mut best = None; for x in [a, b, 9] { if best.is_none_or(|best| x > best) { best = Some(x); } } best.unwrap() };
    maybe(a).ok_or(b).map(|x| x + 1).map_err(|e| e / 2).unwrap_or_else(|e| e);
    maybe(a).ok_or(()).is_err(); maybe(a).ok_or(b).and_then(|x| maybe(x).ok_or(1)).err().unwrap_or(77);
});
