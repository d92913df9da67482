//! Carries gaps along with the values that they are about.
//!
//! A function that can fall short collects [`Gaps`] and returns a [`Found`]. Its caller gets at
//! the value only by taking the gaps into its own, so they arrive in the answer.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use indexmap::{IndexMap, IndexSet};

use super::{Error, Gap, GapKind, Item, Result, count};

/// Further gaps of one kind are folded into one, which keeps their paths.
const MAX_GAPS_OF_A_KIND: usize = 5;

/// A value, and the reasons why it may not be whole.
#[derive(Debug, Clone)]
#[must_use = "its gaps must reach the answer"]
pub(crate) struct Found<T> {
    value: T,
    gaps: Gaps,
}

impl<T> Found<T> {
    /// Gives the value, in exchange for taking its gaps.
    pub fn take(self, gaps: &mut Gaps) -> T {
        for gap in self.gaps.by_text.into_values() {
            gaps.merge(gap);
        }
        gaps.unresolved.extend(self.gaps.unresolved);
        self.value
    }

    /// For a value that is of no use unless it is whole: its first gap becomes the error.
    pub fn whole(self) -> Result<T> {
        match self.gaps.by_text.into_values().next() {
            Some(gap) => Err(Error::Gap(gap)),
            None => Ok(self.value),
        }
    }

    /// Makes notes of the gaps that take nothing from this answer.
    pub fn excuse(mut self, notes: &Notes, is_harmless: impl Fn(&Gap) -> bool) -> Found<T> {
        let harmless = self.gaps.by_text.values().filter(|gap| is_harmless(gap)).cloned();
        notes.add_all(fold_excess(harmless).iter().map(Gap::to_string));
        self.gaps.by_text.retain(|_, gap| !is_harmless(gap));
        self
    }

    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> Found<U> {
        Found { value: map(self.value), gaps: self.gaps }
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// The places that its gaps are about.
    pub fn unresolved(&self) -> &[Item] {
        &self.gaps.unresolved
    }

    /// The files and folders that its gaps are about.
    pub fn paths_in_doubt(&self) -> HashSet<String> {
        self.gaps.by_text.values().flat_map(|gap| gap.paths.iter().cloned()).collect()
    }
}

/// The gaps that one step has come across so far.
#[derive(Debug, Default, Clone)]
#[must_use = "attach these to a value with `with`"]
pub(crate) struct Gaps {
    /// Gaps that say the same are one, with the paths of all.
    by_text: IndexMap<String, Gap, foldhash::fast::RandomState>,
    unresolved: Vec<Item>,
}

impl Gaps {
    pub fn new() -> Gaps {
        Gaps::default()
    }

    /// The only way to make a [`Found`], so that no function returns one and forgets its gaps.
    pub fn with<T>(self, value: T) -> Found<T> {
        Found { value, gaps: self }
    }

    pub fn is_empty(&self) -> bool {
        self.by_text.is_empty()
    }

    pub fn add(&mut self, gap: Gap) {
        if !self.by_text.contains_key(&gap.to_string()) {
            tracing::debug!(kind = ?gap.kind, "gap: {gap}");
        }
        self.merge(gap);
    }

    /// Adds places that could not be attributed, with the reason, if there are any.
    pub fn add_unresolved(&mut self, reason: Gap, places: impl IntoIterator<Item = Item>) {
        let places: Vec<_> = places.into_iter().collect();
        if places.is_empty() {
            return;
        }
        self.add(reason.paths(places.iter().map(|place| &place.path)));
        self.unresolved.extend(places);
    }

    /// Goes on without a step that could not be done. Any other error ends the query.
    pub fn recover<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) => {
                self.add(error.into_gap()?);
                Ok(None)
            }
        }
    }

    /// [`Gaps::recover`] and then [`Found::take`].
    pub fn recover_found<T>(&mut self, result: Result<Found<T>>) -> Result<Option<T>> {
        let found = self.recover(result)?;
        Ok(found.map(|found| found.take(self)))
    }

    /// Refuses the query. What could not be looked at may be the reason, so it is told too.
    pub fn into_refusal(self, message: String) -> Error {
        let causes = self.into_lists().0.into_iter().map(|gap| gap.to_string());
        let sentences: Vec<_> = std::iter::once(message).chain(causes).collect();
        Error::Invalid(sentences.join(" "))
    }

    fn merge(&mut self, gap: Gap) {
        match self.by_text.entry(gap.to_string()) {
            indexmap::map::Entry::Occupied(known) => known.into_mut().paths.extend(gap.paths),
            indexmap::map::Entry::Vacant(new) => _ = new.insert(gap),
        }
    }

    /// The gaps and the unresolved places, as an answer lists them.
    pub(super) fn into_lists(mut self) -> (Vec<Gap>, Vec<Item>) {
        let mut gaps = fold_excess(self.by_text.into_values());
        for gap in &mut gaps {
            gap.paths.sort();
            gap.paths.dedup();
        }

        self.unresolved.sort_by(|a, b| a.place().cmp(&b.place()));
        self.unresolved.dedup_by(|a, b| a.place() == b.place() && a.message == b.message);
        self.unresolved.sort_by_key(|item| -item.likelihood);
        (gaps, self.unresolved)
    }
}

