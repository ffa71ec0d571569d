// Turns counts into other calls' launch words. shader/counts.rs writes the program, and `shape`
// is the device's copy of `GroupTiling::words`.

@group(0) @binding(0) var<storage, read> program: array<u32>;
// Its first word is zero in a pass of a loop that has ended.
@group(0) @binding(1) var<storage, read> gate: array<u32>;
@group(0) @binding(2) var<storage, read> source_0: array<u32>;
@group(0) @binding(3) var<storage, read> source_1: array<u32>;
@group(0) @binding(4) var<storage, read> source_2: array<u32>;
@group(0) @binding(5) var<storage, read> source_3: array<u32>;
@group(0) @binding(6) var<storage, read_write> output: array<u32>;
@group(0) @binding(7) var<storage, read_write> report: array<atomic<u32>>;

const NONE = 0xffffffffu;
const PROGRAM_HEAD = 6u;
const RECORD_HEAD = 17u;
const RULE_WORDS = 9u;
const AT_MOST = 3u;
const EXACTLY = 4u;
const FIRST_WORD = 5u;

var<private> counts: vec4u;
// The earliest node that cannot run with them.
var<private> culprit = NONE;

fn div_ceil(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

fn three_at(at: u32) -> vec3u {
    return vec3u(program[at], program[at + 1u], program[at + 2u]);
}

fn size_of(rule: u32) -> u32 {
    let most = program[rule + 8u];
    if program[rule + 2u] == NONE {
        return most;
    }
    let count = counts[program[rule + 2u]];
    if count > program[rule + 3u] {
        culprit = min(culprit, program[rule + 1u]);
        return 0u;
    }
    let skipped = program[rule + 5u];
    let units = max(count * program[rule + 4u], skipped) - skipped;
    return min(div_ceil(units, program[rule + 6u]) * program[rule + 7u], most);
}

fn fold(count: u32) -> vec3u {
    if count > (1u << 31u) {
        return vec3u(1u << 15u, div_ceil(count, 1u << 17u), 4u);
    }
    let rows = max(div_ceil(count, AXIS_LIMIT), 1u);
    return vec3u(div_ceil(count, rows), rows, 1u);
}

fn shape(record: u32, given: vec3u) -> Grid {
    if any(given == vec3u()) {
        return Grid();
    }
    let scale = three_at(record + 4u);
    let per_group = three_at(record + 10u);
    let limit = program[record + 14u];
    let most_reach = program[record + 15u];

    // A side that wraps fails its own test below, whatever that does to the others.
    let unit = max(scale, three_at(record + 7u));
    let units = (given - 1u) / (unit / scale) + 1u;
    var threads = units * unit;
    let room_for_y = limit / max(threads.x, 1u);
    let room = vec3u(limit, room_for_y, room_for_y / max(threads.y, 1u));
    let last = per_group - 1u;
    let reach = last.x + threads.x * (last.y + threads.y * last.z);
    if any(units > room / unit) || (most_reach != NONE && reach >= most_reach) {
        culprit = min(culprit, program[record + 16u]);
        return Grid();
    }
    if program[record + 13u] != 0u {
        threads = vec3u(threads.x * threads.y * threads.z, 1u, 1u);
    }

    let groups = (threads - 1u) / per_group + 1u;
    let count = groups.x * groups.y * groups.z;
    return Grid(select(fold(count), groups, all(groups <= vec3u(AXIS_LIMIT))), count, threads, 0u);
}

fn put_three(at: u32, words: vec3u) {
    output[at] = words.x;
    output[at + 1u] = words.y;
    output[at + 2u] = words.z;
}

fn carry_out(record: u32) {
    let out = program[record];
    let words = record + RECORD_HEAD;
    let rules = words + program[record + 1u];
    for (var at = words; at < rules; at++) {
        output[out + at - words] = program[at];
    }
    var threads = three_at(words + 4u);
    let sides = program[record + 3u];
    if sides > 0u {
        let given = vec3u(size_of(rules), size_of(rules + RULE_WORDS), size_of(rules + 2u * RULE_WORDS));
        let grid = shape(record, given);
        threads = grid.threads;
        put_three(out, grid.dispatch);
        output[out + 3u] = grid.group_count;
        put_three(out + 4u, threads);
        output[out + 7u] = 0u;
    }
    let total = threads.x * threads.y * threads.z;
    for (var index = sides; index < program[record + 2u]; index++) {
        let rule = rules + index * RULE_WORDS;
        let action = program[rule];
        let size = size_of(rule);
        if action >= FIRST_WORD {
            output[out + action - FIRST_WORD] = size;
        } else if total > size || (action == EXACTLY && total < size) {
            culprit = min(culprit, program[rule + 1u]);
        }
    }
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = three_at(2u);
    counts = vec4u(source_0[first.x], source_1[first.y], source_2[first.z], source_3[program[5]]);
    if id.x == 0u {
        put_three(0u, counts.xyz);
        output[3] = counts.w;
    }
    if id.x >= program[1] {
        return;
    }
    let record = program[PROGRAM_HEAD + id.x];
    let is_open = gate[0] != 0u;
    if is_open {
        carry_out(record);
    }
    if !is_open || culprit != NONE {
        put_three(program[record], vec3u());
    }
    // Every thread has the same counts, so it does not matter which of them stores last.
    if culprit != NONE && atomicMax(&report[BAD_COUNTS], ~culprit) < ~culprit {
        for (var at = 0u; at < 4u; at++) {
            atomicStore(&report[BAD_COUNTS + 1u + at], counts[at]);
        }
    }
}
