// Constructors, destructors, copies and bases.
#include "see.h"

struct Loud {
    int id;
    __device__ Loud(int id = 0) : id(id) {
        SEE(id);
    }
    __device__ Loud(const Loud &other) : id(other.id + 100) {
        SEE(id);
    }
    __device__ Loud(Loud &&other) : id(other.id + 200) {
        other.id = 0, SEE(id);
    }
    __device__ Loud &operator=(const Loud &other) {
        SEE(id = other.id + 300);
        return *this;
    }
    __device__ Loud &operator=(Loud &&other) {
        SEE(id = other.id + 400);
        return *this;
    }
    __device__ ~Loud() {
        SEE(-id);
    }
};
__device__ Loud made(int id) {
    return Loud(id);
}
__device__ Loud passed_on(Loud x) {
    return x;
}
__device__ int looked_at(const Loud &x) {
    return x.id;
}

CASE(lifetimes) {
    Loud a(1), b = a, c = made(2), d = static_cast<Loud &&>(c);
    b = a, b = made(3);
    SEE(looked_at(4)), SEE(passed_on(a).id);
    {
        const Loud &kept = made(5);
        const int &part = Loud(6).id;
        SEE(kept.id + part);
    }
    SEE(hidden(true) ? looked_at(7) : looked_at(8)), SEE(hidden(false) && looked_at(9));
    Loud row[3] = {10, 11};
    Loud chosen = hidden(true) ? made(12) : made(13);
    if (looked_at(14))
        SEE(15);
}

__device__ int leaves(int how) {
    Loud outer(1);
    for (int i = 0; i < 2; i++) {
        Loud inner(2);
        if (how == 0)
            continue;
        if (how == 1)
            break;
        if (how == 2)
            return inner.id + outer.id;
        if (how == 3)
            goto out;
        Loud late(3);
    }
    switch (how) {
    case 4: {
        Loud in_case(4);
        break;
    }
    }
out:
    return 0;
}

CASE(ways_out) {
    for (int how = 0; how < 5; how++)
        SEE(leaves(how));
    int n = 0;
back:
    Loud again(n + 20);
    if (++n < 2)
        goto back;
}

struct Owner : Loud {
    Loud first{2}, pair[2], last;
    __device__ Owner() : Loud(1), last(first.id + 1) {
        SEE(9);
    }
    __device__ Owner(int) : Owner() {
        SEE(10);
    }
};
struct Guarded {
    Loud a = 5;
    int n;
    __device__ ~Guarded() {
        SEE(n);
    }
};

CASE(members_and_bases) {
    Owner a(0), b = a;
    b = a;
    Owner c = static_cast<Owner &&>(b);
    Guarded g = {6, 7}, h{};
}

struct Empty {};
struct Left {
    int l = 1;
    __device__ int who() const {
        return l;
    }
    __device__ int shared() const {
        return 10;
    }
};
struct Right {
    double r = 2;
    char c = 3;
    __device__ int which() const {
        return c;
    }
};
struct Both : Empty, Left, Right {
    char tail = 4;
    __device__ int shared() const {
        return Left::shared() + tail;
    }
};
struct Inherits : Loud {
    using Loud::Loud;
    int extra = 8;
};
template <class Derived> struct Counter {
    __device__ int twice() {
        return 2 * static_cast<Derived *>(this)->get();
    }
};
struct Pointing : Left, Counter<Pointing> {
    int *p;
    __device__ int get() {
        return *p;
    }
};

CASE(bases) {
    Both both;
    Right *right = &both, *none = hidden((Both *)nullptr);
    SEE(sizeof both), SEE((char *)right - (char *)&both), SEE(static_cast<Both *>(right)->who()),
        SEE(none == nullptr), SEE(both.which()), SEE(both.shared());
    *right = Right{5, 6};
    static_cast<Empty &>(both) = Empty();
    Right slice = both;
    SEE(both.tail), SEE(both.l), SEE(slice.r), SEE(sizeof(Empty)), SEE(Inherits(3).extra);
    int x = 21;
    Pointing p;
    p.p = &x;
    SEE(p.twice());
}

