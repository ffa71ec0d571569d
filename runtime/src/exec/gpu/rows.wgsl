// Copies rows from one pitch to another. One thread owns each word of `to`.

// All of it counts bytes.
struct Rows {
    // Its threads along x are the words that hold any of the target.
    grid: Grid,
    source_start: u32,
    source_pitch: u32,
    to_start: u32,
    to_pitch: u32,
    // From the start of the target's first row to the end of its last.
    to_span: u32,
    len: u32,
}

@group(0) @binding(0) var<uniform> rows: Rows;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> to: array<u32>;

// A byte before the first row has wrapped round to one past the last.
fn is_in_row(byte: u32) -> bool {
    return byte < rows.to_span && byte % rows.to_pitch < rows.len;
}

fn source_of(byte: u32) -> u32 {
    return rows.source_start + byte / rows.to_pitch * rows.source_pitch + byte % rows.to_pitch;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= rows.grid.threads.x {
        return;
    }
    let word = rows.to_start / 4u + id.x;
    let first = 4u * word - rows.to_start;
    if (rows.source_start | rows.source_pitch | rows.to_start | rows.to_pitch | rows.len) % 4u == 0u {
        if is_in_row(first) {
            to[word] = source[source_of(first) / 4u];
        }
        return;
    }
    var value = to[word];
    for (var lane = 0u; lane < 4u; lane++) {
        if is_in_row(first + lane) {
            let at = source_of(first + lane);
            value = insertBits(value, source[at / 4u] >> (8u * (at % 4u)), 8u * lane, 8u);
        }
    }
    to[word] = value;
}
