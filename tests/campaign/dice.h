// Random choices that are the same for a seed with every compiler and library.
#pragma once

#include <initializer_list>
#include <iterator>
#include <random>

namespace slipway::campaign {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  // `choices` is not empty.
  template <class Range>
  auto Of(const Range& choices) {
    return *std::next(std::begin(choices), static_cast<std::ptrdiff_t>(Below(std::size(choices))));
  }
  template <class T>
  T Of(std::initializer_list<T> choices) {
    return Of<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937 random_;
};

}  // namespace slipway::campaign
