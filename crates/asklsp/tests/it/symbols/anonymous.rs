//! A class with no name is a subtype, and its methods override.

use crate::served_by;

const TYPESCRIPT: &str = r#"
//- tsconfig.json
{}
//- base.ts
export class Base { greet() { return 1; } }
//- made.ts
import { Base } from "./base";
export function make() {
  return new (class extends ‹class›Base {
    ‹method›greet() { return 2; }
  })();
}
"#;

const PHP: &str = "
//- base.php
<?php
class Base { function greet() { return 1; } }
//- made.php
<?php
function make() {
    return new class extends ‹class›Base {
        function ‹method›greet() { return 2; }
    };
}
";

const JAVA: &str = "
//- Base.java
class Base { int greet() { return 1; } }
//- Made.java
class Made {
    Base plain = new Base();
    Base one = new ‹class›Base() {
        int ‹method›greet() { return 2; }
    };
}
";

on_each_server!(it_is_found_from_its_base: typescript "typescript-native", php "intelephense",
    java "jdtls");
fn it_is_found_from_its_base(server: &str) {
    let fixture = match server {
        "intelephense" => PHP,
        "jdtls" => JAVA,
        _ => TYPESCRIPT,
    };
    let project = served_by(server, fixture);

    project.ask("subtypes Base").complete().at(&project.marked("class"));
    project.ask("impls Base.greet").complete().at(&project.marked("method"));
}

#[test]
fn it_joins_the_method_of_one_base_to_that_of_another() {
    let project = served_by(
        "intelephense",
        "//- a.php
<?php
interface Greets { function greet(); }
class Base { function ‹own›greet() { return 1; } }
function make() { return new class extends Base implements Greets {}; }
function welcome(Greets $host) { return $host->greet(); }
",
    );

    project.ask("impls Greets.greet").complete().at(&project.marked("own"));
    let callers = project.ask("callers Base.greet").complete();
    assert_eq!(testkit::names(&callers["results"]), ["welcome"]);
}
