// The twin of benches/speed/rows/everyday: its kernels line for line, and its calls of `algo` on CUB
// and cuBLAS. Each chain of calls is one CUDA graph.
#pragma once
#include "timing.cuh"

namespace everyday {

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;

__device__ u32 global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ u32 global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void nbody(u32 count, const float4* bodies, float4* pull) {
  float4 me = bodies[global_x()], sum = {};
  for (u32 i = 0; i < count; i++) {
    float4 other = bodies[i];
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inverse = 1.f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float strength = other.w * inverse * inverse * inverse;
    sum.x += dx * strength;
    sum.y += dy * strength;
    sum.z += dz * strength;
  }
  pull[global_x()] = sum;
}

__global__ void smooth(u32 n, const float* a, float* b) {
  u32 x = global_x(), y = global_y();
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    u32 i = y * n + x;
    b[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  }
}

__global__ void transpose(u32 n, const float* a, float* b) {
  __shared__ float tile[32][33];
  u32 x = threadIdx.x, y = threadIdx.y, across = blockIdx.x, down = blockIdx.y;
  for (u32 j = 0; j < 32; j += 8) tile[y + j][x] = a[(down * 32 + y + j) * n + across * 32 + x];
  __syncthreads();
  for (u32 j = 0; j < 32; j += 8) b[(across * 32 + y + j) * n + down * 32 + x] = tile[x][y + j];
}

__global__ void mandelbrot(u32 n, u32 limit, float* out) {
  float2 c = {global_x() * (3.f / n) - 2.f, global_y() * (3.f / n) - 1.5f}, z = {};
  u32 k = 0;
  while (k < limit && z.x * z.x + z.y * z.y < 4.f) {
    z = {z.x * z.x - z.y * z.y + c.x, 2.f * z.x * z.y + c.y};
    k++;
  }
  out[global_y() * n + global_x()] = k;
}

__global__ void histogram(u32 len, const u8* bytes, u32* counts) {
  __shared__ u32 bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (u32 i = global_x(); i < len; i += gridDim.x * 256) atomicAdd(&bins[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

__global__ void spmv(const u32* starts, const u32* columns, const float* values, const float* x, float* y) {
  u32 row = global_x();
  float sum = 0;
  for (u32 k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

__global__ void grey(const u8* rgb, u8* out) {
  u32 i = global_x(), red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
  out[i] = (77 * red + 150 * green + 29 * blue) >> 8;
}

__global__ void dice(u32 rolls, u64 sides, float* out) {
  u64 state = global_x(), total = 0;
  for (u32 i = 0; i < rolls; i++) {
    state += 0x9e3779b97f4a7c15;
    u64 z = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    total += (z ^ z >> 31) % sides;
  }
  out[global_x()] = total;
}

__global__ void waves(u32 terms, const float* x, float* out) {
  float mine = x[global_x()], sum = 0;
  for (u32 k = 1; k <= terms; k++) {
    float t = mine * k;
    sum += sinf(t) * expf(-t) + logf(1.f + t) + tanhf(t) + powf(t, 1.5f);
  }
  out[global_x()] = sum;
}

__global__ void double_waves(u32 terms, const float* x, float* out) {
  double mine = x[global_x()], sum = 0;
  for (u32 k = 1; k <= terms; k++) {
    double t = mine * k;
    sum += sin(t) * exp(-t) + log(1.0 + t);
  }
  out[global_x()] = sum;
}

template <class With> __device__ float across_threads(float* cells, float mine, With with) {
  u32 lane = threadIdx.x;
  __syncthreads();
  cells[lane] = mine;
  for (u32 half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half) cells[lane] = with(cells[lane], cells[lane + half]);
  }
  __syncthreads();
  return cells[0];
}

__global__ void row_softmax(u32 n, const float* x, float* y) {
  __shared__ float cells[256];
  const float* row = x + blockIdx.x * n;
  float top = -3e38f, total = 0;
  for (u32 i = threadIdx.x; i < n; i += 256) top = fmaxf(top, row[i]);
  top = across_threads(cells, top, [](float a, float b) { return fmaxf(a, b); });
  for (u32 i = threadIdx.x; i < n; i += 256) total += expf(row[i] - top);
  total = across_threads(cells, total, [](float a, float b) { return a + b; });
  for (u32 i = threadIdx.x; i < n; i += 256) y[blockIdx.x * n + i] = expf(row[i] - top) / total;
}

__global__ void search(u32 len, const float* sorted, const float* x, float* out) {
  float mine = x[global_x()];
  u32 low = 0, high = len;
  while (low < high) {
    u32 middle = (low + high) / 2;
    if (sorted[middle] < mine) low = middle + 1;
    else high = middle;
  }
  out[global_x()] = low;
}

__global__ void convolve(int n, int radius, const float* weights, const float* a, float* b) {
  int x = global_x(), y = global_y();
  float sum = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      int at = min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1);
      sum += a[at] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  }
  b[y * n + x] = sum;
}

__global__ void textbook_product(u32 n, const float* a, const float* b, float* c) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  u32 x = threadIdx.x, y = threadIdx.y, column = global_x(), row = global_y();
  float sum = 0;
  for (u32 start = 0; start < n; start += 16) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (u32 k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// The benchmark has such a dispatch between its calls too.
__global__ void link_calls() {}

template <class T, class Element> T* table(size_t len, Element element) {
  std::vector<T> host(len);
  for (size_t i = 0; i < len; i++) host[i] = element(i);
  T* device;
  OK(cudaMalloc(&device, len * sizeof(T)));
  OK(cudaMemcpy(device, host.data(), len * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

struct Chain {
  int calls;
  Work call;
};

// The time of one call.
double time(cudaStream_t stream, const Chain& chain) {
  // The first call of a library may allocate, which a graph cannot hold.
  chain.call();
  OK(cudaDeviceSynchronize());
  cudaGraph_t graph;
  cudaGraphExec_t plan;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < chain.calls; i++) {
    chain.call();
    link_calls<<<1, 1, 0, stream>>>();
  }
  OK(cudaGetLastError());
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&plan, graph));
  return wall_time([&] { OK(cudaGraphLaunch(plan, stream)); }) / chain.calls;
}

using Workloads = std::map<std::string, Chain>;

// The inputs, and room for any result.
struct Memory {
  static constexpr size_t LEN = 1 << 26;
  static float fraction(u32 i) { return (mix(i) >> 8) / 16777216.f; }
  float* x = table<float>(LEN, fraction);
  float* other = table<float>(LEN, fraction);
  u32* words = table<u32>(LEN, mix);
  float* out = table<float>(LEN, [](u32) { return 0; });
};

void add_kernels(Workloads& all, cudaStream_t s, Memory memory) {
  const u32 rows = 1 << 21;
  const dim3 tile(32, 8);
  float *x = memory.x, *other = memory.other, *out = memory.out;
  u8* bytes = table<u8>(1 << 28, mix);
  u32* starts = table<u32>(rows + 1, [](u32 row) { return 16 * row; });
  u32* columns = table<u32>(16 * rows, [=](u32 k) { return (k / 16 + mix(k) % 1024) % rows; });
  float* sorted = table<float>(1 << 20, [](u32 i) { return i / 1048576.f; });

  auto add = [&](std::string name, Work call) { all["plain-" + name] = {30, call}; };
  add("nbody", [=] { nbody<<<256, 256, 0, s>>>(1 << 16, (float4*)x, (float4*)out); });
  add("stencil", [=] { smooth<<<dim3(256, 1024), tile, 0, s>>>(8192, x, out); });
  add("transpose", [=] { transpose<<<dim3(256, 256), tile, 0, s>>>(8192, x, out); });
  add("mandelbrot", [=] { mandelbrot<<<dim3(128, 512), tile, 0, s>>>(4096, 512, out); });
  add("histogram", [=] {
    OK(cudaMemsetAsync(out, 0, 256 * sizeof(u32), s));
    histogram<<<4096, 256, 0, s>>>(1 << 28, bytes, (u32*)out);
  });
  add("spmv", [=] { spmv<<<rows / 256, 256, 0, s>>>(starts, columns, other, x, out); });
  add("grey", [=] { grey<<<1 << 18, 256, 0, s>>>(bytes, (u8*)out); });
  add("dice", [=] { dice<<<4096, 256, 0, s>>>(256, 1000003, out); });
  add("waves-f32", [=] { waves<<<1 << 14, 256, 0, s>>>(32, x, out); });
  add("waves-f64", [=] { double_waves<<<1 << 14, 256, 0, s>>>(32, x, out); });
  add("softmax", [=] { row_softmax<<<16384, 256, 0, s>>>(4096, x, out); });
  add("search", [=] { search<<<1 << 16, 256, 0, s>>>(1 << 20, sorted, x, out); });
  add("convolve", [=] { convolve<<<dim3(128, 512), tile, 0, s>>>(4096, 3, other, x, out); });
  add("product", [=] { textbook_product<<<dim3(128, 128), dim3(16, 16), 0, s>>>(2048, x, x, out); });
}

void add_primitives(Workloads& all, cudaStream_t s, Memory memory, void* scratch, size_t room) {
  u32 *words = memory.words, *values = (u32*)memory.other, *out = (u32*)memory.out;
  for (int bits : {12, 16, 20, 24}) {
    int len = 1 << bits;
    std::string size = "2^" + std::to_string(bits);
    all["library-sort-" + size] = {100, [=]() mutable {
      OK(cub::DeviceRadixSort::SortKeys(scratch, room, words, out, len, 0, 32, s));
    }};
    all["library-pairs-" + size] = {100, [=]() mutable {
      OK(cub::DeviceRadixSort::SortPairs(scratch, room, words, out, values, out + len, len, 0, 32, s));
    }};
    all["library-scan-" + size] = {300, [=]() mutable {
      OK(cub::DeviceScan::InclusiveSum(scratch, room, words, out, len, s));
    }};
  }
  u32* flags = table<u32>(Memory::LEN, [](u32 i) { return mix(i) % 2; });
  u32* count = table<u32>(1, [](u32) { return 0; });
  all["library-compact-2^26"] = {30, [=]() mutable {
    OK(cub::DeviceSelect::Flagged(scratch, room, words, flags, out, count, int(Memory::LEN), s));
  }};
}

void add_products(Workloads& all, cudaStream_t s, Memory memory, void* scratch) {
  static const float one = 1, zero = 0;
  cublasHandle_t blas;
  OK(cublasCreate(&blas));
  OK(cublasSetStream(blas, s));
  OK(cublasSetWorkspace(blas, scratch, 64 << 20));
  all["library-dot"] = {200, [=] {
    OK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    OK(cublasSdot(blas, Memory::LEN, memory.x, 1, memory.other, 1, memory.out));
    OK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
  }};

  __half *a = table<__half>(1 << 24, Memory::fraction), *b = table<__half>(1 << 24, Memory::fraction);
  const int shapes[][3] = {{1, 3072, 768},   {1, 768, 3072},   {16, 4096, 4096},   {128, 4096, 4096},
                           {512, 3072, 768}, {512, 768, 3072}, {1024, 1024, 1024}, {256, 256, 256}};
  for (auto& shape : shapes) {
    int rows = shape[0], columns = shape[1], depth = shape[2];
    auto size = std::to_string(rows) + "x" + std::to_string(columns) + "x" + std::to_string(depth);
    // cuBLAS counts by columns, so it computes the transposed product.
    all["library-f16-" + size] = {300, [=] {
      OK(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, columns, rows, depth, &one, b, CUDA_R_16F, depth, a,
                      CUDA_R_16F, depth, &zero, memory.out, CUDA_R_32F, columns, CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT));
    }};
    all["library-f32-" + size] = {300, [=] {
      OK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, columns, rows, depth, &one, memory.other, depth,
                     memory.x, depth, &zero, memory.out, columns));
    }};
  }
}

Workloads workloads(cudaStream_t stream, void* scratch, size_t room) {
  Workloads all;
  Memory memory;
  add_kernels(all, stream, memory);
  add_primitives(all, stream, memory, scratch, room);
  add_products(all, stream, memory, scratch);
  return all;
}

}  // namespace everyday
