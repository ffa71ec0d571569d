//! What a single item uses without naming it: traits by their methods, and imported variants.
//!
//! This runs last, when all the marked items in sight are known.

use super::entry::{Entries, Entry, Kind};
use super::pin::Pins;
use super::question::{Question, Topic};
use kernelgraph_compiler::program::Namespace;
use kernelgraph_compiler::program::builtins::Builtin;
use kernelgraph_compiler::program::route::{is_capitalised, spelling};

/// The id of the entry that stands for the enum, if the question's name is one of its variants.
pub fn variant_id(question_id: &str) -> String {
    format!("{question_id}_variant")
}

/// Completes the entries of the item `id`, and pins its answers.
pub fn settle(entries: &mut Entries, id: &str, questions: &[Question], pins: &mut Pins) {
    recover_types(entries, questions);
    for question in questions.iter().filter(|it| it.is_probed()) {
        pins.add(question, entries.answer(&question.id));
    }
    let answer = |question: &Question| entries.answer(&question.id);
    let marked: Vec<_> = questions.iter().filter_map(|it| Some((it, answer(it)?))).collect();
    let mut additions = Vec::new();
    for question in questions {
        if let (Topic::Path(_), Some(name)) = (question.topic, question.route.bare())
            && is_capitalised(name)
            && answer(question).is_none()
            && let Some((owner, entry)) =
                marked.iter().find(|(_, entry)| entry.variants.contains(&spelling(name)))
        {
            pins.variant(question, name, &owner.route);
            additions.push(Entry::alias(variant_id(&question.id), vec![entry.id.clone()]));
        }
    }
    let traits = marked.iter().filter(|it| it.0.topic == Topic::Hint && it.1.kind == Kind::Trait);
    additions.extend(entries.get(id).cloned().map(|mut item| {
        item.needs.extend(traits.map(|it| it.1.id.clone()));
        item
    }));
    additions.into_iter().for_each(|entry| entries.insert(entry));
}

/// `use Op::{self, *}` imports a type without its macro, but a helper may have brought it along.
fn recover_types(entries: &mut Entries, questions: &[Question]) {
    for question in questions.iter().filter(|it| it.topic == Topic::Path(Namespace::Type)) {
        let Some(name) = question.route.bare().map(spelling) else { continue };
        let is_it = |it: &&Entry| it.kind == Kind::Type && it.is_enum() && it.is_named(&name);
        if entries.answer(&question.id).is_none()
            && Builtin::named(&name, Namespace::Type).is_none()
            && let Some(item) = entries.iter().find(is_it).cloned()
        {
            entries.insert(Entry::alias(question.id.clone(), vec![item.id]));
        }
    }
}
