struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    target_1: u32,
    rows: u32,
    table_len: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
override side: u32 = 1;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> found: array<atomic<u32>>;

fn first_match(global_id: vec3u) {
    let x = global_id.x;
    let y = global_id.y;
    var leaving = false;
    for (var row = y; row < launch.rows; row++) {
        var skipping = false;
        let t1 = row * launch.rows + x;
        let t2 = max(launch.table_len, 1u) - 1u;
        if (t1 <= t2) & (launch.rows - x - 1u <= t2 - t1) {
            for (var column = x; column < launch.rows; column++) {
                let loop_1 = table[row * launch.rows + column];
                if loop_1 == 0u {
                    skipping = true;
                    break;
                }
                if loop_1 == launch.target_1 {
                    atomicMin(&found[0u], row);
                    leaving = true;
                    break;
                }
            }
            if skipping {
                continue;
            }
            if leaving {
                break;
            }
        } else {
            for (var column_1 = x; column_1 < launch.rows; column_1++) {
                let loop_2 = table[min(row * launch.rows + column_1, max(launch.table_len, 1u) - 1u)];
                if loop_2 == 0u {
                    skipping = true;
                    break;
                }
                if loop_2 == launch.target_1 {
                    atomicMin(&found[0u], row);
                    leaving = true;
                    break;
                }
            }
            if skipping {
                continue;
            }
            if leaving {
                break;
            }
        }
    }
}

@compute @workgroup_size(u32(side), u32(side))
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(local_invocation_id) local_id: vec3u,
) {
    let grid = launch.grid;
    let group_size = vec3u(u32(side), u32(side), 1u);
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
    if any(local_id >= grid.threads - group_id * group_size) {
        return;
    }
    let global_id = group_id * group_size + local_id;
    let global_index = global_id.x + grid.threads.x * (global_id.y + grid.threads.y * global_id.z);
    first_match(global_id);
}
