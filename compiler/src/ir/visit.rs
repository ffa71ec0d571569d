//! Walkers over the IR, so that no stage lists its forms again.
//!
//! Methods of [`Stmt`] look at that statement alone; [`walk`] and [`walk_mut`] descend.

use super::{
    AtomicOp, Block, Expr, Function, FunctionId, Literal, Operand, Place, Scalar, Step, Stmt, Type,
    ValueId,
};

/// Defines each walker twice, for `&` and for `&mut`.
macro_rules! walkers {
    ($walk:ident, $blocks:ident, $operands:ident, $place:ident $(, $mut:tt)?) => {
        /// Calls `visit` on each statement in order, and then descends into its blocks.
        pub fn $walk(block: &$($mut)? [Stmt], visit: &mut impl FnMut(&$($mut)? Stmt)) {
            for stmt in block {
                visit(stmt);
                for inner in stmt.$blocks() {
                    $walk(inner, visit);
                }
            }
        }

        impl Stmt {
            /// The blocks directly inside it.
            pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
                let (mut first, mut second) = match self {
                    Self::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
                    Self::Scope { body, .. } | Self::Loop { body, .. } => (Some(body), None),
                    Self::For(header) => (Some(&$($mut)? header.body), None),
                    _ => (None, None),
                };
                std::iter::from_fn(move || first.take().or_else(|| second.take()))
            }

            /// The memory that it reads or writes.
            pub fn $place(&$($mut)? self) -> Option<&$($mut)? Place> {
                match self {
                    Self::Let(_, expr) => expr.$place(),
                    Self::Store { place, .. } | Self::AtomicStore { place, .. } => Some(place),
                    Self::MatrixStore { tile, .. } => Some(&$($mut)? tile.first),
                    _ => None,
                }
            }

            /// Every operand, those of its place included, but none of its blocks'.
            pub fn $operands(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? Operand)) {
                match self {
                    Self::Let(_, expr) => expr.$operands(visit),
                    Self::Store { place, value } | Self::AtomicStore { place, value } => {
                        place.$operands(visit);
                        visit(value);
                    }
                    Self::MatrixStore { tile, value } => {
                        tile.first.$operands(visit);
                        visit(&$($mut)? tile.stride);
                        visit(value);
                    }
                    Self::TextureStore { texel, lanes } => {
                        (&$($mut)? texel.at).into_iter().chain(lanes).for_each(visit);
                    }
                    Self::Call { args: operands, .. } | Self::Print { operands, .. } => {
                        operands.into_iter().for_each(visit);
                    }
                    Self::Check { holds, operands, .. } => {
                        visit(holds);
                        operands.into_iter().for_each(visit);
                    }
                    Self::If { condition: operand, .. } | Self::Return(Some(operand)) => {
                        visit(operand);
                    }
                    Self::For(header) => {
                        visit(&$($mut)? header.start);
                        visit(&$($mut)? header.end);
                        visit(&$($mut)? header.step);
                    }
                    Self::Scope { .. }
                    | Self::Loop { .. }
                    | Self::Break(_)
                    | Self::Continue(_)
                    | Self::Return(None)
                    | Self::Barrier(_) => {}
                }
            }
        }

        impl Expr {
            /// The memory that it reads or writes.
            pub fn $place(&$($mut)? self) -> Option<&$($mut)? Place> {
                match self {
                    Self::Load(place) | Self::Atomic { place, .. } | Self::UniformLoad(place, _) => {
                        Some(place)
                    }
                    Self::MatrixLoad(tile) => Some(&$($mut)? tile.first),
                    _ => None,
                }
            }

            /// Every operand, those of its place included.
            pub fn $operands(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? Operand)) {
                match self {
                    Self::Unary(_, a)
                    | Self::Cast(a)
                    | Self::Bitcast(a)
                    | Self::Repeat(a)
                    | Self::Extract(a, _)
                    | Self::Settled(_, a)
                    | Self::Subgroup { value: a, lane: None, .. } => visit(a),
                    Self::Binary(_, a, b)
                    | Self::Overflows(_, a, b)
                    | Self::Subgroup { value: a, lane: Some(b), .. } => {
                        visit(a);
                        visit(b);
                    }
                    Self::Select { condition: a, then: b, otherwise: c }
                    | Self::MatrixMulAdd { a, b, c, .. } => {
                        visit(a);
                        visit(b);
                        visit(c);
                    }
                    Self::Math(_, args) | Self::Construct(args) | Self::Call { args, .. } => {
                        args.into_iter().for_each(visit);
                    }
                    Self::Load(place) | Self::UniformLoad(place, _) => place.$operands(visit),
                    Self::Atomic { place, op } => {
                        place.$operands(visit);
                        match op {
                            AtomicOp::Load => {}
                            AtomicOp::Update(_, value) => visit(value),
                            AtomicOp::CompareExchange { current, new } => {
                                visit(current);
                                visit(new);
                            }
                        }
                    }
                    Self::MatrixLoad(tile) => {
                        tile.first.$operands(visit);
                        visit(&$($mut)? tile.stride);
                    }
                    Self::TextureLoad(texel) => {
                        (&$($mut)? texel.at).into_iter().for_each(&mut *visit);
                        visit(&$($mut)? texel.level);
                    }
                    Self::Zero | Self::Len(_) | Self::Param(_) | Self::Thread(_) | Self::HasFaulted => {}
                }
            }
        }

        impl Place {
            /// Its indices and windows.
            pub fn $operands(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? Operand)) {
                for step in &$($mut)? self.path {
                    match step {
                        Step::Field(_) => {}
                        Step::Element { index, window: None } | Step::Run { index, .. } => {
                            visit(index);
                        }
                        Step::Element { index, window: Some(window) } => {
                            visit(index);
                            visit(&$($mut)? window.start);
                            visit(&$($mut)? window.len);
                        }
                    }
                }
            }
        }
    };
}

