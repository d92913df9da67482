//! The fixtures of each language that has a server under test.

/// One language's fixtures.
#[derive(Clone, Copy)]
pub struct Language {
    /// A small program with every kind of symbol marked. `queries.rs` lists the tags.
    pub shop: &'static str,
    /// A library of `Alpha` and `Omega`, which take one integer. Go exports only capitals.
    pub library: &'static str,
    /// The extension of a caller.
    pub extension: &'static str,
    /// A caller one folder down, with `{id}` and `{call}` to fill in.
    caller: &'static str,
    /// The file that declares `Alpha`, with its parameter as it is and with one more.
    pub signature: [&'static str; 3],
}

impl Language {
    /// The language of a built-in server.
    pub fn of(server: &str) -> Language {
        match server {
            "ty" | "pyright" => PYTHON,
            "typescript-native" | "typescript-language-server" => TYPESCRIPT,
            "rust-analyzer" => RUST,
            "gopls" => GO,
            "clangd" => C,
            _ => panic!("there is no fixture for {server}"),
        }
    }

    /// The text of a file that makes this call of the library, at the marker `call`.
    pub fn caller(&self, id: usize, call: &str) -> String {
        self.caller.replace("{id}", &id.to_string()).replace("{call}", &format!("‹call›{call}"))
    }

    /// The file that makes these callers part of the program, in a language that needs one.
    pub fn index<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Option<(&str, String)> {
        if self.extension != "rs" {
            return None;
        }
        let modules = paths
            .enumerate()
            .map(|(number, path)| format!("#[path = \"{path}\"]\npub mod m{number};\n"));
        Some(("callers.rs", modules.collect()))
    }
}

const PYTHON: Language = Language {
    shop: include_str!("../fixtures/python.txt"),
    library: "\
//- lib.py
def ‹Alpha›Alpha(n: int) -> int:
    return n


def ‹Omega›Omega(m: int) -> int:
    return m
",
    extension: "py",
    caller: "import lib\n\n\ndef use{id}() -> int:\n    return lib.{call}\n",
    signature: ["lib.py", "n: int", "n: int, extra: int"],
};

const TYPESCRIPT: Language = Language {
    shop: include_str!("../fixtures/typescript.txt"),
    library: r#"
//- tsconfig.json
{"compilerOptions": {"strict": true, "lib": ["es5"], "types": [], "noEmit": true}}
//- lib.ts
export function ‹Alpha›Alpha(n: number): number {
  return n;
}
export function ‹Omega›Omega(m: number): number {
  return m;
}
"#,
    extension: "ts",
    caller: "import * as lib from \"../lib\";\n\n\
             export function use{id}(): number {\n  return lib.{call};\n}\n",
    signature: ["lib.ts", "n: number", "n: number, extra: number"],
};

const RUST: Language = Language {
    shop: include_str!("../fixtures/rust.txt"),
    library: r#"
//- Cargo.toml
[package]
name = "fixture"
version = "0.1.0"
edition = "2021"

[lib]
path = "lib.rs"
//- callers.rs
//- lib.rs
#![allow(non_snake_case)]
pub mod callers;

pub fn ‹Alpha›Alpha(n: i32) -> i32 {
    n
}
pub fn ‹Omega›Omega(m: i32) -> i32 {
    m
}
"#,
    extension: "rs",
    caller: "pub fn use{id}() -> i32 {\n    crate::{call}\n}\n",
    signature: ["lib.rs", "n: i32", "n: i32, _extra: i32"],
};

const GO: Language = Language {
    shop: include_str!("../fixtures/go.txt"),
    library: "\
//- go.mod
module example.com/lib

go 1.22
//- lib.go
package lib

func ‹Alpha›Alpha(n int) int {
\treturn n
}

func ‹Omega›Omega(m int) int {
\treturn m
}
",
    extension: "go",
    caller: "package callers\n\nimport \"example.com/lib\"\n\n\
             func Use{id}() int {\n\treturn lib.{call}\n}\n",
    signature: ["lib.go", "n int", "n int, extra int"],
};

const C: Language = Language {
    shop: include_str!("../fixtures/cpp.txt"),
    library: "\
//- lib.h
int ‹Alpha›Alpha(int n);
int ‹Omega›Omega(int m);
",
    extension: "c",
    caller: "#include \"../lib.h\"\n\nint use{id}(void) {\n    return {call};\n}\n",
    signature: ["lib.h", "int n", "int n, int extra"],
};
