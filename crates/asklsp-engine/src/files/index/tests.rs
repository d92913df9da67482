use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::SystemTime,
};

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::{indexer::Worker, *};
use crate::files::{Files, Stamp, SyntaxCache};

const FILES: usize = 300;

/// A folder with a cache and some checkouts in it.
struct Machine(TempDir);

impl Machine {
    fn new() -> Machine {
        Machine(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        Utf8Path::from_path(self.0.path()).unwrap().join(name)
    }

    /// File `n` declares `own_n`, and calls that of the next.
    fn check_out(&self, folder: &str) {
        fs::create_dir(self.path(folder)).unwrap();
        for n in 0..FILES {
            self.write(&format!("{folder}/m{n}.py"), &format!("def own_{n}(): own_{}()\n", n + 1));
        }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// As a new process would, once the stamps can miss no write.
    async fn open(&self, folder: &str) -> Files {
        let root = self.path(folder);
        for entry in fs::read_dir(&root).unwrap() {
            let stamp = Stamp::at(entry.unwrap().path()).unwrap();
            while stamp.is_racy_at(SystemTime::now()) {
                tokio::task::yield_now().await;
            }
        }

        let cache = SyntaxCache::new(Records::in_folder(self.path("index")));
        let files = Files::new(root.clone(), vec![root], Vec::new(), cache.into());
        files.refresh(false, &[]).await;
        files
    }
}

fn index(files: &Files) {
    Worker { table: Arc::downgrade(&files.table), cache: files.cache.clone() }.catch_up();
}

fn names(files: &[Arc<File>]) -> Vec<&str> {
    files.iter().map(|file| file.name.as_str()).collect()
}

/// Gives each file's text, and counts how many it read.
#[derive(Clone, Default)]
struct Copier(Arc<AtomicUsize>);

impl Extractor for Copier {
    type Fact = String;

    const PARSES: bool = false;

    fn kind(&self) -> String {
        "copy".into()
    }

    fn extract(&mut self, file: &Arc<File>) -> Result<String> {
        self.0.fetch_add(1, SeqCst);
        Ok(file.text()?.as_str().into())
    }
}

/// How many files had to be read for every one to have its right fact.
fn count_extractions(files: &Files) -> usize {
    let copier = Copier::default();
    let all = files.all();
    let facts = files.index().facts(&all, &copier, |_, text| text, &files.cache.records);

    assert_eq!(facts.len(), all.len());
    for (file, fact) in all.iter().zip(facts) {
        assert_eq!(fact.unwrap(), fs::read_to_string(&file.path).unwrap());
    }
    files.save_index();
    copier.0.load(SeqCst)
}

#[tokio::test]
async fn a_new_process_rules_files_out_with_no_indexing_of_its_own() {
    let machine = Machine::new();
    machine.check_out("main");
    let first = machine.open("main").await;
    assert_eq!(first.that_may_hold("own_7").len(), FILES);
    index(&first);

    let second = machine.open("main").await;

    assert_eq!(names(&second.that_may_hold("own_7")), ["m6.py", "m7.py"]);
    let declarers = second.that_may_declare(Letters::of("own_7"), |name| name == "own_7");
    assert_eq!(names(&declarers.likely), ["m7.py"]);
    assert!(declarers.unindexed.is_empty());
}

#[tokio::test]
async fn an_edit_between_two_processes_is_seen_though_it_keeps_the_size_and_the_time() {
    let machine = Machine::new();
    machine.check_out("main");
    index(&machine.open("main").await);

    let path = machine.path("main/m7.py");
    let modified = path.metadata().unwrap().modified().unwrap();
    machine.write("main/m7.py", "def new_7(): own_8()\n");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    let files = machine.open("main").await;

    assert!(names(&files.that_may_hold("new_7")).contains(&"m7.py"));
    index(&files);
    assert_eq!(names(&files.that_may_hold("new_7")), ["m7.py"]);
}

#[tokio::test]
async fn another_work_tree_works_out_only_the_shard_that_differs() {
    let machine = Machine::new();
    machine.check_out("main");
    machine.check_out("other");
    machine.write("other/m7.py", "changed = 1\n");

    assert_eq!(count_extractions(&machine.open("main").await), FILES);

    assert_eq!(count_extractions(&machine.open("main").await), 0);
    assert!((1..=MAX_SHARD_FILES).contains(&count_extractions(&machine.open("other").await)));
}

#[tokio::test]
async fn an_edit_costs_its_own_file_alone() {
    let machine = Machine::new();
    machine.check_out("main");
    let files = machine.open("main").await;
    index(&files);
    count_extractions(&files);

    machine.write("main/m7.py", "own_100()\n");
    fs::remove_file(machine.path("main/m99.py")).unwrap();
    files.refresh(false, &[]).await;

    assert_eq!(names(&files.that_may_hold("own_100")), ["m100.py", "m7.py"]);
    assert_eq!(count_extractions(&files), 1);
}

#[tokio::test]
async fn after_many_changes_the_shards_are_formed_anew() {
    let machine = Machine::new();
    machine.check_out("main");
    let files = machine.open("main").await;
    (0..FILES).for_each(|n| machine.write(&format!("main/m{n}.py"), &format!("new_{n} = 1\n")));
    files.refresh(false, &[]).await;

    index(&files);

    assert!(files.index().additions.is_empty());
    assert_eq!(names(&files.that_may_hold("new_7")), ["m7.py"]);
    assert!(files.that_may_hold("own_7").is_empty());
}

#[tokio::test]
async fn records_that_are_lost_hide_no_file_and_are_made_again() {
    let machine = Machine::new();
    machine.check_out("main");
    let files = machine.open("main").await;
    index(&files);

    let database = rusqlite::Connection::open(machine.path("index/records.sqlite")).unwrap();
    database.execute("DELETE FROM records", []).unwrap();

    let candidates = files.that_may_hold("own_7");
    assert!(candidates.len() > 2 && names(&candidates).contains(&"m7.py"));
    index(&files);
    assert_eq!(names(&files.that_may_hold("own_7")), ["m6.py", "m7.py"]);
}

#[tokio::test]
async fn a_patched_state_has_its_own_words_and_leaves_the_present_one_alone() {
    let machine = Machine::new();
    machine.check_out("main");
    let files = machine.open("main").await;
    index(&files);

    let mut contents = files.all().to_vec();
    contents.retain(|file| file.name.as_str() != "m7.py");
    let text = String::from("def new_7(): ...\n").into();
    contents.push(File::in_memory(machine.path("main/m7.py"), "m7.py".into(), text).into());
    let patched = files.with_contents(contents);
    index(&patched);

    assert_eq!(names(&patched.that_may_hold("own_7")), ["m6.py"]);
    assert_eq!(names(&patched.that_may_hold("new_7")), ["m7.py"]);
    assert!(files.that_may_hold("new_7").is_empty());
}
