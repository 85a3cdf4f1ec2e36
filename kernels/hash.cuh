// A pattern's rand(). Shifts of 32 cost a GPU one instruction each.
static inline __device__ long long hash63(long long seed) {
    unsigned long long x = ((unsigned long long)seed + 1) * 0x9E3779B97F4A7C15ULL;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93ULL;
    return (long long)((x ^ x >> 32) & 0x7FFFFFFFFFFFFFFFULL);
}
