//! Textures and `#[each]` texels: their parameters, and their intrinsics.
//!
//! Either is a parameter of the IR for the texture, and then one for each side and for its levels.
//! The library's structs refer to the first, though nothing is ever loaded through that reference.

use super::Lowerer;
use super::builder::{boolean, integer, word};
use super::intrinsics::Call;
use super::kernel::Declared;
use super::value::{Address, Place, Value};
use crate::front::ast::Span;
use crate::front::ty::Ty;
use crate::ir::{
    self, Access, BinaryOp, Dimension, Expr, Literal, MathFn, Operand, ParamId, ParamKind, Root,
    Sampler, Scalar, Stmt, TexelAccess, TextureFormat, TextureType, Type,
};
use crate::program::Role;
use kernelgraph_abi::texture::{Channel, SAMPLERS, TEXTURE_VALUES};
use std::ops::RangeFrom;

const VALUE_NAMES: [&str; TEXTURE_VALUES] = ["width", "height", "depth", "levels"];

impl Lowerer<'_> {
    /// Whether it is a `Texture` or a `Texel`, or a reference to one.
    pub(super) fn is_texture(&self, ty: &Ty) -> bool {
        matches!(self.cx.builtin_name(referent(ty)), Some("Texture" | "Texel"))
    }

    /// `None` unless it [is a texture](Self::is_texture), of a format and a dimension that exist.
    pub(super) fn texture_type(&self, ty: &Ty) -> Option<TextureType> {
        let named @ Ty::Adt(_, args) = Some(referent(ty)).filter(|_| self.is_texture(ty))? else {
            return None;
        };
        let dimension = match self.cx.builtin_name(args.get(1)?)? {
            "D2" => Dimension::D2,
            "D2Array" => Dimension::D2Array,
            "D3" => Dimension::D3,
            _ => return None,
        };
        let format = TextureFormat::named(self.cx.builtin_name(args.first()?)?)?;
        Some(TextureType {
            format,
            dimension,
            is_each: self.cx.builtin_name(named) == Some("Texel"),
        })
    }

    /// The kernel's struct is written from the signature alone, where only its name shows that a
    /// parameter is a texture.
    pub(super) fn require_texture_name(&self, ty: &Ty, written: &syn::Type) -> Option<()> {
        match written {
            syn::Type::Group(syn::TypeGroup { elem, .. })
            | syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Reference(syn::TypeReference { elem, .. }) => {
                self.require_texture_name(ty, elem)
            }
            syn::Type::Path(syn::TypePath { path, .. })
                if let Some(name) = self.cx.builtin_name(referent(ty))
                    && let Some(last) = path.segments.last()
                    && self.is_texture(ty)
                    && last.ident != name =>
            {
                let why = format!(
                    "in a kernel's signature, spell out `{name}<..>`; only its format can be an alias"
                );
                self.refuse(Some(last.ident.span()), why)
            }
            _ => Some(()),
        }
    }

    pub(super) fn add_texture(
        &mut self,
        Declared { name, source, span, written }: Declared,
        role: Role,
        ty: &Ty,
    ) -> Option<()> {
        let Some(texture) = self.texture_type(ty) else {
            let why =
                "a texture has a format such as `Rgba8Unorm`, and then `D2`, `D2Array` or `D3`";
            return self.refuse(written, why);
        };
        let access = match (ty, role, texture.is_each) {
            _ if source.is_optional => {
                Err("a texture cannot be optional; pass one of 1 x 1 texels")
            }
            (Ty::Ref(true, _), Role::Plain, false) | (Ty::Ref(true, _), Role::Each, true) => {
                Ok(Access::Write)
            }
            (Ty::Ref(false, _), Role::Plain, false) | (Ty::Ref(false, _), Role::Each, true) => {
                Ok(Access::Read)
            }
            _ => {
                Err("a kernel takes a whole texture as `t: &Texture<F>` or `t: &mut Texture<F>`, \
                      and its own texel as `#[each] t: &Texel<F>` or `#[each] t: &mut Texel<F>`")
            }
        };
        let kind = match access {
            Ok(access) => ParamKind::Texture(access, texture),
            Err(why) => return self.refuse(written, why),
        };
        let channel = Type::Scalar(texture.format.channel().in_memory());
        let texel = match texture.format.channel_count() {
            1 => channel,
            count => Type::Array(channel.into(), count as u32),
        };
        let values = VALUE_NAMES.map(|value| {
            let ty = Type::Scalar(Scalar::U32);
            ir::Param::new(format!("{name}.{value}"), ParamKind::Value, ty, span)
        });
        let whole = ir::Param::new(name, kind, texel, span);
        self.params.push(ir::Param { source: Some(source), ..whole });
        self.params.extend(values);
        Some(())
    }

    /// Takes from `ids` as many as [`Self::add_texture`] added.
    pub(super) fn texture_argument(
        &mut self,
        ids: &mut RangeFrom<u32>,
        ty: &Ty,
        texture: TextureType,
    ) -> Option<Value> {
        let id = ParamId(ids.next()?);
        let handle = Place::at(Address::new(Root::Param(id), Type::Scalar(Scalar::U32)));
        let mut fields = vec![Value::reference(handle)];
        for (name, id) in VALUE_NAMES.into_iter().zip(ids) {
            fields.push(Value::Data(match (name, texture.dimension) {
                ("depth", Dimension::D2) => word(1),
                _ => self.builder.scalar(Scalar::U32, Expr::Param(ParamId(id))),
            }));
        }
        let whole = self.settle(None, Value::Fields(fields.into()));
        if !texture.is_each {
            return Some(Value::reference(whole));
        }
        let value_type = self.fields(ty.inner()).get(1)?.clone();
        let stored = self.allocate(None, &value_type, None)?;
        let has_stored = self.variable(None, Value::Data(boolean(false)), &Ty::BOOL, None)?;
        Some(Value::reference(Place::Fields([whole, stored, has_stored].into())))
    }

    pub(super) fn texture_intrinsic(&mut self, call: &Call) -> Option<Value> {
        if call.name == "texture_mix" {
            return Some(self.mix(&call.args[0], &call.args[1], *call.scalars.last()?));
        }
        self.builder.needs_kernel = true;
        self.on_each(&call.pointee(0), &call.typed.result, &mut |this, handle| {
            let Some(Address { root: Root::Param(texture), .. }) = this.in_param(handle, |_| true)
            else {
                return Some(Value::Absent);
            };
            let ParamKind::Texture(right, TextureType { format, dimension, .. }) =
                this.params[texture.index()].kind
            else {
                return Some(Value::Absent);
            };
            let span = this.locate(call.span);
            let access = |at, level| TexelAccess { texture, at, level, sampler: None, span };
            match (call.name, &call.scalars[..]) {
                ("texture_store", _) if right == Access::Read => {
                    this.ill_typed(call.span, "this is written through a `&`")
                }
                ("texture_store", &[x, y, z, ..]) => {
                    let lanes = lanes_of(call.args.last()?, format).into_iter();
                    let lanes = lanes.map(|lane| this.storable(&lane, format.channel())).collect();
                    let texel = Box::new(access([x, y, z], word(0)));
                    this.builder.push(Stmt::TextureStore { texel, lanes });
                    Some(Value::unit())
                }
                ("texture_load", &[x, y, z, level]) => {
                    this.read_texel(access([x, y, z], level), call.span)
                }
                ("texture_sample", &[u, v, w, layer, level]) => {
                    let third = if dimension == Dimension::D3 { w } else { layer };
                    this.sample(access([u, v, third], level), call)
                }
                // An argument is no number, which rustc reports.
                _ => Some(Value::Absent),
            }
        })
    }

    /// A sampler that is not known at build time becomes a branch for each.
    fn sample(&mut self, access: TexelAccess, call: &Call) -> Option<Value> {
        let variant = self.scalar(&call.args[1].field(0), Scalar::U32);
        let number = |number| Place::Fixed(Value::Data(number));
        let samplers = match variant {
            Operand::Literal(_) => number(variant),
            _ => Place::Choice(variant, (0..SAMPLERS.len()).map(word).map(number).collect()),
        };
        self.on_each(&samplers, &call.typed.result, &mut |this, sampler| {
            let Place::Fixed(Value::Data(Operand::Literal(number))) = sampler else { return None };
            let sampler = SAMPLERS.get(number.bits as usize).copied();
            this.read_texel(TexelAccess { sampler, ..access.clone() }, call.span)
        })
    }

    fn read_texel(&mut self, texel: TexelAccess, span: Span) -> Option<Value> {
        let ir::Param { name, kind, .. } = &self.params[texel.texture.index()];
        let ParamKind::Texture(access, TextureType { format, is_each, .. }) = *kind else {
            return None;
        };
        let lane = format.channel().in_kernel();
        if access == Access::Write && !is_each {
            let why = format!(
                "a kernel cannot read `{name}`, a texture that it may store into; read another \
                 one, or take this thread's texel as `#[each] {name}: &mut Texel<{format:?}>`"
            );
            return self.refuse(span, why);
        }
        if lane.is_integer() && texel.sampler.is_some_and(Sampler::is_linear) {
            let why = format!(
                "`{format:?}` holds integers, which cannot be filtered; name a nearest sampler \
                 here, such as `Sampler::NearestClamp`"
            );
            return self.refuse(span, why);
        }
        let ty = Type::Array(Type::Scalar(lane).into(), 4);
        let all = self.builder.define(ty, Expr::TextureLoad(Box::new(texel)));
        let lanes = (0..format.channel_count() as u32)
            .map(|index| Value::Data(self.builder.scalar(lane, Expr::Extract(all, index))));
        let lanes: Vec<_> = lanes.collect();
        Some(if let [only] = &lanes[..] { only.clone() } else { Value::Fields(lanes.into()) })
    }

    /// A number that the channel holds exactly. GPUs differ on the rest: some round an `f16` towards
    /// zero, some wrap an integer, and some store the greatest byte for a NaN.
    fn storable(&mut self, lane: &Value, channel: Channel) -> Operand {
        let (narrow, wide) = (channel.in_memory(), channel.in_kernel());
        let lane = self.scalar(lane, wide);
        let mut limit = |function, lane, bound: i128| {
            self.builder.math(function, vec![lane, integer(wide, bound)], wide)
        };
        match channel {
            Channel::U8 | Channel::U16 => limit(MathFn::Min, lane, (1 << narrow.bits()) - 1),
            Channel::I8 | Channel::I16 => {
                let end = 1 << (narrow.bits() - 1);
                let lane = limit(MathFn::Min, lane, end - 1);
                limit(MathFn::Max, lane, -end)
            }
            Channel::Unorm8 | Channel::Srgb8 | Channel::Snorm8 => {
                let is_number = self.builder.binary(BinaryOp::Eq, lane, lane);
                let zero = Operand::Literal(Literal { scalar: wide, bits: 0 });
                self.builder.select(is_number, lane, zero)
            }
            Channel::F16 => {
                let half = self.builder.cast(lane, narrow);
                self.builder.cast(half, wide)
            }
            _ => lane,
        }
    }

    /// Goes `share` of the way from one texel's value to another's. Integers stay as they are.
    fn mix(&mut self, from: &Value, to: &Value, share: Operand) -> Value {
        match (from, to) {
            (Value::Fields(from), Value::Fields(to)) => {
                let lanes = from.iter().zip(to.iter());
                Value::Fields(lanes.map(|(from, to)| self.mix(from, to, share)).collect())
            }
            (&Value::Data(from), &Value::Data(to)) if self.builder.scalar_of(from).is_float() => {
                let distance = self.builder.binary(BinaryOp::Sub, to, from);
                let step = self.builder.binary(BinaryOp::Mul, distance, share);
                Value::Data(self.builder.binary(BinaryOp::Add, from, step))
            }
            _ => from.clone(),
        }
    }
}

fn referent(ty: &Ty) -> &Ty {
    if let Ty::Ref(_, to) = ty { to } else { ty }
}

fn lanes_of(value: &Value, format: TextureFormat) -> Vec<Value> {
    match format.channel_count() {
        1 => vec![value.clone()],
        count => (0..count).map(|lane| value.field(lane)).collect(),
    }
}
