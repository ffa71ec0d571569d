//! Builds a binary tree of sums over `1..=n` from the leaves up, in one dispatch.
//!
//! `cargo run --example tree_sum [-- N]`
//!
//! The second thread to reach a node goes on upward. Counting visits beside a plain payload would be
//! a race, since nothing orders the two between workgroups. Here the payload itself is the signal:
//! each thread swaps its sum into the node's mailbox, and whoever gets one back has its sibling's.

use kernelgraph::prelude::*;

/// The most leaves whose sum fits a `u32`.
const MOST: usize = 92_681;

/// No sum is zero, as the leaves start at 1.
#[gpu]
const EMPTY: u32 = 0;

/// Node `i` has the children `2i + 1` and `2i + 2`. The inner nodes come first, each with a mailbox.
#[kernel]
fn init(tree: &mut [u32], mailboxes: &mut [u32]) {
    let i = global_index();
    tree[mailboxes.len() + i] = i as u32 + 1;
    if i < mailboxes.len() {
        mailboxes[i] = EMPTY;
    }
}

#[kernel]
fn sum(tree: &mut [u32], mailboxes: &[Atomic<u32>]) {
    let mut node = mailboxes.len() + global_index();
    let mut total = tree[node];
    while node > 0 {
        node = (node - 1) / 2;
        let sibling = mailboxes[node].swap(total);
        if sibling == EMPTY {
            return;
        }
        total += sibling;
        tree[node] = total;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let n = std::env::args().nth(1).map_or(Some(8193), |it| it.parse().ok());
    let n = n.filter(|&n| n <= MOST).ok_or(format!("give a number of leaves from 0 to {MOST}"))?;
    let inner = n.saturating_sub(1);

    let g = Graph::new(&Device::new()?);
    let (tree, mailboxes) = (g.scratch(inner + n), g.scratch(inner));
    g.dispatch(Init { tree, mailboxes }, n);
    g.dispatch(Sum { tree, mailboxes }, n);
    let tree = g.read(tree);
    let tree = g.run()?.take(tree);

    assert!(tree[inner..].iter().copied().eq(1..=n as u32), "the leaves are wrong");
    for node in 0..inner {
        assert_eq!(tree[node], tree[2 * node + 1] + tree[2 * node + 2], "at node {node}");
    }
    match tree.first() {
        Some(root) => println!("{} nodes; the root is {root}", tree.len()),
        None => println!("an empty tree has no root"),
    }
    Ok(())
}
