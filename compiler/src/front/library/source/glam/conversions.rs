//! The rarer ways to put a vector of four together.

impl<V: Vector + Lanes4> From<(V::Scalar, V::Of3)> for V {
    fn from((x, a): (V::Scalar, V::Of3)) -> Self {
        V::new(x, a.x, a.y, a.z)
    }
}
impl<V: Vector + Lanes4> From<(V::Of2, V::Of2)> for V {
    fn from((a, b): (V::Of2, V::Of2)) -> Self {
        V::new(a.x, a.y, b.x, b.y)
    }
}
impl<V: Vector + Lanes4> From<(V::Of2, V::Scalar, V::Scalar)> for V {
    fn from((a, z, w): (V::Of2, V::Scalar, V::Scalar)) -> Self {
        V::new(a.x, a.y, z, w)
    }
}
impl From<(Vec3A, f32)> for Vec4 {
    fn from((a, w): (Vec3A, f32)) -> Self {
        a.extend(w)
    }
}
impl From<(f32, Vec3A)> for Vec4 {
    fn from((x, a): (f32, Vec3A)) -> Self {
        vec4(x, a.x, a.y, a.z)
    }
}
