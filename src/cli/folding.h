// Ways to say less about many hosts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slipway::cli {

// What concerns no more hosts than this is shown in full.
inline constexpr size_t kFewHosts = 12;

// "a, b, c and 497 more", if there are more than `most`.
std::string NameSome(const std::vector<std::string>& names, size_t most);
// Does that to each list of more than a few hosts in the text.
std::string FoldLists(std::string_view text);
// Leaves out the middle of a longer text, since the way round a problem is at its end.
std::string Shorten(std::string_view text, size_t bytes);

// For comparing texts: without those words, wherever they stand by themselves.
std::string WithoutWords(std::string text, const std::vector<std::string>& words);
// For comparing texts: without any word that has a digit, such as an address, a size or a time.
std::string WithoutNumbers(std::string_view text);

}  // namespace slipway::cli