struct Defaults {
    int a = 1, b = a + 1;
    float c[2] = {3};
};
struct Nest {
    int x;
    Defaults d;
    char name[4];
};
struct Implicit {
    int x;
    Defaults d;
};
class Account {
    int balance;
    mutable int reads = 0;
    friend __device__ int audit(const Account &a) {
        return a.reads;
    }

public:
    __device__ explicit Account(int balance) : balance(balance) {}
    __device__ int get() const {
        return reads++, balance;
    }
    __device__ Account &add(int n) {
        this->balance += n;
        return *this;
    }
};
struct Referring {
    int &r;
    const int c;
    __device__ Referring(int &r) : r(r), c(r) {}
};

CASE(initialisers) {
    Defaults d{5}, e;
    Nest n = {1, 2, 3, 4, 5, "ab"}, zero = {}, named = {.x = 7, .name = "c"};
    int grid[2][3] = {{1}, 2, 3}, open[] = {1, 2, 3, 4};
    SEE(d.b), SEE(e.c[0]), SEE(e.c[1]), SEE(n.d.c[1]), SEE(n.name[1]), SEE(zero.d.b),
        SEE(named.name[0]), SEE(named.d.a), SEE(Implicit().x);
    SEE(grid[0][1]), SEE(grid[1][1]), SEE(sizeof open), SEE(int()), SEE(float{}), SEE(int(2.5));
    Account account(5);
    SEE(account.add(1).add(2).get()), SEE(audit(account));
    Referring r(open[0]), copy = r;
    copy.r = 9;
    SEE(open[0]), SEE(r.c);
    alignas(Loud) char room[sizeof(Loud)];
    Loud *placed = new (room) Loud(4);
    placed->~Loud();
}

struct Range {
    struct Cursor {
        int i;
        __device__ int operator*() const {
            return i * i;
        }
        __device__ void operator++() {
            i++;
        }
        __device__ bool operator!=(Cursor end) const {
            return i < end.i;
        }
    };
    int n;
    __device__ Cursor begin() const {
        return {1};
    }
    __device__ Cursor end() const {
        return {n};
    }
};
struct Two {
    int a;
    float b;
};

CASE(ranges_and_bindings) {
    for (auto x : Range{4})
        SEE(x);
    Two twos[2] = {{1, 2}, {3, 4}};
    for (auto &[a, b] : twos)
        b += a;
    auto [a, b] = twos[1];
    int row[2] = {5, 6};
    auto [x, y] = row;
    a++, x++;
    SEE(a), SEE(b), SEE(twos[1].a), SEE(row[0]), SEE(x + y);
}

struct Span {
    int first, last;
};
struct Measure {
    int size;
    __device__ Measure(int a, int b) : size(a * b) {}
};
struct Length {
    int size;
    __device__ explicit Length(Span span) : size(span.last - span.first) {}
    __device__ explicit Length(long a, long b, long c) : size(a + b + c) {}
};

CASE(braces_inside_parentheses_are_one_argument) {
    SEE(Length({2, 7}).size), SEE(Length{2, 7, 1}.size), SEE(Measure({3, 4}).size);
    SEE(Span({5, 6}).last);
}

// Its templates fit an rvalue better than its copies do.
struct Greedy {
    int how = 0;
    Greedy() = default;
    Greedy(const Greedy &) = default;
    Greedy &operator=(const Greedy &) = default;
    template <class T> __device__ Greedy(T &&) : how(1) {}
    template <class T> __device__ void operator=(T &&) {
        how = 2;
    }
};

struct HoldsGreedy {
    Greedy one, many[2];
};

CASE(members_are_moved_by_templates) {
#ifndef UNDER_NVRTC
    HoldsGreedy first, copied = first, moved = static_cast<HoldsGreedy &&>(first);
    SEE(copied.one.how), SEE(copied.many[1].how), SEE(moved.one.how), SEE(moved.many[1].how);
    moved = first, copied = HoldsGreedy();
    SEE(copied.one.how), SEE(copied.many[1].how), SEE(moved.one.how), SEE(moved.many[1].how);
#endif
}

struct Flexible {
    char count;
    short items[];

    __device__ short last() const {
        return items[count - 1];
    }
};