walkers!(walk, blocks, for_each_operand, place);
walkers!(walk_mut, blocks_mut, for_each_operand_mut, place_mut, mut);

/// Whether `test` holds for some statement, at any depth.
pub fn any(block: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| test(stmt) || stmt.blocks().any(|inner| any(inner, test)))
}

/// The number of statements, at any depth.
pub fn size(block: &[Stmt]) -> usize {
    let mut count = 0;
    walk(block, &mut |_| count += 1);
    count
}

impl Stmt {
    /// The helper that it calls.
    pub fn callee(&self) -> Option<FunctionId> {
        match self {
            Self::Call { function, .. } | Self::Let(_, Expr::Call { function, .. }) => {
                Some(*function)
            }
            _ => None,
        }
    }

    /// Whether it is a `Break`, a `Continue` or a `Return`.
    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break(_) | Self::Continue(_) | Self::Return(_))
    }
}

impl Operand {
    pub fn as_value(self) -> Option<ValueId> {
        match self {
            Self::Value(value) => Some(value),
            Self::Literal(_) => None,
        }
    }

    pub fn as_literal(self) -> Option<Literal> {
        match self {
            Self::Value(_) => None,
            Self::Literal(literal) => Some(literal),
        }
    }
}

impl Function {
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.values[value.index()].ty.clone(),
            Operand::Literal(literal) => Type::Scalar(literal.scalar),
        }
    }

    /// Of an operand that the IR's rules require to be a scalar.
    pub fn scalar(&self, operand: Operand) -> Scalar {
        self.scalar_of(operand).expect("the operand is a scalar")
    }

    pub fn scalar_of(&self, operand: Operand) -> Option<Scalar> {
        match operand {
            Operand::Value(value) => self.values[value.index()].ty.as_scalar(),
            Operand::Literal(literal) => Some(literal.scalar),
        }
    }
}

impl Type {
    /// The type of a struct's field, or of an array's elements.
    pub fn part(&self, index: u32) -> Option<&Type> {
        match self {
            Self::Array(element, _) => Some(element),
            Self::Struct(layout) => layout.fields.get(index as usize).map(|field| &field.ty),
            _ => None,
        }
    }

    /// How many fields or elements it has, if it is a struct or an array.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Self::Array(_, len) => Some(*len),
            Self::Struct(layout) => Some(layout.fields.len() as u32),
            _ => None,
        }
    }

    /// How many scalars, atomics and matrices it holds in all.
    pub fn leaf_count(&self) -> u64 {
        match self {
            Self::Array(element, len) => element.leaf_count().saturating_mul(u64::from(*len)),
            Self::Struct(layout) => {
                layout.fields.iter().map(|field| field.ty.leaf_count()).fold(0, u64::saturating_add)
            }
            _ => 1,
        }
    }
}
