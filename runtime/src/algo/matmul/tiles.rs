//! The instances of the two kernels that multiply in tiles. Each adds to every user's first build,
//! so each is here because it is the fastest for some common shape.

use super::choice::{Pace, Tile};
use super::cooperative::{Cooperative, panel_len};
use super::shelf::shelf_pitch;
use super::tiled::Tiled;
use crate::{f16, instantiate};

/// Each row has a tile's rows, step and columns, then what its kernel's own parameters say, and then its [`Pace`].
macro_rules! cooperative {
    ($([$height:literal, $step:literal, $width:literal] side $n:literal, threads $threads:literal,
        loads $l:literal, pace $busy:literal or $alone:literal;)*) => {
        instantiate!($(Cooperative<
            $n, $l, { $height * 64 / $threads / $n }, { $width / 2 / $n }, $step, $threads,
            { panel_len($height, $step) }, { panel_len($width, $step) }, { $threads / 32 * $n * shelf_pitch($n) },
        >),*);

        pub(super) const COOPERATIVE: &[Tile<f16, f16>] = &[$(Cooperative::<
            $n, $l, { $height * 64 / $threads / $n }, { $width / 2 / $n }, $step, $threads,
            { panel_len($height, $step) }, { panel_len($width, $step) }, { $threads / 32 * $n * shelf_pitch($n) },
        >::tile(Pace { busy: $busy, alone: $alone })),*];
    };
}

macro_rules! portable {
    ($name:ident of $a:ident by $b:ident: $([$height:literal, $step:literal, $width:literal] threads $threads:literal,
        loads $l:literal, pace $busy:literal or $alone:literal;)*) => {
        instantiate!($(Tiled<$a, $b, $l, { $height / 4 }, { $width / 4 }, $step, $threads>),*);

        pub(super) const $name: &[Tile<$a, $b>] = &[$(
            Tiled::<$a, $b, $l, { $height / 4 }, { $width / 4 }, $step, $threads>::tile(Pace { busy: $busy, alone: $alone })
        ),*];
    };
}

cooperative! {
    [128, 32, 128] side 16, threads 128, loads 8, pace 0.5 or 0.65;
    [128, 64, 128] side 16, threads 256, loads 8, pace 1.2 or 1.2;
    [64, 128, 64] side 16, threads 128, loads 8, pace 1.0 or 1.0;
    [64, 64, 64] side 16, threads 128, loads 8, pace 0.4 or 0.55;
    [32, 128, 32] side 16, threads 128, loads 8, pace 0.46 or 0.48;
    [32, 64, 32] side 16, threads 128, loads 1, pace 0.85 or 1.1;
    [64, 16, 64] side 8, threads 128, loads 8, pace 1.0 or 1.0;
}

portable! {
    OF_F32 of f32 by f32:
    [128, 16, 128] threads 256, loads 4, pace 1.58 or 1.6;
    [64, 32, 64] threads 256, loads 4, pace 0.9 or 1.12;
    [16, 32, 64] threads 64, loads 4, pace 0.29 or 0.9;
    [32, 32, 64] threads 128, loads 1, pace 0.6 or 1.0;
}

portable! {
    OF_HALVES of f16 by f16:
    [128, 16, 128] threads 256, loads 4, pace 1.58 or 1.6;
    [64, 32, 64] threads 256, loads 4, pace 0.9 or 1.12;
}

portable! {
    MIXED of f32 by f16:
    [128, 16, 128] threads 256, loads 4, pace 1.58 or 1.6;
    [16, 32, 64] threads 64, loads 4, pace 0.29 or 0.9;
}
