enable f16;
enable wgpu_cooperative_matrix;
diagnostic(off, derivative_uniformity);
struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    a_len: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> a: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
var<workgroup> tile: array<f16, 256>;

fn gram(global_index: u32, local_index: u32) {
    let t1 = a[min(global_index, max(launch.a_len, 1u) - 1u)];
    let t2 = bitcast<vec2h>(t1.x);
    tile[local_index * 8u] = t2.x;
    tile[local_index * 8u + 1u] = t2.y;
    let t3 = bitcast<vec2h>(t1.y);
    tile[local_index * 8u + 2u] = t3.x;
    tile[local_index * 8u + 3u] = t3.y;
    let t4 = bitcast<vec2h>(t1.z);
    tile[local_index * 8u + 4u] = t4.x;
    tile[local_index * 8u + 5u] = t4.y;
    let t5 = bitcast<vec2h>(t1.w);
    tile[local_index * 8u + 6u] = t5.x;
    tile[local_index * 8u + 7u] = t5.y;
    workgroupBarrier();
    let left_1 = coopLoadT<coop_mat16x16<f16, A>>(&tile[0u], 2u * 8u);
    let right = coopLoad<coop_mat16x16<f16, B>>(&tile[0u], 2u * 8u);
    var zero: coop_mat16x16<f32, C>;
    let t6 = coopMultiplyAdd(left_1, right, zero);
    let t7 = &c[0u];
    let t8 = 16u;
    coopStoreT(t6, t7, t8);
}

@compute @workgroup_size(32)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(local_invocation_id) local_id: vec3u,
) {
    let grid = launch.grid;
    let group_size = vec3u(32u, 1u, 1u);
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
    gram(global_index, local_index);
}
