//! A fault in an expansion names the line that rustc's panic names.

#![cfg(debug_assertions)]

use crate::oracle::DEVICES;
use kernelgraph::prelude::*;

#[gpu]
macro_rules! ratio {
    ($a:expr, $b:expr) => {
        $a / $b
    };
}

#[gpu]
macro_rules! below {
    ($x:expr, $limit:expr) => {{
        let x = $limit;
        assert!($x < x, "the limit is {x}");
        ratio!($x, $x - 1)
    }};
}

/// The line of the call in [`faulty`].
const CALL: u32 = line!() + 6;

#[kernel]
#[rustfmt::skip]
fn faulty(#[each] word: &mut u32) {
    let x = *word;
    *word = below!(
        x,
        9 + 4 / (x ^ 5)
    );
}

#[test]
fn a_macros_own_faults_are_at_the_call_and_an_arguments_are_where_it_stands() {
    let cases = [
        (0, CALL, "subtract"),
        (1, CALL, "divide"),
        (20, CALL, "the limit is 9"),
        (5, CALL + 2, "divide"),
    ];
    for device in &*DEVICES {
        for (input, line, text) in cases {
            let g = Graph::new(device);
            let word = g.upload(&[input]);
            g.map(Faulty { word });
            let _ = g.read(word);
            let message = g.run().map(drop).unwrap_err().to_string();
            let place = format!("lines.rs:{line}");
            assert!(message.contains(&place) && message.contains(text), "{input}: {message}");
        }
    }
}
