//! Textures. Only a kernel's parameter makes one, and the compiler relies on the order of the fields.
//!
//! No pass guards the intrinsics, so each call here keeps its indices, layer and level in range.

pub enum Sampler {
    NearestClamp,
    NearestRepeat,
    NearestMirror,
    LinearClamp,
    LinearRepeat,
    LinearMirror,
}
impl PartialEq for Sampler {
    fn eq(&self, other: &Sampler) -> bool {
        variant_rank(self) == variant_rank(other)
    }
}
impl Clone for Sampler {
    fn clone(&self) -> Sampler {
        *self
    }
}

// A point's axes are its three coordinates and its layer.
pub trait TextureDimension {
    type Index;
    type Offset;
    type Point;
    const HAS_DEPTH: bool;
    fn index_of_axes(x: usize, y: usize, z: usize) -> Self::Index;
    fn point_of_axes(u: f32, v: f32, w: f32, layer: usize) -> Self::Point;
    fn axes_of_index(at: Self::Index) -> (usize, usize, usize);
    fn axes_of_offset(at: Self::Offset) -> (i32, i32, i32);
    fn axes_of_point(at: Self::Point) -> (f32, f32, f32, usize);
}

pub enum D2 {}
impl TextureDimension for D2 {
    type Index = [usize; 2];
    type Offset = [i32; 2];
    type Point = Vec2;
    const HAS_DEPTH: bool = false;
    fn index_of_axes(x: usize, y: usize, z: usize) -> [usize; 2] {
        [x, y]
    }
    fn point_of_axes(u: f32, v: f32, w: f32, layer: usize) -> Vec2 {
        vec2(u, v)
    }
    fn axes_of_index(at: [usize; 2]) -> (usize, usize, usize) {
        let [x, y] = at;
        (x, y, 0)
    }
    fn axes_of_offset(at: [i32; 2]) -> (i32, i32, i32) {
        let [x, y] = at;
        (x, y, 0)
    }
    fn axes_of_point(at: Vec2) -> (f32, f32, f32, usize) {
        (at.x, at.y, 0.0, 0)
    }
}

pub enum D2Array {}
impl TextureDimension for D2Array {
    type Index = [usize; 3];
    type Offset = [i32; 3];
    type Point = (Vec2, usize);
    const HAS_DEPTH: bool = false;
    fn index_of_axes(x: usize, y: usize, z: usize) -> [usize; 3] {
        [x, y, z]
    }
    fn point_of_axes(u: f32, v: f32, w: f32, layer: usize) -> (Vec2, usize) {
        (vec2(u, v), layer)
    }
    fn axes_of_index(at: [usize; 3]) -> (usize, usize, usize) {
        let [x, y, z] = at;
        (x, y, z)
    }
    fn axes_of_offset(at: [i32; 3]) -> (i32, i32, i32) {
        let [x, y, z] = at;
        (x, y, z)
    }
    fn axes_of_point(at: (Vec2, usize)) -> (f32, f32, f32, usize) {
        (at.0.x, at.0.y, 0.0, at.1)
    }
}

pub enum D3 {}
impl TextureDimension for D3 {
    type Index = [usize; 3];
    type Offset = [i32; 3];
    type Point = Vec3;
    const HAS_DEPTH: bool = true;
    fn index_of_axes(x: usize, y: usize, z: usize) -> [usize; 3] {
        [x, y, z]
    }
    fn point_of_axes(u: f32, v: f32, w: f32, layer: usize) -> Vec3 {
        vec3(u, v, w)
    }
    fn axes_of_index(at: [usize; 3]) -> (usize, usize, usize) {
        let [x, y, z] = at;
        (x, y, z)
    }
    fn axes_of_offset(at: [i32; 3]) -> (i32, i32, i32) {
        let [x, y, z] = at;
        (x, y, z)
    }
    fn axes_of_point(at: Vec3) -> (f32, f32, f32, usize) {
        (at.x, at.y, at.z, 0)
    }
}

pub struct Texture<F, D = D2> {
    handle: &u32,
    width: u32,
    height: u32,
    depth: u32,
    level_count: u32,
}

