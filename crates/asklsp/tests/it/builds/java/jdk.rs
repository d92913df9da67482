//! Java code that is in a jar or in the JDK.

use testkit::assert_mentions;

use crate::served_by;

const SHOP: &str = "
//- src/main/java/app/Main.java
package app;

import java.util.ArrayList;

public class Main implements Runnable {
    public void run() {
        var names = new ‹type›ArrayList<String>();
        names.‹call›trimToSize();
        names.‹call›trimToSize();
    }

    void trimToSize() {}
}
";

#[test]
fn a_name_in_the_jdk_is_read_as_that_of_any_dependency() {
    let project = served_by("jdtls", SHOP);
    let call = project.mark("call");

    let found = project.ask(&format!("def {call}")).complete();
    let place = &found["results"][0];
    let path = place["path"].as_str().unwrap();
    assert!(path.ends_with("java/util/ArrayList.java"), "{path}");
    assert_eq!(place["external"], true);

    assert_mentions(&project.text(&format!("show {call}")), &["void trimToSize()", "modCount"]);
    assert_mentions(&project.text("supertypes Main"), &["Runnable", "complete"]);
    assert_mentions(&project.text("callees Main.run"), &["trimToSize", "complete"]);
    project.ask(&format!("refs {call}")).complete().at(&project.marked("call"));
    project.ask(&format!("def {}", project.mark("type"))).complete();

    // The copy still stands for its class after a restart.
    project.run("restart").success();
    let declaration = format!("{path}:{}:{}", place["line"], place["column"]);
    project.ask(&format!("refs {declaration}")).complete().at(&project.marked("call"));
}