template <class T> struct Rows {
    long width;
    char count, spare;
    T rows[0][2];
};

struct WiderItems {
    char count, spare;
    double weights[];
};

struct WiderInTheMiddle {
    char tag[3];
    double weight;
    char kind;
    short marks[];
};

struct WiderPointer {
    int *next;
    char kind;
    char text[];
};

CASE(a_flexible_array_member_only_raises_the_alignment) {
    SEE(sizeof(WiderItems)), SEE(alignof(WiderItems));
    SEE(sizeof(WiderInTheMiddle)), SEE(alignof(WiderInTheMiddle));
    SEE(sizeof(WiderPointer)), SEE(alignof(WiderPointer));
}

CASE(flexible_array_members) {
    alignas(Flexible) short room[] = {2, 5, hidden<short>(6)};
    SEE(sizeof(Flexible)), SEE(((Flexible *)room)->items[0]), SEE(((Flexible *)room)->last());
    Rows<int> table[2];
    SEE(sizeof table), SEE((char *)table->rows[1] - (char *)table);
}

struct OfPointers {
    char count;
    int *targets[];
};

struct __align__(16) Aligned {
    char count;
    short codes[];
};

struct AfterMutable {
    mutable char reads;
    mutable short last_read;
    int numbers[];

    __device__ int at(int i) const {
        reads++;
        return last_read = numbers[i];
    }
};

__device__ int flexible_targets[] = {7, 8};

CASE(flexible_array_members_of_pointers) {
    int *room[] = {nullptr, flexible_targets, flexible_targets + hidden(1)};
    OfPointers *list = (OfPointers *)room;
    SEE(sizeof *list), SEE(alignof(OfPointers)), SEE(*list->targets[0]), SEE(*list->targets[1]);
}

CASE(a_flexible_array_member_in_an_aligned_struct) {
    alignas(Aligned) short room[16] = {1, 2, hidden<short>(3)};
    Aligned *list = (Aligned *)room;
    SEE(sizeof *list), SEE(alignof(Aligned)), SEE(list->codes[0]), SEE(list->codes[1]);
}

CASE(a_flexible_array_member_after_mutable_ones) {
    int room[] = {0, 5, hidden(6)};
    const AfterMutable *list = (AfterMutable *)room;
    SEE(sizeof *list), SEE(alignof(AfterMutable));
    SEE(list->at(1)), SEE(list->reads), SEE(list->last_read), SEE(list->numbers[0]);
}

struct Arena {
    int used, room[4];
};

__device__ void *operator new(size_t bytes, Arena *arena) {
    arena->used += bytes;
    return (char *)arena->room + arena->used - bytes;
}

struct Displaced {
    int value;

    __device__ void *operator new(size_t, Arena &arena) {
        return arena.room + 3;
    }
    __device__ void *operator new(size_t, void *place) {
        return (int *)place + 1;
    }
};

CASE(a_programs_own_operator_new) {
    Arena arena = {};
    new (&arena) int(5);
    int *second = new (&arena) int(hidden(6));
    new (arena) Displaced{8};
    new (second) Displaced{7};
    SEE(arena.used), SEE(second - arena.room);
    for (int value : arena.room)
        SEE(value);
}

struct OldFashioned {
    int value;

    __device__ OldFashioned(int value) : value(value) {}
    __device__ OldFashioned(OldFashioned &other) : value(other.value++) {}
    __device__ void operator=(OldFashioned &other) {
        value = 10 * other.value;
    }
};

struct HoldsOldFashioned {
    OldFashioned part;
};

CASE(a_part_that_is_copied_only_from_variables) {
    HoldsOldFashioned first{hidden(1)}, second = first;
    SEE(first.part.value), SEE(second.part.value);
    second = first;
    SEE(second.part.value);
}

struct Variadic {
    int count;
    template <class... A> __device__ Variadic(A...) : count(7 + sizeof...(A)) {}
};
struct HoldsVariadic {
    Variadic part;
    int after = 1;
};

CASE(a_template_may_be_the_default_constructor) {
    HoldsVariadic holder;
    SEE(holder.part.count), SEE(Variadic{}.count), SEE(holder.after);
}
