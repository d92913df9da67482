//! Gives each checkout of a workspace its own planner, since each has its own trust and settings.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use super::Planner;
use crate::{
    files::{Checkouts, WorkspacePath},
    language::builds::BuildEnv,
    storage::checkout,
};

pub(super) struct Planners {
    /// That of the root.
    pub outermost: Rc<Planner>,
    checkouts: RefCell<Option<Checkouts>>,
    by_folder: RefCell<HashMap<WorkspacePath, Rc<Planner>>>,
}

impl Planners {
    pub fn new(outermost: Rc<Planner>) -> Planners {
        Planners { outermost, checkouts: RefCell::default(), by_folder: RefCell::default() }
    }

    pub fn for_build(&self, build: &BuildEnv) -> Planners {
        Planners::new(Rc::new(Planner { build: build.clone(), ..Planner::clone(&self.outermost) }))
    }

    /// That of the checkout which holds a file or a folder.
    pub fn of(&self, name: &str) -> Rc<Planner> {
        let mut checkouts = self.checkouts.borrow_mut();
        let checkouts = checkouts.get_or_insert_with(|| self.outermost.workspace.checkouts());
        let folder = &checkouts.owner_of(name).folder;
        if folder.is_root() {
            return self.outermost.clone();
        }

        let mut known = self.by_folder.borrow_mut();
        known.entry(folder.clone()).or_insert_with(|| self.of_inner(folder).into()).clone()
    }

    fn of_inner(&self, folder: &WorkspacePath) -> Planner {
        let outer = &*self.outermost;
        let path = outer.workspace.root.join(&**folder);
        let config = outer.configs.current(&path, &outer.env);

        // What the folder around it holds, such as a `go.work`, may run no less and no more.
        let shares_surroundings =
            outer.workspace.is_whole() && config.trusted == outer.config.trusted;
        let (top, checkout) = if shares_surroundings {
            (outer.top.clone(), outer.checkout.clone())
        } else {
            (folder.clone(), checkout::checkout_of(&path).to_owned())
        };
        Planner { config, folder: folder.clone(), top, checkout, ..outer.clone() }
    }
}
