// Copies bytes between any two offsets, or repeats a pattern. One thread owns each word of `to`.

struct Blit {
    // Its threads along x are the bytes to write.
    grid: Grid,
    to_byte: u32,
    // The word and the bit of `source` that line up with the first word. That word may be -1.
    source_word: u32,
    source_bit: u32,
    // After this many words, the source starts over. Zero if it never does.
    period: u32,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> to: array<u32>;

const THREADS = 256u;

// Only bits that a mask hides come from beyond the source.
fn load(word: u32) -> u32 {
    return source[min(word, arrayLength(&source) - 1u)];
}

fn fetch(i: u32) -> u32 {
    var word = blit.source_word + i;
    if blit.period != 0u {
        word = blit.source_word + i % blit.period;
    }
    if blit.source_bit == 0u {
        return load(word);
    }
    return (load(word) >> blit.source_bit) | (load(word + 1u) << (32u - blit.source_bit));
}

fn put(i: u32, value: u32) {
    let start = blit.to_byte % 4u;
    let end = start + blit.grid.threads.x;
    if 4u * i >= end {
        return;
    }
    let beyond = max(4u * i + 4u, end) - end;
    let mask = select(~0u, ~0u << (8u * start), i == 0u) & (~0u >> (8u * beyond));
    let at = blit.to_byte / 4u + i;
    if mask == ~0u {
        to[at] = value;
    } else {
        to[at] = (value & mask) | (to[at] & ~mask);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let i = vec4u(group.x * 4u * THREADS + thread) + vec4u(0u, 1u, 2u, 3u) * THREADS;
    let values = vec4u(fetch(i.x), fetch(i.y), fetch(i.z), fetch(i.w));
    put(i.x, values.x);
    put(i.y, values.y);
    put(i.z, values.z);
    put(i.w, values.w);
    // Bytes that start within a word can reach one word further than the workgroups do.
    if thread == 0u && group.x + 1u == blit.grid.group_count {
        put(i.x + 4u * THREADS, fetch(i.x + 4u * THREADS));
    }
}
