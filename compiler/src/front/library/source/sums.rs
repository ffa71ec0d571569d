//! `Sum` and `Product`.

pub trait Sum<A = Self> {
    fn sum<I: Iterator<Item = A>>(items: I) -> Self;
}
pub trait Product<A = Self> {
    fn product<I: Iterator<Item = A>>(items: I) -> Self;
}

// half works in `f32`, and rounds at the end.
impl Sum<f16> for f16 {
    fn sum<I: Iterator<Item = f16>>(items: I) -> f16 {
        f32_to_f16(items.map(|item| f16_to_f32(item)).sum::<f32>())
    }
}
impl<T: Arithmetic> Sum<T> for T {
    fn sum<I: Iterator<Item = T>>(items: I) -> T {
        items.fold(T::EMPTY_SUM, |total, item| Add::add(total, item))
    }
}
impl<T: Arithmetic> Sum<&T> for T {
    fn sum<I: Iterator<Item = &T>>(items: I) -> T {
        <T as Sum<T>>::sum(items.copied())
    }
}

// half works in `f32`, and rounds at the end.
impl Product<f16> for f16 {
    fn product<I: Iterator<Item = f16>>(items: I) -> f16 {
        f32_to_f16(items.map(|item| f16_to_f32(item)).product::<f32>())
    }
}
impl<T: Arithmetic> Product<T> for T {
    fn product<I: Iterator<Item = T>>(items: I) -> T {
        items.fold(T::EMPTY_PRODUCT, |total, item| Mul::mul(total, item))
    }
}
impl<T: Arithmetic> Product<&T> for T {
    fn product<I: Iterator<Item = &T>>(items: I) -> T {
        <T as Product<T>>::product(items.copied())
    }
}
