//! The shortest chains of calls from one function to another.
//!
//! The search goes down from the first and up from the second, a level at a time, until they meet.
//! There is certainly no path once either side has run out with nothing in doubt.

mod side;
mod steps;

use tokio::time::Instant;

pub(crate) use self::steps::Step;
use self::{
    side::Side,
    steps::{Finder, through},
};
use super::{Scope, calls::Direction, inheritance::family_above, resolve::Subject};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Notes, Result, limits::MAX_TREE_NODES},
    files::Site,
};

const MAX_PATHS: usize = 3;
/// Once the sides have met, this many more functions of that level are looked at for other paths.
const LOOKUPS_AFTER_MEETING: usize = 8;
/// The share of the time left that the search may take.
const SEARCH_SHARE: f32 = 0.85;

/// One end of a path.
pub(crate) struct End {
    pub subject: Subject,
    pub declaration: Site,
}

pub(crate) type Path = Vec<Step>;

struct Search<'a> {
    finder: Finder<'a>,
    down: Side,
    up: Side,
    /// The steps from a function that one side has reached to one that the other has.
    bridges: Vec<Step>,
    lookups: usize,
    cut_off: Instant,
}

#[tracing::instrument(name = "trace", level = "debug", skip_all)]
pub(crate) async fn shortest_paths(
    scope: &Scope<'_>,
    from: &End,
    to: &End,
) -> Result<Found<Vec<Path>>> {
    // What is worth noting of one function's callers is not of a path.
    let notes = Notes::default();
    let scope = &Scope { notes: &notes, ..*scope };

    let now = Instant::now();
    let mut search = Search {
        finder: Finder::new(scope, to.subject.clone(), to.declaration.clone()),
        down: Side::new(Direction::Callees, from),
        up: Side::new(Direction::Callers, to),
        bridges: Vec::new(),
        lookups: 0,
        cut_off: now + scope.deadline.saturating_duration_since(now).mul_f32(SEARCH_SHARE),
    };

    while search.bridges.is_empty() && !search.is_certain_of_none() && !search.is_at_its_limit() {
        let sides = [&search.down, &search.up].into_iter().filter(|side| !side.frontier.is_empty());
        let Some(smaller) = sides.min_by_key(|side| side.frontier.len()) else { break };
        search.go_one_level(smaller.direction).await?;
    }
    if search.bridges.is_empty() && !search.is_certain_of_none() {
        search.bridge_through_dependencies(scope).await?;
    }
    if search.bridges.is_empty() && !search.is_certain_of_none() {
        search.bridge_by_name();
    }
    search.finish(scope).await
}

