// Idle lanes compute addresses too, so they may divide by zero or look past a table.
template <class A, class B> __device__ __forceinline__ auto quotient(A a, B b) {
    return b ? a / b : 0;
}

template <class A, class B> __device__ __forceinline__ auto modulus(A a, B b) {
    return b ? a % b : 0;
}

template <class T> __device__ __forceinline__ T entry(const T *table, long long size, long long i) {
    return i >= 0 && i < size ? table[i] : 0;
}
