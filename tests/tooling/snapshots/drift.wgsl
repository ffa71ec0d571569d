struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
    wind_0: f32,
    wind_1: f32,
    wind_2: f32,
    particles_len: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> particles: array<vec4u>;

struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

struct Particle {
    position: Vec3,
    age: u32,
    charge: i32,
    kind: u32,
}

fn drift(global_index: u32) {
    let wind = launch.wind_0;
    let wind_1 = launch.wind_1;
    let wind_2 = launch.wind_2;
    let t1 = particles[min(global_index, max(launch.particles_len, 1u) - 1u)];
    let particle_position_x = bitcast<f32>(t1.x);
    let particle_position_y = bitcast<f32>(t1.y);
    let particle_position_z = bitcast<f32>(t1.z);
    let particle_age = extractBits(t1.w, 0u, 16u);
    let particle_charge = extractBits(i32(t1.w), 16u, 8u);
    let particle_kind = extractBits(t1.w, 24u, 8u);
    let t2 = f32(particle_charge);
    let particle_position_x_1 = particle_position_x + wind * t2;
    let particle_position_y_1 = particle_position_y + wind_1 * t2;
    let particle_position_z_1 = particle_position_z + wind_2 * t2;
    let particle_age_1 = (particle_age + min(1u, ~particle_age & 0xffffu)) & 0xffffu;
    let t3 = Particle(Vec3(particle_position_x_1, particle_position_y_1, particle_position_z_1), particle_age_1, particle_charge, particle_kind);
    if global_index < launch.particles_len {
        particles[global_index] = vec4u(bitcast<u32>(t3.position.x), bitcast<u32>(t3.position.y), bitcast<u32>(t3.position.z), (t3.age | ((u32(t3.charge) & 0xffu) << 16u)) | (t3.kind << 24u));
    }
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) dispatch_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let grid = launch.grid;
    let group = dispatch_id.x + grid.dispatch.x * (dispatch_id.y + grid.dispatch.y * dispatch_id.z);
    let first = (grid.first_group + group) * 256u;
    if (group >= grid.group_count) | (local_index >= grid.threads.x - first) {
        return;
    }
    let global_index = first + local_index;
    drift(global_index);
}
