// Running independent blocking calls side by side.
#pragma once

#include <cstddef>
#include <functional>

namespace slipway {

// Calls `work` with each index below `count`, on at most `width` threads, and waits for all. With a width of
// 1 the calls are made in order on the caller's thread.
void ForEachParallel(size_t count, size_t width, const std::function<void(size_t)>& work);

}  // namespace slipway
