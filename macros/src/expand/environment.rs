//! What a macro can learn about the build that it runs in.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::path::{Path, PathBuf};

const PACKAGE: &str = "kernelgraph";

/// rust-analyzer cannot follow linking, and would show its failure as the user's.
pub fn is_editor() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.contains("analyzer") || name.contains("proc-macro-srv")
}

/// Whether the span lies in our own `algo`. The runtime's doctests are built under its name too.
pub fn is_in_algo(span: Span) -> bool {
    std::env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == PACKAGE)
        && Path::new(&span.file()).iter().any(|part| part == "algo")
}

/// Whether Cargo is building this package only because another needs it.
pub fn is_a_dependency() -> bool {
    std::env::var_os("CARGO_PRIMARY_PACKAGE").is_none()
}

/// The absolute path of our crate, under whatever name the user's manifest gives it.
pub fn crate_path() -> TokenStream {
    let directory = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let name = directory.and_then(|it| dependency_name(&it)).unwrap_or_else(|| PACKAGE.to_owned());
    let name = syn::parse_str(&name.replace('-', "_"));
    let name = name.unwrap_or_else(|_| Ident::new(PACKAGE, Span::call_site()));
    quote!(::#name)
}

/// What paths call std's crates, and those in the user's manifest.
pub fn crate_names() -> Vec<String> {
    let directory = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let manifest = directory.and_then(|it| std::fs::read_to_string(it.join("Cargo.toml")).ok());
    let manifest = manifest.unwrap_or_default();
    let listed = entries(&manifest).filter_map(|it| Some(dependency(&it.0)?.replace('-', "_")));
    listed.chain(["std", "core", "alloc"].map(str::to_owned)).collect()
}

fn dependency_name(directory: &Path) -> Option<String> {
    let read = |directory: &Path| std::fs::read_to_string(directory.join("Cargo.toml")).ok();
    let own = read(directory)?;
    if entries(&own).any(|(keys, _)| dependency(&keys) == Some(PACKAGE)) {
        return None;
    }
    // A dependency may be inherited, and renamed in the workspace's manifest.
    directory.ancestors().filter_map(read).find_map(|manifest| renaming(&manifest))
}

/// The name of the dependency that has `package = "kernelgraph"`.
fn renaming(manifest: &str) -> Option<String> {
    entries(manifest).find_map(|(keys, value)| {
        let renames = format!("{}={value}", keys.last()?).contains(&format!("package={PACKAGE}"));
        let is_whole = value.split(['=', ',', '}']).any(|word| word == PACKAGE);
        if !renames || !is_whole {
            return None;
        }
        dependency(&keys).map(str::to_owned)
    })
}

fn dependency(keys: &[String]) -> Option<&str> {
    keys.iter().skip_while(|key| !key.ends_with("dependencies")).nth(1).map(String::as_str)
}

/// Each line's full key and its value, without quotes and spaces. A TOML parser would add a
/// second or more to every user's cold build.
fn entries(manifest: &str) -> impl Iterator<Item = (Vec<String>, String)> {
    let mut table = String::new();
    // The key of an inline table that goes on over several lines.
    let mut open = String::new();
    manifest.lines().filter_map(move |line| {
        let line = line.split('#').next()?.replace([' ', '\t', '"', '\''], "");
        if let Some(header) = line.strip_prefix('[') {
            table = header.replace(['[', ']'], "");
            return None;
        }
        let pair = line.split_once('=');
        let entry = pair.map(|(key, value)| {
            let keys = format!("{table}.{open}{key}");
            (keys.split('.').map(str::to_owned).collect(), value.to_owned())
        });
        match pair {
            _ if line.contains('}') => open.clear(),
            Some((key, value)) if value.starts_with('{') => open = format!("{key}."),
            _ => {}
        }
        entry
    })
}

#[cfg(test)]
mod tests {
    use super::renaming;

    #[test]
    fn a_renamed_dependency_is_found_however_it_is_written() {
        for manifest in [
            "[dependencies]\nkg = { package = \"kernelgraph\", version = \"0.1\" }",
            "[dev-dependencies.kg]\nversion = \"0.1\"\npackage = 'kernelgraph' # ours",
            "[workspace.dependencies]\nlog = \"0.4\"\nkg.package = \"kernelgraph\"",
            "[target.'cfg(unix)'.dependencies]\nkg = {\n  package = \"kernelgraph\",\n}",
        ] {
            assert_eq!(renaming(manifest).as_deref(), Some("kg"), "{manifest}");
        }
    }

    #[test]
    fn other_packages_are_not_ours() {
        let manifest = "[dependencies]\nkg = { package = \"kernelgraph-extras\" }\n\
                        # old = { package = \"kernelgraph\" }";
        assert_eq!(renaming(manifest), None);
    }
}
