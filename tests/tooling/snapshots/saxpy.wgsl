struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    a: f32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> x: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> y: array<vec4u>;

fn saxpy(x: f32, y: ptr<function, f32>) {
    *y += launch.a * x;
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let grid = launch.grid;
    let group = dispatch_id.x + grid.dispatch.x * (dispatch_id.y + grid.dispatch.y * dispatch_id.z);
    let first = (grid.first_group + group) * 256u * 4u;
    if (group >= grid.group_count) | (local_index * 4u >= grid.threads.x - first) {
        return;
    }
    let global_index = first + local_index * 4u;
    let element = group * 256u + local_index;
    let left = grid.threads.x - global_index;
    var x_bits: array<u32, 4>;
    let t1 = x[element];
    x_bits[0u] = t1.x;
    x_bits[1u] = t1.y;
    x_bits[2u] = t1.z;
    x_bits[3u] = t1.w;
    var y_bits: array<u32, 4>;
    let t2 = y[element];
    y_bits[0u] = t2.x;
    y_bits[1u] = t2.y;
    y_bits[2u] = t2.z;
    y_bits[3u] = t2.w;
    var t4 = bitcast<f32>(y_bits[0u]);
    saxpy(bitcast<f32>(x_bits[0u]), &t4);
    y_bits[0u] = bitcast<u32>(t4);
    if left > 1u {
        var t5 = bitcast<f32>(y_bits[1u]);
        saxpy(bitcast<f32>(x_bits[1u]), &t5);
        y_bits[1u] = bitcast<u32>(t5);
    }
    if left > 2u {
        var t6 = bitcast<f32>(y_bits[2u]);
        saxpy(bitcast<f32>(x_bits[2u]), &t6);
        y_bits[2u] = bitcast<u32>(t6);
    }
    if left > 3u {
        var t7 = bitcast<f32>(y_bits[3u]);
        saxpy(bitcast<f32>(x_bits[3u]), &t7);
        y_bits[3u] = bitcast<u32>(t7);
    }
    y[element] = vec4u(y_bits[0u], y_bits[1u], y_bits[2u], y_bits[3u]);
}
