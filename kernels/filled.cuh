template <int N> __device__ __forceinline__ Words<N> filled(unsigned word) {
    Words<N> value;
#pragma unroll
    for (int i = 0; i < N; i++)
        value.w[i] = word + i;
    return value;
}
