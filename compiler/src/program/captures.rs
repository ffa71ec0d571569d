//! Finds the variables that a format string takes from its scope.

use proc_macro2::Ident;

/// The names that a format string mentions, as in `{name}` and `{:width$}`.
pub fn captures(format: &str) -> Vec<Ident> {
    let format = format.replace("{{", "");
    let fields = format.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let names = fields.flat_map(|field| {
        let (name, spec) = field.split_once(':').unwrap_or((field, ""));
        let counts = spec.split_inclusive('$').filter_map(|count| count.strip_suffix('$'));
        let is_punctuation = |c: char| !c.is_alphanumeric() && c != '_';
        let counts = counts.filter_map(move |count| count.rsplit(is_punctuation).next());
        counts.map(|count| count.trim_start_matches('0')).chain([name.trim()])
    });
    // Anything else would not lex, which rustc reports even if we ignore it.
    let is_word = |name: &&str| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    names.filter(is_word).filter_map(|name| syn::parse_str(name).ok()).collect()
}
