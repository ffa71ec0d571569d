//! The methods that glam adds to `f32` and `f64`.

pub trait FloatExt {
    fn lerp(self, rhs: Self, t: Self) -> Self {
        self * (1.0 - t) + rhs * t
    }
    fn lerp_monotonic(self, rhs: Self, t: Self) -> Self {
        self + (rhs - self) * t
    }
    fn inverse_lerp(from: Self, to: Self, x: Self) -> Self {
        (x - from) / (to - from)
    }
    fn remap(self, from: Self, to: Self, new_from: Self, new_to: Self) -> Self {
        FloatExt::lerp(new_from, new_to, FloatExt::inverse_lerp(from, to, self))
    }
    fn smoothstep(self, from: Self, to: Self) -> Self {
        let t: Self = FloatExt::saturate(FloatExt::inverse_lerp(from, to, self));
        t * t * (3.0 - 2.0 * t)
    }
    fn fract_gl(self) -> Self {
        self - self.floor()
    }
    fn step(self, x: Self) -> Self {
        if x < self { 0.0 } else { 1.0 }
    }
    fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }
    fn move_towards(self, goal: Self, step: Self) -> Self {
        let gap: Self = goal - self;
        if gap.abs() <= step { goal } else { self + gap.signum() * step }
    }
}

impl<T: Float> FloatExt for T {}
