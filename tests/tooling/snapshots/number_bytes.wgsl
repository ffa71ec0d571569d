struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    y_len: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> y: array<atomic<u32>>;

fn y_merge(_index: u32, _mask: u32, _bits: u32) {
    atomicAnd(&y[_index], ~_mask);
    atomicOr(&y[_index], _bits);
}

fn number_bytes(global_index: u32) {
    let t1 = global_index & 0xffu;
    if global_index < launch.y_len {
        let t2 = global_index % 4u * 8u;
        y_merge(global_index / 4u, 0xffu << t2, t1 << t2);
    }
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let grid = launch.grid;
    let group = dispatch_id.x + grid.dispatch.x * (dispatch_id.y + grid.dispatch.y * dispatch_id.z);
    let first = (grid.first_group + group) * 256u;
    if (group >= grid.group_count) | (local_index >= grid.threads.x - first) {
        return;
    }
    let global_index = first + local_index;
    number_bytes(global_index);
}