impl<F: TexelFormat, D: TextureDimension> Texture<F, D> {
    fn shape(&self) -> D::Index {
        D::index_of_axes(self.width as usize, self.height as usize, self.depth as usize)
    }
    fn level_count(&self) -> usize {
        self.level_count as usize
    }
    fn level_shape(&self, level: usize) -> D::Index {
        let (width, height, depth) = level_sides(self, level_in_range(self, level));
        D::index_of_axes(width as usize, height as usize, depth as usize)
    }
    fn load(&self, at: D::Index) -> F::Value {
        view_check(self.shape(), at);
        let (x, y, z) = D::axes_of_index(at);
        load_within(self, (self.width, self.height, self.depth), (x as u32, y as u32, z as u32), 0)
    }
    fn load_level(&self, at: D::Index, level: usize) -> F::Value {
        let level = level_in_range(self, level);
        let (width, height, depth) = level_sides(self, level);
        view_check(D::index_of_axes(width as usize, height as usize, depth as usize), at);
        let (x, y, z) = D::axes_of_index(at);
        load_within(self, (width, height, depth), (x as u32, y as u32, z as u32), level)
    }
    fn clamped(&self, at: D::Offset) -> F::Value {
        let (x, y, z) = D::axes_of_offset(at);
        let at = (math_max(x, 0) as u32, math_max(y, 0) as u32, math_max(z, 0) as u32);
        load_within(self, (self.width, self.height, self.depth), at, 0)
    }
    fn wrapped(&self, at: D::Offset) -> F::Value {
        let (x, y, z) = D::axes_of_offset(at);
        let (x, y) = (wrapped_index(x, self.width), wrapped_index(y, self.height));
        texture_load(self.handle, x, y, wrapped_index(z, self.depth), 0)
    }
    fn sample(&self, at: D::Point, sampler: Sampler) -> F::Value {
        sample_one_level(self, at, sampler, 0)
    }
    // GPUs differ on how they blend two levels, so that is not left to them.
    fn sample_level(&self, at: D::Point, sampler: Sampler, level: f32) -> F::Value {
        let is_linear = variant_rank(&sampler) >= variant_rank(&Sampler::LinearClamp);
        let last = self.level_count - 1;
        let lower = math_min((if is_linear { level } else { level + 0.5 }) as u32, last);
        let (value, share) = (sample_one_level(self, at, sampler, lower), level - lower as f32);
        if is_linear && lower < last && share > 0.0 {
            texture_mix(value, sample_one_level(self, at, sampler, lower + 1), share)
        } else {
            value
        }
    }
    fn store(&mut self, at: D::Index, value: F::Value) {
        if view_check(self.shape(), at) {
            let (x, y, z) = D::axes_of_index(at);
            texture_store(self.handle, x as u32, y as u32, z as u32, value);
        }
    }
}

fn level_in_range<F, D>(texture: &Texture<F, D>, level: usize) -> u32 {
    let count = texture.level_count as usize;
    if level >= count {
        bad_index!("level out of bounds: the texture has {} but the level is {}", count, level);
    }
    math_min(level as u32, texture.level_count - 1)
}

fn level_sides<F, D: TextureDimension>(texture: &Texture<F, D>, level: u32) -> (u32, u32, u32) {
    let depth = if D::HAS_DEPTH { math_max(texture.depth >> level, 1) } else { texture.depth };
    (math_max(texture.width >> level, 1), math_max(texture.height >> level, 1), depth)
}

fn load_within<F: TexelFormat, D>(
    texture: &Texture<F, D>,
    sides: (u32, u32, u32),
    at: (u32, u32, u32),
    level: u32,
) -> F::Value {
    let (x, y) = (math_min(at.0, sides.0 - 1), math_min(at.1, sides.1 - 1));
    texture_load(texture.handle, x, y, math_min(at.2, sides.2 - 1), level)
}

fn sample_one_level<F: TexelFormat, D: TextureDimension>(
    texture: &Texture<F, D>,
    at: D::Point,
    sampler: Sampler,
    level: u32,
) -> F::Value {
    let ((u, v, w, layer), count) = (D::axes_of_point(at), texture.depth as usize);
    if !D::HAS_DEPTH && layer >= count {
        bad_index!("layer out of bounds: the texture has {} but the layer is {}", count, layer);
    }
    let layer = math_min(layer as u32, texture.depth - 1);
    texture_sample(texture.handle, sampler, u, v, w, layer, level)
}

// The runtime keeps the grid within the texture. A load does not show the dispatch's stores, so the
// thread keeps its own.
pub struct Texel<F: TexelFormat, D = D2> {
    texture: Texture<F, D>,
    stored: F::Value,
    has_stored: bool,
}

impl<F: TexelFormat, D: TextureDimension> Texel<F, D> {
    fn shape(&self) -> D::Index {
        self.texture.shape()
    }
    fn position(&self) -> D::Index {
        let [x, y, z] = global_id();
        D::index_of_axes(x, y, z)
    }
    fn center(&self) -> D::Point {
        let ([x, y, z], all) = (global_id(), &self.texture);
        let (u, v) = (texel_center(x, all.width), texel_center(y, all.height));
        D::point_of_axes(u, v, if D::HAS_DEPTH { texel_center(z, all.depth) } else { 0.0 }, z)
    }
    fn load(&self) -> F::Value {
        let [x, y, z] = global_id();
        if self.has_stored {
            self.stored
        } else {
            texture_load(self.texture.handle, x as u32, y as u32, z as u32, 0)
        }
    }
    fn store(&mut self, value: F::Value) {
        let [x, y, z] = global_id();
        texture_store(self.texture.handle, x as u32, y as u32, z as u32, value);
        self.stored = value;
        self.has_stored = true;
    }
}

// Rust's exact division takes a GPU many steps, and no sampler could tell the difference.
fn texel_center(index: usize, side: u32) -> f32 {
    math_fast_div(index as u32 as f32 + 0.5, side as f32)
}
