/* The turns of kernels/builtin/mailbox.cuh, for spin. Ranks stand in a row, and each has a stream
 * for each plan. The last plan's halo is one-sided. A launch has two blocks that send and one that
 * receives, and a GPU has room for PLACES blocks.
 *
 * Each message holds its turn. A receiver must read that very number, and all streams must end.
 * With ABORTS any wait may be ended, and that rank's values then no longer count.
 * FAULT plants a mistake, which the search must find. */
#define SENDERS 2

#define ONE_SLOT 1
#define NO_EMPTY_FLAGS 2
#define NO_FENCE 3
#define SENDS_WHEN_BROKEN 4

#define BOX(at, from) (((plan * RANKS + (at)) * RANKS + (from)) * SENDERS)
#define SLOT(at, from, block) slots[2 * (BOX(at, from) + block) + (FAULT != ONE_SLOT) * (turn % 2)]
#define FLAG(at, from, block) flags[BOX(at, from) + block]
#define NEIGHBOURS(a, b) ((a) == (b) + 1 || (b) == (a) + 1)
#define SENDS(from, to) (NEIGHBOURS(from, to) && (plan < PLANS - 1 || (to) > (from)))
#define SIGNALS(from, to) (FAULT == NO_EMPTY_FLAGS -> SENDS(from, to) : NEIGHBOURS(from, to))
#define RAISED(from) \
    ((from) < 0 || (from) >= RANKS || !SIGNALS(from, rank) || \
     (FLAG(rank, from, 0) >= turn && FLAG(rank, from, 1) >= turn))

byte slots[2 * PLANS * RANKS * RANKS * SENDERS], flags[PLANS * RANKS * RANKS * SENDERS];
byte waiting[RANKS]; /* receivers that hold a place */
bit broken[RANKS];

#define SILENT (broken[rank] && FAULT != SENDS_WHEN_BROKEN)

inline land(block) {
    for (other : 0 .. RANKS - 1) {
        if
        :: SENDS(rank, other) && !silent[block] -> SLOT(other, rank, block) = turn
        :: else
        fi
    }
    landed[block] = 1;
    other = 0
}

inline raise(block) {
    for (other : 0 .. RANKS - 1) {
        if
        :: SIGNALS(rank, other) && !silent[block] -> FLAG(other, rank, block) = turn
        :: else
        fi
    }
    raised[block] = 1;
    other = 0
}

inline unpack() {
    for (other : 0 .. RANKS - 1) {
        assert(broken[rank] || !SENDS(other, rank) ||
               (SLOT(rank, other, 0) == turn && SLOT(rank, other, 1) == turn))
    }
    other = 0
}

#define MAY_RAISE(block) (started > block && !raised[block] && (landed[block] || FAULT == NO_FENCE))

proctype stream(byte rank, plan) {
    byte turn = 1, started, other;
    bit landed[SENDERS], raised[SENDERS], silent[SENDERS + 1], seen, read;
    do
    /* Blocks start in their order. A sender never waits, so it frees its place in the end. */
    :: d_step { turn <= TURNS && started <= SENDERS && waiting[rank] < PLACES ->
                waiting[rank] = waiting[rank] + (started == SENDERS);
                silent[started] = SILENT; started++ }
    :: d_step { started > 0 && !landed[0] -> land(0) }
    :: d_step { started > 1 && !landed[1] -> land(1) }
    :: d_step { MAY_RAISE(0) -> raise(0) }
    :: d_step { MAY_RAISE(1) -> raise(1) }
    :: d_step { started > SENDERS && !seen && RAISED(rank - 1) && RAISED(rank + 1) -> seen = 1 }
    :: d_step { ABORTS && started > SENDERS && !seen -> broken[rank] = 1; seen = 1 }
    :: d_step { seen && !read -> unpack(); read = 1; waiting[rank]-- }
    /* The stream's next launch follows all of this one. */
    :: d_step { read && landed[0] && landed[1] && raised[0] && raised[1] ->
                landed[0] = 0; landed[1] = 0; raised[0] = 0; raised[1] = 0;
                seen = 0; read = 0; started = 0; turn++ }
    :: turn > TURNS -> break
    od
}

init {
    byte i;
    atomic {
        for (i : 0 .. RANKS * PLANS - 1) {
            run stream(i % RANKS, i / RANKS)
        }
    }
}
