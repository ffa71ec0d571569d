//! A constant as the bytes that it has on the host.

use super::{Constant, Type};

impl Constant {
    /// Writes this value of `ty` at the start of `bytes`, and leaves its padding alone.
    pub fn write_bytes(&self, ty: &Type, bytes: &mut [u8]) {
        self.write_at(ty, ty.layout().size as usize, bytes, 0);
    }

    // A table can have a million elements and the macro runs unoptimised, hence the plain loops.
    fn write_at(&self, ty: &Type, size: usize, bytes: &mut [u8], start: usize) {
        match (self, ty) {
            (Self::Scalar(literal), _) => {
                let mut byte = 0;
                while byte < size {
                    bytes[start + byte] = (literal.bits >> (8 * byte)) as u8;
                    byte += 1;
                }
            }
            (Self::Composite(values), Type::Struct(layout)) => {
                for (value, field) in values.iter().zip(&layout.fields) {
                    let size = field.ty.layout().size as usize;
                    value.write_at(&field.ty, size, bytes, start + field.offset as usize);
                }
            }
            (Self::Composite(values), Type::Array(element, _)) => {
                let (values, element): (&[Self], &Type) = (values, element);
                let (size, mut index) = (element.layout().size as usize, 0);
                while index < values.len() {
                    values[index].write_at(element, size, bytes, start + index * size);
                    index += 1;
                }
            }
            (Self::Composite(_), Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_)) => {
                unreachable!("a constant with parts is a struct or an array")
            }
        }
    }
}
