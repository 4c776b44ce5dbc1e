// Calls inlined several deep, a lambda, a template, a static function and a cold path, with no headers.
extern "C" int rand();
extern "C" void abort();

namespace shapes {
struct Square {
    int side;
    __attribute__((always_inline)) int area() const {
        return side * rand();  // in area
    }
};

template <class Shape>
__attribute__((always_inline)) inline int twice(const Shape& shape) {
    return shape.area() + 1;  // in twice
}
}  // namespace shapes

__attribute__((noinline)) static int checked(int value) {
    if (value == 42) {
        abort();
    }
    return value ^ rand();
}

__attribute__((noinline)) int measure(int side) {
    return shapes::twice(shapes::Square{side}) * 3;  // in measure
}

int main(int count, char**) {
    auto step = [count](int i) __attribute__((noinline)) { return checked(i + count); };
    int total = 0;
    for (int i = 0; i < count * 100; i++) {
        total += step(i) + shapes::twice(shapes::Square{i});
    }
    return total + measure(count);
}
