// Ends a pass of a loop whose kernels can report. Reports are ranked by node, which is the order of
// events only within one pass.

@group(0) @binding(0) var<storage, read_write> report: array<u32>;

fn keep_first_failures() {
    if (report[FIRST_FAULT] | report[FIRST_BAD_COUNTS]) != 0u {
        return;
    }
    var earliest = FAULTS;
    for (var record = FAULTS; record < FIRST_FAULT; record += FAULT_WORDS) {
        if report[record] > report[earliest] {
            earliest = record;
        }
    }
    if report[earliest] != 0u {
        for (var at = 0u; at < FAULT_WORDS; at++) {
            report[FIRST_FAULT + at] = report[earliest + at];
        }
    }
    if report[BAD_COUNTS] != 0u {
        for (var at = 0u; at < FIRST_BAD_COUNTS - BAD_COUNTS; at++) {
            report[FIRST_BAD_COUNTS + at] = report[BAD_COUNTS + at];
        }
    }
}

fn mark_log() {
    let len = report[LOG_LENGTH];
    if len == report[LOG_LENGTH_AT_PASS_END] || len + 4u > arrayLength(&report) - LOG {
        return;
    }
    report[LOG + len] = ~0u;
    report[LOG + len + 1u] = PASS_END;
    report[LOG_LENGTH] = len + 4u;
    report[LOG_LENGTH_AT_PASS_END] = len + 4u;
}

@compute @workgroup_size(1)
fn main() {
    keep_first_failures();
    mark_log();
}
