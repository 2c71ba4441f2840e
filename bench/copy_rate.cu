// Prints the GPU's device-to-device copy rate as JSON: bytes read plus bytes written a second, the
// median of several copies of 2 GiB of random data.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t result) {
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "copy-rate: %s\n", cudaGetErrorString(result));
    exit(EXIT_FAILURE);
}

static __global__ void scramble(unsigned long long *words) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long z = (i + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    words[i] = z ^ z >> 27;
}

int main() {
    constexpr size_t WORDS = 1 << 28, BYTES = WORDS * sizeof(unsigned long long);
    constexpr int COPIES = 21, THREADS = 256;
    unsigned long long *from, *to;
    cudaEvent_t start, end;
    cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    check(cudaMalloc(&from, BYTES));
    check(cudaMalloc(&to, BYTES));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    scramble<<<WORDS / THREADS, THREADS>>>(from);
    check(cudaGetLastError());

    float milliseconds[COPIES];
    for (float &taken : milliseconds) {
        check(cudaEventRecord(start));
        check(cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDeviceToDevice));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&taken, start, end));
    }
    std::sort(milliseconds, milliseconds + COPIES);
    printf("{\"gpu\": \"%s\", \"bytes_per_s\": %.6g}\n", gpu.name,
           2e3 * BYTES / milliseconds[COPIES / 2]);
}
