//! Shows what each stage made of a kernel, as text.

use crate::Compiled;
use crate::ir::print;

impl Compiled {
    /// Each stage's name and output, in order.
    pub fn stages(&self) -> Vec<(&'static str, String)> {
        let mut stages = vec![
            ("IR", print::module(&self.module)),
            ("optimised IR", print::module(&self.unchecked.optimised)),
        ];
        if let Some(checked) = &self.checked {
            stages.push(("optimised IR, with checks", print::module(&checked.optimised)));
        }
        stages.extend([("WGSL", self.wgsl.clone()), ("CPU twin", self.twin.clone())]);
        if let Some(reverse) = &self.reverse {
            let (module, wgsl) = (&reverse.kernel.module, reverse.kernel.wgsl.clone());
            stages.extend([("reverse IR", print::module(module)), ("reverse WGSL", wgsl)]);
        }
        stages
    }
}
