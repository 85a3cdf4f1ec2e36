// The probe is the file with each kernel's body replaced, and the host code that leads to its
// launches compiled as device code. It is never run: the compiler folds the values, and each
// coalex_tell leaves them in the PTX. src/cuda/source/probe.h numbers what is told.
#define COALEX_INLINE __attribute__((always_inline)) inline
#define COALEX_ROOT __attribute__((global))
#undef __global__
#undef __host__
#undef __launch_bounds__
#undef __cluster_dims__
#undef __grid_constant__
#define __global__
#define __host__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __grid_constant__

template <int what> COALEX_INLINE void coalex_tell(long long subject = 0, long long value = 0) {
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"n"(16 * what), "l"(subject),
                 "l"(value));
}

// Values that the compiler cannot know. Each lies at a new place, or it would fold x / y to 1.
template <class T> COALEX_INLINE T *coalex_unknown() {
    char own;
    void *place;
    asm("mov.u64 %0, %1;" : "=l"(place) : "l"(&own));
    return (T *)__builtin_assume_aligned(place, 16);
}
template <class T> COALEX_INLINE void coalex_forget(T &value) {
    constexpr size_t most_bytes = 1024;
    if constexpr (sizeof(T) <= most_bytes)
        memcpy((void *)&value, (const void *)coalex_unknown<T>(), sizeof(T));
    else if constexpr (__is_class(T) || !__is_trivially_constructible(T))
        asm volatile("" ::"l"(&value) : "memory");
}
template <class T> COALEX_INLINE void coalex_unset(T &value) {
    if constexpr (__is_trivially_constructible(T))
        coalex_forget(value);
}
struct coalex_any {
    template <class T> COALEX_INLINE operator T() const {
        return *coalex_unknown<T>();
    }
};

// The same, but a pointer has had something added to it.
struct coalex_moved {
    template <class T> COALEX_INLINE operator T() const {
        return *coalex_unknown<T>();
    }
    template <class T> COALEX_INLINE operator T *() const {
        return (T *)(*coalex_unknown<char *>() + *coalex_unknown<long long>());
    }
};

// A vector of the host's or of Thrust's. Its size is known if nothing in the file can change it.
template <class T> struct coalex_container {
    size_t count = coalex_any();
    COALEX_INLINE coalex_container() {}
    template <class... A> COALEX_INLINE explicit coalex_container(size_t first, A...) {
        if (!COALEX_RESIZES)
            count = first;
    }
    COALEX_INLINE coalex_container(std::initializer_list<T> items)
        : coalex_container(items.size()) {}
    COALEX_INLINE size_t size() const {
        return count;
    }
    COALEX_INLINE T *data() const {
        return coalex_any();
    }
    COALEX_INLINE T &operator[](size_t index) const {
        return data()[index];
    }
};

// Rows are padded as on every GPU that CUDA supports.
template <class Rows, class Size> COALEX_INLINE void coalex_pitch(Rows *rows, Size size) {
    if constexpr (__is_class(Rows)) {
        coalex_pitch(&rows->pitch, size.width);
        rows->xsize = size.width;
        rows->ysize = size.height;
    } else {
        *rows = (size + 511) / 512 * 512;
    }
}

template <class T> struct coalex_plain { using type = T; };
template <class T> struct coalex_plain<T &> : coalex_plain<T> {};
template <class T> struct coalex_plain<const T> : coalex_plain<T> {};
template <class T> struct coalex_plain<volatile T> : coalex_plain<T> {};
template <class T> struct coalex_plain<const volatile T> : coalex_plain<T> {};
template <class R, class... A> COALEX_INLINE void coalex_call(R (*function)(A...)) {
    function(*coalex_unknown<typename coalex_plain<A>::type>()...);
}

template <int what> COALEX_INLINE void coalex_shape(dim3 shape) {
    coalex_tell<what>(0, shape.x);
    coalex_tell<what>(1, shape.y);
    coalex_tell<what>(2, shape.z);
}

// A type is told as its kind, and above the lowest byte its size.
struct __half;
struct __nv_bfloat16;
template <class T> constexpr auto coalex_type(T *, int) -> decltype(sizeof(T), T(T() % T()), 0) {
    return (T(-1) < T(0) ? 's' : T(2) == T(1) ? 't' : 'u') + 256 * sizeof(T);
}
template <class T> constexpr auto coalex_type(T *, long) -> decltype(sizeof(T), 0) {
    return (__is_enum(T) ? 's' : '?') + 256 * (sizeof(T) < 256 ? sizeof(T) : 0);
}
constexpr int coalex_type(const volatile void *, ...) {
    return '?';
}
template <class T> constexpr int coalex_type(T **, int) {
    return 'p' + 256 * 8;
}
constexpr int coalex_type(float *, int) {
    return 'f' + 256 * 4;
}
constexpr int coalex_type(double *, int) {
    return 'f' + 256 * 8;
}
constexpr int coalex_type(__half *, int) {
    return 'f' + 256 * 2;
}
constexpr int coalex_type(__nv_bfloat16 *, int) {
    return 'b' + 256 * 2;
}

template <class T> struct coalex_element : coalex_plain<T> {};
template <class T, size_t count> struct coalex_element<T[count]> : coalex_element<T> {};
template <class T>
constexpr int coalex_type_of = coalex_type((typename coalex_element<T>::type *)0, 0);

// Tells each scalar of a value, at its offset. coalex_members, which knows the names that members
// may have, is written for each file.
template <class T> COALEX_INLINE void coalex_members(const T &value, long long offset);
template <class T> COALEX_INLINE void coalex_field(const T &value, long long offset) {
    if constexpr ((coalex_type_of<T> & 255) == '?') {
        coalex_members(value, offset);
    } else {
        long long bits = 0;
        memcpy(&bits, (const void *)&value, sizeof(T) < 8 ? sizeof(T) : 8);
        coalex_tell<TELL_SCALAR>(offset << 16 | coalex_type_of<T>, bits);
    }
}
template <class T> COALEX_INLINE void coalex_field(T *const &pointer, long long offset) {
    coalex_tell<TELL_POINTER>(offset << 16 | coalex_type_of<T>, (long long)pointer);
}
template <class T>
COALEX_INLINE void coalex_field(T *const __restrict__ &pointer, long long offset) {
    coalex_field((T *)pointer, offset);
}
template <class T, size_t count>
COALEX_INLINE void coalex_field(const T (&values)[count], long long offset) {
#pragma unroll
    for (int i = 0; i < count && i < 16; i++) {
        coalex_tell<TELL_ELEMENT>(i);
        coalex_field(values[i], offset + i * sizeof(T));
        coalex_tell<TELL_LEAVE>();
    }
}

#define COALEX_MEMBER(number, name)                                                            \
    template <class T>                                                                         \
    COALEX_INLINE auto coalex_member_##number(const T &value, long long offset, int)           \
        ->decltype(&value.name, void()) {                                                      \
        coalex_tell<TELL_MEMBER>(number);                                                      \
        coalex_field(value.name, offset + ((const char *)&value.name - (const char *)&value)); \
        coalex_tell<TELL_LEAVE>();                                                             \
    }                                                                                          \
    template <class T> COALEX_INLINE void coalex_member_##number(const T &, long long, long) {}
