//! The methods that turn glam's float vectors about any axis, or towards each other.

// `v`, turned by the quaternion that has these two parts.
fn rotated<V: Vector>(v: V, axis: V, w: V::Scalar) -> V {
    v * (w * w - axis.dot(axis)) + axis * (v.dot(axis) * 2.0) + axis.cross(v) * (w * 2.0)
}

// The point at `t` of the way between two vectors of one length, whose angle has this cosine.
fn along_arc<V: Vector>(from: V, to: V, cos: V::Scalar, t: V::Scalar) -> V {
    let angle = cos.acos();
    (from * (angle * (1.0 - t)).sin() + to * (angle * t).sin()) / angle.sin()
}

// At most the `whole` angle, and backwards no farther than to its opposite.
fn allowed_turn<T: Float>(whole: T, most: T) -> T {
    most.clamp(whole - f64::consts::PI as T, whole)
}

impl<V: Vector + Lanes2> V
where
    V::Scalar: Float,
{
    fn rotate_towards(self, rhs: V, most: V::Scalar) -> V {
        let angle = self.angle_to(rhs);
        self.rotate_angle(allowed_turn(angle.abs(), most) * angle.signum())
    }
}

impl<V: Vector + Lanes3> V
where
    V::Scalar: Float,
{
    fn angle_to(self, rhs: V, axis: V) -> V::Scalar {
        self.cross(rhs).dot(axis).atan2(self.dot(rhs))
    }
    fn rotate_axis(self, axis: V, angle: V::Scalar) -> V {
        let (sin, cos) = (angle * 0.5).sin_cos();
        rotated(self, axis * sin, cos)
    }
    fn rotate_towards(self, rhs: V, most: V::Scalar) -> V {
        // Fused, the products of parallel vectors would not cancel.
        let turn = |v: V| V::new(v.y, v.z, v.x);
        let normal = turn(rounded_products(self, turn(rhs)) - rounded_products(rhs, turn(self)));
        let axis = normal.normalize_or(self.any_orthogonal_vector().normalize());
        self.rotate_axis(axis, allowed_turn(self.angle_between(rhs), most))
    }
    fn any_orthonormal_vector(self) -> V {
        self.any_orthonormal_pair().1
    }
    // By the method of Duff and others, "Building an orthonormal basis, revisited".
    fn any_orthonormal_pair(self) -> (V, V) {
        let (x, y, sign) = (self.x, self.y, self.z.signum());
        let scale: V::Scalar = -1.0 / (sign + self.z);
        let mixed = x * y * scale;
        let first = V::new(1.0 + sign * x * x * scale, sign * mixed, -sign * x);
        (first, V::new(mixed, sign + y * y * scale, -y))
    }
    fn slerp(self, rhs: V, t: V::Scalar) -> V {
        let (from, to) = (self.length(), rhs.length());
        let (cos, length) = (self.dot(rhs) / (from * to), from + (to - from) * t);
        let start = self * (length / from);
        if cos.abs() < 1.0 - 3e-7 {
            along_arc(start, rhs * (length / to), cos, t)
        } else if cos < 0.0 {
            let axis = self.any_orthogonal_vector().normalize();
            start.rotate_axis(axis, f64::consts::PI as V::Scalar * t)
        } else {
            self.lerp(rhs, t)
        }
    }
}