impl Extend<Gap> for Gaps {
    fn extend<I: IntoIterator<Item = Gap>>(&mut self, gaps: I) {
        for gap in gaps {
            self.add(gap);
        }
    }
}

fn fold_excess(gaps: impl Iterator<Item = Gap>) -> Vec<Gap> {
    let mut listed = Vec::new();
    let mut seen = HashMap::<GapKind, usize>::new();
    let mut excess = IndexMap::<GapKind, Vec<Gap>>::new();
    for gap in gaps {
        let of_its_kind = seen.entry(gap.kind).or_default();
        *of_its_kind += 1;
        if *of_its_kind <= MAX_GAPS_OF_A_KIND {
            listed.push(gap);
        } else {
            excess.entry(gap.kind).or_default().push(gap);
        }
    }

    for mut rest in excess.into_values() {
        let mut folded = rest.remove(0);
        if !rest.is_empty() {
            folded.message += &format!(" Likewise for {}.", count(rest.len(), "other case"));
        }
        listed.push(folded.paths(rest.into_iter().flat_map(|gap| gap.paths)));
    }
    listed
}

/// What is worth telling the user, though it takes nothing from the answer.
#[derive(Default)]
pub(crate) struct Notes(RefCell<IndexSet<String>>);

impl Notes {
    pub fn add(&self, note: impl Into<String>) {
        self.0.borrow_mut().insert(note.into());
    }

    pub fn add_all(&self, notes: impl IntoIterator<Item = String>) {
        self.0.borrow_mut().extend(notes);
    }

    pub fn take(&self) -> Vec<String> {
        self.0.take().into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unreadable(path: &str) -> Gap {
        Gap::new(GapKind::Unreadable, format!("Cannot read {path}.")).path(path)
    }

    #[test]
    fn taking_a_value_takes_its_gaps() {
        let mut inner = Gaps::new();
        inner.add(unreadable("a.py"));
        let mut outer = Gaps::new();

        assert_eq!(inner.with(7).take(&mut outer), 7);
        assert_eq!(outer.into_lists().0, [unreadable("a.py")]);
    }

    #[test]
    fn gaps_that_say_the_same_are_one_with_every_path() {
        let mut gaps = Gaps::new();
        gaps.extend(["b", "a", "b"].map(|path| Gap::new(GapKind::Timeout, "Late.").path(path)));

        assert_eq!(gaps.into_lists().0, [Gap::new(GapKind::Timeout, "Late.").paths(["a", "b"])]);
    }

    #[test]
    fn many_gaps_of_a_kind_are_folded_and_lose_no_path() {
        let mut gaps = Gaps::new();
        gaps.extend((0..100).map(|number| unreadable(&format!("{number}.py"))));

        let (listed, _) = gaps.into_lists();

        assert_eq!(listed.len(), MAX_GAPS_OF_A_KIND + 1);
        assert_eq!(listed.iter().map(|gap| gap.paths.len()).sum::<usize>(), 100);
        assert_eq!(listed[5].message, "Cannot read 5.py. Likewise for 94 other cases.");
    }

    #[test]
    fn only_a_step_that_could_not_be_done_is_recovered_from() {
        let mut gaps = Gaps::new();

        assert!(gaps.recover::<()>(Err(Error::Retry(unreadable("a.py")))).is_err());
        assert!(gaps.recover::<()>(Err(Error::Invalid("no".into()))).is_err());
        assert!(gaps.is_empty());

        assert!(matches!(gaps.recover::<()>(Err(unreadable("a.py").into())), Ok(None)));
        assert!(!gaps.is_empty());
    }
}
