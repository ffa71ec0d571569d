//! The shape of the IR that the front end writes, which values alone do not show.

use super::{compiled, kernel};
use crate::ir::{Access, Expr, Extent, Module, ParamId, ParamKind, SiteKind, Stmt, visit};

fn lowered(text: &str) -> Module {
    compiled(text).module
}

fn count(module: &Module, test: fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    visit::walk(&module.kernel.body.body, &mut |stmt| count += usize::from(test(stmt)));
    count
}

#[test]
fn a_signature_gives_each_parameter_its_kind_and_the_workgroup_its_sides() {
    let module = lowered(
        "#[gpu] const ROWS: usize = 2;
         #[kernel(workgroup = [n, ROWS * 2])]
         fn subject(
             #[spec] n: u32, value: (u8, f32), read: &[u32], written: &mut [u32], one: &u32,
             counts: &[Atomic<u32>], #[each] own: &mut u8, #[shared] tile: &mut [f32; 8],
         ) {}",
    );
    use {Access::*, ParamKind::*};
    let kinds: Vec<_> = module.kernel.params.iter().map(|param| param.kind).collect();
    let buffers = [Slice(Read), Slice(Write), Single(Read), Slice(Atomic), Each(Write)];
    assert_eq!(kinds, [&[Spec, Value][..], &buffers, &[Shared]].concat());
    assert_eq!(
        module.kernel.workgroup,
        [Extent::Spec(ParamId(0)), Extent::Fixed(4), Extent::Fixed(1)]
    );
}

#[test]
fn only_a_helper_from_values_to_a_value_stays_a_function_once_for_each_instance() {
    let module = lowered(&kernel(
        "fn same<T>(value: T) -> T { value }
         fn bump(cell: &mut u32) { *cell += 1 }
         fn wait() -> u32 { barrier(); 1 }
         fn unused() {}
         out[0] = same(x) + same(x) + same(x as u8) as u32 + wait();
         bump(&mut out[1]);",
    ));
    let names: Vec<_> = module.functions.iter().map(|helper| &helper.name).collect();
    assert_eq!(names, ["same", "same"]);
}

#[test]
fn references_closures_and_structs_leave_no_trace() {
    let module = lowered(&kernel(
        "struct Pair<'a> { first: &'a u32, second: u32 }
         let pair = Pair { first: &x, second: x };
         let mix = |pair: &Pair| pair.first ^ pair.second;
         out[0] = mix(&pair);",
    ));
    assert_eq!(module.kernel.body.locals.len(), 0);
    assert_eq!(count(&module, |stmt| matches!(stmt, Stmt::Let(_, Expr::Construct(_)))), 0);
}

#[test]
fn a_chain_of_adapters_becomes_one_counted_loop() {
    let module = lowered(&kernel("out[0] = (0..x).map(|n| n ^ 5).filter(|n| n & 1 == 0).sum();"));
    assert_eq!(count(&module, |stmt| matches!(stmt, Stmt::For(_))), 1);
    assert_eq!(count(&module, |stmt| matches!(stmt, Stmt::Loop { .. })), 0);
}

#[test]
fn equal_constant_arrays_share_a_table() {
    let module = lowered(&kernel(
        "const A: [u32; 3] = [1, 2, 3]; const B: [u32; 3] = A; const C: [u32; 3] = [0; 3];
         out[0] = A[x as usize] ^ B[x as usize] ^ C[x as usize];",
    ));
    assert_eq!(module.tables.len(), 2);
}

#[test]
fn a_site_has_its_kind_and_the_user_s_line_even_in_a_built_in() {
    let module = lowered(&kernel(
        "let sum = x + 1;
         let ratio = 7u32.div_euclid(x);
         println!(\"{ratio}\");
         out[0] = x.checked_sub(sum).unwrap();",
    ));
    let sites: Vec<_> = module.sites.iter().map(|it| (it.kind, it.span.start().line)).collect();
    use SiteKind::*;
    assert_eq!(sites, [(Overflow, 1), (Division, 2), (Stdout, 3), (Panic, 4), (Bounds, 4)]);
}

#[test]
fn a_printed_line_is_cut_short_after_32_scalars() {
    for (len, printed) in [(31, 31), (32, 32), (33, 32)] {
        let module = lowered(&kernel(&format!("println!(\"{{:?}}\", [x; {len}]);")));
        assert_eq!(module.sites[0].operands.len(), printed);
    }
}

#[test]
fn every_stage_can_be_shown() {
    let stages = compiled("#[kernel] fn double(#[each] x: &mut f32) { *x *= 2.0; }").stages();
    let names: Vec<_> = stages.iter().map(|(name, _)| *name).collect();
    assert_eq!(names, ["IR", "optimised IR", "WGSL", "CPU twin"]);
    let expected = "\
param @x: Each(Write) of f32
workgroup [256, 1, 1]
kernel double() {
    %0: f32 = load @x
    %1: f32 = %0 * 2.0_f32
    store @x = %1
}
";
    assert_eq!(stages[0].1, expected);
}

/// The verifier follows each pass here, as it does not in a user's build.
#[test]
fn parameters_of_several_parts_give_sound_ir() {
    let source = "
        #[gpu] struct Scene<'a> { image: &'a View<u32, 3>, mask: Option<&'a mut [u8]>, gain: f32 }
        #[gpu] type Any = (Option<[i8; 2]>, Result<usize, f64>, bool, isize, f16);
        #[kernel(workgroup = [n, 2])]
        fn f(#[spec] n: u32, s: Scene<'_>, p: &mut Packed<Any>, #[shared(len = n)] t: &mut [usize]) {
            let at = [local_index() as i32 - 1; 3];
            t[0] = group_exclusive_sum(s.image.wrapped(at) + s.image.clamped(at)) as usize;
            *p = Packed::new(group_reduce(p.get(), |a, b| if a.2 { a } else { b }));
            if let Some(mask) = s.mask {
                mask[t[1]] = group_min(s.gain) as u8 + s.image[global_id()] as u8;
            }
        }";
    assert!(super::compiled(source).wgsl.contains("group_cells"));
}
