//! std's elementary functions on literals, so that a call with constant arguments costs nothing.

use super::{Function, Literal, Operand, fold};

/// The value of a call, if the helper stands for an elementary function and the arguments are
/// literals. An `f32`'s is worked out as an `f64`, and rounded.
pub fn evaluate(helper: &Function, args: &[Operand]) -> Option<Literal> {
    let path = helper.host_equivalent.as_ref()?;
    let number = |arg: &Operand| fold::to_float(arg.as_literal()?);
    let numbers: Vec<_> = args.iter().map(number).collect::<Option<_>>()?;
    let value = match (path.rsplit("::").next()?, &numbers[..]) {
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("exp_m1", [x]) => x.exp_m1(),
        ("ln", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("ln_1p", [x]) => x.ln_1p(),
        ("log", [x, base]) => x.log(*base),
        ("powf", [x, y]) => x.powf(*y),
        ("cbrt", [x]) => x.cbrt(),
        ("hypot", [x, y]) => x.hypot(*y),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        _ => return None,
    };
    fold::float(helper.result.as_ref()?.as_scalar()?, value)
}
