// What all workloads share: checked calls, random inputs and the ways to time.
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <functional>
#include <map>
#include <string>
#include <vector>

#define OK(call) \
  if (int code = (int)(call)) { fprintf(stderr, "%s failed: %d\n", #call, code); exit(1); }

using Clock = std::chrono::steady_clock;
using Work = std::function<void()>;

__host__ __device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void warm_up(Work run) {
  for (auto start = Clock::now(); since(start) < 700e3;) {
    for (int i = 0; i < 5; i++) run();
    OK(cudaDeviceSynchronize());
  }
}

double device_time(Work run) {
  cudaEvent_t at[26];
  for (auto& event : at) OK(cudaEventCreate(&event));
  warm_up(run);
  for (auto& event : at) {
    run();
    OK(cudaEventRecord(event));
  }
  OK(cudaDeviceSynchronize());
  std::vector<double> times;
  for (int i = 6; i < 26; i++) {
    float ms;
    OK(cudaEventElapsedTime(&ms, at[i - 1], at[i]));
    times.push_back(ms * 1e3);
  }
  return median(times);
}

double wall_time(Work run) {
  warm_up(run);
  std::vector<double> times;
  for (int i = 0; i < 15; i++) {
    auto start = Clock::now();
    run();
    OK(cudaDeviceSynchronize());
    times.push_back(since(start));
  }
  return median(times);
}
