// PyTorch's tensor as the probe needs it: the host code of an extension compiles at the first
// attempt, and its sizes stay unknown.
namespace at {
struct Half {};
struct BFloat16 {};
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
namespace torch = at;
namespace c10 = at;
