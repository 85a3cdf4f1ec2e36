// The survey computes every address and touches none. An undefined result marks its value, and
// is a fault once an active lane needs it.
struct Checked {
    long long value;
    bool bad;
};

#define CHECKED __device__ inline Checked
#define ALWAYS_DEFINED(op)                           \
    CHECKED operator op(Checked a, Checked b) {      \
        return {a.value op b.value, a.bad || b.bad}; \
    }

ALWAYS_DEFINED(<)
ALWAYS_DEFINED(<=)
ALWAYS_DEFINED(>)
ALWAYS_DEFINED(>=)
ALWAYS_DEFINED(==)
ALWAYS_DEFINED(!=)
ALWAYS_DEFINED(&)
ALWAYS_DEFINED(^)
ALWAYS_DEFINED(|)

CHECKED known(long long value) {
    return {value, false};
}

CHECKED operator+(Checked a, Checked b) {
    long long sum = (unsigned long long)a.value + b.value;
    return {sum, a.bad || b.bad || ((a.value ^ sum) & (b.value ^ sum)) < 0};
}

CHECKED operator-(Checked a, Checked b) {
    long long rest = (unsigned long long)a.value - b.value;
    return {rest, a.bad || b.bad || ((a.value ^ b.value) & (a.value ^ rest)) < 0};
}

CHECKED operator*(Checked a, Checked b) {
    long long low = (unsigned long long)a.value * b.value;
    return {low, a.bad || b.bad || __mul64hi(a.value, b.value) != low >> 63};
}

__device__ inline bool divisible(Checked a, Checked b) {
    return !a.bad && !b.bad && b.value != 0 && (b.value != -1 || a.value >= -0x7FFFFFFFFFFFFFFF);
}

CHECKED operator/(Checked a, Checked b) {
    return divisible(a, b) ? known(a.value / b.value) : Checked{0, true};
}

CHECKED operator%(Checked a, Checked b) {
    return divisible(a, b) ? known(a.value % b.value) : Checked{0, true};
}

CHECKED operator>>(Checked a, Checked b) {
    return {a.value >> (b.value & 63), a.bad || b.bad || b.value < 0 || b.value > 63};
}

CHECKED operator<<(Checked a, Checked b) {
    long long shifted = (unsigned long long)a.value << (b.value & 63);
    Checked back = known(shifted) >> b;
    return {shifted, a.bad || back.bad || back.value != a.value};
}

CHECKED operator-(Checked a) {
    return known(0) - a;
}

CHECKED operator!(Checked a) {
    return {!a.value, a.bad};
}

CHECKED operator~(Checked a) {
    return {~a.value, a.bad};
}

CHECKED choose(Checked condition, Checked yes, Checked no) {
    Checked chosen = condition.value ? yes : no;
    return {chosen.value, condition.bad || chosen.bad};
}

CHECKED operator&&(Checked a, Checked b) {
    return choose(a, !!b, known(0));
}

CHECKED operator||(Checked a, Checked b) {
    return choose(a, known(1), !!b);
}

CHECKED min_of(Checked a, Checked b) {
    return choose(a < b, a, b);
}

CHECKED max_of(Checked a, Checked b) {
    return choose(a > b, a, b);
}

CHECKED hash63(Checked a) {
    return {hash63(a.value), a.bad};
}

template <class T> CHECKED entry(const T *table, long long size, Checked i) {
    bool inside = i.value >= 0 && i.value < size;
    return {inside ? table[i.value] : 0, i.bad || !inside};
}

struct Loop {
    Checked start, end, step;

    __device__ static bool usable(Checked bound) {
        return !bound.bad && bound.value >= -(1LL << 53) && bound.value <= 1LL << 53;
    }
    __device__ bool valid() const {
        return usable(start) && usable(end) && usable(step) && step.value != 0;
    }
    __device__ Checked at(long long turn) const {
        return known(start.value + turn * step.value);
    }
    __device__ bool has(long long turn) const {
        return step.value > 0 ? at(turn).value < end.value : at(turn).value > end.value;
    }
};

// What one thread of the survey has seen.
template <int ACCESSES> struct Surveyor {
    SurveyResult *result;
    long long block, turns[8];
    unsigned long long ends[ACCESSES], runs[ACCESSES];

    __device__ bool visit(int access, Checked active, Checked index, int scale, int width,
                          int size) {
        if (active.bad || !active.value)
            return !active.bad;
        if (index.bad || index.value < 0 || index.value > (1LL << 60) / scale ||
            index.value * scale % width != 0)
            return false;
        unsigned long long end = index.value * scale + size;
        ends[access] = end > ends[access] ? end : ends[access];
        runs[access]++;
        return true;
    }

    __device__ void fault(int access) const {
        if (atomicExch(&result->faulted, 1ULL))
            return;
        result->block = block;
        result->thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        result->access = access;
#pragma unroll
        for (int level = 0; level < 8; level++)
            result->turns[level] = turns[level];
    }

    __device__ void finish() const {
#pragma unroll
        for (int access = 0; access < ACCESSES; access++) {
            atomicMax(&result->ends[access], ends[access]);
            atomicAdd(&result->runs[access], runs[access]);
        }
    }
};
