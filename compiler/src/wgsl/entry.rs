//! The entry point: it finds the thread's place in the grid, loads its `#[each]` elements, calls the
//! kernel's function and stores them.
//!
//! Elements pass between those steps as raw words, so that fused stages need agree on no type.

use super::context::Context;
use super::memory::{Address, GroupSize, Memory};
use super::params::{Home, Stream, is_written};
use super::text::Code;
use super::writer::{Feature, Writer};
use crate::analysis::traits::Input;
use crate::ir::{Extent, Param, Scalar, Type};
use crate::memory::{BATCH, Layout, array, raw_type};
use kernelgraph_abi::launch::TURNS;
use kernelgraph_abi::markup::{Blank, Choice};

/// The entry point's text, in the order in which fused stages take turns.
pub struct Entry {
    pub head: String,
    pub loads: String,
    pub calls: String,
    pub stores: String,
    /// For each parameter that is a stream, its variable.
    pub streams: Vec<Option<String>>,
}

pub fn write(w: &mut Writer, cx: &Context, kernel: &str) -> Entry {
    w.in_entry = true;
    let mut names = vec![None; cx.params.homes.len()];
    for (index, param, stream) in streams(cx) {
        names[index] = Some(load(w, param, stream, cx.plan.lanes));
    }
    let loads = w.out.take();
    for (only_when, line) in &cx.table_setup {
        match *only_when {
            Some(choice) => w.out.line_when(choice, line),
            None => w.out.line(line),
        }
    }
    let source = |(_, param, stream): (usize, &Param, &Stream)| {
        let words = [1, cx.plan.lanes].map(|lanes| word_count(param, lanes));
        Memory::own(super::float::fenced_stream(w, param, stream.field, words), Layout::Host, 4)
    };
    let sources: Vec<_> = streams(cx).map(source).collect();
    call(w, cx, kernel, &sources, 0);
    if cx.plan.lanes > 1 {
        w.out.when(Choice::Batched);
        for lane in 1..cx.plan.lanes.into() {
            w.out.open(&format!("if left > {lane}u"));
            call(w, cx, kernel, &sources, lane);
            w.out.close();
        }
        w.out.end_when();
    }
    let calls = w.out.take();
    for (_, param, stream) in streams(cx).filter(|(_, param, _)| is_written(param)) {
        w.out.when(Choice::Stored(stream.field));
        for_each_form(w, stream, |w, batch| transfer(w, param, stream, batch, Direction::Out));
        w.out.end_when();
    }
    let stores = w.out.take();
    // It comes last, since the rest decides whether a thread has to know its lane.
    let head = head(w, cx);
    w.end_function();
    Entry { head, loads, calls, stores, streams: names }
}

fn streams<'m>(cx: &Context<'m>) -> impl Iterator<Item = (usize, &'m Param, &'m Stream)> + use<'m> {
    let homes = cx.module.kernel.params.iter().zip(&cx.params.homes).enumerate();
    homes.filter_map(|(index, (param, home))| match home {
        Home::Stream(stream) => Some((index, param, stream)),
        _ => None,
    })
}

/// The sides of the workgroup.
fn sides(cx: &Context) -> [String; 3] {
    cx.module.kernel.workgroup.map(|extent| match extent {
        Extent::Fixed(side) => format!("{side}u"),
        Extent::Spec(param) => match &cx.params.homes[param.index()] {
            Home::Override(name) => format!("u32({name})"),
            _ => Code::invalid().to_string(),
        },
    })
}

