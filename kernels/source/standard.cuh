// What device code takes from the host's headers, which NVRTC lacks. A kernel gets only the
// declarations that it uses and does not make itself.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
typedef long ssize_t;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef unsigned char u_char;
typedef unsigned u_int;
typedef unsigned char u_int8_t;
typedef unsigned u_int32_t;
typedef unsigned long u_int64_t;
struct alignas(64) CUtensorMap {
    unsigned long long opaque[16];
};
typedef unsigned char BYTE;
typedef unsigned char UCHAR;
typedef unsigned short WORD;
typedef unsigned short USHORT;
typedef unsigned DWORD;
typedef unsigned UINT;
typedef unsigned ULONG;
typedef int INT;
typedef int LONG;
typedef int BOOL;
typedef float FLOAT;
typedef long long LONGLONG;
typedef unsigned long long ULONGLONG;
typedef unsigned char UINT8;
typedef unsigned short UINT16;
typedef unsigned UINT32;
typedef unsigned long long UINT64;
typedef int INT32;
typedef long long INT64;
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#define __forceinline inline
#define restrict __restrict__
#define register
#define TRUE 1
#define FALSE 0

#define CHAR_BIT 8
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define UINT32_C(value) value##U
#define RAND_MAX INT_MAX
#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e+38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define offsetof(type, member) ((size_t) & ((type *)0)->member)

// As Caffe and PyTorch define them.
#define CUDA_KERNEL_LOOP(i, n) \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_1D_KERNEL_LOOP CUDA_KERNEL_LOOP
#define gpuAtomicAdd atomicAdd
#define gpuAtomicAddNoReturn atomicAdd

// The warp functions that CUDA 9 renamed, as old posts have them.
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(vote) __ballot_sync(__activemask(), vote)
#define __any(vote) __any_sync(__activemask(), vote)
#define __all(vote) __all_sync(__activemask(), vote)

// NVRTC finds these ambiguous for integers, which <cmath> takes as doubles.
template <class T> __device__ auto ceil(T x) -> decltype(x % x, 0.0) {
    return ceil((double)x);
}
template <class T> __device__ auto floor(T x) -> decltype(x % x, 0.0) {
    return floor((double)x);
}
template <class T> __device__ auto log(T x) -> decltype(x % x, 0.0) {
    return log((double)x);
}
template <class T> __device__ auto log2(T x) -> decltype(x % x, 0.0) {
    return log2((double)x);
}
template <class T> __device__ auto round(T x) -> decltype(x % x, 0.0) {
    return round((double)x);
}
template <class T> __device__ auto sqrt(T x) -> decltype(x % x, 0.0) {
    return sqrt((double)x);
}
template <class T, class U> __device__ auto pow(T x, U y) -> decltype(x % x, 0.0) {
    return U(0.5) == 0 ? pow((double)x, (int)y) : pow((double)x, (double)y);
}

// The texture references that CUDA 12 removed. Each is read as a texture object with no handle.
template <class T, int mode> struct coalex_texture { using texel = T; };
template <class T> struct coalex_texture<T, 1> { // normalised
    using texel = float;
};
template <> struct coalex_texture<uchar4, 1> { using texel = float4; };
template <class T, int dimensions = 1, int mode = 0> using texture = coalex_texture<T, mode>;
template <class T, int mode> __device__ auto tex1Dfetch(coalex_texture<T, mode>, int x) {
    return tex1Dfetch<typename coalex_texture<T, mode>::texel>(0, x);
}
template <class T, int mode> __device__ auto tex1D(coalex_texture<T, mode>, float x) {
    return tex1D<typename coalex_texture<T, mode>::texel>(0, x);
}
template <class T, int mode> __device__ auto tex2D(coalex_texture<T, mode>, float x, float y) {
    return tex2D<typename coalex_texture<T, mode>::texel>(0, x, y);
}
template <class T, int mode>
__device__ auto tex3D(coalex_texture<T, mode>, float x, float y, float z) {
    return tex3D<typename coalex_texture<T, mode>::texel>(0, x, y, z);
}

