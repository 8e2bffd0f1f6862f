//! Reads the sources of the example server and the Lua crate, to keep their imports pointing one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A path from the crate's root, such as `["rules", "combat"]`.
type Route = Vec<String>;
/// For each file, the files that it imports from.
type Imports = BTreeMap<Route, BTreeSet<Route>>;

#[test]
fn the_servers_imports_follow_its_table_of_layers_and_make_no_circle() {
    let rows = include_str!("../../pulsewheel-mud/src/lib.rs").lines();
    let cells = rows.filter_map(|row| row.strip_prefix("//! |")?.split('|').next());
    let layers = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));

    let imports = imports_of("pulsewheel-mud");
    assert!(imports[&route("rules::combat")].contains(&route("world::state")));
    assert_eq!(faults(&layers, &imports), [""; 0]);
}

#[test]
fn the_lua_crates_imports_make_no_circle() {
    let imports = imports_of("pulsewheel-lua");
    assert!(imports[&route("engine::calling")].contains(&route("sandbox::budget")));
    assert_eq!(any_circle(&imports), None);
}

#[test]
fn a_wrong_import_and_a_circle_are_both_found() {
    let sources = [
        ("low", "mod a; mod b; pub(crate) use a::A; // crate::high"),
        ("low::a", "use super::{b::{self, B}};"),
        ("low::b", "use super::A; fn f() { crate::high::g() }"),
        ("high", ""),
    ];
    let sources = BTreeMap::from(sources.map(|(file, text)| (route(file), text.to_owned())));
    assert_eq!(
        faults(&["low", "high"], &imports(&sources)),
        [
            "low::b imports from high, which is a later layer",
            "a circle: low::a, low::b, low::a"
        ]
    );
}

fn faults(layers: &[&str], imports: &Imports) -> Vec<String> {
    let layer = |file: &Route| {
        let found = layers.iter().position(|&layer| layer == file[0]);
        found.unwrap_or_else(|| panic!("the table in lib.rs lacks `{}`", file[0]))
    };
    let mut faults = Vec::new();
    for (file, imported) in imports {
        for later in imported.iter().filter(|it| layer(it) > layer(file)) {
            let [file, later] = [file, later].map(|it| it.join("::"));
            faults.push(format!(
                "{file} imports from {later}, which is a later layer"
            ));
        }
    }
    faults.extend(any_circle(imports));
    faults
}

fn any_circle(imports: &Imports) -> Option<String> {
    let (mut files, mut cleared) = (imports.keys(), BTreeSet::new());
    files.find_map(|file| circle(imports, &[file], &mut cleared))
}

fn circle(imports: &Imports, trail: &[&Route], cleared: &mut BTreeSet<Route>) -> Option<String> {
    let (&file, before) = trail.split_last()?;
    if let Some(start) = before.iter().position(|&it| it == file) {
        let names = Vec::from_iter(trail[start..].iter().map(|it| it.join("::")));
        return Some(format!("a circle: {}", names.join(", ")));
    }
    if !cleared.insert(file.clone()) {
        return None;
    }
    let mut imported = imports[file].iter();
    imported.find_map(|next| circle(imports, &[trail, &[next]].concat(), cleared))
}

fn imports_of(package: &str) -> Imports {
    let src = format!("{}/../{package}/src", env!("CARGO_MANIFEST_DIR"));
    let mut sources = BTreeMap::new();
    read_folder(Path::new(&src), &[], &mut sources);
    imports(&sources)
}

/// A name that a `mod.rs` only passes on counts as imported from the file that defines it.
fn imports(sources: &BTreeMap<Route, String>) -> Imports {
    let (mut passed_on, mut used) = (BTreeMap::new(), Vec::new());
    for (file, source) in sources {
        let words = words(source);
        for (at, &word) in words.iter().enumerate() {
            let start = match word {
                "crate" => Vec::new(),
                "super" => file[..file.len() - 1].to_vec(),
                "self" => file.clone(),
                child => [file.clone(), route(child)].concat(),
            };
            let (before, mut rest) = (&words[..at], &words[at + 1..]);
            let is_ours = start.is_empty() || sources.contains_key(&start);
            if !is_ours || before.ends_with(&["::"]) || !rest.starts_with(&["::"]) {
                continue;
            }
            for path in paths(start, &mut rest) {
                if before.ends_with(&[")", "use"]) {
                    passed_on.insert([file, &path[path.len() - 1..]].concat(), path);
                } else {
                    used.push((file, path));
                }
            }
        }
    }
    let mut imports = Imports::from_iter(sources.keys().map(|it| (it.clone(), BTreeSet::new())));
    for (file, path) in used {
        let origin = starts_of(&path).find_map(|it| passed_on.get(it));
        let home = starts_of(origin.unwrap_or(&path)).find(|&it| sources.contains_key(it));
        let home = home.filter(|home| home != file).map(Vec::from);
        imports.get_mut(file).unwrap().extend(home);
    }
    imports
}

/// The longest comes first.
fn starts_of(path: &[String]) -> impl Iterator<Item = &[String]> {
    (1..=path.len()).rev().map(|length| &path[..length])
}

/// Takes the rest of a path from `words`, and spells out its braces.
fn paths(start: Route, words: &mut &[&str]) -> Vec<Route> {
    match *words {
        ["::", "{", rest @ ..] => {
            *words = rest;
            let mut all = Vec::new();
            loop {
                match *words.split_off_first().expect("braces are closed") {
                    "}" => return all,
                    "," => {}
                    name => all.extend(paths([start.clone(), route(name)].concat(), words)),
                }
            }
        }
        ["::", name, rest @ ..] => {
            *words = rest;
            paths([start, route(name)].concat(), words)
        }
        _ => vec![start],
    }
}

/// Names and marks, without comments or a module of tests at the end.
fn words(source: &str) -> Vec<&str> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    for line in source.lines().take_while(|&line| line != "mod tests {") {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let length = match rest.find(|c| !is_in_name(c)) {
                Some(0) if rest.starts_with("::") => 2,
                Some(0) => first.len_utf8(),
                end => end.unwrap_or(rest.len()),
            };
            words.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    words
}

fn read_folder(folder: &Path, module: &[String], sources: &mut BTreeMap<Route, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let inner = match path.file_stem().unwrap().to_str().unwrap() {
            "lib" | "tests" => continue,
            "mod" => module.to_vec(),
            name => [module, &route(name)].concat(),
        };
        if path.is_dir() {
            read_folder(&path, &inner, sources);
        } else if path.extension().is_some_and(|it| it == "rs") {
            sources.insert(inner, fs::read_to_string(path).unwrap());
        }
    }
}

fn route(path: &str) -> Route {
    path.split("::").map(String::from).collect()
}