impl Search<'_> {
    fn is_certain_of_none(&self) -> bool {
        [&self.down, &self.up].iter().any(|side| side.frontier.is_empty() && side.gaps.is_empty())
    }

    fn is_at_its_limit(&self) -> bool {
        self.lookups >= MAX_TREE_NODES || Instant::now() >= self.cut_off
    }

    async fn go_one_level(&mut self, direction: Direction) -> Result<()> {
        let mut left = self.side(direction).frontier.len();
        while left > 0 && !self.is_at_its_limit() {
            left -= 1;
            self.lookups += 1;
            let Some(function) = self.side(direction).frontier.pop_front() else { break };

            let found = match direction {
                Direction::Callees => self.finder.steps_from(&function).await,
                Direction::Callers => self.finder.steps_to(&function).await,
            };
            for step in self.side(direction).gaps.recover_found(found)?.unwrap_or_default() {
                if self.down.has(&step.from) && self.up.has(&step.to) {
                    left = left.min(LOOKUPS_AFTER_MEETING);
                    self.bridges.push(step);
                } else {
                    self.side(direction).add(step);
                }
            }
        }
        Ok(())
    }

    fn side(&mut self, direction: Direction) -> &mut Side {
        match direction {
            Direction::Callees => &mut self.down,
            Direction::Callers => &mut self.up,
        }
    }

    /// Neither side follows a dependency's method, which one of the workspace's may implement.
    async fn bridge_through_dependencies(&mut self, scope: &Scope<'_>) -> Result<()> {
        let calls: Vec<_> =
            self.down.steps().filter(|step| step.to.file().external).cloned().collect();
        let methods: Vec<_> =
            self.up.functions().filter(|site| site.is_type_member()).cloned().collect();

        for method in
            methods.iter().filter(|own| calls.iter().any(|call| call.to.name() == own.name()))
        {
            let family =
                self.up.gaps.recover_found(family_above(scope, method).await)?.unwrap_or_default();
            for call in &calls {
                if family.members().any(|base| base.is_at(&call.to)) {
                    self.bridges
                        .push(Step::new(&call.from, method, &call.at).possible(through(&call.to)));
                }
            }
        }
        Ok(())
    }

    /// As a last resort, a call that no server could follow may be of any method of its name.
    fn bridge_by_name(&mut self) {
        for (caller, call) in &self.finder.blind_calls {
            let namesakes = self.up.functions().filter(|function| function.name() == call.name());
            self.bridges.extend(namesakes.map(|function| {
                Step::new(caller, function, call).possible("the receiver's type is not known")
            }));
        }
    }

    async fn finish(self, scope: &Scope<'_>) -> Result<Found<Vec<Path>>> {
        let mut paths = self.best_paths();
        if paths.is_empty() {
            return Ok(self.doubts().with(paths));
        }

        // A call that could not be followed takes nothing from a path that was found.
        let mut gaps = Gaps::new();
        for step in paths.iter_mut().flatten() {
            gaps.recover_found(steps::mark_if_dispatched(scope, step).await)?;
        }
        paths.sort_by_key(|path| path.iter().filter(|step| step.doubt.is_some()).count());
        Ok(gaps.with(paths))
    }

    /// Either side would prove that there is no path, so only the doubts of one need settling.
    fn doubts(self) -> Gaps {
        let mut doubts = Gaps::new();
        if self.is_certain_of_none() {
            return doubts;
        }

        match (self.up.frontier.is_empty(), self.down.frontier.is_empty()) {
            (true, _) => doubts = self.up.gaps,
            (false, true) => doubts = self.down.gaps,
            (false, false) => doubts.extend(self.stops_short()),
        }
        doubts
    }

    fn best_paths(&self) -> Vec<Path> {
        let mut paths = Vec::new();
        for bridge in &self.bridges {
            let ends = self.up.routes_to(&bridge.to);
            for start in self.down.routes_to(&bridge.from) {
                let whole = |end: &Path| {
                    start.iter().chain([bridge]).chain(end.iter().rev()).cloned().collect::<Path>()
                };
                paths.extend(ends.iter().map(whole));
            }
        }

        let functions = |path: &Path| path.iter().map(|step| step.to.key()).collect::<Vec<_>>();
        paths.sort_by_cached_key(|path| {
            let in_tests = path.iter().filter(|step| step.to.file().is_test()).count();
            let doubts = path.iter().filter(|step| step.doubt.is_some()).count();
            (path.len(), in_tests, doubts, functions(path))
        });
        paths.dedup_by_key(|path| functions(path));

        let shortest = paths.first().map_or(0, Vec::len);
        paths.into_iter().take(MAX_PATHS).filter(|path| path.len() == shortest).collect()
    }

    fn stops_short(&self) -> Option<Gap> {
        let left: Vec<_> = self.down.frontier.iter().chain(&self.up.frontier).collect();
        left.first()?;

        let (kind, cause) = if self.lookups >= MAX_TREE_NODES {
            (GapKind::Limit, format!("after {MAX_TREE_NODES} functions"))
        } else {
            (GapKind::Timeout, "when time ran out".into())
        };
        let gap = Gap::new(kind, format!("The search stopped {cause}."));
        let gap = gap.paths(left.iter().map(|function| &function.file().name));
        Some(gap.remedy("Trace to a function on the way, or leave out tests."))
    }
}
