//! All the packs of one config, with unique names, as a tree.

use std::collections::HashMap;

use pegboard_api::text::fold;

use crate::{Listing, Pack, is_reserved, naming};

/// Each child's parent, as code calls them.
pub type Parents = HashMap<String, String>;

pub struct Registry<S: ?Sized> {
    /// Sorted by `call_as`.
    pub packs: Vec<Pack<S>>,
    by_folded_name: HashMap<String, Vec<usize>>,
    pub(crate) parents: Parents,
}

impl<S: Listing + ?Sized> Registry<S> {
    /// Where names clash, a built-in pack or one of an earlier group keeps the plain spelling.
    /// A short name gives way to any other, and a built-in pack that gives way is left out.
    pub fn new(built_in: Vec<Pack<S>>, groups: impl IntoIterator<Item = Vec<Pack<S>>>) -> Self {
        let groups = Vec::from_iter(groups);
        let users_names = Vec::from_iter(groups.iter().flatten().flat_map(Pack::names).map(fold));
        let mut packs = built_in;
        packs.retain(|pack| !(pack.gives_way() && users_names.contains(&fold(&pack.name))));
        for group in groups {
            let is_taken = |name: &str| is_reserved(name) || packs.iter().any(|pack| pack.call_as == name);
            let spellings = naming::spellings(group.iter().map(|pack| pack.call_as.as_str()), is_taken);
            for (mut pack, spelling) in group.into_iter().zip(spellings) {
                pack.call_as = spelling;
                packs.push(pack);
            }
        }
        packs.sort_by(|a, b| a.call_as.cmp(&b.call_as));
        let taken: Vec<_> = packs.iter().flat_map(|pack| [fold(&pack.name), fold(&pack.call_as)]).collect();
        for pack in &mut packs {
            pack.short_name.take_if(|short| taken.iter().any(|name| name == short));
        }
        let by_folded_name = naming::fold_index(packs.iter().map(Pack::names));
        Self { packs, by_folded_name, parents: Parents::new() }
    }

    /// Takes over what was worked out for the tools of packs that stay. `Pack::tools` drops what is out of date.
    pub fn inherit_tools(&self, old: &Self) {
        for pack in &self.packs {
            if let Some(earlier) = old.pack_called(&pack.call_as) {
                pack.inherit_tools(earlier);
            }
        }
    }

    /// The pack that code calls exactly this.
    pub fn pack_called(&self, call_as: &str) -> Option<&Pack<S>> {
        let at = self.packs.binary_search_by(|pack| pack.call_as.as_str().cmp(call_as)).ok()?;
        Some(&self.packs[at])
    }

    /// The packs that `name` may mean: the one spelt so, then any named so; else all that match loosely.
    pub fn packs_named(&self, name: &str) -> Vec<&Pack<S>> {
        let positions = self.by_folded_name.get(&fold(name)).into_iter().flatten();
        let mut packs: Vec<_> = positions.map(|at| &self.packs[*at]).collect();
        let is_exact = |pack: &&Pack<S>| pack.names().any(|own| own == name);
        if packs.iter().any(is_exact) {
            packs.retain(is_exact);
            packs.sort_by_key(|pack| pack.call_as != name);
        }
        packs
    }

    /// Those that keep their names when the user adds another.
    pub fn lasting_packs(&self) -> impl Iterator<Item = &Pack<S>> {
        self.packs.iter().filter(|pack| !pack.gives_way())
    }

    /// Whether a new pack of the user's can have this name.
    pub fn is_free(&self, name: &str) -> bool {
        self.packs_named(name).iter().all(|pack| pack.gives_way())
    }

    pub fn first_named(&self, name: &str) -> Option<&Pack<S>> {
        self.packs_named(name).first().copied()
    }
}
