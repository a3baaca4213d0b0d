#include "fuzz/tree_mutation.h"

#include <limits>
#include <random>

namespace slipway::fuzz {
namespace {

using doc::Value;
using Random = std::mt19937;

const Value::List& EdgeValues() {
  using Limits = std::numeric_limits<std::int64_t>;
  static const Value::List values{Value(),
                                  true,
                                  false,
                                  0,
                                  -1,
                                  1,
                                  2,
                                  32,
                                  128,
                                  65535,
                                  65536,
                                  2147483647,
                                  4294967296,
                                  Limits::max(),
                                  Limits::min(),
                                  1e300,
                                  "",
                                  ".",
                                  "..",
                                  "/",
                                  "../up",
                                  "a\nb",
                                  std::string("a\0b", 3),
                                  "0",
                                  "::",
                                  "::/0",
                                  "0.0.0.0/0",
                                  "255.255.255.255/32",
                                  "9223372036854775807",
                                  std::string(300, 'a'),
                                  doc::Array(),
                                  doc::Object()};
  return values;
}

// Calls `change` on a node that lies deep more often than not.
void WithSomeNode(Value& node, Random& random, const std::function<void(Value&)>& change) {
  const size_t count = node.map().size() + node.list().size();
  if (count == 0 || random() % 6 == 0) {
    change(node);
  } else if (node.is_map()) {
    const auto member = std::next(node.map().begin(), static_cast<std::ptrdiff_t>(random() % count));
    WithSomeNode(node.Member(member->first), random, change);
  } else {
    Value::List items = node.list();
    WithSomeNode(items[random() % count], random, change);
    node = std::move(items);
  }
}

void MutateList(Value& node, Random& random) {
  Value::List items = node.list();
  const auto item = items.begin() + static_cast<std::ptrdiff_t>(random() % items.size());
  if (random() % 2 == 0) {
    items.erase(item);
  } else {
    items.push_back(Value(*item));
  }
  node = std::move(items);
}

void MutateMap(Value& node, Random& random, const std::function<void(std::string&)>& mutate_bytes) {
  auto [key, member] = std::pair<std::string, Value>(
      *std::next(node.map().begin(), static_cast<std::ptrdiff_t>(random() % node.map().size())));
  if (random() % 3 != 0) node.Erase(key);
  if (node.map().contains(key) || random() % 2 == 0) {
    mutate_bytes(key);
    node.Set(key, std::move(member));
  }
}

// Keeps the node's type, so that the input gets past decoding.
void MutateWithin(Value& node, Random& random, const std::function<void(std::string&)>& mutate_bytes) {
  if (node.is_text()) {
    std::string text = node.text();
    mutate_bytes(text);
    node = std::move(text);
  } else if (node.is_bool()) {
    node = !node.flag();
  } else if (node.is_integer()) {
    node = static_cast<std::uint64_t>(node.integer()) ^ (std::uint64_t{1} << (random() % 64 >> random() % 4));
  } else if (!node.list().empty()) {
    MutateList(node, random);
  } else if (!node.map().empty()) {
    MutateMap(node, random, mutate_bytes);
  }
}

Value EdgeValueFor(const Value& node, Random& random) {
  for (;;) {
    const Value& edge = EdgeValues()[random() % EdgeValues().size()];
    const bool alike = edge.is_integer() == node.is_integer() && edge.is_text() == node.is_text();
    if (alike || random() % 8 == 0) return edge;
  }
}

}  // namespace

void MutateTree(Value& tree, Value donor, unsigned seed,
                const std::function<void(std::string&)>& mutate_bytes) {
  Random random(seed);
  const auto kind = random() % 8;
  if (kind == 0 && tree.is_list()) {
    for (const Value& item : donor.list()) tree.Append(item);
  } else if (kind == 0) {
    doc::Merge(donor, tree);
    tree = std::move(donor);
  } else if (kind == 1) {
    WithSomeNode(donor, random,
                 [&](Value& part) { WithSomeNode(tree, random, [&](Value& node) { node = part; }); });
  } else if (kind <= 3) {
    WithSomeNode(tree, random, [&](Value& node) { node = EdgeValueFor(node, random); });
  } else {
    WithSomeNode(tree, random, [&](Value& node) { MutateWithin(node, random, mutate_bytes); });
  }
}

}  // namespace slipway::fuzz
