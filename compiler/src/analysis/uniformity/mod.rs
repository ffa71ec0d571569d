//! Works out which threads are in step at each point of a kernel, and refuses a barrier or a matrix
//! operation that needs more of them.
//!
//! These are WGSL's rules, with one gift: threads meet again at the end of a loop's pass, since the
//! optimiser turns a `continue` near a barrier into a form that WGSL accepts. [`check`] reads the
//! unoptimised IR, so what is accepted never depends on what the optimiser can prove.

mod blame;
mod dependence;

use super::query::{self, Map};
use crate::ir::{Label, Module, ValueId, visit};
use dependence::Dependence;

/// Threads that agree on a value, or that reach a point together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Team {
    Thread,
    Subgroup,
    Workgroup,
}

pub fn check(module: &Module) -> syn::Result<()> {
    let is_meeting = &mut |stmt: &_| query::is_barrier(stmt) || query::is_matrix_operation(stmt);
    if !visit::any(&module.kernel.body.body, is_meeting) {
        return Ok(());
    }
    let mut errors = blame::errors(&Dependence::of(module), module.kernel.span).into_iter();
    let Some(mut all) = errors.next() else { return Ok(()) };
    all.extend(errors);
    Err(all)
}

/// For each loop of the kernel's own body, the widest team that starts every pass together.
pub fn loop_teams(module: &Module) -> Map<Label, Team> {
    let dependence = Dependence::of(module);
    let [in_workgroup, in_subgroup] =
        [Team::Workgroup, Team::Subgroup].map(|team| dependence.variation(team));
    let team = |head: usize| match (in_workgroup[head], in_subgroup[head]) {
        (None, _) => Team::Workgroup,
        (_, None) => Team::Subgroup,
        _ => Team::Thread,
    };
    dependence.loops.iter().map(|&(label, head)| (label, team(head))).collect()
}

/// The loads that decide whether a barrier is reached, or what a `uniform_load` reads. The whole
/// workgroup makes each of them together, and gets one value.
pub fn steering_loads(module: &Module) -> Vec<ValueId> {
    if !visit::any(&module.kernel.body.body, &mut query::is_barrier) {
        return Vec::new();
    }
    let Dependence { graph, meetings, loads, .. } = Dependence::of(module);
    let mut needs = graph.reversed();
    let barriers = needs.add_node();
    for meeting in meetings.iter().filter(|meeting| meeting.team == Team::Workgroup) {
        needs.add_edge(barriers, meeting.flow);
        needs.add_edge(barriers, meeting.operands);
    }
    let needed = needs.search(barriers);
    loads.into_iter().filter(|&(_, node)| needed[node].is_some()).map(|(load, _)| load).collect()
}
