struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    x_len: u32,
    sums_len: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;
var<workgroup> tile: array<f32, 256>;

fn f32_fence(x: f32, key: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + key * (launch.grid.dispatch.z >> 16u));
}

fn square(x_1: f32) -> f32 {
    return x_1 * x_1;
}

fn block_energy(global_index: u32, local_index: u32, group_index: u32) {
    let i = global_index;
    let lane = local_index;
    var t1: f32;
    if i < launch.x_len {
        t1 = square(x[i]);
    } else {
        t1 = 0.0f;
    }
    tile[lane] = t1;
    workgroupBarrier();
    if lane < 128u {
        let t2 = tile[lane + 128u];
        let t3 = tile[lane];
        tile[lane] = f32_fence(t3, 1u) + t2;
    }
    workgroupBarrier();
    if lane < 64u {
        let t4 = tile[lane + 64u];
        let t5 = tile[lane];
        tile[lane] = f32_fence(t5, 1u) + t4;
    }
    workgroupBarrier();
    if lane < 32u {
        let t6 = tile[lane + 32u];
        let t7 = tile[lane];
        tile[lane] = f32_fence(t7, 1u) + t6;
    }
    workgroupBarrier();
    if lane < 16u {
        let t8 = tile[lane + 16u];
        let t9 = tile[lane];
        tile[lane] = f32_fence(t9, 1u) + t8;
    }
    workgroupBarrier();
    if lane < 8u {
        let t10 = tile[lane + 8u];
        let t11 = tile[lane];
        tile[lane] = f32_fence(t11, 1u) + t10;
    }
    workgroupBarrier();
    if lane < 4u {
        let t12 = tile[lane + 4u];
        let t13 = tile[lane];
        tile[lane] = f32_fence(t13, 1u) + t12;
    }
    workgroupBarrier();
    if lane < 2u {
        let t14 = tile[lane + 2u];
        let t15 = tile[lane];
        tile[lane] = f32_fence(t15, 1u) + t14;
    }
    workgroupBarrier();
    if lane < 1u {
        let t16 = tile[0u];
        let t17 = tile[1u];
        tile[0u] = t16 + t17;
    }
    if lane == 0u {
        let t18 = tile[0u];
        if group_index < launch.sums_len {
            sums[group_index] = t18;
        }
    }
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(local_invocation_id) local_id: vec3u,
) {
    let grid = launch.grid;
    let group_size = vec3u(256u, 1u, 1u);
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
    let group_index = group_id.x + group_count.x * (group_id.y + group_count.y * group_id.z);
    block_energy(global_index, local_index, group_index);
}
