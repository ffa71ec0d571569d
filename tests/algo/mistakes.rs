//! A mistake in a call is an error that names the caller's line.

use crate::support::devices;
use kernelgraph::algo::{self, Sum};
use kernelgraph::{Device, Graph, Slot};

/// `record` is on the caller's line, and is given ten elements.
#[track_caller]
fn refused<R>(words: &[&str], record: impl Fn(&Graph, Slot<u32>) -> R) {
    let caller = std::panic::Location::caller();
    let line = format!("{}:{}", caller.file(), caller.line());
    for device in devices() {
        let g = Graph::new(device);
        record(&g, g.zeros(10));
        let error = g.compile().expect_err("it should not compile").to_string();
        assert!(words.iter().chain([&&*line]).all(|word| error.contains(word)), "{error}");
    }
}

#[test]
fn a_slot_of_another_graph() {
    let words = ["another graph"];
    for len in [0, 5] {
        let foreign = Graph::new(&devices()[0]).zeros::<u32>(len);
        refused(&words, |g, _| algo::reduce(g, foreign, Sum));
        refused(&words, |g, _| algo::exclusive_scan(g, foreign, Sum));
        refused(&words, |g, _| algo::sort(g, foreign));
        refused(&words, |g, x| algo::sort_by_key(g, x.slice(..len), foreign));
        refused(&words, |g, x| algo::compact(g, foreign, x.slice(..len)));
    }
}

#[test]
fn a_slice_out_of_bounds() {
    refused(&["5..99", "10"], |g, x| algo::inclusive_scan(g, x.slice(5..99), Sum));
    refused(&["`keys`", "5..99"], |g, x| algo::sort(g, x.slice(5..99)));
}

#[test]
fn low_bits_that_the_keys_do_not_have() {
    let low = |bits| algo::Order::ASCENDING.low_bits(bits);
    refused(&["`sort_with`", "33 bits", "only 32"], |g, x| algo::sort_with(g, x, low(33)));
    refused(&["unsigned"], |g, x| algo::sort_by_key_with(g, x.cast::<f32>(), x, low(8)));
}

#[test]
fn scratch_that_nothing_wrote() {
    refused(&["no earlier node writes"], |g, _| algo::reduce(g, g.scratch::<f32>(4), Sum));
}

#[test]
fn errors_name_the_function_and_not_its_kernels() {
    refused(&["`reduce`,"], |g, x| algo::reduce(g, x.slice(..11), Sum));
    refused(&["`inclusive_scan`,"], |g, x| algo::inclusive_scan(g, x.slice(..11), Sum));
    refused(&["`exclusive_scan`,"], |g, x| algo::exclusive_scan(g, x.slice(..11), Sum));
    refused(&["`sort`,"], |g, _| algo::sort(g, g.scratch::<u32>(4)));
    refused(&["`sort_by_key`,"], |g, x| algo::sort_by_key(g, x, g.scratch::<u8>(10)));
    refused(&["`compact`,"], |g, x| algo::compact(g, x, g.scratch(10)));
    refused(&["`read`,"], |g, x| g.read(algo::reduce(g, x, Sum).slice(..2)));
}

#[test]
fn a_plan_names_kernels_without_their_tuning_arguments() {
    let g = Graph::new(&kernelgraph::Device::cpu());
    g.read(algo::reduce(&g, g.zeros::<u32>(10), Sum));
    let plan = g.compile().unwrap().to_string();
    assert!(plan.contains("Reduce on "), "{plan}");
}

#[test]
fn lengths_that_differ() {
    let words = ["`sort_by_key`", "`keys` has 10", "`values` has 9"];
    refused(&words, |g, x| algo::sort_by_key(g, x, x.slice(1..)));
    refused(&["`x` has 9", "`flags` has 10"], |g, x| algo::compact(g, x.slice(1..), x));
}

#[test]
fn an_absurd_length() {
    let (len, digits) = (usize::MAX, usize::MAX.to_string());
    let words = [digits.as_str()];
    refused(&words, |g, _| algo::reduce(g, g.zeros::<u32>(len), Sum));
    refused(&words, |g, _| algo::inclusive_scan(g, g.zeros::<u32>(len), Sum));
    refused(&words, |g, _| algo::sort(g, g.zeros::<u32>(len)));
}

#[test]
fn a_slot_that_was_made_after_the_plan_is_not_taken_for_workspace() -> kernelgraph::Result<()> {
    let g = Graph::new(&Device::cpu());
    g.read(algo::sort(&g, g.upload(&[2_u32, 1])));
    let error = g.compile()?.write(g.input(1), &[1_u32]).unwrap_err().to_string();
    assert!(error.contains("after this plan was compiled"), "{error}");
    Ok(())
}
