// The device's copy of `Tiling::words` in grid.rs.

struct Counts {
    scale: vec3u,
    first: u32,
    round_to: vec3u,
    axes: u32,
    per_group: vec3u,
    as_line: u32,
    limit: u32,
    node: u32,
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

@compute @workgroup_size(1)
fn main() {
    grid = Grid();
    var given = vec3u(1u);
    for (var axis = 0u; axis < counts.axes; axis++) {
        given[axis] = source[counts.first + axis];
    }
    if any(given == vec3u()) {
        return;
    }

    var threads = vec3u();
    var room = counts.limit;
    for (var axis = 0u; axis < 3u; axis++) {
        let unit = max(counts.scale[axis], counts.round_to[axis]);
        let units = div_ceil(given[axis], unit / counts.scale[axis]);
        if units > room / unit {
            if atomicMax(&report[BAD_GRID], ~counts.node) < ~counts.node {
                atomicStore(&report[BAD_GRID + 1u], given.x);
                atomicStore(&report[BAD_GRID + 2u], given.y);
                atomicStore(&report[BAD_GRID + 3u], given.z);
                atomicStore(&report[BAD_GRID + 4u], counts.limit);
            }
            return;
        }
        threads[axis] = units * unit;
        room /= threads[axis];
    }
    if counts.as_line != 0u {
        threads = vec3u(threads.x * threads.y * threads.z, 1u, 1u);
    }

    let groups = (threads - 1u) / counts.per_group + 1u;
    let count = groups.x * groups.y * groups.z;
    grid = Grid(select(fold(count), groups, all(groups <= vec3u(AXIS_LIMIT))), count, threads, 0u);
}
