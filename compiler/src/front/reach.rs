//! Checks every function of the user's that a kernel can reach, so that one build reports all
//! their mistakes, and refuses recursion among them.

use super::ast::Span;
use super::context::{Context, Referent, Typed};
use super::ty::Instance;
use super::{infer, limits};
use std::collections::HashMap;
use std::rc::Rc;

/// `None` if it, or something that it uses, has a mistake.
pub fn check_all(cx: &Context, root: &Instance, used_at: Span) -> Option<Rc<Typed>> {
    let mut walk = InstanceChecker { cx, active: Vec::new(), sound: HashMap::new() };
    walk.visit(root, used_at).then(|| infer::check(cx, root, used_at))?
}

struct InstanceChecker<'a> {
    cx: &'a Context<'a>,
    active: Vec<Instance>,
    sound: HashMap<Instance, bool>,
}

impl InstanceChecker<'_> {
    fn visit(&mut self, instance: &Instance, used_at: Span) -> bool {
        if let Some(&sound) = self.sound.get(instance) {
            return sound;
        }
        if self.active.contains(instance) {
            let name = &instance.function.name;
            self.cx.refuse(
                used_at,
                format!("`{name}` calls itself, and a GPU has no stack for recursion; use a loop"),
            );
            return false;
        }
        if self.active.len() > limits::CALL_DEPTH {
            self.cx.refuse(
                used_at,
                format!(
                    "calls are nested more than {} deep here; flatten them",
                    limits::CALL_DEPTH
                ),
            );
            return false;
        }
        let Some(typed) = infer::check(self.cx, instance, used_at) else { return false };
        let mut uses: Vec<_> = typed.targets.iter().collect();
        uses.sort_by_key(|(node, _)| **node);

        self.active.push(instance.clone());
        let mut sound = !typed.broken;
        for (_, target) in uses {
            let Referent::Item(callee, span) = target else { continue };
            // What an error left unknown would only add more errors.
            if typed.broken
                && (callee.function.in_library || callee.args.iter().any(|arg| arg.has_error()))
            {
                continue;
            }
            sound &= match infer::dispatch(self.cx, callee, span.or(used_at)) {
                Some(callee) => callee.function.in_library || self.visit(&callee, span.or(used_at)),
                None => false,
            };
        }
        self.active.pop();
        self.sound.insert(instance.clone(), sound);
        sound
    }
}
