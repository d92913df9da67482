//! The functions that a search has reached from one end.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::{End, MAX_PATHS, Path, Step};
use crate::{
    analysis::calls::Direction,
    api::Gaps,
    files::{Site, SiteKey},
};

pub(super) struct Side {
    pub direction: Direction,
    reached: IndexMap<SiteKey, Reached>,
    /// Those that are yet to be looked up, the nearest first.
    pub frontier: VecDeque<Site>,
    /// Why it may have missed a step.
    pub gaps: Gaps,
}

struct Reached {
    function: Site,
    distance: usize,
    /// The last step of each shortest route to it.
    by: Vec<Step>,
}

impl Side {
    pub fn new(direction: Direction, end: &End) -> Side {
        let mut starts = vec![end.declaration.clone()];
        if direction == Direction::Callees {
            starts.extend(end.subject.definitions().into_iter().skip(1));
        }

        let start = |site: &Site| {
            (site.key(), Reached { function: site.clone(), distance: 0, by: Vec::new() })
        };
        Side {
            direction,
            reached: starts.iter().map(start).collect(),
            frontier: starts.into(),
            gaps: Gaps::new(),
        }
    }

    pub fn has(&self, function: &Site) -> bool {
        self.reached.contains_key(&function.key())
    }

    pub fn functions(&self) -> impl Iterator<Item = &Site> {
        self.reached.values().map(|reached| &reached.function)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.reached.values().flat_map(|reached| &reached.by)
    }

    /// The end of a step that is nearer to where this side started, and then the other.
    fn ends_of<'a>(&self, step: &'a Step) -> (&'a Site, &'a Site) {
        match self.direction {
            Direction::Callees => (&step.from, &step.to),
            Direction::Callers => (&step.to, &step.from),
        }
    }

    pub fn add(&mut self, step: Step) {
        let (near, far) = self.ends_of(&step);
        let distance = self.reached[&near.key()].distance + 1;

        // Nothing but its runner calls a test.
        let ends_here =
            far.file().external || self.direction == Direction::Callers && far.is_test_case();
        if !self.has(far) && !ends_here {
            self.frontier.push_back(far.clone());
        }

        let new = Reached { function: far.clone(), distance, by: Vec::new() };
        let reached = self.reached.entry(far.key()).or_insert(new);
        if reached.distance == distance {
            reached.by.push(step);
        }
    }

    /// Each starts at this side's end.
    pub fn routes_to(&self, function: &Site) -> Vec<Path> {
        let mut last_steps: Vec<_> = self.reached[&function.key()].by.iter().collect();
        if last_steps.is_empty() {
            return vec![Path::new()];
        }
        last_steps.sort_by_key(|step| step.doubt.is_some());

        let routes = last_steps.into_iter().flat_map(|step| {
            let before = self.routes_to(self.ends_of(step).0);
            before.into_iter().map(|route| [route, vec![step.clone()]].concat())
        });
        routes.take(MAX_PATHS).collect()
    }
}
