//! The markup by which one text stands for all variants of a shader.
//!
//! `«name 3?yes¦no»` is a choice, whose arms may hold further markup; `«name 3»` is a blank; `§`
//! ends each name that must differ between fused stages. The number, which is optional, is that of
//! a field of the binding struct. No identifier can hold these characters. The runtime has the
//! same expander, since neither crate can call the other's.

pub const SUFFIX: char = '§';

pub fn choice(condition: &str, yes: &str, no: &str) -> String {
    if no.is_empty() {
        format!("«{condition}?{yes}»")
    } else {
        format!("«{condition}?{yes}¦{no}»")
    }
}

/// Resolves all markup, for a kernel that runs alone.
pub fn expand(
    mut template: &str,
    choose: impl Fn(&str, usize) -> bool,
    mut fill: impl FnMut(&str, usize) -> String,
) -> String {
    let mut out = String::with_capacity(template.len());
    // Whether each open choice is in the arm that it takes.
    let mut taken: Vec<bool> = Vec::new();
    while let Some(at) = next_mark(template) {
        let live = !taken.contains(&false);
        if live {
            out.push_str(&template[..at]);
        }
        let mut rest = template[at..].chars();
        let mark = rest.next();
        template = rest.as_str();
        match mark {
            Some('«') => {
                let (head, tail) = template.split_at(template.find(['?', '»']).unwrap_or(0));
                let (name, number) = head.split_once(' ').unwrap_or((head, "0"));
                let number = number.parse().unwrap_or(0);
                template = tail.strip_prefix(['?', '»']).unwrap_or(tail);
                if tail.starts_with('?') {
                    taken.push(choose(name, number));
                } else if live {
                    out.push_str(&fill(name, number));
                }
            }
            Some('¦') => taken.last_mut().into_iter().for_each(|arm| *arm = !*arm),
            Some('»') => drop(taken.pop()),
            _ => {}
        }
    }
    out + template
}

/// Searches bytes, since decoding every character is slow in an unoptimised macro.
fn next_mark(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if bytes[at] == 0xc2 && text[at..].starts_with(['«', '¦', '»', SUFFIX]) {
            return Some(at);
        }
        at += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_choices_and_blanks_resolve() {
        let text = "µ§ «a?A«b 2?B¦«n»»¦x«a?y»» «b 1?«n»¦«n 7»»";
        let out = expand(text, |name, n| name == "a" || n == 2, |_, n| n.to_string());
        assert_eq!(out, "µ AB 7");
    }
}
