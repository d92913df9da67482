//! `trace`: the shortest paths, the steps that are only possible, and when there is certainly none.

use serde_json::Value;
use testkit::{Project, assert_mentions};

use crate::served_by;

/// The names along the first path, each with a `?` if its step is only possible.
#[track_caller]
fn path(project: &Project, ends: &str) -> String {
    let answer = project.ask(&format!("trace {ends}")).complete().exits(0);
    assert_eq!(answer["unresolved"], Value::Array(Vec::new()));

    let steps = std::iter::successors(answer.results().first(), |step| step["children"].get(0));
    let name = |step: &Value| {
        assert_eq!(step["callSites"].as_array().unwrap().len(), 1);
        let mark = if step["possible"].is_null() { "" } else { "?" };
        format!("{}{mark}", step["name"].as_str().unwrap())
    };
    Vec::from_iter(steps.map(name)).join(" ")
}

const PYTHON: &str = "
//- shop.py
class Store:
    def put(self) -> None: ...
class Disk(Store):
    def put(self) -> None:
        flush()
def flush() -> None: ...
def record(store: Store) -> None:
    store.put()
def detour(store: Store) -> None:
    record(store)
def checkout(store: Store) -> None:
    detour(store)
    run(lambda: record(store))
    run(audit)
def run(job) -> None:
    job()
def audit() -> None: ...
def lonely() -> None: ...
";

const TYPESCRIPT: &str = "
//- tsconfig.json
{}
//- shop.ts
interface Store { put(): void }
class Disk implements Store { put() { flush(); } }
function flush() {}
const record = (store: Store) => store.put();
function detour(store: Store) { record(store); }
export function checkout(store: Store) { detour(store); run(() => record(store)); run(audit); }
function run(job: () => void) { job(); }
function audit() {}
function lonely() {}
";

const RUST: &str = "
//- Cargo.toml
[package]
name = 'shop'
edition = '2021'
//- src/lib.rs
pub trait Store { fn put(&self); }
struct Disk;
impl Store for Disk { fn put(&self) { flush() } }
fn flush() {}
fn record(store: &dyn Store) { store.put() }
fn detour(store: &dyn Store) { record(store) }
pub fn checkout(store: &dyn Store) { detour(store); run(|| record(store)); run(audit) }
fn run(job: impl Fn()) { job() }
fn audit() {}
fn lonely() {}
";

const GO: &str = "
//- go.mod
module shop
go 1.21
//- shop.go
package shop
type Store interface{ put() }
type Disk struct{}
func (Disk) put() { flush() }
func flush() {}
func record(store Store) { store.put() }
func detour(store Store) { record(store) }
func checkout(store Store) { detour(store); run(func() { record(store) }); run(audit) }
func run(job func()) { job() }
func audit() {}
func lonely() {}
";

const CPP: &str = "
//- shop.cpp
void flush();
struct Store { virtual void put() = 0; };
struct Disk : Store { void put() override { flush(); } };
void flush() {}
void record(Store &store) { store.put(); }
void detour(Store &store) { record(store); }
void audit() {}
template <class Job> void run(Job job) { job(); }
void checkout(Store &store) { detour(store); run([&] { record(store); }); run(audit); }
void lonely() {}
";

on_each_server!(a_path_goes_through_closures_overrides_and_values);
fn a_path_goes_through_closures_overrides_and_values(server: &str) {
    let fixture = match server {
        "ty" | "pyright" => PYTHON,
        "rust-analyzer" => RUST,
        "gopls" => GO,
        "clangd" => CPP,
        _ => TYPESCRIPT,
    };
    let project = served_by(server, fixture);

    assert_eq!(path(&project, "checkout flush"), "record put? flush");
    assert_eq!(path(&project, "detour flush"), "record put? flush");
    assert_eq!(path(&project, "checkout audit"), "audit?");

    project.ask("trace flush checkout").complete().exits(1);
    project.ask("trace checkout lonely").complete().exits(1);

    // It calls whatever it is given, and both of these are given.
    project.ask("trace run audit").is("partial").exits(2);
    project.ask("trace run record").is("partial").exits(2);
}

#[test]
fn a_path_goes_through_a_table_a_constructor_and_an_untyped_value() {
    let project = served_by(
        "ty",
        "//- a.py\ndef pay(): ...\nHANDLERS = {'pay': pay}\ndef dispatch(key):\n    HANDLERS[key]()\n\
         class Till:\n    def __init__(self):\n        pay()\n    def empty(self):\n        pay()\n\
         def open_shop():\n    Till()\ndef close_shop(till):\n    till.empty()\n\
         class Job:\n    def __call__(self):\n        pay()\ndef work(job: Job):\n    job()\n\
         def lock_up(shop):\n    shop.cash_up()\nclass Shop:\n    def cash_up(self, till):\n        till.empty()\n\
         def again(n):\n    again(n)\n",
    );

    assert_eq!(path(&project, "dispatch pay"), "HANDLERS? pay?");
    assert!(path(&project, "open_shop pay").ends_with(" pay"));
    assert_eq!(path(&project, "close_shop pay"), "empty? pay");
    assert_eq!(path(&project, "lock_up pay"), "cash_up? empty? pay");
    assert_eq!(path(&project, "work pay"), "__call__ pay");
    assert_eq!(path(&project, "again again"), "again");
}

