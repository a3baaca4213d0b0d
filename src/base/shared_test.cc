#include "base/shared.h"

#include <gmock/gmock.h>

#include <vector>

namespace slipway {
namespace {

using testing::ElementsAre;
using Numbers = Shared<std::vector<int>>;

TEST(Shared, ACopyHasTheSameItemsUntilItIsEdited) {
  const Numbers first{1, 2};
  Numbers second = first;
  EXPECT_EQ(first->data(), second->data());
  second.Edit().push_back(3);
  EXPECT_THAT(*first, ElementsAre(1, 2));
  EXPECT_THAT(*second, ElementsAre(1, 2, 3));
}

TEST(Shared, IsComparedByItsItems) {
  EXPECT_EQ(Numbers({1, 2}), Numbers({1, 2}));
  EXPECT_NE(Numbers({1, 2}), Numbers({2, 1}));
  EXPECT_EQ(Numbers(), Numbers(std::vector<int>()));
}

}  // namespace
}  // namespace slipway
