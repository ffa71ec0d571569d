// Copies bytes between any two offsets, or repeats a pattern. Each thread owns one word of `to`.

struct Blit {
    to_word: u32,
    words: u32,
    // The bits that change in the first word and in the last.
    first_mask: u32,
    last_mask: u32,
    // The word and the bit of `source` that line up with the first word. That word may be -1.
    source_word: u32,
    source_bit: u32,
    // After this many words, the source starts over.
    period: u32,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> to: array<u32>;

// Only bits that a mask hides come from beyond the source.
fn load(word: u32) -> u32 {
    return source[min(word, arrayLength(&source) - 1u)];
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if i >= blit.words {
        return;
    }
    let word = blit.source_word + i % blit.period;
    var value = load(word);
    if blit.source_bit != 0u {
        value = (value >> blit.source_bit) | (load(word + 1u) << (32u - blit.source_bit));
    }
    let mask = select(~0u, blit.first_mask, i == 0u) & select(~0u, blit.last_mask, i == blit.words - 1u);
    if mask != ~0u {
        value = (value & mask) | (to[blit.to_word + i] & ~mask);
    }
    to[blit.to_word + i] = value;
}
