// Makes the compiler write the kinds of names that GPU libraries are full of.
#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <tuple>
#include <vector>

enum class Layout { rows, columns };

struct Base {
    virtual ~Base() {}
    virtual void run() const& {}
};
struct Other {
    virtual int count() { return 0; }
};
struct Derived : virtual Base, Other {
    void run() const& override {}
    int count() override { return 1; }
    template <class T> operator T*() { return nullptr; }
    template <class T> bool operator<(T) { return true; }
};

namespace {
struct Hidden {};
}

template <auto Value> void constant() {}
template <class... T> void pack(T&&...) {}
template <class F> void launch(F f) { f(1); }
template <class T> auto sum(T a, T b) -> decltype(a + b * -a) { return a; }
template <class T> auto first(T& t) -> decltype(t.begin()[0]) { return t[0]; }
template <class T> std::enable_if_t<!std::is_same<T, int>::value && (sizeof(T) > 2)> only(T) {}
template <int N> void sized(std::array<char*, N + 1>, float (&)[N]) {}
template <class T> void (*callback(T))(T) { return nullptr; }
template <template <class> class C> void holder(C<int>) {}

void declarators(void (*)(int) noexcept, int (*)[2][3], int Base::*, void (Base::*)() const&, const volatile char*, ...) {}

void instantiate() {
    constant<-1>();
    constant<2ul>();
    constant<'c'>();
    constant<true>();
    constant<Layout::columns>();
    constant<&instantiate>();
    constant<&Other::count>();
    int i = 0;
    pack();
    pack(i, 1.0, "text", Hidden{}, std::tuple<std::vector<int>>{});
    [] { launch([](auto) {}); }();
    sum(1, 2);
    std::vector<std::string> words(3);
    first(words);
    only(1.0);
    float four[4];
    sized<4>({}, four);
    callback(1);
    holder(std::allocator<int>{});
    static Derived derived;
    int* pointer = derived;
    (void)(derived < pointer);
    std::sort(words.begin(), words.end(), std::greater<>());
    std::map<std::string, std::function<int(int)>> table;
    table["twice"] = [](int x) { return 2 * x; };
    std::ostringstream() << std::make_shared<Derived>()->count();
}
