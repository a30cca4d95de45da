// Classes that count their objects, and notice one that was copied as bytes.
#pragma once
#include <cstdlib>
#include <stdexcept>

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
    int operator<<(int &bits) const { return get() << bits; }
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

struct Named {
    char letter = 'n';
    virtual ~Named() {}
};
struct Shape {
    enum Corners { NONE, FOUR = 4 };
    virtual ~Shape() {}
    virtual double area() const = 0;
};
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

inline int fail(int how) {
    if (how == 1)
        throw std::out_of_range("far");
    if (how == 2)
        throw 2;
    return -1;
}

} // namespace things
