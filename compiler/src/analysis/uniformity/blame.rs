//! Words the refusal of a meeting that not all of its team is sure to attend.
//!
//! Each names the operation, the calls that lead to it, and the nearest decision that varies.

use super::Team;
use super::dependence::{Dependence, Meeting};
use crate::analysis::reach::Node;
use proc_macro2::Span;

pub fn errors(dependence: &Dependence, kernel: Span) -> Vec<syn::Error> {
    let [in_workgroup, in_subgroup] =
        [Team::Workgroup, Team::Subgroup].map(|team| dependence.variation(team));
    let (mut errors, mut blamed) = (Vec::new(), Vec::new());
    let mut last_calls = Vec::new();
    for &Meeting { name, team, chain, flow, operands } in &dependence.meetings {
        let (previous, threads, remedy) = match team {
            Team::Workgroup => (&in_workgroup, "workgroup", "`ops::uniform_load`"),
            Team::Subgroup | Team::Thread => (&in_subgroup, "subgroup", "`ops::subgroup_first`"),
        };
        // The way back to a source of variation, which precedes itself.
        let trace = |from: Node| {
            std::iter::successors(Some(from), |&node| previous[node].filter(|&next| next != node))
        };
        let cause = |from: Node| {
            previous[from]?;
            trace(from).find_map(|node| dependence.causes.get(&node))
        };
        let decision = trace(flow).find(|node| dependence.decisions.contains_key(node));
        let message = match (decision, cause(operands)) {
            (Some(_), _) => {
                format!("not every thread of the {threads} is sure to reach this {name}")
            }
            (None, Some(cause)) if team == Team::Workgroup => format!(
                "every thread must give {name} the same place, but this one depends on {cause}"
            ),
            (None, Some(cause)) => format!(
                "every thread of the subgroup must give this {name} the same matrices, start and \
                 stride, but here they depend on {cause}; work them out from \
                 `ops::subgroup_index()`, or agree on a value with {remedy}"
            ),
            (None, None) => continue,
        };
        // A workgroup operation is several barriers behind one call.
        let places: Vec<_> = chain.iter().map(|call| (call.start(), call.end())).collect();
        if team == Team::Workgroup && !places.is_empty() && places == last_calls {
            continue;
        }
        last_calls = places;
        let (own, calls) = chain.split_first().unwrap_or((&kernel, &[]));
        errors.push(syn::Error::new(*own, message));
        let through = format!("the {name} is reached through this call");
        errors.extend(calls.iter().map(|&call| syn::Error::new(call, &through)));
        if let Some(decision) = decision
            && !blamed.contains(&decision)
            && let Some(cause) = cause(decision)
        {
            blamed.push(decision);
            let (span, complaint) = dependence.decisions[&decision];
            let message = format!(
                "{complaint} between the threads of a {threads}, because it depends on {cause}; \
                 let all threads reach the {name} and make only the work around it conditional, \
                 or agree on a value with {remedy}"
            );
            errors.push(syn::Error::new(span, message));
        }
    }
    errors
}
