//! Situations in which a bare server gives a wrong answer that looks whole.

use std::os::unix::fs::symlink;

use serde_json::json;
use testkit::{Fake, Project, assert_mentions, names, places, process};

use crate::{WORDS, faked, project, served_by, shop};

const TYPESCRIPT_SERVERS: [&str; 2] = ["typescript-native", "typescript-language-server"];
const TSCONFIG: &str =
    r#"{"compilerOptions": {"lib": ["es5"], "types": [], "jsx": "preserve", "allowJs": true}}"#;

#[track_caller]
fn finds_every_reference(project: &Project) {
    project.ask(&format!("refs {}", project.mark("def"))).complete().at(&project.marked("ref"));
}

#[track_caller]
fn total_is_referenced_at(project: &Project, wanted: &[String]) {
    project.ask("refs shop.py:total").complete().at(wanted);
}

#[test]
fn a_query_during_indexing_is_partial_and_a_later_one_is_whole() {
    let (project, fake) = faked(json!({"loading": true}));
    testkit::eventually("the note names the server's work", || {
        let early = project.ask("refs a.fake:1:5 --timeout 0.3").is("partial");
        early["notes"].to_string().contains("Indexing")
    });

    fake.finish_loading();
    finds_every_reference(&project);
    assert_eq!(fake.received("started").len(), 1);
}

#[test]
fn a_checkout_a_stash_and_a_new_ignore_rule_show_at_once() {
    let project = shop("pyright");
    let before = project.marked("ref");
    total_is_referenced_at(&project, &before);

    project.git("checkout -q -b other");
    project.write("extra.py", "import shop\nshop.‹ref›total(2)\n");
    project.commit();
    total_is_referenced_at(&project, &project.marked("ref"));

    project.git("checkout -q main");
    total_is_referenced_at(&project, &before);

    project.git("checkout -q other -- extra.py");
    total_is_referenced_at(&project, &project.marked("ref"));

    project.git("stash -q");
    total_is_referenced_at(&project, &before);

    project.git("stash pop -q");
    project.git("reset -q");
    total_is_referenced_at(&project, &project.marked("ref"));

    project.write(".gitignore", "extra.py\n");
    total_is_referenced_at(&project, &before);
}

#[test]
fn a_tracked_file_counts_though_an_ignore_rule_fits_it() {
    let project = shop("ty");
    project.write(".gitignore", "cart.py\n");
    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
}

#[test]
fn a_caller_in_a_sibling_typescript_project_is_found() {
    for server in TYPESCRIPT_SERVERS {
        let project = served_by(
            server,
            "//- core/sum.ts\nexport function ‹def,ref›sum() {}\n\
             //- app/main.ts\nimport { ‹ref›sum } from '../core/sum';\n‹ref›sum();\n",
        );
        project.write("core/tsconfig.json", TSCONFIG);
        project.write("app/tsconfig.json", TSCONFIG);
        finds_every_reference(&project);
    }
}

#[test]
fn a_caller_in_another_go_module_is_found() {
    finds_every_reference(&project(
        "//- core/go.mod\nmodule example.com/core\ngo 1.22\n\
         //- core/sum.go\npackage core\nfunc ‹def,ref›Sum() {}\n\
         //- app/go.mod\nmodule example.com/app\ngo 1.22\nrequire example.com/core v0.0.0\n\
         replace example.com/core => ../core\n\
         //- app/main.go\npackage main\nimport \"example.com/core\"\nfunc main() { core.‹ref›Sum() }\n",
    ));
}

#[test]
fn a_use_that_no_server_can_attribute_is_listed() {
    for fixture in [
        "//- a.py\nclass Cart:\n    def ‹def›empty(self): ...\ndef f(cart):\n    cart.‹hidden›empty()\n",
        "//- a.c\nint ‹def›sum(void);\nint f(void) {\n#ifdef ABSENT\n  return ‹hidden›sum();\n#endif\n}\n",
        "//- go.mod\nmodule example.com/m\ngo 1.22\n//- a.go\npackage m\nfunc ‹def›sum() {}\n\
         //- b.go\n//go:build absent\n\npackage m\nfunc f() { ‹hidden›sum() }\n",
        "//- Cargo.toml\n[package]\nname = 'm'\nedition = '2021'\n\
         //- src/lib.rs\npub fn ‹def›sum() {}\n#[cfg(absent)]\nfn f() { ‹hidden›sum() }\n",
    ] {
        let project = project(fixture);
        let answer = project.ask(&format!("refs {}", project.mark("def")));
        // A server that does see the use has done better still.
        if !places(&answer["results"]).contains(&project.mark("hidden")) {
            assert_eq!(places(&answer["unresolved"]), project.marked("hidden"), "{answer}");
            answer.is("partial");
        }
    }
}

