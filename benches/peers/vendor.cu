// nvcc and NVIDIA's own libraries on the benchmark's workloads.
//
//     nvcc -O3 -arch=native vendor.cu -lcublas -o vendor
//
// Each argument names a workload. For each that it knows, it prints the name and the median time in
// microseconds, after running the same work for 0.7 s.
#include "everyday.cuh"
#include "timing.cuh"

__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
template <class T> __global__ void fill(T* p) { p[thread()] = T(mix(thread()) / 2147483648.f - 1); }
template <> __global__ void fill(unsigned* p) { p[thread()] = mix(thread()); }
__global__ void step(const unsigned* from, unsigned* to) { to[thread()] = from[thread()] + 1; }

template <class T> T* noise(size_t n) {
  T* p;
  OK(cudaMalloc(&p, n * sizeof(T)));
  fill<<<n / 256, 256>>>(p);
  return p;
}

int main(int argc, char** argv) {
  const int many = 1 << 27, few = 1 << 23, n = 4096, wide = 16384;
  const float one = 1, zero = 0;
  unsigned *src = noise<unsigned>(many), *dst = noise<unsigned>(many);
  float *x = noise<float>(1 << 26), *y = noise<float>(1 << 26);
  __half* h = noise<__half>(1ull * wide * wide);
  std::vector<char> host(256 << 20, 7);
  size_t room = 1 << 30;
  void* scratch;
  OK(cudaMalloc(&scratch, room));
  cublasHandle_t blas;
  OK(cublasCreate(&blas));
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));

  auto half_product = [&](int rows, int columns, int depth) {
    OK(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, depth, &one, h, CUDA_R_16F, depth,
                    h + n * n, CUDA_R_16F, depth, &zero, y, CUDA_R_32F, rows, CUBLAS_COMPUTE_32F,
                    CUBLAS_GEMM_DEFAULT));
  };
  cudaGraph_t graph;
  cudaGraphExec_t chain;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < 1000; i++) step<<<4, 256, 0, stream>>>(i % 2 ? dst : src, i % 2 ? src : dst);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&chain, graph));

  std::map<std::string, Work> on_device = {
      {"saxpy", [&] { OK(cublasSaxpy(blas, 1 << 26, &one, x, 1, y, 1)); }},
      {"sum", [&] { OK(cub::DeviceReduce::Sum(scratch, room, src, dst, many)); }},
      {"scan", [&] { OK(cub::DeviceScan::InclusiveSum(scratch, room, src, dst, many)); }},
      {"short-scan", [&] { OK(cub::DeviceScan::InclusiveSum(scratch, room, src, dst, few)); }},
      {"sort", [&] { OK(cub::DeviceRadixSort::SortKeys(scratch, room, src, dst, many)); }},
      {"matmul-f32",
       [&] { OK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, x, n, x + n * n, n, &zero, y, n)); }},
      {"matmul-f16", [&] { half_product(n, n, n); }},
      {"matvec-f16", [&] { half_product(wide, 1, wide); }},
  };
  // The chain overwrites the start of `src`, which is too little to change the other timings.
  std::map<std::string, Work> on_host = {
      {"dependent", [&] { OK(cudaGraphLaunch(chain, stream)); }},
      {"upload", [&] { OK(cudaMemcpy(dst, host.data(), host.size(), cudaMemcpyHostToDevice)); }},
      {"readback", [&] { OK(cudaMemcpy(host.data(), dst, host.size(), cudaMemcpyDeviceToHost)); }},
  };
  auto everyday = everyday::workloads(stream, scratch, room);
  for (int i = 1; i < argc; i++) {
    if (everyday.count(argv[i])) printf("%s %.1f\n", argv[i], everyday::time(stream, everyday[argv[i]]));
    if (on_device.count(argv[i])) printf("%s %.1f\n", argv[i], device_time(on_device[argv[i]]));
    if (on_host.count(argv[i])) printf("%s %.1f\n", argv[i], wall_time(on_host[argv[i]]));
  }
}
