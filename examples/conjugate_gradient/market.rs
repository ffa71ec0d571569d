//! Reads a matrix in Matrix Market's coordinate format. Every complaint names a line.

use crate::sparse::{Entries, Sparse};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// A line's number, and what is wrong there.
type Mistake = (usize, String);

pub fn read(path: &Path) -> Result<Sparse, String> {
    let bytes = std::fs::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    if bytes.contains(&0) {
        return Err(format!(
            "{} is not plain text: unpack it, or save it as UTF-8",
            path.display()
        ));
    }
    // Comments come in any encoding.
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    parse(text.trim_start_matches('\u{feff}'))
        .map_err(|(line, cause)| format!("{}, line {line}: {cause}", path.display()))
}

fn parse(text: &str) -> Result<Sparse, Mistake> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (number, header) = lines.next().unwrap_or((1, ""));
    let is_symmetric = read_header(header).map_err(|cause| (number, cause))?;
    let mut lines = lines.filter(|(_, line)| !line.starts_with('%'));
    let last = text.lines().count();
    let (size_line, size) = lines.next().ok_or((last, "the file ends before the size".into()))?;
    let (side, count) = read_size(size).map_err(|cause| (size_line, cause))?;

    let (mut entries, mut origins, mut given) = (Entries::new(), HashMap::new(), HashSet::new());
    for found in 0..count {
        let ended = || (last, format!("the file ends after {found} of {count} entries"));
        let (number, line) = lines.next().ok_or_else(ended)?;
        let (row, column, value) = read_entry(line, side).map_err(|cause| (number, cause))?;
        let mirrored = (is_symmetric && row != column).then_some((column, row));
        given.insert((row, column));
        // Adding the two would solve another system than the file means.
        if mirrored.is_some_and(|at| given.contains(&at)) {
            let cause = "this entry's mirror image came earlier, but a `symmetric` file holds \
                         only one of the two; call it `general`";
            return Err((number, cause.into()));
        }
        for at in [(row, column)].into_iter().chain(mirrored) {
            *entries.entry(at).or_default() += value;
            origins.insert(at, number);
        }
    }
    if let Some((number, _)) = lines.next() {
        return Err((number, format!("there are more than the {count} entries announced")));
    }
    match unsuitable(&entries, side) {
        Some((at, cause)) => Err((origins.get(&at).copied().unwrap_or(size_line), cause)),
        None => Ok(Sparse::new(entries)),
    }
}

/// Says whether only one triangle is stored.
fn read_header(line: &str) -> Result<bool, String> {
    match *line.split_whitespace().collect::<Vec<_>>() {
        ["%%matrixmarket", "matrix", format, field, symmetry] => match (format, field, symmetry) {
            ("coordinate", "real" | "double" | "integer", "general") => Ok(false),
            ("coordinate", "real" | "double" | "integer", "symmetric") => Ok(true),
            _ => Err(format!(
                "this is `{format} {field} {symmetry}`, and the solver takes `coordinate`, \
                 `real` or `integer`, and `general` or `symmetric`"
            )),
        },
        _ => Err("expected `%%MatrixMarket matrix coordinate real general`, or the like".into()),
    }
}

fn read_size(line: &str) -> Result<(u32, u32), String> {
    let numbers: Result<Vec<u32>, _> = line.split_whitespace().map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[rows, columns, count]) if rows == columns && rows > 0 => Ok((rows, count)),
        Ok(&[0, 0, _]) => Err("the matrix is empty".into()),
        Ok(&[rows, columns, _]) => Err(format!("the matrix is {rows} by {columns}, not square")),
        _ => Err(format!("expected the numbers of rows, columns and entries, not `{line}`")),
    }
}

fn read_entry(line: &str, side: u32) -> Result<(u32, u32, f64), String> {
    let [row, column, value] = *line.split_whitespace().collect::<Vec<_>>() else {
        return Err(format!("expected a row, a column and a value, not `{line}`"));
    };
    let index = |word: &str| match word.parse::<u32>() {
        Ok(index) if (1..=side).contains(&index) => Ok(index - 1),
        _ => Err(format!("`{word}` is no index from 1 to {side}")),
    };
    // Fortran writes its exponents with a `d`.
    let number = value.replace('d', "e").parse().ok().filter(|it: &f64| it.is_finite());
    Ok((index(row)?, index(column)?, number.ok_or(format!("`{value}` is no finite number"))?))
}

/// An entry that rules out conjugate gradients, and why.
fn unsuitable(entries: &Entries, side: u32) -> Option<((u32, u32), String)> {
    let value = |at| entries.get(&at).copied().unwrap_or(0.0);
    if let Some(row) = (0..side).find(|&row| value((row, row)) <= 0.0) {
        let cause = format!("the diagonal is not positive in row {}", row + 1);
        return Some(((row, row), cause + ", so the matrix is not positive definite"));
    }
    let is_lopsided = |&&(row, column): &&(u32, u32)| {
        let (entry, mirrored) = (value((row, column)), value((column, row)));
        // A file may hold only six digits. And an entry that should have cancelled to zero is all
        // noise, so it is measured against the diagonal, which bounds the terms that made it.
        let bound = value((row, row)).sqrt() * value((column, column)).sqrt();
        (entry - mirrored).abs() > f64::max(1e-5 * entry.abs(), 1e-6 * bound)
    };
    let &(row, column) = entries.keys().find(is_lopsided)?;
    let cause = format!("entry ({0}, {1}) differs from ({1}, {0})", row + 1, column + 1);
    Some(((row, column), cause + ", and the solver needs a symmetric matrix"))
}
