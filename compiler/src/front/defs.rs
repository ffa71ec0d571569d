//! Definitions, indexed for the questions that inference asks. Each index keeps source order.

use super::ast::*;
use crate::program::ItemId;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Defs {
    pub items: Vec<Def>,
    /// Members of inherent `impl`s and of traits, by name.
    members: HashMap<Name, Vec<Rc<Function>>>,
    impls: HashMap<DefId, Vec<Rc<Impl>>>,
    /// The traits that declare an associated type, by its name.
    declaring: HashMap<Name, Vec<DefId>>,
    /// What a review infers of each item of the user's, and the paths in it.
    reviewed: HashMap<ItemId, Reviewed>,
}

#[derive(Default)]
pub struct Reviewed {
    pub functions: Vec<Rc<Function>>,
    pub mentions: Vec<Mention>,
}

impl Defs {
    /// `id` must be the number of items so far.
    pub fn add(&mut self, id: DefId, (def, impls): (Def, Vec<Impl>)) {
        if let Def::Trait(declared) = &def {
            self.add_members(&declared.members);
            for name in &declared.types {
                self.declaring.entry(name.clone()).or_default().push(id);
            }
        }
        self.items.push(def);
        impls.into_iter().for_each(|it| self.add_impl(it));
    }

    pub fn add_impl(&mut self, block: Impl) {
        match &block.implements {
            Some(implemented) => {
                // Impls do not overlap, so one that surely fits rules out any that only might.
                let impls = self.impls.entry(implemented.def).or_default();
                let mut at = impls.len();
                if block.generics.has_only_known_bounds() {
                    at = impls.partition_point(|it| it.generics.has_only_known_bounds());
                }
                impls.insert(at, Rc::new(block));
            }
            None => self.add_members(&block.members),
        }
    }

    pub fn add_reviewed(&mut self, item: ItemId, reviewed: Reviewed) {
        self.reviewed.insert(item, reviewed);
    }

    pub fn functions(&self, item: ItemId) -> &[Rc<Function>] {
        self.reviewed.get(&item).map_or(&[], |it| &it.functions)
    }

    pub fn mentions(&self, item: ItemId) -> &[Mention] {
        self.reviewed.get(&item).map_or(&[], |it| &it.mentions)
    }

    /// Of the user's items.
    pub fn traits_without_parameters(&self) -> impl Iterator<Item = DefId> {
        (0..).zip(&self.items).filter_map(|(index, def)| match def {
            Def::Trait(it) if it.generics.params.len() == 1 => Some(DefId::User(ItemId(index))),
            _ => None,
        })
    }

    fn add_members(&mut self, members: &[Rc<Function>]) {
        for member in members {
            self.members.entry(member.name.clone()).or_default().push(member.clone());
        }
    }

    pub fn members(&self, name: &str) -> &[Rc<Function>] {
        self.members.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn impls(&self, of: DefId) -> &[Rc<Impl>] {
        self.impls.get(&of).map_or(&[], Vec::as_slice)
    }

    pub fn declaring(&self, associated_type: &str) -> &[DefId] {
        self.declaring.get(associated_type).map_or(&[], Vec::as_slice)
    }
}
