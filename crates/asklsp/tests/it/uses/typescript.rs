//! TypeScript and JavaScript.

use testkit::places;

use super::{TSCONFIG, call_sites, renames, shell, works};
use crate::served_by;

const CHECK: &str = "tsc -p .";

const SHAPES: &str = r#"
//- lib.ts
function ‹header›header() {
  return "h";
}
export { ‹header›header };

export interface Job {
  ‹run›run(): void;
}
export interface User {
  ‹mail›mail: string;
  ‹nick›nick?: string;
  age: number;
}
export function greet(user: User) {
  return user.‹mail›mail + user.‹nick›nick;
}
export interface Shape {
  ‹area›area(): number;
}
export class Base {
  ‹new›constructor(public size: number) {}
  static make() {
    return ‹made›new this(1);
  }
}
//- index.ts
export { ‹header›header } from "./lib";
//- use.ts
import { ‹header›header } from "./index";
import { Base, greet, type Job, type Shape, type User } from "./lib";

export const page = { ‹header›header };
export function start({ ‹run›run }: Job) {
  run();
}

export type Contact = Pick<User, "‹mail›mail">;
export type Rest = Omit<User, "age" | "‹mail›mail">;
export const write = (to: Contact) => to.‹mail›mail + to["‹mail›mail"];
const mine = { ‹mail›mail: "a", ‹nick›nick: "b", age: 1 };
greet(mine);

class ‹disc›Disc {
  ‹area›area() {
    return 3;
  }
}
export const shape: Shape = new Disc();
shape.‹area›area();

class Leaf extends Base {}
new ‹made›Leaf(2);
"#;

on_each_server!(shorthands_keys_and_shapes_come_out_consistent:
    typescript_native "typescript-native", typescript_language_server "typescript-language-server");
fn shorthands_keys_and_shapes_come_out_consistent(server: &str) {
    let project = served_by(server, &format!("{TSCONFIG}{SHAPES}"));

    for tag in ["header", "run", "mail", "nick", "area"] {
        renames(&project, tag, "fresh", CHECK);
    }
    assert!(project.ask("rename lib.ts:header top").content().contains("{ header: top }"));
    project.ask("impls Shape").complete().at(&project.marked("disc"));

    let made = project.ask(&format!("callers {}", project.mark("new"))).complete();
    assert_eq!(made.results().len(), 2, "{:?}", call_sites(made.results()));
}

#[test]
fn a_value_that_would_stop_setting_an_optional_member_is_renamed_too() {
    let fixture = r#"
//- boot.ts
export interface Options {
  title: string;
  ‹retries›retries?: number;
}
export function boot(options: Options) {
  return options.‹retries›retries ?? 0;
}
//- main.ts
import { boot } from "./boot";
const settings = { title: "a", ‹retries›retries: 3 };
boot(settings);
export const other = { retries: 1 };
"#;
    let project = served_by("typescript-native", &format!("{TSCONFIG}{fixture}"));

    renames(&project, "retries", "tries", CHECK);
}

#[test]
fn commonjs_is_followed_through_every_kind_of_export() {
    let project = served_by(
        "typescript-native",
        r#"
//- package.json
{}
//- a.js
function ‹one›one() {}
function ‹two›two() {}
function ‹three›three() {}
module.exports = { ‹one›one, ‹two›two: ‹two›two, third: ‹three›three };
//- b.js
function ‹four›four() {}
exports.‹four›four = ‹four›four;
//- main.js
const { ‹one›one, third } = require("./a");
const b = require("./b");
‹one›one(), require("./a").‹two›two(), ‹third›third(), b.‹four›four();
"#,
    );

    for tag in ["one", "two", "three", "four"] {
        renames(&project, tag, "fresh", "node main.js");
    }
    assert_eq!(call_sites(project.ask("callers three").results()), project.marked("third"));
}

#[test]
fn a_default_export_is_used_wherever_it_is_loaded() {
    let fixture = r#"
//- page/Settings.tsx
export default function ‹use›Settings() {
  return null;
}
export const title = "Settings";
//- page/index.ts
export { default } from "‹use›./Settings";
//- routes.tsx
import ‹use›Panel from "./page";
export const lazy = () => import("‹use›./page/Settings");
export const named = async () => (await import("./page/Settings")).title;
export const view = <‹use›Panel />;
"#;
    let project = served_by("typescript-native", &format!("{TSCONFIG}{fixture}"));

    let found = places(&project.ask("refs Settings").complete()["results"]);
    for place in project.marked("use") {
        assert!(found.contains(&place), "{place} is not in {found:?}");
    }
    assert!(!found.iter().any(|place| place.starts_with("routes.tsx:3:")), "{found:?}");
}

#[test]
fn a_source_file_is_found_behind_its_built_declarations() {
    let project = served_by(
        "typescript-native",
        r#"
//- .gitignore
node_modules
dist
//- fmt/package.json
{"name": "fmt", "type": "module", "exports": {".": {"types": "./dist/index.d.ts"}}}
//- fmt/tsconfig.json
{"compilerOptions": {"module": "esnext", "types": [], "declaration": true, "outDir": "dist",
  "rootDir": "src"}, "include": ["src"]}
//- fmt/src/index.ts
export function ‹pretty,source›pretty(n: number) {
  return `${n}`;
}
//- web/tsconfig.json
{"compilerOptions": {"module": "esnext", "moduleResolution": "bundler", "types": [], "noEmit": true}}
//- web/page.ts
import { ‹pretty›pretty } from "fmt";
‹pretty,call›pretty(1);
"#,
    );
    shell(&project, "mkdir node_modules && ln -s ../fmt node_modules/fmt && tsc -p fmt");

    project.ask(&format!("def {}", project.mark("call"))).complete().at(&project.marked("source"));
    project.ask("refs pretty").complete().at(&project.marked("pretty"));
    let patch = project.ask("rename pretty show").complete().notes(&["Build again"]);
    works(&project, patch.content(), "tsc -p fmt && tsc -p web");
}

#[test]
fn a_local_may_not_hide_an_outer_name() {
    let fixture = "
//- a.js
const limit = 1;
function f() {
  const ‹step›step = 5;
  return step + ‹outer›limit;
}
";
    let project = served_by("typescript-native", fixture);

    let answer = project.ask("rename a.js:3 limit").has_gap("breaks", &["a.js"]);
    assert_eq!(places(&answer["unresolved"]), project.marked("outer"));
    assert_eq!(answer["symbol"]["name"], "step");
}

#[test]
fn a_member_of_a_type_with_no_name_is_proved_in_the_dependents() {
    let files = r#"
//- make.ts
export function make<V extends { ‹key›out: number } = { out: number }>(): V {
  return null as never;
}
//- read.ts
export type Output<V> = V extends { out: infer O } ? O : never;
//- main.ts
import { make } from "./make";
import type { Output } from "./read";
const made = make();
export const value: Output<typeof made> = 1;
"#;
    let project = served_by("typescript-native", &format!("{TSCONFIG}{files}"));

    let answer = project.ask(&format!("rename {} result", project.mark("key")));

    if answer["status"] == "complete" {
        works(&project, answer.content(), CHECK);
    } else {
        answer.has_gap("breaks", &["main.ts"]);
    }
}
