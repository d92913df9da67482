//! A dependency is known by the name that code would import.

use testkit::{Project, assert_mentions, names};

use crate::{served_by, virtual_environment};

/// `text` is in the line that declares the name.
#[track_caller]
fn knows(project: &Project, name: &str, text: &str) {
    assert_mentions(project.ask(&format!("show {name}")).complete().content(), &[text]);
    let found = project.ask(&format!("def {name}")).complete();
    assert_eq!(found.results()[0]["external"], true);
    assert_mentions(found.results()[0]["text"].as_str().unwrap(), &[text]);
    assert!(!project.ask(&format!("hover {name}")).complete().content().is_empty());
}

#[track_caller]
fn outline(project: &Project, name: &str) -> Vec<String> {
    let mut names = names(&project.ask(&format!("outline {name}")).complete()["results"]);
    names.sort();
    names
}

#[test]
fn in_python() {
    for server in ["ty", "pyright"] {
        let project = served_by(server, "//- .gitignore\n.venv\n//- main.py\nx = 1\n");
        let kit = format!("{}/kit", virtual_environment(&project, ".venv"));
        project.add(&format!(
            "//- {kit}/__init__.py\n# Pools.\nimport os\nfrom .pool import Pool as Pool\n\
             from .tools import *\ndef _hidden(): ...\n//- {kit}/tools.py\ndef drain(): ...\n\
             //- {kit}/pool.py\nclass Base:\n    def close(self): ...\nclass Pool(Base):\n    \
             def __init__(self):\n        self.size = 4\n    def acquire(self, wait=1.5): ...\n"
        ));

        knows(&project, "kit.Pool.acquire", "wait=1.5");
        knows(&project, "kit.pool.Pool.close", "def close");
        knows(&project, "kit.Pool.size", "self.size = 4");
        knows(&project, "json.dumps", "def dumps");
        assert_eq!(outline(&project, "kit"), ["Pool", "drain", "pool", "tools"]);
        assert!(outline(&project, "os.path").contains(&"join".into()));
        assert!(outline(&project, "collections").contains(&"deque".into()));
        assert_eq!(outline(&project, "kit.Pool"), ["Pool", "__init__", "acquire"]);
        assert_mentions(project.ask("hover kit.tools").complete().content(), &["module tools"]);
        project.ask("show kit.Pool.nothing").refused(&["no symbol is named", "`outline kit.Pool`"]);
        project.ask("outline nothing").refused(&["there is no nothing"]);
    }
}

#[test]
fn in_typescript() {
    for server in ["typescript-native", "typescript-language-server"] {
        let project = served_by(
            server,
            "//- .gitignore\nnode_modules\n//- main.js\nexport const x = 1;\n\
             //- node_modules/@a/kit/package.json\n{\"name\": \"@a/kit\", \"types\": \"lib/index.d.ts\"}\n\
             //- node_modules/@a/kit/lib/index.d.ts\n/** Pools. */\nexport * from './pool';\n\
             export { drain, other as more } from './tools';\n\
             //- node_modules/@a/kit/lib/tools.d.ts\nexport function drain(): void;\nexport function other(): void;\n\
             //- node_modules/@a/kit/lib/pool.d.ts\nexport class Pool {\n  acquire(wait: number): void;\n}\n\
             export interface Options {\n  size: number;\n}\n",
        );

        knows(&project, "@a/kit.Pool.acquire", "wait: number");
        knows(&project, "@a/kit.Options.size", "size: number");
        knows(&project, "@a/kit.drain", "function drain");
        assert_eq!(outline(&project, "@a/kit"), ["Options", "Pool", "drain", "more"]);
        assert_mentions(project.ask("hover @a/kit").complete().content(), &["Pools."]);
        assert_mentions(project.ask("show @a/kit").complete().content(), &["export *"]);
    }
}

#[test]
fn in_rust() {
    let project = served_by(
        "rust-analyzer",
        "//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n\
         [dependencies]\npool-kit.path = '../outside/kit'\n//- src/lib.rs\n#[cfg(any())]\nuse pool_kit::Pool;\n\
         //- ../outside/kit/Cargo.toml\n[package]\nname = 'pool-kit'\nedition = '2021'\n\
         //- ../outside/kit/src/lib.rs\nmod pool;\npub use pool::Pool;\npub fn drain() {}\nfn hidden() {}\n\
         #[macro_export]\nmacro_rules! fill { () => {} }\nmacro_rules! inner { () => {} }\n\
         //- ../outside/kit/src/pool.rs\npub struct Pool {\n    pub size: u8,\n}\n\
         impl Pool {\n    pub fn acquire(&self, wait: u8) {}\n}\n",
    );

    knows(&project, "pool_kit::Pool", "pub struct Pool");
    knows(&project, "pool_kit::Pool::acquire", "wait: u8");
    knows(&project, "pool_kit::Pool::size", "size: u8");
    knows(&project, "std::vec::Vec::push", "fn push");
    assert_eq!(outline(&project, "pool_kit"), ["Pool", "drain", "fill"]);
    assert!(outline(&project, "std::fs").contains(&"read_dir".into()));
}

#[test]
fn in_go() {
    let project = served_by("gopls", "//- go.mod\nmodule shop\ngo 1.21\n//- a.go\npackage shop\n");

    knows(&project, "net/http.Client", "type Client struct");
    knows(&project, "net/http.Client.Do", "func (c *Client) Do");
    knows(&project, "io.Reader.Read", "Read(p []byte)");
    assert_eq!(outline(&project, "container/list"), ["Element", "List", "New"]);
    project.ask("check").clean();
}
