//! Indented lines, some of which can be filled in later.

use kernelgraph_abi::markup::Choice;

/// The text of a function body.
#[derive(Default)]
pub struct Lines {
    /// The depth of each line, or `None` for markup, which takes no line of its own.
    lines: Vec<(Option<usize>, String)>,
    depth: usize,
}

impl Lines {
    pub fn line(&mut self, text: impl Into<String>) {
        self.lines.push((Some(self.depth), text.into()));
    }

    /// Starts a block.
    pub fn open(&mut self, head: &str) {
        self.line(if head.is_empty() { "{".into() } else { format!("{head} {{") });
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    /// Starts lines that exist only if the runtime so chooses.
    pub fn when(&mut self, choice: Choice) {
        self.lines.push((None, choice.open()));
    }

    pub fn when_not(&mut self) {
        self.lines.push((None, Choice::OTHERWISE.into()));
    }

    pub fn end_when(&mut self) {
        self.lines.push((None, Choice::CLOSE.into()));
    }

    pub fn line_when(&mut self, choice: Choice, text: impl Into<String>) {
        self.when(choice);
        self.line(text);
        self.end_when();
    }

    /// The number of the next line.
    pub fn position(&self) -> usize {
        self.lines.len()
    }

    /// Leaves room for a line that may turn out to be needed.
    pub fn reserve(&mut self) -> usize {
        self.line("");
        self.lines.len() - 1
    }

    pub fn set(&mut self, position: usize, text: String) {
        self.lines[position].1 = text;
    }

    /// Ends an `else` block that holds only the `if` at `position`, by making it an `else if`.
    pub fn close_as_else_if(&mut self, position: usize) {
        let head = std::mem::take(&mut self.lines[position].1);
        self.set(position - 1, format!("}} else {head}"));
        for depth in self.lines[position..].iter_mut().filter_map(|line| line.0.as_mut()) {
            *depth -= 1;
        }
        self.depth -= 1;
    }

    /// All that was written, one level in.
    pub fn take(&mut self) -> String {
        let mut out = String::new();
        for (depth, text) in self.lines.drain(..) {
            match depth {
                Some(_) if text.is_empty() => {}
                Some(depth) => out.extend([&"    ".repeat(depth + 1), &text, "\n"]),
                None => out.push_str(&text),
            }
        }
        out
    }
}
