//! Prints the results as a Markdown table that also reads well in a terminal.

use super::{Figures, Peer};
use std::time::Duration;

pub fn print(rows: &[(String, Figures)], peers: &[Peer]) {
    let titles = ["Row", "Work", "kernelgraph", "By hand"].into_iter();
    let titles = titles.chain(peers.iter().map(|peer| peer.name.as_str())).chain(["Note"]);
    let mut lines = vec![titles.map(str::to_owned).collect::<Vec<_>>()];
    for (name, Figures { work, time, baseline, note }) in rows {
        let beside = |other: Option<Duration>| {
            other.map_or(String::new(), |other| {
                format!("{} ({:.2}×)", micros(other), time.div_duration_f64(other))
            })
        };
        let mut cells = vec![name.clone(), work.clone(), micros(*time), beside(*baseline)];
        cells.extend(peers.iter().map(|peer| beside(peer.time(name))));
        cells.push(note.clone());
        lines.push(cells);
    }
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    println!("\nTimes are in µs. In brackets: kernelgraph's time over that one.\n");
    for line in lines {
        let cells: Vec<_> =
            line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        println!("| {} |", cells.join(" | "));
    }
}

/// Sums up each family of everyday rows, as a share of each peer's speed.
pub fn print_means(rows: &[(String, Figures)], peers: &[Peer]) {
    for (peer, family) in peers.iter().flat_map(|it| [(it, "plain-"), (it, "library-")]) {
        let members = rows.iter().filter(|(name, _)| name.starts_with(family));
        let share =
            |(name, ours): &(String, Figures)| Some(peer.time(name)?.div_duration_f64(ours.time));
        let shares: Vec<f64> = members.filter_map(share).collect();
        let Some(worst) = shares.iter().copied().reduce(f64::min) else { continue };
        let (count, name) = (shares.len(), &peer.name);
        let mean = (shares.iter().map(|it| it.ln()).sum::<f64>() / count as f64).exp();
        println!("\n{count} {family}* rows: {mean:.2} of {name}'s speed, and {worst:.2} at worst");
    }
}

fn micros(time: Duration) -> String {
    let micros = time.as_secs_f64() * 1e6;
    format!("{micros:.*}", usize::from(micros < 1000.0))
}
