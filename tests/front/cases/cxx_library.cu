#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

using std::is_same_v;
enum class Small : unsigned char { one };
struct Base {};
struct Child : Base { __device__ explicit Child(int) {} __device__ ~Child() {} };
static_assert(std::is_integral_v<const bool> && !std::is_integral_v<Small> && std::is_enum_v<Small> && std::is_floating_point_v<double>);
static_assert(std::is_signed_v<float> && !std::is_signed_v<unsigned> && std::is_unsigned_v<std::uint8_t> && std::is_arithmetic_v<char>);
static_assert(std::is_pointer_v<int *const> && std::is_array_v<int[2]> && std::is_reference_v<int &&> && !std::is_const_v<const int *>);
static_assert(std::is_class_v<Base> && std::is_empty_v<Base> && std::is_base_of_v<Base, Child> && !std::is_base_of_v<Child, Base>);
static_assert(std::is_convertible_v<int, float> && !std::is_convertible_v<int, Child> && !std::is_convertible_v<void *, int *>);
static_assert(std::is_constructible_v<Child, int> && !std::is_default_constructible_v<Child> && std::is_copy_constructible_v<Base>);
static_assert(std::is_trivially_copyable_v<Base> && !std::is_trivially_destructible_v<Child> && std::is_assignable_v<int &, float>);
static_assert(!std::is_assignable_v<const int &, int> && std::is_invocable_v<std::plus<int>, int, int> && !std::is_invocable_v<int>);
static_assert(is_same_v<std::decay_t<const int (&)[3]>, const int *> && is_same_v<std::remove_cv_t<const volatile int>, int>);
static_assert(is_same_v<std::make_unsigned_t<long long>, unsigned long long> && is_same_v<std::make_signed_t<const unsigned>, const int>);
static_assert(is_same_v<std::underlying_type_t<Small>, unsigned char> && is_same_v<std::common_type_t<char, short, float>, float>);
static_assert(is_same_v<std::remove_pointer_t<const int *>, const int> && is_same_v<std::conditional_t<false, int, char>, char>);
static_assert(std::rank_v<int[2][3]> == 2 && std::extent_v<int[2][3], 1> == 3 && std::conjunction_v<> && !std::disjunction_v<std::false_type>);
static_assert(is_same_v<std::invoke_result_t<std::less<>, int, float>, bool> && std::integral_constant<int, 3>{} == 3);
static_assert(std::numeric_limits<int>::min() == -2147483647 - 1 && std::numeric_limits<std::uint64_t>::max() == ~0ULL);
static_assert(std::numeric_limits<signed char>::lowest() == -128 && std::numeric_limits<short>::digits10 == 4);
static_assert(std::numeric_limits<float>::max() == 3.40282347e+38f && std::numeric_limits<double>::epsilon() == 0x1p-52);
static_assert(std::numeric_limits<float>::denorm_min() == 0x1p-149f && std::numeric_limits<double>::max_digits10 == 17);

constexpr std::array<int, 5> squares() {
    std::array<int, 5> all = {};
    for (size_t i = 0; i < all.size(); i++) all[i] = i * i;
    return all;
}
struct Ratio {
    int top, bottom;
    constexpr Ratio(int t, int b) : top(t), bottom(b) { while (top % 2 == 0 && bottom % 2 == 0) top /= 2, bottom /= 2; }
    constexpr Ratio operator*(const Ratio &o) const { return {top * o.top, bottom * o.bottom}; }
};
constexpr Ratio ratio = Ratio(2, 3) * Ratio(1, 4);
static_assert(squares()[3] == 9 && ratio.bottom == 6 && std::max(2, 7) == 7 && std::min({4, 2, 3}) == 2);

__global__ void k() {
    int a = 1, b = 2;
    std::swap(a, b);
    assert(&std::max(a, b) == &a && std::min<float>(a, 0.5) == 0.5f && std::clamp(9, a, 5) == 5 && std::exchange(a, 4) == 2);
    float nan = std::numeric_limits<float>::quiet_NaN();
    assert(std::isnan(std::min(nan, 1.f)) && std::max(1.f, nan) == 1 && std::isinf(std::numeric_limits<float>::infinity()));
    constexpr auto table = squares();
    std::array<int, 5> same = table;
    char room[same.size()];
    std::get<0>(same) = 1;
    assert(table[a] == 16 && same != table && same.back() == 16 && sizeof room == 5 && std::size(room) == 5);
    auto pair = std::make_pair(1, 2.f);
    assert(pair < std::make_pair(1, 3.f) && std::get<1>(pair) == 2 && std::sqrt(4.f) == 2 && std::abs(-2) == 2);
}