/// The signature and the lines that work out the thread's inputs.
fn head(w: &mut Writer, cx: &Context) -> String {
    let sides = sides(cx);
    let extents = cx.module.kernel.workgroup;
    let used =
        extents.iter().rposition(|&side| side != Extent::Fixed(1)).map_or(1, |last| last + 1);
    // Subgroups are laid along x, and naga allows their built-ins in one dimension only.
    let has_subgroups = cx.traits.subgroups || w.features.contains(&Feature::Matrices);
    let is_flat = used > 1 && (has_subgroups || w.joining_lane.is_some());
    let mut builtins = vec![
        ("workgroup_id", "dispatch_id: vec3u"),
        ("local_invocation_index", "local_index: u32"),
    ];
    let mut lane_variable = String::new();
    if let Some(lane) = w.joining_lane.clone() {
        lane_variable = Choice::Joins.when(&format!("var<private> {lane}: u32;\n\n"));
        w.out.line_when(Choice::Joins, format!("{lane} = subgroup_lane;"));
    }
    w.out.line("let grid = launch.grid;");
    if cx.plan.linear {
        place_in_line(w, cx, &sides[..used].join(" * "));
    } else {
        // In a module with any override, naga breaks a function that takes a lane from a constant `let`.
        let keyword = if is_flat { "var" } else { "let" };
        w.out.line(format!("{keyword} group_size = vec3u({});", sides.join(", ")));
        if is_flat {
            w.out.line(format!("let local_id = {};", unfold("local_index", "group_size")));
        } else {
            builtins.push(("local_invocation_id", "local_id: vec3u"));
        }
        place_in_box(w, cx);
        zero_shared_memory(w, cx, &sides[..used]);
    }
    for (input, builtin) in [
        (Input::SubgroupSize, ("subgroup_size", "subgroup_size: u32")),
        (Input::SubgroupLane, ("subgroup_invocation_id", "subgroup_lane: u32")),
        (Input::SubgroupIndex, ("subgroup_id", "subgroup_index: u32")),
        (Input::SubgroupCount, ("num_subgroups", "subgroup_count: u32")),
    ] {
        builtins.extend(cx.traits.inputs.contains(&input).then_some(builtin));
    }
    // Optional subgroups are asked only for their size, and where there are none that is 1.
    let is_optional =
        |builtin| builtin == "subgroup_size" && cx.module.kernel.subgroups_are_optional;
    if builtins.iter().any(|&(builtin, _)| is_optional(builtin)) {
        w.out.when(Choice::Subgroups);
        w.out.when_not();
        w.out.line("let subgroup_size = 1u;");
        w.out.end_when();
    }
    let params = Vec::from_iter(builtins.iter().map(|&(_, param)| param));
    let builtins = builtins.iter().map(|&(builtin, param)| {
        let line = format!("    @builtin({builtin}) {param},\n");
        if is_optional(builtin) { Choice::Subgroups.when(&line) } else { line }
    });
    let mut builtins: String = builtins.collect();
    if w.joining_lane.is_some() && !cx.traits.inputs.contains(&Input::SubgroupLane) {
        builtins +=
            &Choice::Joins.when("    @builtin(subgroup_invocation_id) subgroup_lane: u32,\n");
    }
    // A plain number reads better, and WGSL converts it.
    let plain = extents[..used].iter().zip(&sides).map(|(extent, side)| match extent {
        Extent::Fixed(threads) => threads.to_string(),
        Extent::Spec(_) => side.clone(),
    });
    let size = plain.collect::<Vec<_>>().join(if is_flat { " * " } else { ", " });
    let body = w.out.take();
    let turns = if cx.plan.is_brief { take_turns(w, &params) } else { String::new() };
    format!(
        "{lane_variable}@compute @workgroup_size({size})\nfn main(\n{builtins}) {{\n{turns}{body}"
    )
}

/// Ends the entry point after a call for each turn, and begins the function that those call.
fn take_turns(w: &mut Writer, params: &[&str]) -> String {
    let name = w.names.global("take_turn");
    let [lane_argument, lane_param] = match w.joining_lane {
        Some(_) => [", subgroup_lane", ", subgroup_lane: u32"].map(|it| Choice::Joins.when(it)),
        None => Default::default(),
    };
    let others = params[1..].iter().filter_map(|param| param.split(':').next());
    let others = others.collect::<Vec<_>>().join(", ");
    let turn = |turn| {
        let x = format!("dispatch_id.x * {TURNS}u + {turn}u");
        format!(
            "    if {x} < launch.grid.dispatch.x {{
        {name}(vec3u({x}, dispatch_id.yz), {others}{lane_argument});
    }}\n"
        )
    };
    let turns: String = (0..TURNS).map(turn).collect();
    Choice::TakesTurns
        .when(&format!("{turns}}}\n\nfn {name}({}{lane_param}) {{\n", params.join(", ")))
}

/// Pipelines are made without wgpu's own zeroing, which on some devices one thread does alone.
fn zero_shared_memory(w: &mut Writer, cx: &Context, sides: &[String]) {
    let fixed = cx.module.kernel.workgroup.iter().try_fold(1, |total: u64, side| match *side {
        Extent::Fixed(side) => Some(total.saturating_mul(side.into())),
        Extent::Spec(_) => None,
    });
    let code = fixed.map_or_else(|| Code::atom(sides.join(" * ")), Code::number);
    let threads = GroupSize { code, fixed };
    let start = w.out.position();
    for (home, bytes) in cx.params.homes.iter().zip(&cx.plan.zeroed) {
        if let Home::Memory { memory, .. } = home
            && !bytes.is_empty()
        {
            memory.zero(w, bytes, &threads);
        }
    }
    if w.out.position() > start {
        w.out.line("workgroupBarrier();");
    }
}

