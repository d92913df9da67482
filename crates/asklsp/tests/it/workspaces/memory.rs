//! Floods of problems and of minified code cost the daemon little memory.

#![cfg(target_os = "linux")]

use std::fs;

use testkit::Project;

use crate::served_by;

const MAX_MEGABYTES: u64 = 150;

#[track_caller]
fn stayed_small(project: &Project) {
    let status =
        fs::read_to_string(format!("/proc/{}/status", project.daemon_pid().unwrap())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u64 = peak.trim().trim_end_matches(" kB").parse().unwrap();
    assert!(kilobytes < MAX_MEGABYTES * 1000, "{kilobytes} kB");
}

#[test]
fn forty_thousand_problems() {
    let project = served_by("ty", "//- a.py\n");
    let lines: String = (0..40_000).map(|number| format!("v{number}: int = 's'\n")).collect();
    project.write("generated.py", &lines);

    assert_eq!(project.ask("check")["resultCount"], 40_000);

    stayed_small(&project);
}

#[test]
fn a_folder_of_minified_files_is_a_gap_only_where_it_has_the_name() {
    let project = served_by(
        "typescript-native",
        "//- tsconfig.json\n{\"include\": [\"*.ts\"]}\n//- a.ts\nexport function total() {}\n\
         export function rare() {}\n//- b.ts\nimport { rare } from './a';\nrare();\n",
    );
    let calls: String =
        (0..40_000).map(|number| format!("o.total(a{number},function(b){{b}});")).collect();
    for number in 0..30 {
        project.write(&format!("static/{number}.js"), &format!("(function(o){{{calls}}})();"));
    }
    project.commit();

    let answer = project.ask("refs a.ts:total").is("partial").notes(&["minified"]);
    assert_eq!(answer["gaps"][0]["paths"].as_array().unwrap().len(), 30);
    project.ask("outline .").is("partial");

    project.ask("refs rare").complete();
    project.edit("a.ts", "rare()", "rare(n: number)");
    project.ask("check").complete().has_errors(&["b.ts:2"]);
    stayed_small(&project);
}

#[test]
fn long_lines_of_data_are_not_taken_for_minified_code() {
    let project = served_by("ty", "//- a.py\ndef total(): ...\n");
    let rows = format!("    '{}',\n", "x".repeat(2000)).repeat(1000);
    project.write("table.py", &format!("from a import total\nROWS = [\n{rows}]\ntotal()\n"));

    assert_eq!(project.ask("refs total").complete()["resultCount"], 3);
}