#[test]
fn a_call_inside_a_standard_macro_is_found_with_an_empty_cargo_home() {
    finds_every_reference(&project(
        "//- Cargo.toml\n[package]\nname = 'm'\nedition = '2021'\n\
         //- src/lib.rs\npub fn ‹def,ref›sum() -> i32 { 1 }\npub fn f() { assert_eq!(‹ref›sum(), 1); }\n",
    ));
}

#[test]
fn references_beyond_clangds_own_cap_are_all_found() {
    let calls = "    ‹ref›tick();\n".repeat(1500);
    finds_every_reference(&project(&format!(
        "//- a.c\nvoid ‹def,ref›tick(void);\nvoid f(void) {{\n{calls}}}\n"
    )));
}

#[test]
fn uses_through_an_alias_or_a_reexport_are_found() {
    let python = "//- core.py\ndef ‹def›total(): ...\n//- api.py\nfrom core import total as gross\n\
        //- app.py\nfrom api import gross\ndef ‹caller›pay():\n    ‹use›gross()\n";
    let typescript = "//- core.ts\nexport function ‹def›total() {}\n\
        //- api.ts\nexport { total as gross } from './core';\n\
        //- app.ts\nimport { gross } from './api';\nfunction ‹caller›pay() { ‹use›gross(); }\n";
    let rust = "//- Cargo.toml\n[package]\nname = 'm'\nedition = '2021'\n\
        //- src/lib.rs\nmod app;\npub fn ‹def›total() {}\npub use total as gross;\n\
        //- src/app.rs\nfn ‹caller›pay() { crate::‹use›gross(); }\n";

    let [native, wrapper] = TYPESCRIPT_SERVERS.map(|server| (server, typescript));
    for (server, fixture) in
        [("ty", python), ("pyright", python), native, wrapper, ("rust-analyzer", rust)]
    {
        let project = served_by(server, fixture);
        let answer = project.ask(&format!("refs {}", project.mark("def"))).complete();
        assert!(places(&answer["results"]).contains(&project.mark("use")), "{answer}");
        project.ask(&format!("callers {}", project.mark("def"))).at(&project.marked("caller"));
    }
}

#[test]
fn an_alias_that_arrives_through_a_glob_import_is_followed() {
    for fixture in [
        "//- core.py\ndef ‹def›total(): ...\n//- api.py\nfrom core import total as gross\n\
         //- app.py\nfrom api import *\n‹use›gross()\n",
        "//- Cargo.toml\n[package]\nname = 'm'\nedition = '2021'\n\
         //- src/lib.rs\nmod app;\npub fn ‹def›total() {}\npub use total as gross;\n\
         //- src/app.rs\nuse super::*;\nfn pay() { ‹use›gross(); }\n",
    ] {
        let project = project(fixture);
        let answer = project.ask(&format!("refs {}", project.mark("def"))).complete();
        assert!(places(&answer["results"]).contains(&project.mark("use")), "{answer}");
    }
}

#[test]
fn a_nested_work_tree_and_a_nested_repository_answer_for_themselves() {
    let project = shop("ty");
    project.git("worktree add -q inner");
    project.git("clone -q . vendored");

    let outer = project.marked("ref");
    project.ask("refs shop.py:total").complete().at(&outer);
    for tree in ["inner", "vendored"] {
        let own: Vec<_> = outer.iter().map(|place| format!("{tree}/{place}")).collect();
        project.ask(&format!("refs {tree}/shop.py:total")).complete().at(&own);
    }
}

#[test]
fn a_package_in_an_unactivated_ignored_venv_resolves_as_external() {
    for server in ["ty", "pyright"] {
        let project = served_by(
            server,
            "//- .gitignore\n.venv\n//- apps/api/pyproject.toml\n\
             //- apps/api/main.py\nimport widget\nwidget.‹use›spin()\n",
        );
        let packages = crate::virtual_environment(&project, "apps/api/.venv");
        project.write(&format!("{packages}/widget.py"), "def ‹def›spin() -> None: ...\n");

        let found = project.ask(&format!("def {}", project.mark("use"))).complete();
        assert_eq!(found.at(&project.marked("def"))["results"][0]["external"], true);
        assert_mentions(project.ask(&format!("show {}", project.mark("def"))).content(), &["spin"]);
        project.ask("check apps/api/main.py").clean();
    }
}

