//! Edits with many dependents, whose opening can make jdtls forget the edit.

use crate::served_by;

const USERS: usize = 24;

#[test]
fn every_dependent_is_judged_against_the_right_text() {
    let mut fixture = "//- Rule.java\ninterface Rule {\n    int apply(int n);\n}\n".to_owned();
    let mut broken = Vec::new();
    for id in 10..10 + USERS {
        fixture += &format!("//- User{id}.java\nclass User{id} {{ Rule same = n -> n; }}\n");
        broken.push(format!("User{id}.java:1"));
    }
    let project = served_by("jdtls", &fixture);
    let broken: Vec<_> = broken.iter().map(String::as_str).collect();

    for _ in 0..testkit::setting("ASKLSP_ROUNDS", 3) {
        // A new commit has the earlier problems worked out anew.
        project.commit();
        project.edit("Rule.java", "n);", "n);\n    void more();");
        project.ask("check").complete().has_errors(&broken);
        project.edit("Rule.java", "\n    void more();", "");
        project.ask("check .").clean();
    }
}
