//! Another library's program. It takes names of workloads, and prints `NAME MICROSECONDS` for each
//! that it knows.

use super::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Stdio};
use std::time::Duration;

pub struct Peer {
    pub name: String,
    program: String,
    times: BTreeMap<String, Duration>,
}

fn workload(row: &str) -> &str {
    row.split_once('/').map_or(row, |(workload, _)| workload)
}

impl Peer {
    pub fn parse(arg: &str) -> Result<Self> {
        let (name, program) = arg.split_once('=').ok_or("--peer takes NAME=PROGRAM")?;
        Ok(Self { name: name.to_owned(), program: program.to_owned(), times: BTreeMap::new() })
    }

    pub fn measure<'a>(&mut self, rows: impl Iterator<Item = &'a str>) -> Result<()> {
        let workloads: BTreeSet<_> = rows.map(workload).collect();
        let output = Command::new(&self.program).args(workloads).stderr(Stdio::inherit()).output();
        let output = output.map_err(|error| format!("cannot run {}: {error}", self.program))?;
        for line in String::from_utf8(output.stdout)?.lines() {
            let unreadable = || format!("`{line}` is not a name and a time");
            let (name, micros) = line.split_once(' ').ok_or_else(unreadable)?;
            let micros: f64 = micros.parse().map_err(|_| unreadable())?;
            self.times.insert(name.to_owned(), Duration::try_from_secs_f64(micros / 1e6)?);
        }
        ensure(output.status.success(), format!("it ended with {}", output.status))
    }

    pub fn time(&self, row: &str) -> Option<Duration> {
        self.times.get(workload(row)).copied()
    }
}
