//! The simulation's kernels: a fluid that keeps its volume, in a closed box.
//!
//! Velocity is in cells a second, on a staggered grid: a texel's x is the flow through its cell's
//! left face, and its y that through the top one. Nothing flows through a wall, so x is zero in the
//! first column and y in the first row. Wrapping round to those gives the other two walls.
//!
//! A *point* runs from 0 to 1 across the box, as a sampler's does, so it suits a texture of any size.

use kernelgraph::{prelude::*, texture::*};

/// A paddle's path during one step. The fluid under it takes its velocity and its colour.
#[gpu]
#[derive(Clone, Copy)]
pub struct Stroke {
    pub from: Vec2,
    pub to: Vec2,
    /// This and `radius` are measured in sides of a square of the box's area.
    pub velocity: Vec2,
    pub radius: f32,
    pub colour: Vec3,
}

/// Those of the pointer and of three jets.
#[gpu]
pub type Strokes = [Option<Stroke>; 4];

#[gpu]
impl Stroke {
    /// 1 on the path, falling to 0 at `radius` from it.
    fn weight(self, point: Vec2, size: Vec2) -> f32 {
        let scale = size / side(size);
        let (path, offset) = ((self.to - self.from) * scale, (point - self.from) * scale);
        let along = (offset.dot(path) / path.length_squared().max(1e-12)).clamp(0.0, 1.0);
        let near = 1.0 - offset.distance_squared(along * path) / (self.radius * self.radius);
        near.max(0.0).powi(3)
    }
}

#[gpu]
fn size_of_shape(shape: [usize; 2]) -> Vec2 {
    vec2(shape[0] as f32, shape[1] as f32)
}

#[gpu]
fn side(size: Vec2) -> f32 {
    (size.x * size.y).sqrt()
}

#[gpu]
fn signed(position: [usize; 2]) -> [i32; 2] {
    [position[0] as i32, position[1] as i32]
}

/// The middles of a cell's left and top faces.
#[gpu]
fn faces(center: Vec2, size: Vec2) -> [Vec2; 2] {
    [center - vec2(0.5, 0.0) / size, center - vec2(0.0, 0.5) / size]
}

#[gpu]
fn within_walls(flow: Vec2, position: [usize; 2]) -> Vec2 {
    Vec2::select(BVec2::new(position[0] == 0, position[1] == 0), Vec2::ZERO, flow)
}

/// The velocity at a point, in boxes a second.
#[gpu]
fn drift(velocity: &Texture<Rg32Float>, point: Vec2) -> Vec2 {
    let size = size_of_shape(velocity.shape());
    let half = 0.5 / size;
    // The flow into a wall blends with the zero across the seam. The flow along it must not.
    let into = point.clamp(Vec2::ZERO, Vec2::ONE) + half;
    let along = point.clamp(half, 1.0 - half);
    let x = velocity.sample(vec2(into.x, along.y), Sampler::LinearRepeat).x;
    let y = velocity.sample(vec2(along.x, into.y), Sampler::LinearRepeat).y;
    vec2(x, y) / size
}

/// Where the fluid at `point` will be after `dt`, by the midpoint rule.
#[gpu]
fn trace(velocity: &Texture<Rg32Float>, point: Vec2, dt: f32) -> Vec2 {
    point + dt * drift(velocity, point + 0.5 * dt * drift(velocity, point))
}

/// Carries the velocity along itself. With a `dt` of zero, it resamples it to another grid.
#[kernel]
pub fn advect_velocity(from: &Texture<Rg32Float>, dt: f32, #[each] to: &mut Texel<Rg32Float>) {
    let size = size_of_shape(to.shape());
    let [left, top] = faces(to.center(), size);
    let upstream = |face| drift(from, trace(from, face, -dt));
    to.store(within_walls(vec2(upstream(left).x, upstream(top).y) * size, to.position()));
}

