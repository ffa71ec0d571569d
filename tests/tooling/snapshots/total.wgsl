diagnostic(off, subgroup_uniformity);
struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> x: array<u32>;
@group(0) @binding(2) var<storage, read_write> sum: array<atomic<u32>>;

fn sum_add_f32(_index: u32, _operand: f32) -> f32 {
    var _bits = atomicLoad(&sum[_index]);
    loop {
        let _old = bitcast<f32>(_bits);
        let _found = atomicCompareExchangeWeak(&sum[_index], _bits, bitcast<u32>(_old + _operand));
        if _found.exchanged {
            break;
        }
        _bits = _found.old_value;
    }
    return bitcast<f32>(_bits);
}

fn total(x: u32, subgroup_lane: u32) {
    let partial = subgroupAdd(unpack2x16float(x).x);
    if subgroup_lane == 0u {
        sum_add_f32(0u, partial);
    }
}

@compute @workgroup_size(64)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(subgroup_invocation_id) subgroup_lane: u32,
) {
    let grid = launch.grid;
    let group_size = vec3u(64u, 1u, 1u);
    let group_count = (grid.threads - 1u) / group_size + 1u;
    var group_id = dispatch_id;
    if any(grid.dispatch != group_count) {
        var group = dispatch_id.x + grid.dispatch.x * (dispatch_id.y + grid.dispatch.y * dispatch_id.z);
        if group >= grid.group_count {
            return;
        }
        group += grid.first_group;
        group_id = vec3u(group, 0u, 0u);
        if group >= group_count.x {
            group_id = vec3u(group % group_count.x, group / group_count.x % group_count.y, group / group_count.x / group_count.y);
        }
    }
    let global_id = group_id * group_size + local_id;
    let global_index = global_id.x + grid.threads.x * (global_id.y + grid.threads.y * global_id.z);
    let element = global_index;
    var x_bits: array<u32, 1>;
    x_bits[0u] = (x_bits[0u] & ~0xffffu) | ((x[element / 2u] >> (element * 2u % 4u * 8u)) & 0xffffu);
    total(extractBits(x_bits[0u], 0u, 16u), subgroup_lane);
}