fn fold(id: &str, size: &str) -> String {
    format!("{id}.x + {size}.x * ({id}.y + {size}.y * {id}.z)")
}

fn unfold(index: &str, size: &str) -> String {
    format!(
        "vec3u({index} % {size}.x, {index} / {size}.x % {size}.y, {index} / {size}.x / {size}.y)"
    )
}

fn return_if(w: &mut Writer, condition: &str) {
    w.out.open(&format!("if {condition}"));
    w.out.line("return;");
    w.out.close();
}

/// An index below the window wraps to one above it.
fn return_outside_window(w: &mut Writer, index: &str) {
    return_if(w, &format!("{index} - launch.window_start >= launch.window_len"));
}

/// Each comparison is arranged so that it cannot wrap, even in a grid of `u32::MAX` threads.
fn place_in_line(w: &mut Writer, cx: &Context, group_size: &str) {
    let lanes = cx.plan.lanes;
    let per_thread =
        if lanes > 1 { Choice::Batched.when(&format!(" * {lanes}u")) } else { String::new() };
    // Not reading the grid shortens the path to the first load, which is most of a small map's time.
    let group = Choice::Unfolded.either("dispatch_id.x", &fold("dispatch_id", "grid.dispatch"));
    w.out.line(format!("let group = {group};"));
    w.out.when(Choice::Full);
    w.out.line(format!("let element = group * {group_size} + local_index;"));
    w.out.line(format!("let global_index = element{per_thread};"));
    if lanes > 1 {
        w.out.line_when(Choice::Batched, format!("let left = {lanes}u;"));
    }
    w.out.when_not();
    w.out.line(format!("let first = (grid.first_group + group) * {group_size}{per_thread};"));
    return_if(
        w,
        &format!(
            "(group >= grid.group_count) | (local_index{per_thread} >= grid.threads.x - first)"
        ),
    );
    w.out.line(format!("let global_index = first + local_index{per_thread};"));
    if cx.has_element() {
        w.out.when(Choice::Windowed);
        return_outside_window(w, "global_index");
        let batch = Choice::Batched.when(&format!(" / {lanes}u"));
        let batch = if lanes > 1 { &batch } else { "" };
        w.out.line(format!("let element = (global_index - launch.window_start){batch};"));
        w.out.when_not();
        w.out.line(format!("let element = group * {group_size} + local_index;"));
        w.out.end_when();
    }
    if lanes > 1 {
        w.out.line_when(Choice::Batched, "let left = grid.threads.x - global_index;");
    }
    w.out.end_when();
}

fn place_in_box(w: &mut Writer, cx: &Context) {
    w.out.when(Choice::Unfolded);
    w.out.line("let group_count = grid.dispatch;");
    w.out.line("let group_id = dispatch_id;");
    w.out.when_not();
    w.out.line("let group_count = (grid.threads - 1u) / group_size + 1u;");
    w.out.line("var group_id = dispatch_id;");
    w.out.open("if any(grid.dispatch != group_count)");
    w.out.line(format!("var group = {};", fold("dispatch_id", "grid.dispatch")));
    return_if(w, "group >= grid.group_count");
    w.out.line("group += grid.first_group;");
    // A long line is the usual reason to fold, and takes no division to unfold.
    w.out.line("group_id = vec3u(group, 0u, 0u);");
    w.out.open("if group >= group_count.x");
    w.out.line(format!("group_id = {};", unfold("group", "group_count")));
    w.out.close();
    w.out.close();
    w.out.end_when();
    if !cx.whole_workgroups {
        w.out.when(Choice::Full);
        w.out.when_not();
        return_if(w, "any(local_id >= grid.threads - group_id * group_size)");
        w.out.end_when();
    }
    w.out.line("let global_id = group_id * group_size + local_id;");
    w.out.line(format!("let global_index = {};", fold("global_id", "grid.threads")));
    if cx.has_element() {
        w.out.when(Choice::Windowed);
        if cx.whole_workgroups {
            w.out.line("let first = group_id * group_size;");
            return_outside_window(w, &fold("first", "grid.threads"));
        } else {
            return_outside_window(w, "global_index");
        }
        w.out.end_when();
        let start = Choice::Windowed.when(" - launch.window_start");
        w.out.line(format!("let element = global_index{start};"));
    }
    if cx.traits.inputs.contains(&Input::GroupIndex) {
        w.out.line(format!("let group_index = {};", fold("group_id", "group_count")));
    }
    if cx.traits.inputs.contains(&Input::GridSize) {
        w.out.line("let grid_size = grid.threads;");
    }
}

