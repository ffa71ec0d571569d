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

fn f32_fence(x: f32, key: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + key * (launch.grid.dispatch.z >> 16u));
}

fn drift(global_index: u32) {
    let wind = launch.wind_0;
    let wind_1 = launch.wind_1;
    let wind_2 = launch.wind_2;
    let t1 = particles[min(global_index, max(launch.particles_len, 1u) - 1u)];
    let t2 = Particle(Vec3(bitcast<f32>(t1.x), bitcast<f32>(t1.y), bitcast<f32>(t1.z)), extractBits(t1.w, 0u, 16u), (i32(extractBits(t1.w, 16u, 8u)) << 24u) >> 24u, extractBits(t1.w, 24u, 8u));
    let particle_position_x = t2.position.x;
    let particle_position_y = t2.position.y;
    let particle_position_z = t2.position.z;
    let particle_age = t2.age;
    let particle_charge = t2.charge;
    let particle_kind = t2.kind;
    let t3 = f32(particle_charge);
    let particle_position_x_1 = particle_position_x + wind * f32_fence(t3, 1u);
    let particle_position_y_1 = particle_position_y + wind_1 * f32_fence(t3, 1u);
    let particle_position_z_1 = particle_position_z + wind_2 * f32_fence(t3, 1u);
    let particle_age_1 = (particle_age + min(1u, ~particle_age & 0xffffu)) & 0xffffu;
    let t4 = Particle(Vec3(particle_position_x_1, particle_position_y_1, particle_position_z_1), particle_age_1, particle_charge, particle_kind);
    if global_index < launch.particles_len {
        particles[global_index] = vec4u(bitcast<u32>(t4.position.x), bitcast<u32>(t4.position.y), bitcast<u32>(t4.position.z), (t4.age | ((u32(t4.charge) & 0xffu) << 16u)) | (t4.kind << 24u));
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
