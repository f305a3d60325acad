#include "weir/graph/value.h"

#include <gtest/gtest.h>
#include <llvm/ADT/DenseSet.h>

namespace weir {
namespace {

TEST(Value, IsNothingANodeOrAConstant) {
  EXPECT_FALSE(Value());
  EXPECT_FALSE(Value().isNode() || Value().isConstant());
  EXPECT_TRUE(Value::node(0) && Value::node(0).isNode() && !Value::node(0).isConstant());
  EXPECT_TRUE(Value::constant(0) && Value::constant(0).isConstant() && !Value::constant(0).isNode());
  EXPECT_EQ(Value::node(7).index(), 7U);
  EXPECT_EQ(Value::constant(7).index(), 7U);
  EXPECT_NE(Value::node(7), Value::constant(7));
}

TEST(Value, NodesAreOrderedAndPrecedeConstants) {
  EXPECT_LT(Value::node(1), Value::node(2));
  EXPECT_LT(Value::node(1U << 30), Value::constant(0));
  EXPECT_EQ(Value::node(1).next(), Value::node(2));
  EXPECT_EQ(Value::node(1).previous(), Value::node(0));
}

TEST(Value, NothingIsAKeyLikeAnyOther) {
  llvm::DenseSet<Value> set{Value(), Value::node(0), Value::constant(0)};
  EXPECT_EQ(set.size(), 3U);
  EXPECT_TRUE(set.erase(Value()));
  EXPECT_FALSE(set.contains(Value()));
  EXPECT_TRUE(set.contains(Value::node(0)));
}

TEST(NodeRange, IsHalfOpen) {
  NodeRange range{Value::node(3), Value::node(5)};
  EXPECT_EQ(std::vector(range.begin(), range.end()), (std::vector{Value::node(3), Value::node(4)}));
  EXPECT_EQ(range.size(), 2U);
  EXPECT_EQ(range[1], Value::node(4));
  EXPECT_TRUE(range.contains(Value::node(3)));
  for (Value outside : {Value::node(2), Value::node(5), Value::constant(3), Value()})
    EXPECT_FALSE(range.contains(outside));
}

TEST(NodeRange, MayBeEmpty) {
  NodeRange range{Value::node(3), Value::node(3)};
  EXPECT_TRUE(range.empty());
  EXPECT_EQ(range.begin(), range.end());
  EXPECT_FALSE(range.contains(Value::node(3)));
}

TEST(NodeMap, GrowsButNeverShrinks) {
  NodeMap<int> map(2, 1);
  map[Value::node(1)] = 5;
  map.grow(1000, 9);
  map.grow(1);
  EXPECT_EQ(map.size(), 1000U);
  EXPECT_EQ(map[Value::node(0)], 1);
  EXPECT_EQ(map[Value::node(1)], 5);
  EXPECT_EQ(map[Value::node(999)], 9);
}

TEST(NodeMap, CoversOnlyItsNodes) {
  NodeMap<int> map(2);
  EXPECT_TRUE(map.covers(Value::node(1)));
  for (Value outside : {Value::node(2), Value::constant(0), Value()})
    EXPECT_FALSE(map.covers(outside));
}

} // namespace
} // namespace weir