#[test]
fn a_definition_in_node_modules_is_external() {
    let project = project(
        "//- .gitignore\nnode_modules\n//- main.ts\nimport { spin } from 'widget';\n‹use›spin();\n\
         //- node_modules/widget/index.d.ts\nexport function ‹def›spin(): void;\n",
    );
    let found = project.ask(&format!("def {}", project.mark("use"))).at(&project.marked("def"));
    assert_eq!(found["results"][0]["external"], true);
}

#[test]
fn a_definition_at_a_uri_that_is_no_file_is_external() {
    let start = json!({"line": 4, "character": 2});
    let place =
        json!({"uri": "jdt://contents/rt.jar/Word.class", "range": {"start": start, "end": start}});
    let (project, _) = faked(json!({"replies": {"textDocument/definition": [place]}}));
    let found = project.ask("def b.fake:1:5").exits(0);
    assert_eq!(found["results"][0]["external"], true);
    assert_mentions(found["results"][0]["path"].as_str().unwrap(), &["Word.class"]);
}

#[test]
fn a_compile_database_in_a_build_folder_is_used() {
    let project = project(
        "//- .gitignore\nbuild\n//- include/sum.h\nint ‹def,ref›sum(void);\n\
         //- main.c\n#include <sum.h>\n#ifdef FROM_DATABASE\nint f(void) { return ‹ref›sum(); }\n#endif\n",
    );
    let command = "cc -Iinclude -DFROM_DATABASE -c main.c";
    let database = json!([{"directory": project.root, "file": "main.c", "command": command}]);
    project.write("build/debug/compile_commands.json", &database.to_string());
    finds_every_reference(&project);
}

#[test]
fn a_capability_that_the_server_lacks_never_reads_as_no_results() {
    let (project, _) = faked(json!({"lacks": ["hover", "references"]}));
    project.ask("refs a.fake:1:5").at(&project.marked("ref"));
    for command in ["impls", "typedef"] {
        project.ask(&format!("{command} b.fake:1:5")).exits(2).notes(&["fake"]);
    }
    project.ask("hover b.fake:1:5").is("partial");
}

#[test]
fn symbols_are_found_on_a_cold_server_of_a_language_with_no_grammar() {
    let (project, _) = faked(json!({}));
    project.ask("find word").complete().at(&project.marked("def"));
    assert_eq!(names(&project.ask("outline a.fake").from("fake")["results"]), ["word"]);
    project.ask("refs word").complete().at(&project.marked("ref"));
}

#[test]
fn a_decorated_symbols_place_in_an_outline_is_a_target_for_it() {
    let project = project(
        "//- a.py\nimport functools\n\n@functools.cache\ndef ‹def,ref›cached(): ...\n‹ref›cached()\n",
    );
    project.ask("outline a.py").at(&project.marked("def"));
    finds_every_reference(&project);
}

#[test]
fn a_malformed_item_is_a_gap_and_links_are_followed() {
    let range = json!({"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 8}});
    let link =
        json!({"targetUri": "{root}/a.fake", "targetRange": range, "targetSelectionRange": range});
    let reply = json!([{"uri": 7}, null, link]);
    let (project, _) = faked(json!({"replies": {"textDocument/definition": reply}}));
    project.ask("def b.fake:1:5").at(&project.marked("def")).has_gap("serverError", &["b.fake"]);
}

#[test]
fn respelled_uris_and_a_symlinked_root_match_by_path() {
    let project = project(WORDS);
    project.write("a b/[c]#%41.fake", "‹ref›word\n");
    Fake::configure(&project, json!({"respell": true}), "");
    let link = project.outside.join("link");
    symlink(&project.root, &link).unwrap();

    let target = format!("{}/a.fake:1:5", link.display());
    let mut command = project.command(&format!("refs {target} --json --root {}", link.display()));
    let answer = testkit::Answer::of(process::run(&mut command, b""));
    answer.complete().at(&project.marked("ref"));
}

#[test]
fn tsx_and_jsx_are_opened_as_what_they_are() {
    for server in TYPESCRIPT_SERVERS {
        let project = served_by(
            server,
            "//- button.tsx\nexport function ‹def,ref›Button() { return <b />; }\n\
             //- page.jsx\nimport { ‹ref›Button } from './button';\nexport const page = <‹ref›Button />;\n",
        );
        project
            .write("tsconfig.json", &TSCONFIG.replace("\"types\"", "\"strict\": false, \"types\""));

        finds_every_reference(&project);
        project.ask("check button.tsx").clean();
    }
}

#[test]
fn the_projects_own_choice_of_server_comes_first() {
    let project = project("//- a.py\ndef f(): ...\n");
    project.ask("refs a.py:f").from("ty");

    project.write("pyrightconfig.json", "{}");
    project.ask("refs a.py:f").from("pyright");
}
