#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace slipway {

void ForEachParallel(size_t count, size_t width, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> threads;
  for (size_t i = 1; i < std::min(count, width); ++i) threads.emplace_back(take_turns);
  take_turns();
}

}  // namespace slipway
