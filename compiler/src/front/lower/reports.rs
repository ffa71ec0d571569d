//! Lowers checks, panics and printed lines. A message is cut down to text and scalars, and the
//! host formats it.

use super::Lowerer;
use super::builder::{boolean, index, known, word};
use super::value::{Place, Value};
use crate::front::ast::*;
use crate::front::limits;
use crate::front::ty::Ty;
use crate::ir::{self, BinaryOp, Operand, Scalar, SiteKind, Stmt};
use kernelgraph_abi::report::WIDE_MARK;

/// Enums multiply a message by their variants; past this many, a variant shows as its number.
const MOST_VARIANTS: usize = 64;

#[derive(Clone)]
enum Part<'f> {
    Text(String),
    Value(Place, Ty, &'f str),
}

#[derive(Clone)]
struct Message<'f> {
    kind: SiteKind,
    span: Span,
    format: String,
    operands: Vec<Operand>,
    /// What is still to be written, last first.
    pending: Vec<Part<'f>>,
    variants: usize,
}

impl<'f> Message<'f> {
    /// Queues `open`, the labelled values with commas between them, and `close`.
    fn list(&mut self, open: &str, items: Vec<(String, Part<'f>)>, close: &str) {
        self.pending.push(Part::Text(close.into()));
        for (position, (label, value)) in items.into_iter().enumerate().rev() {
            self.pending.extend([
                value,
                Part::Text(if position > 0 { format!(", {label}") } else { label }),
            ]);
        }
        self.pending.push(Part::Text(open.into()));
    }
}

impl Lowerer<'_> {
    /// Whether operators and indexing here can fault. The library raises its own faults.
    pub(super) fn checks(&self) -> bool {
        !self.frame.typed.instance.function.in_library
    }

    fn site(
        &mut self,
        kind: SiteKind,
        format: &str,
        operands: &[Operand],
        span: Span,
    ) -> ir::SiteId {
        let operands = operands.iter().map(|&operand| self.builder.scalar_of(operand)).collect();
        self.output.sites.push(ir::Site {
            span: self.locate(span),
            kind,
            format: format.into(),
            operands,
        });
        ir::SiteId(self.output.sites.len() as u32 - 1)
    }

    pub(super) fn check(
        &mut self,
        holds: Operand,
        kind: SiteKind,
        format: &str,
        operands: &[Operand],
        span: Span,
    ) {
        if known(holds) != Some(true) {
            let site = self.site(kind, format, operands, span);
            self.builder.push(Stmt::Check { holds, site, operands: operands.into() });
        }
    }

    pub(super) fn forbid(
        &mut self,
        condition: Operand,
        kind: SiteKind,
        format: &str,
        operands: &[Operand],
        span: Span,
    ) {
        let holds = self.builder.not(condition);
        self.check(holds, kind, format, operands, span);
    }

    pub(super) fn report(&mut self, kind: SiteKind, format: &Format, span: Span) -> Option<Value> {
        let places: Vec<_> =
            format.args.iter().map(|arg| self.place(arg, false)).collect::<Option<_>>()?;
        let pending = format.pieces.iter().rev().map(|piece| match piece {
            Piece::Text(text) => Part::Text(text.clone()),
            Piece::Argument { index, spec } => {
                Part::Value(places[*index].clone(), self.type_of(&format.args[*index]), spec)
            }
        });
        let pending = pending.collect();
        self.write(Message {
            kind,
            span,
            format: String::new(),
            operands: Vec::new(),
            pending,
            variants: 1,
        })?;
        Some(Value::Absent)
    }

    fn write(&mut self, mut message: Message) -> Option<()> {
        while let Some(part) = message.pending.pop() {
            match part {
                Part::Text(text) => message.format += &text.replace('{', "{{").replace('}', "}}"),
                Part::Value(Place::Choice(which, texts), Ty::Text, spec) => {
                    return self.write_one_of(message, which, &texts, spec);
                }
                Part::Value(place, ty, spec) => match self.adt_of(&ty).filter(|adt| adt.is_enum) {
                    Some(adt) if spec.contains('?') => {
                        return self.write_enum(message, adt, &place, &ty, spec);
                    }
                    _ => self.spell_out(&mut message, &place, &ty, spec)?,
                },
            }
        }
        let Message { kind, span, format, operands, .. } = message;
        if matches!(kind, SiteKind::Stdout | SiteKind::Stderr) {
            let site = self.site(kind, format.trim_end_matches('\n'), &operands, span);
            self.builder.push(Stmt::Print { site, operands });
        } else {
            self.check(boolean(false), kind, &format, &operands, span);
        }
        Some(())
    }

