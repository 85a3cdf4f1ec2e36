// PyTorch's tensor as the probe needs it: the host code of an extension compiles at the first
// attempt, and its sizes stay unknown.
namespace at {
template <class T, class = typename T::ShortReal> constexpr int coalex_type(T *, int) {
    return ::coalex_type((typename T::Native *)0, 0);
}

template <class T, size_t N, template <class> class Traits, class Index>
COALEX_INLINE void coalex_field(const AnyAccessor<T, N, Traits, Index, Index[N]> &tensor,
                                long long offset) {
    ::coalex_field(tensor.data_, offset);
    coalex_tell<TELL_DIMENSIONS>(N);
    ::coalex_field(tensor.sizes_, offset + sizeof(T *));
    ::coalex_field(tensor.strides_, offset + sizeof(T *) + sizeof tensor.sizes_);
}

#define COALEX_ACCESSOR(name, Type)                                                \
    template <class T, size_t N, template <class> class Traits = DefaultPtrTraits> \
    COALEX_INLINE Type<T, N, Traits> name() const {                                \
        return coalex_any();                                                       \
    }

struct Tensor {
    COALEX_INLINE long long numel() const {
        return coalex_any();
    }
    COALEX_INLINE long long dim() const {
        return coalex_any();
    }
    COALEX_INLINE long long size(long long) const {
        return coalex_any();
    }
    COALEX_INLINE long long stride(long long) const {
        return coalex_any();
    }
    COALEX_INLINE coalex_container<long long> sizes() const {
        return {};
    }
    template <class T = void> COALEX_INLINE T *data_ptr() const {
        return coalex_any();
    }
    template <class T> COALEX_INLINE T *data() const {
        return coalex_any();
    }
    COALEX_ACCESSOR(packed_accessor32, PackedTensorAccessor32)
    COALEX_ACCESSOR(packed_accessor64, PackedTensorAccessor64)
    COALEX_INLINE Tensor contiguous() const {
        return {};
    }
    COALEX_INLINE int options() const {
        return 0;
    }
};

#define COALEX_FACTORY(name)                                                                  \
    template <class... A> COALEX_INLINE Tensor name(std::initializer_list<long long>, A...) { \
        return {};                                                                            \
    }                                                                                         \
    template <class... A> COALEX_INLINE Tensor name##_like(A...) {                            \
        return {};                                                                            \
    }
COALEX_FACTORY(empty)
COALEX_FACTORY(zeros)
} // namespace at
