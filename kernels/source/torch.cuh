// The types that the kernels of PyTorch extensions take, with the layout that PyTorch gives them.
namespace at {
#define COALEX_SHORT_REAL(Name, Cuda)                     \
    struct Name {                                         \
        using ShortReal = Name;                           \
        using Native = Cuda;                              \
        unsigned short x;                                 \
        Name() = default;                                 \
        Name(Native value) {                              \
            memcpy(&x, &value, sizeof x);                 \
        }                                                 \
        Name(float value) : Name(Native(value)) {}        \
        operator Native() const {                         \
            return *reinterpret_cast<const Native *>(&x); \
        }                                                 \
        operator float() const {                          \
            return float(operator Native());              \
        }                                                 \
    };
#ifdef __CUDA_FP16_H__
COALEX_SHORT_REAL(Half, __half)
#endif
#ifdef __CUDA_BF16_H__
COALEX_SHORT_REAL(BFloat16, __nv_bfloat16)
#endif

template <class T, class = T> struct OpMathType { using type = T; };
template <class T> struct OpMathType<T, typename T::ShortReal> { using type = float; };
template <class T> using opmath_type = typename OpMathType<T>::type;

// They compute in float. The result is short again, unless the other operand is a longer real.
template <class T, class Other> auto coalex_result(T, Other other) -> decltype(other % 1, T());
template <class T> T coalex_result(T, T);
template <class T> float coalex_result(T, float);
template <class T> double coalex_result(T, double);
template <class A, class B>
auto coalex_mixed(A a, B b, int) -> decltype(coalex_result(typename A::ShortReal(), b));
template <class A, class B>
auto coalex_mixed(A a, B b, long) -> decltype(coalex_result(typename B::ShortReal(), a));

#define COALEX_OPERATOR(mark, Result)                                                    \
    template <class A, class B, class R = decltype(coalex_mixed(A(), B(), 0))>           \
    Result operator mark(A a, B b) {                                                     \
        return opmath_type<R>(opmath_type<A>(a)) mark opmath_type<R>(opmath_type<B>(b)); \
    }
#define COALEX_ARITHMETIC(mark)                                              \
    COALEX_OPERATOR(mark, R)                                                 \
    template <class A, class B, class = decltype(coalex_mixed(A(), B(), 0))> \
    A &operator mark##=(A &a, B b) {                                         \
        return a = A(a mark b);                                              \
    }
COALEX_ARITHMETIC(+)
COALEX_ARITHMETIC(-)
COALEX_ARITHMETIC(*)
COALEX_ARITHMETIC(/)
COALEX_OPERATOR(<, bool)
COALEX_OPERATOR(<=, bool)
COALEX_OPERATOR(>, bool)
COALEX_OPERATOR(>=, bool)
COALEX_OPERATOR(==, bool)
COALEX_OPERATOR(!=, bool)
template <class T> typename T::ShortReal operator-(T value) {
    return -float(value);
}

// Integers add up in 64 bits.
template <class T> auto coalex_sum(T value, int) -> decltype(value << 0, 0L);
template <class T> opmath_type<T> coalex_sum(T, long);
template <class T, bool is_cuda> using acc_type = decltype(coalex_sum(T(), 0));

template <class T> struct DefaultPtrTraits { using PtrType = T *; };
template <class T> struct RestrictPtrTraits { using PtrType = T *__restrict__; };

// Extents is a pointer in a part of a tensor, and an array in a kernel's argument.
template <class T, size_t N, template <class> class Traits, class Index, class Extents>
struct AnyAccessor {
    typename Traits<T>::PtrType data_;
    Extents sizes_, strides_;
    Index size(Index dimension) const {
        return sizes_[dimension];
    }
    Index stride(Index dimension) const {
        return strides_[dimension];
    }
    T *data() const {
        return data_;
    }
    decltype(auto) operator[](Index index) const {
        if constexpr (N == 1)
            return data_[strides_[0] * index];
        else
            return AnyAccessor<T, N - 1, Traits, Index, const Index *>{data_ + strides_[0] * index,
                                                                       sizes_ + 1, strides_ + 1};
    }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
using TensorAccessor = AnyAccessor<T, N, Traits, Index, const Index *>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
using GenericPackedTensorAccessor = AnyAccessor<T, N, Traits, Index, Index[N]>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, long>;
} // namespace at

namespace torch {
using namespace at;
}
namespace c10 {
using namespace at;
}
