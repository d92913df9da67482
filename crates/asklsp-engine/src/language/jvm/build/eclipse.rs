//! Describes compilations as Eclipse projects, which jdtls can load from outside the checkout.

use std::collections::{BTreeMap, HashMap};

use asklsp_text::uri;
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexSet;
use quick_xml::escape::escape;

use super::{Compilation, MODULE_INFO, repository::sources_of};

/// Eclipse compiles for no older Java.
const OLDEST_JAVA: u32 = 8;

/// The text of each file, by its path in the folder of projects.
pub(crate) fn project_files(compilations: &[Compilation]) -> BTreeMap<Utf8PathBuf, String> {
    let mut producers = HashMap::<&Utf8Path, Vec<usize>>::new();
    for (index, compilation) in compilations.iter().enumerate() {
        for output in &compilation.outputs {
            producers.entry(output).or_default().push(index);
        }
    }
    let all_folders: Vec<_> = compilations.iter().flat_map(|each| &each.source_folders).collect();

    let mut files = BTreeMap::new();
    for (index, compilation) in compilations.iter().enumerate() {
        let entries = [
            source_entries(compilation, &all_folders),
            library_entries(index, compilation, &producers),
        ];
        let folder = Utf8PathBuf::from(name_of(index));

        files.insert(folder.join(".project"), description(index, compilation));
        files.insert(folder.join(".classpath"), class_path(&entries.concat()));
        files.insert(folder.join(".settings/org.eclipse.jdt.core.prefs"), options(compilation));
        files.insert(
            folder.join(".settings/org.eclipse.core.resources.prefs"),
            encoding(compilation),
        );
    }
    files
}

fn name_of(index: usize) -> String {
    format!("project{index}")
}

/// Each source folder is a link, so that the server reads the checkout's own files.
fn description(index: usize, compilation: &Compilation) -> String {
    let mut links = String::new();
    for (number, folder) in compilation.source_folders.iter().enumerate() {
        let uri = uri::from_path(folder);
        let uri = escape(&uri);
        links += &format!(
            "<link><name>source{number}</name><type>2</type><locationURI>{uri}</locationURI></link>\n"
        );
    }

    let name = name_of(index);
    format!(
        "<projectDescription>\n<name>{name}</name>\n\
         <natures><nature>org.eclipse.jdt.core.javanature</nature></natures>\n\
         <linkedResources>\n{links}</linkedResources>\n</projectDescription>\n"
    )
}

fn class_path(entries: &str) -> String {
    format!(
        "<classpath>\n{entries}\
         <classpathentry kind=\"con\" path=\"org.eclipse.jdt.launching.JRE_CONTAINER\"/>\n\
         <classpathentry kind=\"output\" path=\"classes\"/>\n</classpath>\n"
    )
}

fn source_entries(compilation: &Compilation, all_folders: &[&Utf8PathBuf]) -> String {
    let mut entries = String::new();
    for (number, folder) in compilation.source_folders.iter().enumerate() {
        let inner = all_folders.iter().filter_map(|other| other.strip_prefix(folder).ok());
        let mut excluded = vec![MODULE_INFO.to_owned()];
        excluded.extend(inner.filter(|path| *path != "").map(|path| format!("{path}/")));

        let excluded = excluded.join("|").replace('\\', "/");
        let excluded = escape(&excluded);
        entries += &format!(
            "<classpathentry kind=\"src\" path=\"source{number}\" excluding=\"{excluded}\">\
             <attributes><attribute name=\"optional\" value=\"true\"/></attributes></classpathentry>\n"
        );
    }
    entries
}

/// Eclipse refuses a class path that has an entry twice, or one that is not there.
fn library_entries(
    own_index: usize,
    compilation: &Compilation,
    producers: &HashMap<&Utf8Path, Vec<usize>>,
) -> String {
    let mut entries = IndexSet::new();
    for path in &compilation.class_path {
        if let Some(indexes) = producers.get(path.as_path()) {
            let names =
                indexes.iter().filter(|index| **index != own_index).map(|index| name_of(*index));
            entries.extend(
                names.map(|name| format!("<classpathentry kind=\"src\" path=\"/{name}\"/>\n")),
            );
        } else if path.is_dir() || path.is_file() && path.extension() == Some("jar") {
            let sources =
                sources_of(path).map(|jar| format!(" sourcepath=\"{}\"", escape(jar.as_str())));
            let sources = sources.unwrap_or_default();
            let path = escape(path.as_str());
            entries.insert(format!("<classpathentry kind=\"lib\" path=\"{path}\"{sources}/>\n"));
        }
    }
    entries.into_iter().collect()
}

fn options(compilation: &Compilation) -> String {
    let mut options = vec![
        ("circularClasspath", "warning".to_owned()),
        ("incompleteClasspath", "warning".into()),
        // javac lets a jar repeat one of the JDK's packages.
        ("compiler.ignoreUnnamedModuleForSplitPackage", "enabled".into()),
    ];

    let release = compilation.release.as_deref().and_then(java_version);
    let limits_the_jdk = if release.is_some() { "enabled" } else { "disabled" };
    options.push(("compiler.release", limits_the_jdk.into()));
    if let Some(version) = release.or(compilation.source.as_deref().and_then(java_version)) {
        let keys = ["compiler.compliance", "compiler.source", "compiler.codegen.targetPlatform"];
        options.extend(keys.map(|key| (key, version.clone())));
    }

    let lines = options.iter().map(|(key, value)| format!("org.eclipse.jdt.core.{key}={value}\n"));
    format!("eclipse.preferences.version=1\n{}", lines.collect::<String>())
}

/// As Eclipse spells it.
pub(super) fn java_version(spelled: &str) -> Option<String> {
    let number: u32 = spelled.strip_prefix("1.").unwrap_or(spelled).parse().ok()?;
    Some(if number <= OLDEST_JAVA { "1.8".into() } else { number.to_string() })
}

fn encoding(compilation: &Compilation) -> String {
    // javac refuses any other name too.
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-+.:_".contains(letter);
    let is_a_name = |name: &&str| name.chars().all(is_allowed);
    let name = compilation.encoding.as_deref().filter(is_a_name).unwrap_or("UTF-8");
    format!("eclipse.preferences.version=1\nencoding/<project>={name}\n")
}