/// The variable that holds a stream's words, whichever stage declares it.
fn words_of(stream: &Stream) -> Memory {
    Memory::own(Blank::Stream(stream.field).to_string(), Layout::Host, 4)
}

/// Writes for the batch form, if there is one, and for the single form.
fn for_each_form(w: &mut Writer, stream: &Stream, write: impl Fn(&mut Writer, Option<&Memory>)) {
    let Some(batch) = &stream.batch else { return write(w, None) };
    w.out.when(Choice::Batched);
    write(w, Some(batch));
    w.out.when_not();
    write(w, None);
    w.out.end_when();
}

/// The length of a stream's variable.
fn word_count(param: &Param, lanes: u32) -> u64 {
    (param.ty.layout().size * u64::from(lanes)).div_ceil(4).max(1)
}

/// Declares and fills the stream's variable, and gives its name.
fn load(w: &mut Writer, param: &Param, stream: &Stream, lanes: u32) -> String {
    let words = word_count(param, lanes);
    w.out.when(Choice::Owner(stream.field));
    let name = w.variable(Some(&format!("{}_bits", param.name)), &format!("array<u32, {words}>"));
    w.out.end_when();
    for_each_form(w, stream, |w, batch| {
        w.out.when(Choice::Loaded(stream.field));
        transfer(w, param, stream, batch, Direction::In);
        if batch.is_some() && is_written(param) {
            // The last batch is stored whole, so it must hold what lies past the end.
            w.out.when_not();
            w.out.when(Choice::Stored(stream.field));
            w.out.open(&format!("if left < {lanes}u"));
            transfer(w, param, stream, batch, Direction::In);
            w.out.close();
            w.out.end_when();
        }
        w.out.end_when();
    });
    name.to_string()
}

#[derive(Clone, Copy)]
enum Direction {
    In,
    Out,
}

/// Moves a thread's elements between their buffer and the stream's variable.
fn transfer(
    w: &mut Writer,
    param: &Param,
    stream: &Stream,
    batch: Option<&Memory>,
    direction: Direction,
) {
    let (size, variable) = (param.ty.layout().size, words_of(stream));
    let copy = |w: &mut Writer, buffer: &Memory, stride: u64, at: u64, ty: &Type| {
        let in_buffer =
            (buffer, Address::default().indexed(&Code::atom("element"), stride).plus(at));
        let in_variable = (&variable, Address::default().plus(at));
        let (from, to) = match direction {
            Direction::In => (in_buffer, in_variable),
            Direction::Out => (in_variable, in_buffer),
        };
        let value = from.0.load(w, &from.1, ty);
        to.0.store(w, &to.1, ty, value);
    };
    let Some(batch) = batch else { return copy(w, &stream.single, size, 0, &raw_type(size)) };
    let stride = size * u64::from(BATCH);
    for at in (0..stride).step_by(batch.unit as usize) {
        // A unit that holds none of the slot's elements may not be bound.
        if at >= size {
            w.out.open(&format!("if left > {}u", at / size));
        }
        copy(w, batch, stride, at, &array(Scalar::U32, batch.unit / 4));
        if at >= size {
            w.out.close();
        }
    }
}

/// Runs the kernel's function for one of the thread's elements.
fn call(w: &mut Writer, cx: &Context, kernel: &str, sources: &[Memory], lane: u64) {
    let index = Code::atom("global_index").by("+", lane);
    let (mut args, mut results) = (Vec::new(), Vec::new());
    for ((_, param, stream), source) in streams(cx).zip(sources) {
        let address = Address::default().plus(lane * param.ty.layout().size);
        let value = source.load(w, &address, &param.ty);
        let value = w.whole(value, &param.ty);
        if is_written(param) {
            let variable = w.opaque(None, &value);
            args.push(variable.unary("&"));
            results.push((param, stream, address, variable));
        } else {
            args.push(value);
        }
    }
    let input = |&input: &Input| {
        if input == Input::GlobalIndex { index.clone() } else { Code::atom(input.name()) }
    };
    args.extend(cx.traits.inputs.iter().map(input));
    let faults = cx.traits.checks || cx.watches(w);
    if faults || cx.traits.prints {
        cx.reporter.start_thread(w, &index);
    }
    w.out.line(format!("{};", Code::call(kernel, &args)));
    if cx.always_loops(w) {
        cx.reporter.check_loops(w);
    } else if w.emulates_float_atomics {
        cx.reporter.check_emulated_atomics(w);
    }
    if faults {
        cx.reporter.publish(w);
    }
    for (param, stream, address, variable) in results {
        words_of(stream).store(w, &address, &param.ty, super::types::Value::Whole(variable));
    }
}
