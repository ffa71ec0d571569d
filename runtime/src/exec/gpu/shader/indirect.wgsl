// The device's copy of `GroupTiling::words` in grid.rs.

struct Counts {
    scale: vec3u,
    first: u32,
    round_to: vec3u,
    axes: u32,
    per_group: vec3u,
    as_line: u32,
    limit: u32,
    node: u32,
    // The most elements that a workgroup may span.
    most_reach: u32,
}

struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

@group(0) @binding(0) var<uniform> counts: Counts;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> grid: Grid;
@group(0) @binding(3) var<storage, read_write> report: array<atomic<u32>>;

const AXIS_LIMIT = 65535u;
// Where the report buffer keeps a bad grid.
const BAD_GRID = 2u;

fn div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

fn fold(count: u32) -> vec3u {
    if count > (1u << 31u) {
        return vec3u(1u << 15u, div_ceil(count, 1u << 17u), 4u);
    }
    let rows = max(div_ceil(count, AXIS_LIMIT), 1u);
    return vec3u(div_ceil(count, rows), rows, 1u);
}

// The count along an axis.
fn given_along(axis: u32) -> u32 {
    if axis < counts.axes {
        return source[counts.first + axis];
    }
    return 1u;
}

fn refuse(given: vec3u) {
    if atomicMax(&report[BAD_GRID], ~counts.node) < ~counts.node {
        atomicStore(&report[BAD_GRID + 1u], given.x);
        atomicStore(&report[BAD_GRID + 2u], given.y);
        atomicStore(&report[BAD_GRID + 3u], given.z);
        atomicStore(&report[BAD_GRID + 4u], counts.limit);
    }
}

@compute @workgroup_size(1)
fn main() {
    grid = Grid();
    let given = vec3u(given_along(0u), given_along(1u), given_along(2u));
    if any(given == vec3u()) {
        return;
    }

    // A side that wraps fails its own test below, whatever that does to the others.
    let unit = max(counts.scale, counts.round_to);
    let units = (given - 1u) / (unit / counts.scale) + 1u;
    var threads = units * unit;
    let room_for_y = counts.limit / max(threads.x, 1u);
    let room = vec3u(counts.limit, room_for_y, room_for_y / max(threads.y, 1u));
    let last = counts.per_group - 1u;
    let reach = last.x + threads.x * (last.y + threads.y * last.z);
    let spans_too_much = counts.most_reach != ~0u && reach >= counts.most_reach;
    if any(units > room / unit) || spans_too_much {
        refuse(given);
        return;
    }
    if counts.as_line != 0u {
        threads = vec3u(threads.x * threads.y * threads.z, 1u, 1u);
    }

    let groups = (threads - 1u) / counts.per_group + 1u;
    let count = groups.x * groups.y * groups.z;
    grid = Grid(select(fold(count), groups, all(groups <= vec3u(AXIS_LIMIT))), count, threads, 0u);
}
