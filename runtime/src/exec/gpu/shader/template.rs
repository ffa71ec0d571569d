//! Expands the templates that the WGSL writer emits.
//!
//! `«name 3?yes¦no»` is a choice, whose arms may hold further markup; `«name 3»` is a blank; `§`
//! ends each name that must differ between fused stages. The number is optional, and so is `¦no`.

/// Answers for one kernel's markup. A missing number is 0.
pub(super) trait Answers {
    fn choose(&self, name: &str, number: usize) -> bool;
    fn fill(&mut self, name: &str, number: usize, out: &mut String);
}

/// Appends `template` to `out`. `§` is the blank `suffix`.
pub(super) fn expand(mut template: &str, answers: &mut impl Answers, out: &mut String) {
    // Whether each open choice is in the arm that it takes.
    let mut taken: Vec<bool> = Vec::new();
    while let Some(at) = template.find(['«', '¦', '»', '§']) {
        let live = taken.iter().all(|&arm| arm);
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
                    taken.push(answers.choose(name, number));
                } else if live {
                    answers.fill(name, number, out);
                }
            }
            Some('¦') => taken.last_mut().into_iter().for_each(|arm| *arm = !*arm),
            Some('»') => drop(taken.pop()),
            _ if live => answers.fill("suffix", 0, out),
            _ => {}
        }
    }
    out.push_str(template);
}
