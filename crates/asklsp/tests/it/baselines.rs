//! What is copied into the cache as the baseline of a folder, and what never is.

use std::{fs, path::Path};

use testkit::Project;

use crate::served_by;

const WITH_CREDENTIALS: &str = r#"
//- notes/a.py
open(".docker/config.json")  # CODE
//- .docker/config.json
{"auth": "SECRET"}
//- token.json
{"token": "SECRET"}
"#;

fn outside_git(server: &str, fixture: &str) -> Project {
    let project = served_by(server, fixture);
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    project
}

/// Whether a regular file below `path` holds the text.
fn holds(path: &Path, text: &str) -> bool {
    let kind = path.symlink_metadata().unwrap().file_type();
    if kind.is_dir() {
        return path.read_dir().unwrap().any(|entry| holds(&entry.unwrap().path(), text));
    }
    kind.is_file() && String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text)
}

fn cache_holds(project: &Project, text: &str) -> bool {
    holds(&project.home.join("cache"), text)
}

#[test]
fn json_that_no_code_imports_is_not_copied() {
    let project = outside_git("ty", WITH_CREDENTIALS);

    project.ask("check").clean();

    assert!(cache_holds(&project, "CODE"));
    assert!(!cache_holds(&project, "SECRET"));
}

#[test]
fn json_that_is_imported_or_extended_is_part_of_the_baseline() {
    let fixture = r#"
//- tsconfig.json
{"extends": "./config/strict"}
//- config/strict.json
{"extends": "./base.json", "compilerOptions": {"strict": true}}
//- config/base.json
{"compilerOptions": {"resolveJsonModule": true, "module": "preserve"}}
//- prices.json
{"tea": 1}
//- shop.ts
import prices from "./prices.json";
export const old: string = prices.tea;
export const tea: number = prices.tea;
"#;
    let project = outside_git("typescript-native", fixture);
    project.ask("check").has_errors(&["shop.ts:2"]);
    assert!(cache_holds(&project, "resolveJsonModule"));

    project.write("prices.json", r#"{"tea": 2}"#);
    project.ask("check").clean();

    project.write("prices.json", r#"{"tea": "free"}"#);
    project.ask("check").complete().has_errors(&["shop.ts:3"]);
}

const IMPORTS_A_KEY: &str = r#"
//- tsconfig.json
{"compilerOptions": {"resolveJsonModule": true, "module": "preserve"}}
//- serviceAccountKey.json
{"key": "SECRET"}
//- prod.tfvars
key = "SECRET"
//- gone.ts
export {};
//- shop.ts
import account from "./serviceAccountKey.json";
import "./gone";
export const old: number = account.key; // CODE
"#;

#[test]
fn credentials_are_not_copied_even_if_they_are_imported_or_tracked() {
    let in_git = served_by("typescript-native", IMPORTS_A_KEY);
    for project in [in_git, outside_git("typescript-native", IMPORTS_A_KEY)] {
        // Outside git, the first check tells all that is wrong.
        project.ask("check");
        project.ask("check").clean();

        // A deletion needs an export, in which the old error rests on the key's type.
        project.remove("gone.ts");
        project.ask("check").complete().has_errors(&["shop.ts:2"]);
        assert!(cache_holds(&project, "CODE"));
        assert!(!cache_holds(&project, "SECRET"));

        project.remove("serviceAccountKey.json");
        project.ask("check").complete().has_errors(&["shop.ts:1", "shop.ts:2"]);
    }
}

#[test]
fn a_lock_file_that_links_to_another_file_is_not_copied() {
    let project = crate::shop("rust-analyzer");
    fs::write(project.outside.join("credentials"), "SECRET").unwrap();
    _ = fs::remove_file(project.root.join("Cargo.lock"));
    std::os::unix::fs::symlink(
        project.outside.join("credentials"),
        project.root.join("Cargo.lock"),
    )
    .unwrap();

    project.ask("refs shop.total").is("partial").notes(&["Cargo.lock is a link"]);

    assert!(!cache_holds(&project, "SECRET"));
}

#[test]
fn a_home_folder_and_those_above_it_are_never_copied() {
    for home in ["", "notes"] {
        let mut project = outside_git("ty", WITH_CREDENTIALS);
        project.env.insert("HOME".into(), project.root.join(home).into());

        project.ask("outline notes/a.py").complete();
        project.run("doctor");
        project.ask("check").is("partial").exits(2).notes(&["home folder"]);

        assert!(!cache_holds(&project, "CODE"));
        assert!(!cache_holds(&project, "SECRET"));
    }
}

#[test]
fn a_home_folder_in_git_is_not_exported() {
    let mut project = served_by("ty", WITH_CREDENTIALS);
    project.write("notes/b.py", "import a\nold: int = 'a'\n");
    project.commit();
    project.env.insert("HOME".into(), project.root.clone().into());

    project.remove("notes/a.py");

    project.ask("check").is("partial").notes(&["home folder"]);
    assert!(!cache_holds(&project, "SECRET"));
}

#[test]
fn the_unfiltered_copies_of_the_first_release_are_deleted() {
    let project = served_by("ty", "//- a.py\nx = 1\n");
    let cache = project.home.join("cache");
    let of_home = cache.join(asklsp_engine::home::key(&project.outside));
    let of_other_folder = cache.join("0123456789abcdef");
    for copy in [
        of_home.join("baseline/.docker/config.json"),
        of_other_folder.join("baseline/token.json"),
        of_other_folder.join("first-seen"),
    ] {
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, "SECRET").unwrap();
    }

    project.ask("outline a.py").complete();

    assert!(!cache_holds(&project, "SECRET"));
}
