template <class A, class B> __device__ __forceinline__ auto min_of(A a, B b) {
    return a < b ? a + 0 : b + 0;
}

template <class A, class B> __device__ __forceinline__ auto max_of(A a, B b) {
    return a > b ? a + 0 : b + 0;
}
