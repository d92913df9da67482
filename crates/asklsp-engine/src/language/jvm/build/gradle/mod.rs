//! Gradle's projects, as far as their scripts can be read without running them.

mod catalog;
mod declarations;
mod java_version;
pub(crate) mod log;
mod script;

use std::{collections::BTreeSet, sync::LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

use self::{
    catalog::Catalog,
    declarations::{Declarations, library},
    java_version::JavaVersion,
    script::{Script, Variables},
};
use super::{
    Compilation, Missing,
    dependencies::{Dependency, Package, Scope},
    is_java,
    maven::{Poms, fill_in},
    modules::Module,
    read_text,
    repository::{Artifact, LOMBOK},
};
use crate::{
    language::{captured, pattern},
    storage::patterns::{self, up_to},
};

pub(super) const SCRIPTS: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const BUILD_SCRIPTS: [&str; 2] = [SCRIPTS[0], SCRIPTS[1]];
const GENERATED_FOLDERS: [&str; 3] =
    ["build/generated/sources/*/java", "build/generated/sources/*", "build/generated/source/*"];

struct Reader<'a> {
    top: &'a Utf8Path,
    files: &'a [&'a Utf8Path],
    /// The path of each project, such as `:shop:cart`.
    projects: Vec<String>,
    catalog: Result<Catalog, Missing>,
    poms: &'a Poms<'a>,
}

/// A project is a folder that has a script, or has Java in `src/NAME/java`.
pub(super) fn modules(top: &Utf8Path, files: &[&Utf8Path], poms: &Poms<'_>) -> Vec<Module> {
    let mut folders = BTreeSet::new();
    for file in files {
        if BUILD_SCRIPTS.contains(&file.file_name().unwrap_or_default()) {
            folders.extend(file.parent());
        } else if is_java(file) {
            folders.extend(project_around(file).filter(|folder| folder.starts_with(top)));
        }
    }

    let reader = Reader {
        top,
        files,
        projects: folders.iter().map(|folder| project_path(folder, top)).collect(),
        catalog: catalog(&top.join("gradle/libs.versions.toml")),
        poms,
    };
    folders.iter().map(|folder| reader.module(folder)).collect()
}

fn project_around(file: &Utf8Path) -> Option<&Utf8Path> {
    let is_sources = |folder: &&Utf8Path| {
        folder.ends_with("java") && folder.ancestors().nth(2).is_some_and(|up| up.ends_with("src"))
    };
    file.ancestors().filter(is_sources).last()?.ancestors().nth(3)
}

fn project_path(folder: &Utf8Path, top: &Utf8Path) -> String {
    let names: Vec<_> = folder.iter().skip(top.iter().count()).collect();
    format!(":{}", names.join(":"))
}

fn catalog(path: &Utf8Path) -> Result<Catalog, Missing> {
    let table = text_if_there(path)?
        .parse()
        .map_err(|error: toml::de::Error| Missing::unread(path, error.message()));
    table.map(Catalog)
}

fn text_if_there(path: &Utf8Path) -> Result<String, Missing> {
    if !path.exists() {
        return Ok(String::new());
    }
    read_text(path).map_err(|error| Missing::unread(path, &error.to_string()))
}

