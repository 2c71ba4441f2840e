// The buffers through which rows pass in shared memory. The library lays them out: OVL_ROW_CHUNKS
// in a row of a buffer, OVL_BUFFER_BYTES in a buffer, and OVL_IN_BUFFER, where each plane starts.

constexpr int RING = OVL_RING;
constexpr int CHUNKS = CELLS / CHUNK; // of a lane

using Row = Values<CELLS>;

// The place of a lane's chunk in a row of a buffer. Lanes read their own chunks, while global
// memory wants adjacent chunks from adjacent threads. With these places neither has bank conflicts.
OVL_INLINE int place_of(int lane, int chunk) {
    return CHUNKS % 2 ? lane * CHUNKS + chunk : chunk * (OVL_ROW_CHUNKS / CHUNKS) + lane;
}

constexpr int FIELD_IN_BUFFER[] = OVL_IN_BUFFER;

// A chunk of more than 16 bytes lies in two pieces, each in a row of its own, or the lanes' pieces
// would conflict.
template <class T> constexpr int PIECES = sizeof(Chunk<T>) > 16 ? 2 : 1;

template <class T> struct alignas(sizeof(Chunk<T>) / PIECES<T>) Piece { T v[CHUNK / PIECES<T>]; };

// Where a thread finds its first piece of a plane that starts there, in a row of a buffer.
template <class T>
OVL_INLINE Piece<T> *piece_at(char *memory, int buffer, int row, int place, int start = 0) {
    return (Piece<T> *)shared_address(memory, place * sizeof(Piece<T>),
                                      buffer * OVL_BUFFER_BYTES + start) +
           row * PIECES<T> * OVL_ROW_CHUNKS;
}

template <class F> OVL_INLINE auto *in_buffer(char *memory, F, int buffer, int row, int place) {
    using T = typename F::Type;
    constexpr int before = FIELD_IN_BUFFER[F::index] / sizeof(Piece<T>);
    return piece_at<T>(memory, buffer, row, place) + before;
}

template <class T> OVL_INLINE Chunk<T> gather(const Piece<T> *first) {
    if constexpr (PIECES<T> == 1) {
        return *(const Chunk<T> *)first;
    } else {
        const Piece<T> low = first[0], high = first[OVL_ROW_CHUNKS];
        return {{low.v[0], low.v[1], high.v[0], high.v[1]}};
    }
}

template <class T> OVL_INLINE void scatter(Piece<T> *first, const Chunk<T> &chunk) {
    if constexpr (PIECES<T> == 1) {
        *(Chunk<T> *)first = chunk;
    } else {
        first[0] = {{chunk.v[0], chunk.v[1]}};
        first[OVL_ROW_CHUNKS] = {{chunk.v[2], chunk.v[3]}};
    }
}
