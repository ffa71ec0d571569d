//! The compiler behind `kernelgraph`'s attributes. Use it through that crate.
//!
//! [`compile`] is the whole of it: Rust items in, a shader and a CPU twin out. It needs no word from
//! rustc, so it also runs in tests.

mod analysis;
mod cpu;
mod front;
mod instance;
mod ir;
mod memory;
mod passes;
pub mod program;
mod reverse;
#[cfg(any(test, feature = "inspect"))]
mod stages;
#[cfg(test)]
mod tests;
mod wgsl;

pub use front::{Failure, review};
pub use instance::{KernelImpl, Names, Surroundings};

use analysis::demands::Demands;
use analysis::survey::Survey;
use kernelgraph_abi::reverse::{Content, ReverseArgument};
use program::{Program, Request};
use reverse::Reversed;
use wgsl::Sample;

/// Compiles one instance of a kernel.
pub fn compile(program: &Program, request: &Request) -> Result<Compiled, Failure> {
    let (lowered, claims) = front::compile(program, request, analysis::uniformity::check)?;
    let forward = compile_module(lowered.module, request, request.debug_assertions)?;
    let reverse = lowered.differentiable.zip(request.stored_passes).map(|(source, room)| {
        let Reversed { module, arguments, contents } =
            reverse::reverse(source, room).map_err(Failure::Refused)?;
        // The forward kernel has made the checks of a debug build.
        let kernel = compile_module(module, request, false)?;
        Ok(Box::new(CompiledReverse { kernel, arguments, contents }))
    });
    Ok(Compiled { claims, reverse: reverse.transpose()?, ..forward })
}

fn compile_module(
    module: ir::Module,
    request: &Request,
    debug_assertions: bool,
) -> Result<Compiled, Failure> {
    let demands = Demands::of(&module);
    let build = |checks: bool| {
        let optimised = passes::optimise(&module, checks).map_err(Failure::Refused)?;
        let survey = Survey::of(&optimised);
        let plan = memory::plan(&optimised, &survey, &demands);
        let shader = wgsl::print(&optimised, &survey, &plan, &demands).map_err(Failure::Refused)?;
        Ok(GpuBuild { optimised, plan, shader })
    };
    let unchecked = build(false)?;
    let has_checks = debug_assertions && request.checks_shader && !module.sites.is_empty();
    let checked = has_checks.then(|| build(true)).transpose()?;

    let wgsl = unchecked.shader.text(Sample::Standard);
    if request.validates {
        let opposite = checked.as_ref().unwrap_or(&unchecked).shader.text(Sample::Opposite);
        for text in [&wgsl, &opposite] {
            wgsl::validate(text, module.kernel.span).map_err(Failure::Bug)?;
        }
    }
    let twin = cpu::twin(&module, debug_assertions);
    let (claims, reverse) = (Vec::new(), None);
    Ok(Compiled {
        claims,
        reverse,
        debug_assertions,
        module,
        demands,
        unchecked,
        checked,
        wgsl,
        twin,
    })
}

/// What each stage made of a kernel. [`KernelImpl::new`] turns it into Rust.
pub struct Compiled {
    /// What rustc must confirm in the kernel's scope, beyond what [`review`] has claimed.
    pub claims: Vec<program::claims::Claim>,
    debug_assertions: bool,
    /// The front end's IR.
    module: ir::Module,
    demands: Demands,
    unchecked: GpuBuild,
    /// Only a build with debug assertions has one, and only of a kernel that can report.
    checked: Option<GpuBuild>,
    /// The unchecked shader, for aligned slots.
    wgsl: String,
    /// The Rust that runs it on the CPU.
    twin: String,
    /// Only a kernel with `grad` has one.
    reverse: Option<Box<CompiledReverse>>,
}

/// A reverse kernel, with the rest of its [`Reversed`].
struct CompiledReverse {
    kernel: Compiled,
    arguments: Vec<ReverseArgument>,
    contents: Vec<Content>,
}

/// The stages that lead to a GPU, run either with the checks of a debug build or without.
struct GpuBuild {
    optimised: ir::Module,
    plan: memory::Plan,
    shader: wgsl::Shader,
}

impl Compiled {
    /// The build that the program runs.
    fn shipped(&self) -> &GpuBuild {
        self.checked.as_ref().unwrap_or(&self.unchecked)
    }
}