    fn write_one_of<'f>(
        &mut self,
        mut message: Message<'f>,
        which: Operand,
        texts: &[Place],
        spec: &'f str,
    ) -> Option<()> {
        message.variants = message.variants.saturating_mul(texts.len());
        if message.variants > MOST_VARIANTS {
            message.pending.push(Part::Text("..".into()));
            return self.write(message);
        }
        for (position, text) in texts.iter().enumerate() {
            let is_it = self.builder.binary(BinaryOp::Eq, which, word(position));
            self.when(is_it, message.span, |this| {
                let mut message = message.clone();
                message.pending.push(Part::Value(text.clone(), Ty::Text, spec));
                this.write(message)
            })?;
        }
        Some(())
    }

    fn write_enum<'f>(
        &mut self,
        mut message: Message<'f>,
        adt: &Adt,
        place: &Place,
        ty: &Ty,
        spec: &'f str,
    ) -> Option<()> {
        let tag = Ty::Scalar(Scalar::U32);
        message.variants *= adt.variants.len().max(1);
        if message.variants > MOST_VARIANTS {
            message.list(
                &format!("{}::<variant ", adt.name),
                vec![(String::new(), Part::Value(place.field(0), tag, ""))],
                ">",
            );
            return self.write(message);
        }
        let tag = self.load(&place.field(0), &tag, message.span)?;
        for variant in 0..adt.variants.len() {
            let is_it =
                self.builder.binary(BinaryOp::Eq, self.scalar(&tag, Scalar::U32), word(variant));
            self.when(is_it, message.span, |this| {
                let mut message = message.clone();
                this.spell_variant(&mut message, (adt, variant), place, ty, spec);
                this.write(message)
            })?;
        }
        Some(())
    }

    fn spell_out<'f>(
        &mut self,
        message: &mut Message<'f>,
        place: &Place,
        ty: &Ty,
        spec: &'f str,
    ) -> Option<()> {
        let room = limits::FORMAT_SCALARS - message.operands.len();
        let unlabelled = |place, ty: &Ty| (String::new(), Part::Value(place, ty.clone(), spec));
        match (ty, self.adt_of(ty)) {
            (Ty::Scalar(scalar), _) if room > 0 => {
                let value = self.load(place, ty, message.span)?;
                message.operands.push(self.scalar(&value, *scalar));
                message.format +=
                    &if spec.is_empty() { "{}".into() } else { format!("{{:{spec}}}") };
            }
            _ if ty.is_wide() && room > 1 => {
                let value = self.load(place, ty, message.span)?;
                let is_signed = matches!(ty, Ty::Adt(DefId::I128, _));
                let [low, high] = [0, 1].map(|half| self.scalar(&value.field(half), Scalar::U64));
                let high = if is_signed { self.builder.cast(high, Scalar::I64) } else { high };
                message.operands.extend([high, low]);
                message.format += &format!("{{{WIDE_MARK}:{spec}}}");
            }
            _ if ty.is_wide() => message.format += "..",
            _ if self.cx.builtin_name(ty) == Some("NonZero") => {
                let number = self.fields(ty)[0].clone();
                message.pending.push(Part::Value(place.field(0), number, spec));
            }
            _ if self.cx.builtin_name(ty) == Some("bf16") => {
                let value = self.load(place, ty, message.span)?.field(0);
                let bits = self.builder.cast(self.scalar(&value, Scalar::U16), Scalar::U32);
                let bits = self.builder.binary(BinaryOp::Shl, bits, word(16));
                let number = Place::Fixed(Value::Data(self.builder.bitcast(bits, Scalar::F32)));
                message.pending.push(Part::Value(number, Ty::Scalar(Scalar::F32), spec));
            }
            (Ty::Ref(_, to), _) => {
                let pointee = self.load(place, ty, message.span)?.pointee();
                message.pending.push(Part::Value(pointee, (**to).clone(), spec));
            }
            (Ty::Text, _) => {
                if let Place::Fixed(Value::Text(text)) = place {
                    message.pending.push(Part::Text(if spec.contains('?') {
                        format!("{text:?}")
                    } else {
                        text.to_string()
                    }));
                }
            }
            (Ty::Array(element, _), _) => {
                let len = ty.array_len()? as usize;
                let items = (0..len.min(room))
                    .map(|at| unlabelled(self.element(place, index(at)), element))
                    .collect();
                message.list("[", items, if len > room { ", ..]" } else { "]" });
            }
            (Ty::Tuple(parts), _) => {
                let items = parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| unlabelled(place.field(at), part))
                    .collect();
                message.list("(", items, if parts.len() == 1 { ",)" } else { ")" });
            }
            (_, Some(adt)) if is_glam_vector(ty, adt) => {
                let items = self
                    .fields(ty)
                    .iter()
                    .enumerate()
                    .map(|(at, lane)| unlabelled(place.field(at), lane))
                    .collect();
                if spec.contains('?') {
                    message.list(&format!("{}(", adt.name), items, ")")
                } else {
                    message.list("[", items, "]")
                }
            }
            (_, Some(adt)) if spec.contains('?') => {
                self.spell_variant(message, (adt, 0), place, ty, spec)
            }
            (_, Some(adt)) => {
                return self.refuse(message.span, format!("a kernel cannot run the `Display` of `{}`; use `{{:?}}`, or print its fields", adt.name));
            }
            _ => message.format += "..",
        }
        Some(())
    }

    fn spell_variant<'f>(
        &mut self,
        message: &mut Message<'f>,
        (adt, variant): (&Adt, usize),
        place: &Place,
        ty: &Ty,
        spec: &'f str,
    ) {
        let (first, variant, types) =
            (adt.first_field(variant), &adt.variants[variant], self.fields(ty));
        let item = |(at, (name, _)): (usize, &(Name, Type))| {
            let label = if variant.positional { String::new() } else { format!("{name}: ") };
            (label, Part::Value(place.field(at), types[at].clone(), spec))
        };
        let (open, close) = match variant {
            Variant { fields, .. } if fields.is_empty() => ("", ""),
            Variant { positional: true, .. } => ("(", ")"),
            _ => (" { ", " }"),
        };
        message.list(
            &format!("{}{open}", variant.name),
            (first..).zip(&variant.fields).map(item).collect(),
            close,
        );
    }
}

fn is_glam_vector(ty: &Ty, adt: &Adt) -> bool {
    matches!(ty, Ty::Adt(DefId::Library(_), _))
        && adt.variants.first().is_some_and(|it| it.field("x").is_some())
}
