//! The instances of the two kernels that multiply in tiles. Each adds to every user's first build,
//! so each is here because it is the fastest for some common shape.

use super::choice::Tile;
use super::cooperative::{Cooperative, panel_len};
use super::tiled::Tiled;
use crate::{f16, instantiate};

/// Each row has a tile's rows, step and columns, and then what its kernel's own parameters say.
macro_rules! cooperative {
    ($([$height:literal, $step:literal, $width:literal] side $n:literal, threads $threads:literal,
        loads $l:literal, pace $pace:literal;)*) => {
        instantiate!($(Cooperative<
            $n, $l, { $height * 64 / $threads / $n }, { $width / 2 / $n }, $step, $threads,
            { panel_len($height, $step) }, { panel_len($width, $step) }, { $threads / 32 * $n * $n },
        >),*);

        pub(super) const COOPERATIVE: &[Tile<f16>] = &[$(Cooperative::<
            $n, $l, { $height * 64 / $threads / $n }, { $width / 2 / $n }, $step, $threads,
            { panel_len($height, $step) }, { panel_len($width, $step) }, { $threads / 32 * $n * $n },
        >::tile($pace)),*];
    };
}

macro_rules! portable {
    ($name:ident of $ty:ident: $([$height:literal, $step:literal, $width:literal] threads $threads:literal,
        loads $l:literal, pace $pace:literal;)*) => {
        instantiate!($(Tiled<$ty, $l, { $height / 4 }, { $width / 4 }, $step, $threads>),*);

        pub(super) const $name: &[Tile<$ty>] = &[$(
            Tiled::<$ty, $l, { $height / 4 }, { $width / 4 }, $step, $threads>::tile($pace)
        ),*];
    };
}

cooperative! {
    [128, 32, 128] side 16, threads 128, loads 8, pace 0.5;
    [128, 64, 128] side 16, threads 256, loads 8, pace 1.05;
    [128, 64, 64] side 16, threads 128, loads 8, pace 0.58;
    [64, 128, 64] side 16, threads 128, loads 8, pace 0.65;
    [32, 128, 32] side 16, threads 128, loads 8, pace 0.27;
    [32, 64, 32] side 16, threads 128, loads 1, pace 0.6;
    [64, 16, 64] side 8, threads 128, loads 8, pace 1.0;
}

portable! {
    OF_F32 of f32:
    [128, 16, 128] threads 256, loads 4, pace 1.53;
    [64, 32, 64] threads 256, loads 4, pace 1.1;
    [16, 32, 64] threads 64, loads 4, pace 0.4;
    [64, 32, 64] threads 256, loads 1, pace 1.3;
}

portable! {
    OF_F16 of f16:
    [128, 16, 128] threads 256, loads 4, pace 1.53;
    [64, 32, 64] threads 256, loads 4, pace 1.1;
}