#[test]
fn a_path_may_end_in_a_dependency_or_come_back_through_its_interface() {
    let project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\ngo 1.21\n//- a.go\npackage shop\nimport (\"io\"; \"os\")\n\
         type Log struct{}\nfunc (Log) Write(p []byte) (int, error) { quit(); return 0, nil }\n\
         func quit() { os.Exit(1) }\nfunc report(w io.Writer) { w.Write(nil) }\n",
    );

    assert_eq!(path(&project, "report quit"), "Write? quit");
    assert_eq!(path(&project, "Log.Write os.Exit"), "quit Exit");
}

#[test]
fn code_that_runs_with_no_call_in_sight_keeps_no_path_from_being_certain() {
    const RUST: &str =
        "//- Cargo.toml\n[package]\nname = 'shop'\n//- src/lib.rs\nfn goal() {}\nstruct Guard;\n";
    const PYTHON: &str = "//- a.py\ndef goal(): ...\n";
    const TYPESCRIPT: &str = "//- tsconfig.json\n{}\n//- a.ts\nexport function goal() {}\n";
    const CPP: &str = "//- a.cpp\nvoid goal() {}\n";

    for (server, start, rest) in [
        (
            "ty",
            PYTHON,
            "class Lock:\n    def __enter__(self): goal()\ndef start(lock: Lock):\n    with lock: pass\n",
        ),
        ("ty", PYTHON, "JOBS = []\nJOBS.append(lambda: goal())\ndef start():\n    JOBS[0]()\n"),
        ("ty", PYTHON, "goal()\n//- b.py\ndef start():\n    import a\n"),
        (
            "typescript-native",
            TYPESCRIPT,
            "const jobs: any = {};\njobs.x = () => goal();\nfunction start(key: string) { jobs[key](); }\n",
        ),
        (
            "rust-analyzer",
            RUST,
            "impl Drop for Guard { fn drop(&mut self) { goal() } }\nfn start() { let _guard = Guard; }\n",
        ),
        (
            "clangd",
            CPP,
            "struct Base { Base() { goal(); } };\nstruct Kid : Base { Kid() {} };\nvoid start() { Kid kid; }\n",
        ),
        ("clangd", CPP, "struct Guard { ~Guard() { goal(); } };\nvoid start() { Guard guard; }\n"),
    ] {
        let answer = served_by(server, &format!("{start}{rest}")).ask("trace start goal");

        assert!(answer["status"] == "partial" || !answer.results().is_empty(), "{rest}");
    }
}

#[test]
fn code_that_is_only_declared_or_kept_is_a_possible_step() {
    let project = served_by(
        "ty",
        "//- a.py\ndef goal(): ...\ndef declares():\n    def inner(): goal()\ndef keeps():\n    return lambda: goal()\n",
    );

    assert_eq!(path(&project, "declares goal"), "goal?");
    assert_eq!(path(&project, "keeps goal"), "goal?");
}

#[test]
fn a_base_class_may_have_the_name_of_its_subclass() {
    let project = served_by(
        "ty",
        "//- base.py\nclass Store:\n    def put(self): ...\ndef record(store: Store):\n    store.put()\n\
         //- disk.py\nimport base\nclass Store(base.Store):\n    def put(self): ...\n",
    );

    project.ask("callers disk.py:put").complete().at(&["base.py:3:5"]);
    assert_eq!(path(&project, "record disk.py:put"), "put?");
}

#[test]
fn calls_and_types_are_drawn_as_mermaid() {
    let project = served_by("ty", PYTHON);
    let drawn = |words: &str| project.run(&format!("{words} --mermaid")).success().stdout;

    assert_eq!(
        drawn("trace record flush"),
        "flowchart LR\n  n0[\"record<br>shop.py:7\"]\n  n1[\"Disk.put<br>shop.py:4\"]\n  \
         n2[\"flush<br>shop.py:6\"]\n  n0 -.->|possible| n1\n  n1 --> n2\n"
    );
    assert_mentions(&drawn("callers flush"), &["n1 --> n0"]);
    assert_mentions(&drawn("subtypes Store"), &["flowchart BT", "n1[\"Disk", "n1 --> n0"]);
    project.ask("refs flush --mermaid").refused(&["Mermaid"]);
}
