// An element, as the registers that hold it.
template <int N> struct Words { unsigned w[N]; };

// Every word must be used, or the assembler drops or narrows its load.
template <int N> __device__ __forceinline__ unsigned fold(const Words<N> &value) {
    unsigned folded = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
        folded ^= value.w[i];
    return folded;
}
