//! The shortest chains of calls from one function to another.
//!
//! The search goes down from the first and up from the second, a level at a time, until they meet.
//! Only the way up can prove that there is no path, since a function may run code that it does not
//! call: a destructor, an iterator, a module.

mod down;
mod side;
mod step;
mod up;

use tokio::time::Instant;

pub(crate) use self::step::Step;
use self::{down::Finder, side::Side, step::through};
use super::{
    Scope, calls::Direction, definitions::declarations_named, inheritance::family_above,
    resolve::Subject,
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Notes, Result, limits::MAX_TREE_NODES},
    files::Site,
};

const MAX_PATHS: usize = 3;
/// Once the sides have met, this many more functions of that level are looked at for other paths.
const LOOKUPS_AFTER_MEETING: usize = 8;
/// A name that more methods have is too common to go by.
const MAX_GUESSES: usize = 3;
/// The share of the time left that the search may take.
const SEARCH_SHARE: f32 = 0.85;

/// One end of a path.
pub(crate) struct End {
    pub subject: Subject,
    pub declaration: Site,
}

pub(crate) type Path = Vec<Step>;

struct Search<'a> {
    scope: &'a Scope<'a>,
    goal: &'a End,
    finder: Finder<'a>,
    down: Side,
    up: Side,
    /// The steps from a function that one side has reached to one that the other has.
    bridges: Vec<Step>,
    /// Whether the language itself may run a function that the way up has reached.
    may_run_unasked: bool,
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
        scope,
        goal: to,
        finder: Finder::new(scope, to.declaration.clone()),
        down: Side::new(Direction::Callees, from),
        up: Side::new(Direction::Callers, to),
        bridges: Vec::new(),
        may_run_unasked: false,
        lookups: 0,
        cut_off: now + scope.deadline.saturating_duration_since(now).mul_f32(SEARCH_SHARE),
    };

    search.go_on().await?;
    if search.is_open() {
        search.bridge_through_dependencies().await?;
    }
    while search.is_open() && search.follow_blind_calls().await? {
        search.go_on().await?;
    }
    search.finish().await
}

impl Search<'_> {
    fn is_open(&self) -> bool {
        self.bridges.is_empty() && !self.is_certain_of_none()
    }

    async fn go_on(&mut self) -> Result<()> {
        while self.is_open() && !self.is_at_its_limit() {
            let sides = [&self.down, &self.up].into_iter().filter(|side| !side.frontier.is_empty());
            let Some(smaller) = sides.min_by_key(|side| side.frontier.len()) else { break };
            self.go_one_level(smaller.direction).await?;
        }
        Ok(())
    }

    /// That a function is handed on does not matter if every call on the way down is known.
    fn is_certain_of_none(&self) -> bool {
        let makes_no_other_call = self.down.frontier.is_empty() && self.down.gaps.is_empty();
        self.up.frontier.is_empty()
            && (self.up.gaps.is_empty() || makes_no_other_call && !self.may_run_unasked)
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
                Direction::Callers => self.steps_to(&function).await,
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

    async fn steps_to(&mut self, function: &Site) -> Result<Found<Vec<Step>>> {
        let is_the_goal = function.is_at(&self.goal.declaration);
        let subject = if is_the_goal { self.goal.subject.clone() } else { function.clone().into() };

        // Until it is known not to.
        let before = std::mem::replace(&mut self.may_run_unasked, true);
        Ok(up::ways_into(self.scope, function, &subject).await?.map(|ways| {
            self.may_run_unasked = before || ways.may_run_unasked;
            ways.steps
        }))
    }

    fn side(&mut self, direction: Direction) -> &mut Side {
        match direction {
            Direction::Callees => &mut self.down,
            Direction::Callers => &mut self.up,
        }
    }

    /// Neither side follows a dependency's method, which one of the workspace's may implement.
    async fn bridge_through_dependencies(&mut self) -> Result<()> {
        let calls: Vec<_> =
            self.down.steps().filter(|step| step.to.file().external).cloned().collect();
        let methods: Vec<_> =
            self.up.functions().filter(|site| site.is_type_member()).cloned().collect();

        for method in
            methods.iter().filter(|own| calls.iter().any(|call| call.to.name() == own.name()))
        {
            let family = self
                .up
                .gaps
                .recover_found(family_above(self.scope, method).await)?
                .unwrap_or_default();
            for call in &calls {
                if family.members().any(|base| base.is_at(&call.to)) {
                    self.bridges
                        .push(Step::new(&call.from, method, &call.at).possible(through(&call.to)));
                }
            }
        }
        Ok(())
    }

    /// As a last resort, a call that no server could follow may be of a method of its name: any
    /// that the way up has reached, or else one of a few. False if there are no such calls left.
    async fn follow_blind_calls(&mut self) -> Result<bool> {
        let calls = std::mem::take(&mut self.finder.blind_calls);
        for (caller, call) in &calls {
            let step = |method: &Site| {
                Step::new(caller, method, call).possible("the receiver's type is not known")
            };
            self.bridges
                .extend(self.up.functions().filter(|own| own.name() == call.name()).map(step));
            if !self.bridges.is_empty() || self.is_at_its_limit() {
                continue;
            }

            let namesakes = declarations_named(self.scope, call).await;
            let mut methods = self.down.gaps.recover_found(namesakes)?.unwrap_or_default();
            methods
                .retain(|own| own.is_function() && own.is_type_member() && !own.file().is_test());
            if methods.len() <= MAX_GUESSES {
                methods.iter().for_each(|method| self.down.add(step(method)));
            }
        }
        Ok(!calls.is_empty())
    }

    async fn finish(self) -> Result<Found<Vec<Path>>> {
        let mut paths = self.best_paths();
        if paths.is_empty() {
            return Ok(self.doubts().with(paths));
        }

        // A call that could not be followed takes nothing from a path that was found.
        let mut gaps = Gaps::new();
        for step in paths.iter_mut().flatten() {
            gaps.recover_found(step::mark_if_dispatched(self.scope, step).await)?;
        }
        paths.sort_by_key(|path| path.iter().filter(|step| step.doubt.is_some()).count());
        Ok(gaps.with(paths))
    }

    /// Why it is not certain that there is no path.
    fn doubts(self) -> Gaps {
        let mut doubts = Gaps::new();
        if !self.up.frontier.is_empty() {
            doubts.extend(self.stops_short());
        } else if !self.is_certain_of_none() {
            doubts = self.up.gaps;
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
        let is_through_tests =
            |path: &Path| path.iter().any(|step| step.at.source.is_test(step.at.span.start));
        let rank = |path: &Path| (path.len(), is_through_tests(path));
        paths.sort_by_cached_key(|path| {
            let doubts = path.iter().filter(|step| step.doubt.is_some()).count();
            (rank(path), doubts, functions(path))
        });
        paths.dedup_by_key(|path| functions(path));

        let best = paths.first().map(rank);
        paths.into_iter().take(MAX_PATHS).filter(|path| Some(rank(path)) == best).collect()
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
