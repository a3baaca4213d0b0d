// A container whose copies share their items, for what is the same on thousands of hosts.
#pragma once

#include <initializer_list>
#include <memory>
#include <utility>

namespace slipway {

template <class Container>
class Shared {
 public:
  using value_type = Container::value_type;

  Shared() = default;
  Shared(Container items) : items_(std::make_shared<const Container>(std::move(items))) {}
  Shared(std::initializer_list<value_type> items) : Shared(Container(items)) {}

  const Container& operator*() const {
    static const Container kNone;
    return items_ ? *items_ : kNone;
  }
  const Container* operator->() const { return &**this; }
  operator const Container&() const { return **this; }
  auto begin() const { return (**this).begin(); }
  auto end() const { return (**this).end(); }

  // Items of its own, which may be changed until this is next copied or edited.
  Container& Edit() {
    const auto own = std::make_shared<Container>(**this);
    items_ = own;
    return *own;
  }

  bool operator==(const Shared& other) const { return items_ == other.items_ || **this == *other; }

 private:
  std::shared_ptr<const Container> items_;
};

}  // namespace slipway
