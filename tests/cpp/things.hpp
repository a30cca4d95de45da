// Classes that count their objects, and notice one that was copied as bytes.
#pragma once
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace things {

inline int &alive() {
    static int count;
    return count;
}

class Counted {
    const Counted *home;

  public:
    int value;
    Counted(int value = 0) : home(this), value(value) {
        if (value < 0)
            throw std::invalid_argument("negative");
        alive()++;
    }
    Counted(const Counted &other) : Counted(other.get()) {}
    Counted &operator=(const Counted &other) {
        value = other.get();
        return *this;
    }
    ~Counted() {
        get();
        home = nullptr;
        alive()--;
    }
    int get() const {
        if (home != this)
            std::abort();
        return value;
    }
    Counted operator+(const Counted &other) const {
        return get() + other.get();
    }
    Counted &operator+=(int more) {
        value += more;
        return *this;
    }
    bool operator<(const Counted &other) const {
        return get() < other.get();
    }
    int operator<<(int &bits) const {
        return get() << bits;
    }
    int operator()(int factor) const {
        return get() * factor;
    }
    explicit operator bool() const {
        return get() != 0;
    }
    static Counted seven() {
        return 7;
    }
};

// It can be made only so many times.
inline int &allowance() {
    static int count;
    return count;
}
struct Rationed : Counted {
    Rationed() {
        if (allowance()-- <= 0)
            throw std::out_of_range("none left");
    }
};

struct Needy : Counted {
    explicit Needy(int value) : Counted(value) {}
};

// Threads may make these.
inline std::atomic<int> &shared_objects() {
    static std::atomic<int> count;
    return count;
}
inline int shared_count() {
    return shared_objects();
}
struct Shared {
    const Shared *home;
    int value;
    Shared(int value = 0) : home(this), value(value) {
        shared_objects()++;
    }
    Shared(const Shared &other) : Shared(other.get()) {}
    Shared &operator=(const Shared &other) {
        value = other.get();
        return *this;
    }
    ~Shared() {
        get();
        home = nullptr;
        shared_objects()--;
    }
    int get() const {
        if (home != this)
            std::abort();
        return value;
    }
};

struct Named {
    char letter = 'n';
    virtual ~Named() {}
};
struct Shape {
    enum Corners { NONE, FOUR = 4 };
    virtual ~Shape() {}
    virtual double area() const = 0;
};
inline double area_of(const Shape &shape) {
    return shape.area();
}
struct Square : Named, Shape {
    double side;
    Square(double side) : side(side) {}
    double area() const override {
        return side * side;
    }
};

enum class Colour : unsigned char { red = 1, blue = 200 };
inline int code(Colour colour) {
    return (int)colour;
}

// What a declaration may get wrong, and Cython never notices.
enum class Small : signed char { low = -3, high = 5 };
struct Hiding : private std::vector<int> {
    using std::vector<int>::begin;
    using std::vector<int>::push_back;
    Small size = Small::low;
    int taken() && {
        return 6;
    }
};
inline Small flipped(Small small) {
    return small == Small::low ? Small::high : Small::low;
}

inline int kind(int) {
    return 1;
}
inline int kind(double) {
    return 2;
}
inline int kind(const char *) {
    return 3;
}
inline int kind(const Counted &) {
    return 4;
}
inline void double_it(int &number) {
    number *= 2;
}

template <class T> T larger(T first, T second) {
    return first < second ? second : first;
}
template <class T> struct Box {
    T held;
    T &get() {
        return held;
    }
};

struct Mixed {
    int (*pointer)(int);
    int method(int number) {
        return pointer(number) + 1;
    }
};

inline int fail(int how) {
    if (how == 1)
        throw std::out_of_range("far");
    if (how == 2)
        throw 2;
    return -1;
}

} // namespace things

// CPython's internal headers have this name too.
struct Div {};
