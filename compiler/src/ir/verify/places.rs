//! The type that a place holds, and whether it may be used as it is.

use super::{Form, Verdict, Verifier, require};
use crate::ir::{
    Access, Dimension, Operand, ParamKind, Place, Root, Scalar, Step, TexelAccess, TextureFormat,
    Tile, Type,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    /// By a plain store. Atomics have operations of their own.
    Write,
}

impl Verifier<'_> {
    pub(super) fn texel(&self, texel: &TexelAccess, how: Use) -> Verdict<TextureFormat> {
        self.in_kernel("a texture")?;
        let ParamKind::Texture(access, texture) = self.param(texel.texture)?.kind else {
            return Err("the parameter is no texture".to_owned());
        };
        let is_allowed = match how {
            Use::Read => access == Access::Read || texture.is_each,
            _ => access == Access::Write && texel.sampler.is_none(),
        };
        require!(is_allowed, "the texture cannot be used in this way");
        let coordinate = if texel.sampler.is_some() { Scalar::F32 } else { Scalar::U32 };
        let third = if texture.dimension == Dimension::D3 { coordinate } else { Scalar::U32 };
        for (&at, scalar) in texel.at.iter().zip([coordinate, coordinate, third]) {
            self.expect_scalar(at, scalar)?;
        }
        self.expect_scalar(texel.level, Scalar::U32).map(|()| texture.format)
    }

    pub(super) fn place(&self, place: &Place, usage: Use) -> Verdict<Type> {
        let (mut ty, mut is_slice) = self.root(place.root, usage)?;
        require!(!is_slice || !place.path.is_empty(), "a slice is reached only by its elements");
        for (position, &step) in place.path.iter().enumerate() {
            ty = match (step, &ty) {
                (Step::Field(field), Type::Struct(_)) => {
                    ty.part(field).ok_or_else(|| format!("{ty} has no field {field}"))?.clone()
                }
                (Step::Field(_), _) => return Err(format!("{ty} is no struct")),
                (Step::Element { index, window }, Type::Array(element, len)) => {
                    self.index(index, 1, (!is_slice).then_some(*len))?;
                    if let Some(window) = window {
                        require!(self.form != Form::Guarded, "a window is left");
                        self.expect_scalar(window.start, Scalar::Usize)?;
                        self.expect_scalar(window.len, Scalar::Usize)?;
                    }
                    Type::clone(element)
                }
                (Step::Run { index, count }, Type::Array(element, len)) => {
                    self.by_passes("a run")?;
                    require!(position + 1 == place.path.len(), "a run is not the last step");
                    require!(matches!(place.root, Root::Param(_)), "a run is in no parameter");
                    let run = Type::Array(element.clone(), count);
                    let is_vector =
                        element.as_scalar().is_some() && matches!(run.layout().size, 8 | 16);
                    require!(is_vector, "a run is 8 or 16 bytes of scalars, not {run}");
                    self.index(index, count, (!is_slice).then_some(*len))?;
                    run
                }
                (Step::Element { .. } | Step::Run { .. }, _) => {
                    return Err(format!("{ty} is no array"));
                }
            };
            is_slice = false;
        }
        Ok(ty)
    }

    /// Gives its type, and whether it is a slice. A slice's type is an array of no meaningful length.
    fn root(&self, root: Root, usage: Use) -> Verdict<(Type, bool)> {
        let (ty, is_writable, is_slice) = match root {
            Root::Local(local) => {
                (&self.function.locals.get(local.index()).ok_or("no such local")?.ty, true, false)
            }
            Root::Table(table) => {
                (&self.globals.tables.get(table.index()).ok_or("no such table")?.ty, false, false)
            }
            Root::Param(param) => {
                self.in_kernel("a parameter")?;
                let param = self.param(param)?;
                match param.kind {
                    ParamKind::Value | ParamKind::Spec | ParamKind::Texture(..) => {
                        return Err("the parameter is no memory".to_owned());
                    }
                    ParamKind::Slice(access) => (&param.ty, access == Access::Write, true),
                    ParamKind::Single(access) | ParamKind::Each(access) => {
                        (&param.ty, access == Access::Write, false)
                    }
                    ParamKind::Shared => (&param.ty, true, false),
                }
            }
        };
        require!(is_writable || usage == Use::Read, "the place cannot be written");
        Ok((if is_slice { Type::Array(ty.clone().into(), 0) } else { ty.clone() }, is_slice))
    }

    /// An index that counts in runs of `count` elements, of which an array has `len`.
    fn index(&self, index: Operand, count: u32, len: Option<u32>) -> Verdict {
        self.expect_index(&self.function.type_of(index))?;
        if let (Form::Guarded, Operand::Literal(index), Some(len)) = (self.form, index, len) {
            let end = (index.to_integer() + 1) * i128::from(count);
            require!(end <= len.into(), "the index is out of range");
        }
        Ok(())
    }

    /// Gives the scalar in the atomic at `place`.
    pub(super) fn atomic(&self, place: &Place) -> Verdict<Scalar> {
        use Scalar::{F32, I32, I64, U32, U64};
        match self.place(place, Use::Read)? {
            Type::Atomic(scalar @ (U32 | I32 | U64 | I64 | F32)) => Ok(scalar),
            other => Err(format!("{other} has no atomic operations")),
        }
    }

    pub(super) fn tile(&self, tile: &Tile, matrix: &Type, usage: Use) -> Verdict {
        let Type::Matrix(matrix) = matrix else { return Err(format!("{matrix} is no matrix")) };
        require!(matches!(matrix.side, 8 | 16), "a matrix's side is 8 or 16");
        let starts_at_element = matches!(tile.first.root, Root::Param(_))
            && matches!(tile.first.path.last(), Some(Step::Element { .. }));
        require!(starts_at_element, "a tile starts at an element of a parameter");
        let element = self.place(&tile.first, usage)?;
        let scalar = match &element {
            Type::Array(scalar, 2 | 4 | 8) => scalar.as_scalar(),
            other => other.as_scalar(),
        };
        require!(scalar == Some(matrix.scalar), "the matrix cannot lie in elements of {element}");
        self.expect_index(&self.function.type_of(tile.stride))
    }
}
