// Decides whether a pass of a loop runs, and gives each of its calls its workgroups or none.
//
// The first four words of `gate` say whether the pass runs, how many have, and whether a kernel had
// failed before the first. Each call then has four, as it has in `program`.

struct Test {
    // The word of its binding at which the flag lies.
    flag: u32,
    is_first_pass: u32,
    words: u32,
    unused: u32,
}

@group(0) @binding(0) var<uniform> test: Test;
@group(0) @binding(1) var<storage, read> program: array<u32>;
// The gate of the loop round this one.
@group(0) @binding(2) var<storage, read> outer: array<u32>;
@group(0) @binding(3) var<storage, read> flags: array<u32>;
@group(0) @binding(4) var<storage, read> report: array<u32>;
@group(0) @binding(5) var<storage, read_write> gate: array<u32>;

// Only the end of a pass that can report puts a fault aside, and this loop may have none.
fn faults_so_far() -> u32 {
    var nodes = 0u;
    for (var record = FAULTS; record < FIRST_FAULT; record += FAULT_WORDS) {
        nodes |= report[record];
    }
    return nodes;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Every load comes before the first branch, so that their waits overlap.
    let at = min(id.x, test.words - 1u);
    let wanted = program[at];
    let is_open = (flags[test.flag] != 0u) & (outer[0] != 0u);
    let failures = report[FIRST_FAULT] | report[BAD_COUNTS];
    var passes = gate[1];
    var earlier = gate[2];
    if test.is_first_pass != 0u {
        passes = 0u;
        earlier = faults_so_far();
    }
    // After a failure the flag may never clear.
    let runs = u32(is_open & ((earlier | failures) == 0u));
    if id.x == 1u {
        gate[1] = passes + runs;
    } else if id.x == 2u {
        if test.is_first_pass != 0u {
            gate[2] = earlier;
        }
    } else if id.x == at {
        gate[at] = wanted * runs;
    }
}