/// The curl at each cell's top left corner.
#[kernel]
pub fn find_curl(velocity: &Texture<Rg32Float>, #[each] curl: &mut Texel<R32Float>) {
    let [x, y] = signed(curl.position());
    let here = velocity.load(curl.position());
    curl.store(
        (here.y - velocity.clamped([x - 1, y]).y) - (here.x - velocity.clamped([x, y - 1]).x),
    );
}

/// Vorticity confinement: a push round the middle of the nearest eddy.
#[gpu]
fn confinement(curl: &Texture<R32Float>, point: Vec2) -> Vec2 {
    let size = size_of_shape(curl.shape());
    let at = |x: f32, y: f32| curl.sample(point + (vec2(x, y) + 0.5) / size, Sampler::LinearRepeat);
    let inward =
        vec2(at(1.0, 0.0).abs() - at(-1.0, 0.0).abs(), at(0.0, 1.0).abs() - at(0.0, -1.0).abs());
    -inward.normalize_or_zero().perp() * at(0.0, 0.0)
}

#[gpu]
#[derive(Clone, Copy, Default)]
pub struct Forces {
    /// What confinement adds in this step, for each unit of curl.
    pub swirl: f32,
    /// The part of the velocity that drag leaves.
    pub kept: f32,
    pub strokes: Strokes,
}

/// In sides a second. Confinement adds energy, and with no drag nothing else would bound it.
#[gpu]
const TOP_SPEED: f32 = 4.0;

#[kernel]
pub fn apply_forces(
    from: &Texture<Rg32Float>,
    curl: &Texture<R32Float>,
    forces: Forces,
    #[each] to: &mut Texel<Rg32Float>,
) {
    let size = size_of_shape(to.shape());
    let [left, top] = faces(to.center(), size);
    let swirl = vec2(confinement(curl, left).x, confinement(curl, top).y);
    let mut flow = forces.kept * from.load(to.position()) + forces.swirl * swirl;
    for stroke in forces.strokes.into_iter().flatten() {
        let weights = vec2(stroke.weight(left, size), stroke.weight(top, size));
        flow += weights * (stroke.velocity * side(size) - flow);
    }
    to.store(within_walls(flow.clamp_length_max(TOP_SPEED * side(size)), to.position()));
}

/// What flows out of each cell, less what flows in.
#[kernel(workgroup = [16, 16])]
pub fn find_divergence(velocity: &Texture<Rg32Float>, divergence: &mut View<f32, 2>) {
    let [x, y, _] = global_id();
    let [i, j] = signed([x, y]);
    let out = vec2(velocity.wrapped([i + 1, j]).x, velocity.wrapped([i, j + 1]).y);
    divergence[[x, y]] = (out - velocity.load([x, y])).element_sum();
}

/// The divergence that a cell would have if the flow were projected now. Past a wall the pressure
/// counts as the cell's own, so that it pushes nothing through.
#[gpu]
fn residual(pressure: &View<f32, 2>, divergence: &View<f32, 2>, cell: [usize; 2]) -> f32 {
    let [x, y] = signed(cell);
    let rise = |dx: i32, dy: i32| pressure.clamped([x + dx, y + dy]) - pressure[cell];
    divergence[cell] - (rise(-1, 0) + rise(1, 0) + rise(0, -1) + rise(0, 1))
}

/// Overshooting each correction spreads it further in a sweep. It must be below 2.
#[gpu]
const OVER_RELAXATION: f32 = 1.8;

/// Corrects the cells of one colour of a chessboard, each with its own thread. Their neighbours have
/// the other colour, so this can work in place.
#[kernel(workgroup = [16, 16])]
pub fn relax(colour: usize, divergence: &View<f32, 2>, pressure: &mut View<f32, 2>) {
    let [pair, y, _] = global_id();
    let x = 2 * pair + (y + colour) % 2;
    if x < pressure.shape()[0] {
        let correction = OVER_RELAXATION / 4.0 * residual(pressure, divergence, [x, y]);
        pressure[[x, y]] -= correction;
    }
}

