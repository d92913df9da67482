//! Names in installed packages.

use crate::language::packages::{Exports, Lookup, MARK, member_path, readings};

pub(super) const EXPORTS: Exports = Exports {
    unfinished_import: |module| format!("import {{ {MARK}\n}} from \"{module}\";\n"),
    import: |module, name, number| {
        format!("import {{ {MARK}{name} as m{number} }} from \"{module}\";\n")
    },
    unoffered: &["default"],
    extension: Some("ts"),
};

/// A member may be a value or a type, static or not, and exported by name or on the default.
pub(super) fn lookup(name: &str, _: &str) -> Option<Lookup> {
    let readings = readings(name);
    let (shortest, _) = readings.first()?;
    let package = shortest.split('/').nth(usize::from(name.starts_with('@')))?;

    let mut code = String::new();
    for (index, (path, members)) in readings.iter().enumerate() {
        let Some((last, owners)) = members.split_last() else {
            code += &format!("import * as m{index} from \"{MARK}{path}\";\n");
            continue;
        };

        let module = format!("m{index}");
        let plain = member_path(members, "");
        code += &format!("import * as {module} from \"{path}\";\n{module}{plain};\n");
        code += &format!("type T{index} = {module}{plain};\n{module}.default{plain};\n");
        if !owners.is_empty() {
            code += &format!("(null! as {module}.{}).{MARK}{last};\n", owners.join("."));
        }
    }
    Some(Lookup { package: package.into(), is_always_at_hand: true, code, extension: Some("ts") })
}