// Never used: it tells the probe the members of the toolkit's types.
struct coalex_toolkit_members {
    int x, y, z, w, width, height, depth, ptr, pitch, xsize, ysize;
};

__device__ inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    return {width, height, depth};
}

namespace cg = cooperative_groups;

// Of the CUDA samples' helpers. The probe's command line is empty.
bool checkCmdLineFlag(int, const char **, const char *) {
    return false;
}
int getCmdLineArgumentInt(int, const char **, const char *);

int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double atof(const char *);

namespace std {
using ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::floor, ::ceil, ::round;
using ::asin, ::acos, ::atan, ::sinh, ::cosh, ::log10, ::log1p, ::expm1, ::cbrt, ::erfc;
using ::atoi;
using ::floorf, ::ceilf, ::fabsf, ::powf, ::sinf, ::cosf, ::trunc, ::rint, ::copysign, ::hypot;
using ::int16_t;
using ::int32_t;
using ::int64_t;
using ::int8_t;
using ::isnan, ::isinf, ::isfinite, ::sqrtf, ::expf, ::logf, ::memcpy, ::memset, ::printf;
using ::size_t, ::ptrdiff_t;
using ::sqrt, ::pow, ::exp, ::exp2, ::log, ::log2, ::sin, ::cos, ::tan, ::tanh, ::atan2, ::erf;
using ::uint16_t;
using ::uint32_t;
using ::uint64_t;
using ::uint8_t;
using ::uintptr_t;

template <class T> __device__ void swap(T &a, T &b) {
    T kept = a;
    a = b;
    b = kept;
}

template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high) {
    return value < low ? low : high < value ? high : value;
}
template <class T, size_t count> struct array {
    T elements[count];
    constexpr T &operator[](size_t i) {
        return elements[i];
    }
    constexpr const T &operator[](size_t i) const {
        return elements[i];
    }
    constexpr size_t size() const {
        return count;
    }
};
template <class T, T constant> struct integral_constant {
    static constexpr T value = constant;
    constexpr operator T() const {
        return constant;
    }
};
template <bool constant> using bool_constant = integral_constant<bool, constant>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool first, class A, class B>
using conditional_t = typename conditional<first, A, B>::type;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
template <class T>
struct is_floating_point : bool_constant<is_same_v<T, float> || is_same_v<T, double>> {};
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T> struct numeric_limits {
    static constexpr T(max)() {
        return T(-1) > 0 ? T(-1) : T(~0ULL >> (65 - 8 * sizeof(T)));
    }
    static constexpr T(min)() {
        return T(-1) > 0 ? 0 : -(max)() - 1;
    }
    static constexpr T lowest() {
        return (min)();
    }
};
template <> struct numeric_limits<float> {
    static constexpr float(max)() {
        return FLT_MAX;
    }
    static constexpr float(min)() {
        return FLT_MIN;
    }
    static constexpr float lowest() {
        return -FLT_MAX;
    }
    static constexpr float epsilon() {
        return FLT_EPSILON;
    }
    static __device__ float infinity() {
        return INFINITY;
    }
};
template <> struct numeric_limits<double> {
    static constexpr double(max)() {
        return DBL_MAX;
    }
    static constexpr double(min)() {
        return DBL_MIN;
    }
    static constexpr double lowest() {
        return -DBL_MAX;
    }
    static constexpr double epsilon() {
        return DBL_EPSILON;
    }
    static __device__ double infinity() {
        return INFINITY;
    }
};
#ifdef COALEX_ROOT // only in the probe
template <class T> using vector = coalex_container<T>;
#endif
template <class T> constexpr T min(const T &a, const T &b) {
    return b < a ? b : a;
}
template <class T> constexpr T max(const T &a, const T &b) {
    return a < b ? b : a;
}
} // namespace std

#ifdef COALEX_ROOT
namespace thrust {
template <class T> using host_vector = coalex_container<T>;
template <class T> using device_vector = coalex_container<T>;
template <class T> T *raw_pointer_cast(T *pointer) {
    return pointer;
}
} // namespace thrust
#endif