/// Lowers the loop's flag, for `test_residual` to raise again.
#[kernel]
pub fn count_pass(#[each] passes: &mut u32, #[each] goes_on: &mut u32) {
    *passes += 1;
    *goes_on = 0;
}

#[kernel(workgroup = [16, 16])]
pub fn test_residual(
    pressure: &View<f32, 2>,
    divergence: &View<f32, 2>,
    tolerance: f32,
    goes_on: &Atomic<u32>,
) {
    let [x, y, _] = global_id();
    if residual(pressure, divergence, [x, y]).abs() > tolerance {
        goes_on.store(1);
    }
}

/// Takes the pressure's gradient off the velocity, and the divergence with it.
#[kernel]
pub fn project(
    from: &Texture<Rg32Float>,
    pressure: &View<f32, 2>,
    #[each] to: &mut Texel<Rg32Float>,
) {
    let [x, y] = signed(to.position());
    let before = vec2(pressure.clamped([x - 1, y]), pressure.clamped([x, y - 1]));
    to.store(from.load(to.position()) - (pressure[to.position()] - before));
}

/// Carries the dye along the velocity. With a `dt` of zero, it resamples it to another size.
#[kernel]
pub fn advect_dye(
    velocity: &Texture<Rg32Float>,
    from: &Texture<Rgba16Float>,
    dt: f32,
    #[each] to: &mut Texel<Rgba16Float>,
) {
    to.store(from.sample(trace(velocity, to.center(), -dt), Sampler::LinearClamp));
}

/// MacCormack's correction: carrying the dye back shows how much `advect_dye` blurred it.
#[kernel]
pub fn sharpen_dye(
    velocity: &Texture<Rg32Float>,
    before: &Texture<Rgba16Float>,
    advected: &Texture<Rgba16Float>,
    dt: f32,
    #[each] to: &mut Texel<Rgba16Float>,
) {
    let returned = advected.sample(trace(velocity, to.center(), dt), Sampler::LinearClamp);
    let sharp = advected.load(to.position()) + 0.5 * (before.load(to.position()) - returned);

    // Past the range of the four texels that were blended, it would ring.
    let source = trace(velocity, to.center(), -dt) * size_of_shape(to.shape());
    let first = (source - 0.5).floor().as_ivec2();
    let texel = |x: i32, y: i32| before.clamped([first.x + x, first.y + y]);
    let (a, b, c, d) = (texel(0, 0), texel(1, 0), texel(0, 1), texel(1, 1));
    to.store(sharp.max(a.min(b).min(c).min(d)).min(a.max(b).max(c).max(d)));
}

#[kernel]
pub fn pour_dye(
    from: &Texture<Rgba16Float>,
    kept: f32,
    strokes: Strokes,
    #[each] to: &mut Texel<Rgba16Float>,
) {
    let mut dye = kept * from.load(to.position()).xyz();
    for stroke in strokes.into_iter().flatten() {
        dye = dye.lerp(stroke.colour, stroke.weight(to.center(), size_of_shape(to.shape())));
    }
    to.store(dye.extend(0.0));
}

/// Lights the dye from the top left, as if it stood as high as it is dense.
#[kernel]
pub fn shade(dye: &Texture<Rgba16Float>, #[each] picture: &mut Texel<Rgba8Unorm>) {
    let [x, y] = signed(picture.position());
    let height = |dx: i32, dy: i32| dye.clamped([x + dx, y + dy]).xyz().length();
    let slope = (height(1, 1) - height(-1, -1)) * side(size_of_shape(dye.shape())) / 300.0;
    let light = 1.0 + 0.5 * slope / (1.0 + slope.abs());
    let colour = light * dye.load(picture.position()).xyz();
    // Dense dye burns towards white, and clear fluid is a dark blue.
    let glow = 1.5 * colour + 0.02 * colour.length_squared() + vec3(0.015, 0.02, 0.045);
    picture.store((1.0 - (-glow).exp()).extend(1.0));
}
