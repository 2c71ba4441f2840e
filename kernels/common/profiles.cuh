// Tables that are read as NAME[x + k], NAME[y + k] or NAME[z + k], in the fused sweeps. The library
// lists:
// - OVL_PROFILES, as (number, table, type, k): those along x, which give a thread the same values
//   in every row, so that it keeps them in registers;
// - OVL_SAFE_SHIFTS, as (table, axis, k): the reads that are in range for every cell that counts.

struct ovl_profiles {
#define HOLD(p, table, T, shift) T of_##p[CELLS];
    OVL_PROFILES(HOLD)
#undef HOLD

    // Any element will do for an index that is out of range.
    template <class T>
    static __device__ __forceinline__ T load(const ovl_array &table, long long index) {
        return load_fixed((const T *)table.values +
                          min((unsigned)index, (unsigned)table.count - 1));
    }

    // For the cells from column x on.
    __device__ __forceinline__ ovl_profiles(const ovl_uniforms &uniforms, int x,
                                            const ovl_patch &valid) {
#define FETCH(p, table, T, shift)                                                                  \
    OVL_UNROLLED                                                                                   \
    for (int i = 0; i < CELLS; i++)                                                                \
        of_##p[i] = load<T>(uniforms.ovl_table_##table,                                            \
                            position_within(uniforms, valid, 0, x + i) + (shift));
        OVL_PROFILES(FETCH)
#undef FETCH
    }

    // Of table n, for one of the thread's cells, whose position is `shift` less than the index.
    // Returns false for a read that is in neither list.
    template <class Value>
    __device__ __forceinline__ bool read(int n, const ovl_array &table, long long index, int axis,
                                         long long shift, int cell, int &past_tables,
                                         Value &value) const {
        bool safe = false;
#define MATCH(table, along, k) safe |= n == (table) && axis == (along) && shift == (k);
        OVL_SAFE_SHIFTS(MATCH)
#undef MATCH
#define FIND(p, number, T, k)                                                                      \
    if (n == (number) && axis == 0 && shift == (k)) {                                              \
        past_tables |= (!safe & ((index < 0) | (index >= table.count))) << n;                      \
        value = (Value)of_##p[cell];                                                               \
        return true;                                                                               \
    }
        OVL_PROFILES(FIND)
#undef FIND
        if (safe)
            value = load<Value>(table, index);
        return safe;
    }
};
