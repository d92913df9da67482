//! Steps on paths that start at the workspace's root, which is `""`. None looks at the disk.

/// The folder that holds `path`.
pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What follows the last dot of the file's name.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(crate) fn without_extension(path: &str) -> &str {
    match extension(path).len() {
        0 => path,
        length => &path[..path.len() - length - 1],
    }
}

pub(crate) fn stem(path: &str) -> &str {
    file_name(without_extension(path))
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

/// The folders above `path`, the nearest first and the root last.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |above| (!above.is_empty()).then(|| folder(above)))
}

/// Where `relative` leads from `folder`. `None` if that is outside the workspace.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }

    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The rest of `path`, if it is `folder` or is in it.
pub(crate) fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether the last parts of `path` are those of `tail`.
pub(crate) fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// How many parts two paths share at their start.
pub(crate) fn shared_depth(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

/// The way from `folder` to `path`, which is `.` if they are the same.
pub(crate) fn relative(folder: &str, path: &str) -> String {
    let way = pathdiff::diff_utf8_paths(path, folder).unwrap_or_else(|| path.into());
    let parts: Vec<_> = way.iter().collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// The same, starting with `./` unless it starts with `..`.
pub(crate) fn explicitly_relative(folder: &str, path: &str) -> String {
    let way = relative(folder, path);
    if is_explicitly_relative(&way) { way } else { format!("./{way}") }
}

pub(crate) fn is_explicitly_relative(path: &str) -> bool {
    matches!(path.split('/').next(), Some("." | ".."))
}

/// The folder from which `tail` leads to `path`.
pub(crate) fn without_tail<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    ends_with(path, tail).then(|| path[..path.len() - tail.len()].trim_end_matches('/'))
}

/// Where `path` is once the file or folder `from` has become `to`.
pub(crate) fn moved(path: &str, from: &str, to: &str) -> String {
    match inside(path, from) {
        Some(_) => format!("{to}{}", &path[from.len()..]),
        None => path.to_owned(),
    }
}

/// The way from `folder` to `path`, with the leading `./` and the final `/` that `old` has.
pub(crate) fn respelled(old: &str, folder: &str, path: &str) -> String {
    let way = if is_explicitly_relative(old) {
        explicitly_relative(folder, path)
    } else {
        relative(folder, path)
    };
    if old.ends_with('/') { way + "/" } else { way }
}