impl Reader<'_> {
    fn module(&self, folder: &Utf8Path) -> Module {
        let (package, version) = match self.script_for(folder) {
            Ok((script, variables)) => {
                let version = java_version::of(&script, &variables, self.catalog.as_ref().ok());
                (self.package(folder, &script, &variables), version)
            }
            Err(missing) => {
                let why = format!("{} is missing", missing.name);
                (Package::lacking(missing), Err(why))
            }
        };

        let sets = patterns::expand(folder, "src/*/java/..");
        let names = sets.iter().filter_map(|set| set.file_name()).filter(|name| *name != "main");
        Module {
            artifact: Artifact { name: project_path(folder, self.top), ..Artifact::default() },
            folder: folder.into(),
            package: package.into(),
            main: compilation(folder, "main", &version),
            tests: names.map(|name| compilation(folder, name, &version)).collect(),
        }
    }

    /// A project's own script, with what the scripts above it and its plugins say of it.
    fn script_for(&self, folder: &Utf8Path) -> Result<(Script, Variables), Missing> {
        let own_block =
            format!(r#"project\(["']{}["']\)"#, regex::escape(&project_path(folder, self.top)));
        let mut whole = Script::default();
        let mut variables = Variables::default();

        for above in up_to(folder, self.top).collect::<Vec<_>>().into_iter().rev() {
            variables.add_properties(&text_if_there(&above.join("gradle.properties"))?);
            let script = self.script_in(above)?;
            variables.add_assignments(&script);

            if above == folder {
                let of_others = ["buildscript", "subprojects", r"project\([^)]*\)"];
                whole.append(&of_others.into_iter().fold(script, Script::without));
            } else {
                whole.append(&script.blocks(&format!("(?:subprojects|allprojects|{own_block})")));
            }
        }
        Ok((whole, variables))
    }

    /// With the scripts that it applies, which are found by their names.
    fn script_in(&self, folder: &Utf8Path) -> Result<Script, Missing> {
        static APPLIED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?-u:\b)(?:id|plugin|from)[\s(:=]+(?:\w*[fF]ile\()?["'](?:[^"'\n]*/)?([\w.-]+)["']"#,
            )
        });

        let mut script = Script::default();
        let mut queue = BUILD_SCRIPTS.map(|name| folder.join(name)).to_vec();
        let mut seen = BTreeSet::new();
        while let Some(path) = queue.pop() {
            let part = Script::new(&text_if_there(&path)?);
            for name in
                captured(&APPLIED, &part.0).into_iter().filter(|name| seen.insert(name.to_string()))
            {
                queue.extend(self.script_named(name));
            }
            script.append(&part);
        }
        Ok(script)
    }

    fn script_named(&self, name: &str) -> Option<Utf8PathBuf> {
        fn stem(name: &str) -> Option<&str> {
            name.strip_suffix(".gradle").or(name.strip_suffix(".gradle.kts"))
        }
        let wanted = Some(stem(name).unwrap_or(name));
        let found = self.files.iter().find(|file| file.file_name().and_then(stem) == wanted);
        found.map(|file| file.to_path_buf())
    }

    fn package(&self, folder: &Utf8Path, script: &Script, variables: &Variables) -> Package {
        let no_catalog = Catalog::default();
        let catalog = self.catalog.as_ref().unwrap_or(&no_catalog);
        let declarations = Declarations { variables, catalog, folder, projects: &self.projects };

        let mut package = Package::default();
        package.missing.extend(self.catalog.as_ref().err().cloned());
        let mut lists = Vec::new();
        for declared in declarations.read(script).into_iter().chain(of_plugins(script).map(Ok)) {
            match declared {
                Ok(list) if list.scope == Some(Scope::Import) => lists.push(list),
                Ok(dependency) => package.dependencies.push(dependency),
                Err(missing) => package.missing.push(missing),
            }
        }

        // A platform that is one of the build's own projects has no POM.
        lists.retain(|list| !list.artifact.group.is_empty());
        self.poms.manage(&mut package, lists);
        package
            .dependencies
            .iter_mut()
            .for_each(|dependency| fill_in(dependency, &package.managed));
        package
    }
}

/// What two widely used plugins add.
fn of_plugins(script: &Script) -> impl Iterator<Item = Dependency> {
    static SPRING_BOOT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"org\.springframework\.boot["')\s]+version\s*["']([^"']+)"#));

    let versions = captured(&SPRING_BOOT, &script.0).pop().and_then(|version| {
        let list =
            library(&format!("org.springframework.boot:spring-boot-dependencies:{version}"))?;
        Some(Dependency { scope: Some(Scope::Import), ..list })
    });
    let lombok = library(&format!("{}:{}", LOMBOK.0, LOMBOK.1));
    versions.into_iter().chain(lombok.filter(|_| script.0.contains("io.freefair.lombok")))
}

fn compilation(folder: &Utf8Path, set: &str, version: &JavaVersion) -> Compilation {
    let mut compilation = Compilation {
        source_folders: vec![folder.join("src").join(set).join("java")],
        ..Compilation::default()
    };
    match version {
        Ok(number) => compilation.source = number.map(|number| number.to_string()),
        Err(why) => compilation.unread_version = Some(why.clone()),
    }

    for place in GENERATED_FOLDERS {
        for generated in patterns::expand(folder, &format!("{place}/{set}")) {
            compilation.add_generated(&generated);
        }
    }
    compilation
}
