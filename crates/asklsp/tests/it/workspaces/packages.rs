//! A package that is edited or fetched is seen at the next query.

use testkit::{Project, process};

use crate::{served_by, virtual_environment};

#[test]
fn an_edit_deep_in_a_python_package_is_seen() {
    for server in ["ty", "pyright"] {
        let project =
            served_by(server, "//- .gitignore\n.venv\n//- a.py\nfrom kit.deep import f\nf()\n");
        let module = format!("{}/kit/deep/__init__.py", virtual_environment(&project, ".venv"));
        project.write(&module, "def f(): ...\n");
        project.ask("check a.py").clean();

        project.write(&module, "def f(n): ...\n");

        project.ask("check a.py").has_errors(&["a.py:2"]);
    }
}

#[test]
fn an_edit_deep_in_an_npm_package_is_seen_and_a_tools_cache_is_not() {
    for server in ["typescript-native", "typescript-language-server"] {
        let project = served_by(
            server,
            "//- .gitignore\nnode_modules\n//- app/a.ts\nimport { f } from '@a/kit';\nf();\n\
             //- app/node_modules/.cache/a.json\n\
             //- app/node_modules/@a/kit/index.d.ts\nexport * from './deep/f';\n\
             //- app/node_modules/@a/kit/deep/f.d.ts\nexport function f(): void;\n",
        );
        project.ask("check app/a.ts").clean();

        project.edit("app/node_modules/@a/kit/deep/f.d.ts", "f()", "f(n: number)");
        project.ask("check app/a.ts").has_errors(&["app/a.ts:2"]);

        // A file that was written as the server started has it started once more.
        project.ask("check app/a.ts");
        let running = project.server_pid();
        project.write("app/node_modules/.cache/a.json", "{}");
        project.ask("check app/a.ts");
        assert_eq!(project.server_pid(), running);
    }
}

fn run(project: &Project, words: &str) {
    let (program, args) = words.split_once(' ').unwrap();
    process::run(project.tool(program).args(args.split(' ')), b"").success();
}

#[test]
fn a_crate_is_seen_once_it_is_fetched() {
    let project = served_by(
        "rust-analyzer",
        "//- ../outside/kit/Cargo.toml\n[package]\nname = 'kit'\nedition = '2021'\n\
         //- ../outside/kit/src/lib.rs\npub fn fee() {}\n//- src/lib.rs\npub fn f() { kit::fee() }\n",
    );
    for words in ["init -q", "add -A", "commit -qm kit"] {
        project.git(&format!("-C ../outside/kit {words}"));
    }
    let dependency = format!("kit.git = 'file://{}/kit'", project.outside.display());
    project
        .write("Cargo.toml", &format!("[package]\nname = 'shop'\n[dependencies]\n{dependency}\n"));
    run(&project, "cargo fetch");
    run(&project, "rm -r ../outside/.cargo/git");
    project.ask("def src/lib.rs:1:fee").is("partial");

    run(&project, "cargo fetch");

    assert_eq!(project.ask("def src/lib.rs:1:fee").complete().results().len(), 1);
}

#[test]
fn a_go_module_is_seen_once_it_is_downloaded() {
    let mut project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\ngo 1.21\nrequire a.test/kit v1.0.0\n\
         //- a.go\npackage shop\nimport \"a.test/kit\"\nfunc f() { kit.Fee() }\n\
         //- ../outside/a.test/kit@v1.0.0/kit.go\npackage kit\nfunc Fee() {}\n\
         //- ../outside/proxy/a.test/kit/@v/v1.0.0.mod\nmodule a.test/kit\n\
         //- ../outside/proxy/a.test/kit/@v/v1.0.0.info\n{\"Version\": \"v1.0.0\"}\n",
    );
    let zip = "import zipfile; zipfile.ZipFile('proxy/a.test/kit/@v/v1.0.0.zip', 'w')\
        .write('a.test/kit@v1.0.0/kit.go')";
    process::run(project.tool("python3").args(["-c", zip]).current_dir(&project.outside), b"")
        .success();
    let outside = project.outside.display();
    for (name, value) in [
        ("GOPROXY", format!("file://{outside}/proxy")),
        ("GOPATH", format!("{outside}/go")),
        ("GOMODCACHE", format!("{outside}/go/pkg/mod")),
        ("GOFLAGS", "-modcacherw".into()),
        ("GOSUMDB", "off".into()),
    ] {
        project.env.insert(name.into(), value.into());
    }
    run(&project, "go mod tidy");
    run(&project, "rm -r ../outside/go");
    project.ask("def a.go:3:Fee").is("partial");

    run(&project, "go mod download");

    assert_eq!(project.ask("def a.go:3:Fee").complete().results().len(), 1);
}
