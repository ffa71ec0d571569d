//! The examples that multiply matrices.

use crate::support::run_everywhere;

#[test]
fn matmul() {
    run_everywhere("matmul", &[], |out| {
        assert!(out.contains("all 4096 entries match"), "{out}");
        assert!(["host", "upload", "dispatch", "readback"].iter().all(|line| out.contains(line)));
    });
}

#[test]
fn matmul_with_a_workgroup_that_does_not_divide_the_size() {
    run_everywhere("matmul", &["21", "8", "5"], |out| {
        assert!(out.contains("8 x 5") && out.contains("all 441 entries match"), "{out}");
    });
}

#[test]
fn linear_layer() {
    run_everywhere("linear_layer", &["40", "21", "3"], |out| {
        assert_eq!(out.matches("matches the host").count(), 8, "{out}");
    });
}
