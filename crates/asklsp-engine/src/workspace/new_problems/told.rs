//! Which problems each conversation has been told of.

use std::{
    collections::{BTreeSet, HashMap},
    fs, io,
    time::Duration,
};

use camino::Utf8Path;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    analysis::problems::description,
    api::{Answer, GapKind, Item, Status},
    storage::{disk, home},
};

const CONVERSATION_LIFETIME: Duration = Duration::from_secs(7 * 86_400);

/// What one conversation knows of.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Told {
    /// Their hashes.
    problems: BTreeSet<u64>,
    /// Why the hook could not tell, since it last could.
    doubts: Vec<GapKind>,
}

impl Told {
    /// A hook's silence means clean. So it also speaks when it cannot tell for a new reason, and
    /// when it can tell again.
    pub fn for_hook(&mut self, latest: &Answer) -> Option<Answer> {
        let problems = self.untold(latest, &[]);

        let mut new_gaps = latest.gaps.clone();
        new_gaps.retain(|gap| !self.doubts.contains(&gap.kind));
        let is_sure_again = latest.status == Status::Complete && !self.doubts.is_empty();
        if is_sure_again {
            self.doubts.clear();
        }
        // A report has room for one.
        self.doubts.extend(new_gaps.first().map(|gap| gap.kind));

        if new_gaps.is_empty() && !is_sure_again {
            return problems;
        }
        let mut answer = problems.unwrap_or_else(|| with_only(latest, Vec::new()));
        answer.gaps.sort_by_key(|gap| !new_gaps.contains(gap));
        Some(answer)
    }

    /// The problems of `latest` that are neither told nor `shown`. They all count as told after.
    pub fn untold(&mut self, latest: &Answer, shown: &[Item]) -> Option<Answer> {
        let mut present = BTreeSet::new();
        let mut untold = Vec::new();
        for (hash, problem) in hashed(latest) {
            present.insert(hash);
            if !self.problems.contains(&hash) && !shown.contains(problem) {
                untold.push(problem.clone());
            }
        }

        // A problem that was seen to be mended is new again if it comes back.
        let got_verdicts = latest.checked.as_ref().is_some_and(|checked| !checked.files.is_empty());
        if latest.status == Status::Complete || latest.results.is_empty() && got_verdicts {
            self.problems.clear();
        }
        self.problems.extend(present);

        (!untold.is_empty()).then(|| with_only(latest, untold))
    }
}

/// A problem is known without its line number, so that it stays the same problem when it moves.
fn hashed(answer: &Answer) -> Vec<(u64, &Item)> {
    let mut seen = HashMap::<String, u32>::new();
    let mut hashed = Vec::new();
    for problem in answer.results.iter().filter(|problem| !problem.stale) {
        let Item { path, container, text, .. } = problem;
        let identity = format!("{path} {container:?} {} {}", text.trim(), description(problem));
        let rank = seen.entry(identity.clone()).and_modify(|rank| *rank += 1).or_default();
        hashed.push((xxh3_64(format!("{identity} {rank}").as_bytes()), problem));
    }
    hashed
}

fn with_only(answer: &Answer, problems: Vec<Item>) -> Answer {
    let mut answer = answer.clone();
    if let Some(checked) = &mut answer.checked {
        checked.errors = problems.iter().filter(|problem| problem.is_error()).count();
    }
    answer.set_results(problems);
    answer
}

/// Keeps each [`Told`] in a file, so that it outlasts the daemon.
#[derive(Default)]
pub(super) struct ToldStore {
    /// Those whose file could not be written.
    unsaved: Mutex<HashMap<String, Told>>,
}

impl ToldStore {
    /// Has `tell` choose from `latest` for the conversation with this id. `state` is the
    /// workspace's folder.
    pub fn untold(
        &self,
        state: &Utf8Path,
        id: &str,
        latest: &Answer,
        tell: impl FnOnce(&mut Told) -> Option<Answer>,
    ) -> Option<Answer> {
        let folder = state.join("told");
        let path = folder.join(home::key(id));
        let mut unsaved = self.unsaved.lock();
        let is_clean = latest.results.is_empty() && latest.gaps.is_empty();
        if is_clean && unsaved.is_empty() && !path.exists() {
            return None;
        }

        // Without the lock or the file, the worst that can happen is that a problem is told twice.
        let _lock = disk::lock(folder.with_extension("lock"));
        let saved =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Told>(&bytes).ok());
        let mut told = unsaved.remove(id).or_else(|| saved.clone()).unwrap_or_default();

        let untold = tell(&mut told);
        if saved.as_ref() != Some(&told) && save(&told, &path, &folder).is_err() {
            unsaved.insert(id.into(), told);
        }
        untold
    }
}

/// Also forgets the conversations that have gone quiet.
fn save(told: &Told, path: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
    disk::replace(path, &serde_json::to_vec(told)?)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > CONVERSATION_LIFETIME) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
