//! Python.

use super::{Language, Linkage, strings};

pub(super) fn language() -> Language {
    Language {
        family: "python",
        interpreters: &["pypy", "uv"],
        default_linkage: Linkage {
            imports_names: true,
            stubs: strings(&[".pyi"]),
            // pytest passes a fixture to each parameter of its name.
            injectors: strings(&["fixture"]),
            ..Linkage::default()
        },
        folder_modules: &["__init__"],
        package_marker: Some("__init__.py"),
        export_list: Some("__all__"),
        constructors: &["__init__"],
        overloads_are_one: true,
        overload_decorator: Some("overload"),
        implicit_name_suffix: Some("__"),
        test_stems: &["conftest"],
        package_folders: &["site-packages"],
        generated_folders: &["__pycache__"],
        generated_folder_markers: &["pyvenv.cfg"],
        ..Language::default()
    }
}
