//! Renames that jdtls by itself gets wrong, and the types with no name that take part in them.

use testkit::{Project, process};

use crate::served_by;

/// No method is abstract or marked `@Override`, so no compiler would tell of one that is missed.
const WRITERS: &str = "
//- Writer.java
interface Writer<T> {
    default String ‹all›write(T value) { return null; }

    static String use(Writer<String> writer) { return writer.write(null); }
}
//- Anonymous.java
class Anonymous {
    Writer<String> field = new Writer<>() {
        public String ‹all,below,anonymous›write(String value) { return value; }
        public String write(int other, int overload) { return null; }
    };
    Object namesake = new Object() {
        String write(String value) { return value; }
    };
}
//- Local.java
class Local {
    void make() {
        record Inner() implements Writer<Long> {
            public String ‹all,below›write(Long value) { return null; }
        }
    }
}
//- Kinds.java
enum Kinds implements Writer<String> {
    PLAIN {
        public String ‹all,below,constant›write(String value) { return value; }
    }
}
";

fn apply_rename(project: &Project, target: &str) {
    let answer = project.ask(&format!("rename {target} fresh")).complete();
    process::run(project.tool("git").arg("apply"), answer.content().as_bytes()).success();
}

#[test]
fn an_override_with_no_named_class_is_of_the_family() {
    let project = served_by("jdtls", WRITERS);
    project.ask("impls Writer.write").complete().at(&project.marked("below"));

    let starts = ["Writer.write".to_owned(), project.mark("anonymous"), project.mark("constant")];
    for start in starts {
        let callers = project.ask(&format!("callers {start}")).complete();
        assert_eq!(testkit::names(&callers["results"]), ["use"], "{start}");

        apply_rename(&project, &start);
        let renamed = project.git("grep -c fresh(");
        assert_eq!(renamed, "Anonymous.java:1\nKinds.java:1\nLocal.java:1\nWriter.java:2\n");
        project.git("checkout -q .");
    }
}

#[test]
fn an_anonymous_class_is_a_subtype_though_its_header_leads_to_a_constructor() {
    let project = served_by(
        "jdtls",
        "//- Base.java\nclass Base<T> { Base() {} void run(T value) {} }\n\
         //- Made.java\nclass Made { Object one = new Base<Long>() { void ‹run›run(Long n) {} }; }\n",
    );

    for start in ["Base.run".to_owned(), project.mark("run")] {
        apply_rename(&project, &start);
        assert_eq!(project.git("grep -l fresh"), "Base.java\nMade.java\n");
        project.git("checkout -q .");
    }
}

#[test]
fn a_field_is_renamed_without_the_accessors_that_are_written_out() {
    let cart = "class Cart {
    private int size;
    int getSize() { return size; }
    void setSize(int count) { size = count; }
    void clear() { setSize(getSize() - size); }
}
";
    let project = served_by("jdtls", &format!("//- Cart.java\n{cart}"));

    apply_rename(&project, "Cart.size");
    assert_eq!(project.read("Cart.java"), cart.replace("size", "fresh"));
}

#[test]
fn a_constructor_is_renamed_with_its_class() {
    let project = served_by(
        "jdtls",
        "//- Cart.java\nclass Cart { Cart() {} }\n\
         //- Shop.java\nclass Shop { Cart cart = new ‹new›Cart(); }\n\
         //- Till.java\nclass Till { Cart cart; }\n",
    );

    apply_rename(&project, &project.mark("new"));
    assert_eq!(project.read("fresh.java"), "class fresh { fresh() {} }\n");
    assert_eq!(project.read("Till.java"), "class Till { fresh cart; }\n");
}
