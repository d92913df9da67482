//! Maven's modules, as their POMs describe them.

pub(crate) mod log;
mod pom;
mod poms;
pub(super) mod xml;

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use self::pom::Pom;
pub(super) use self::poms::{Poms, fill_in};
use super::{Compilation, dependencies::Package, modules::Module, repository::Artifact};

pub(super) const POM: &str = "pom.xml";
/// That of Maven's compiler plugin.
const DEFAULT_JAVA: &str = "1.8";

/// The names that differ between a module's own code and its tests.
struct SourceSet {
    folder_setting: &'static str,
    usual_folder: &'static str,
    generated_folder: &'static str,
    /// The goal of build-helper that adds a folder.
    adding_goal: &'static str,
    /// The compiler's execution, and its settings, the more particular first.
    execution: &'static str,
    release_settings: &'static [&'static str],
    source_settings: &'static [&'static str],
    excludes_setting: &'static str,
}

const MAIN: SourceSet = SourceSet {
    folder_setting: "build/sourceDirectory",
    usual_folder: "src/main/java",
    generated_folder: "target/generated-sources",
    adding_goal: "add-source",
    execution: "default-compile",
    release_settings: &["release"],
    source_settings: &["source"],
    excludes_setting: "excludes",
};

const TESTS: SourceSet = SourceSet {
    folder_setting: "build/testSourceDirectory",
    usual_folder: "src/test/java",
    generated_folder: "target/generated-test-sources",
    adding_goal: "add-test-source",
    execution: "default-testCompile",
    release_settings: &["testRelease", "release"],
    source_settings: &["testSource", "source"],
    excludes_setting: "testExcludes",
};

/// One for every POM among the files, even if only some profile builds it.
pub(super) fn modules(files: &[&Utf8Path], poms: &mut Poms<'_>) -> Vec<Module> {
    let mut paths: Vec<_> = files.iter().filter(|file| file.file_name() == Some(POM)).collect();
    paths.sort_by_key(|path| path.iter().count());

    paths.iter().for_each(|path| poms.add_own(path));
    paths.iter().filter_map(|path| Some(module(path.parent()?, poms))).collect()
}

fn module(folder: &Utf8Path, poms: &Poms<'_>) -> Module {
    let (pom, package) = match poms.pom_at(&folder.join(POM)) {
        Ok(pom) => {
            let package = poms.package_of(&pom);
            (pom, package)
        }
        Err(missing) => {
            let package = Package::lacking(missing.clone());
            (Pom::new(&[Rc::default()], folder, vec![missing]), package)
        }
    };

    let artifact: Artifact = pom.artifact();
    Module {
        artifact,
        folder: folder.into(),
        package: package.into(),
        main: compilation(&pom, folder, &MAIN),
        tests: vec![compilation(&pom, folder, &TESTS)],
    }
}

fn compilation(pom: &Pom, folder: &Utf8Path, set: &SourceSet) -> Compilation {
    let mut configurations = pom.configurations("maven-compiler-plugin");
    configurations.retain(|(goals, _)| goals.is_empty() || goals.contains(&set.execution));
    configurations.sort_by_key(|(goals, _)| goals.is_empty());

    let setting = |name: &&str| {
        let configured = configurations.iter().find_map(|(_, own)| own.text_at(name));
        let spelled =
            configured.or_else(|| pom.spelled_property(&format!("maven.compiler.{name}")));
        spelled.map(|text| pom.fill(text)).filter(|text| !text.is_empty())
    };
    let lists = configurations.iter().flat_map(|(_, own)| own.all_at(set.excludes_setting));
    let excludes = lists.take(1).flat_map(|list| &list.children);
    let encoding = setting(&"encoding").and_then(|text| pom.known(&text));

    let mut compilation = Compilation {
        source_folders: source_folders(pom, folder, set),
        excludes: excludes.filter_map(|glob| pom.known(glob.text())).collect(),
        release: set.release_settings.iter().find_map(setting),
        source: set.source_settings.iter().find_map(setting),
        encoding: encoding.or_else(|| pom.property("project.build.sourceEncoding")),
        ..Compilation::default()
    };
    compilation.add_generated(&folder.join(set.generated_folder));

    if compilation.release.is_none() && compilation.source.is_none() {
        match pom.missing.first() {
            Some(unread) => {
                compilation.unread_version = Some(format!("{} is missing", unread.name))
            }
            None => compilation.source = Some(DEFAULT_JAVA.into()),
        }
    }
    compilation
}

fn source_folders(pom: &Pom, folder: &Utf8Path, set: &SourceSet) -> Vec<Utf8PathBuf> {
    let mut names = vec![pom.value_at(set.folder_setting).unwrap_or(set.usual_folder.into())];
    for (goals, configuration) in pom.configurations("build-helper-maven-plugin") {
        let added = configuration.all_at("sources/source").into_iter();
        let added = added.filter(|_| goals.contains(&set.adding_goal));
        names.extend(added.filter_map(|source| pom.known(source.text())));
    }

    names.iter().map(|name| super::joined(folder, name)).collect()
}
