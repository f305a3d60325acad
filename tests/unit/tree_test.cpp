#include "weir/graph/tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace weir {
namespace {

/// The nodes from the root down to `node`.
std::vector<uint32_t> pathTo(uint32_t node, const std::vector<uint32_t> &parents) {
  std::vector<uint32_t> path{node};
  while (path.back() != 0)
    path.push_back(parents[path.back()]);
  std::ranges::reverse(path);
  return path;
}

TEST(Tree, StartsWithItsRoot) {
  Tree tree;
  EXPECT_EQ(tree.depth(0), 0U);
  EXPECT_TRUE(tree.contains(0, 0));
  EXPECT_EQ(tree.commonAncestor(0, 0), 0U);
}

TEST(Tree, AgreesWithWalkingUp) {
  constexpr uint32_t size = 300;
  Tree tree;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<uint32_t> order(size), parents(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin() + 1, order.end(), random);
    // A parent is among the latest `reach` nodes: from one long chain to a bush.
    uint32_t reach = 1U << (seed % 8);
    tree.reset();
    for (uint32_t i = 1; i < size; ++i) {
      parents[order[i]] = order[i - 1 - (random() % std::min(i, reach))];
      tree.add(order[i], parents[order[i]]);
    }

    for (uint32_t a = 0; a < size; ++a) {
      uint32_t b = random() % size;
      std::vector<uint32_t> toA = pathTo(a, parents), toB = pathTo(b, parents);
      uint32_t depth = random() % toA.size();
      ASSERT_EQ(tree.parent(a), parents[a]);
      ASSERT_EQ(tree.depth(a), toA.size() - 1);
      ASSERT_EQ(tree.ancestorAt(a, depth), toA[depth]);
      ASSERT_EQ(tree.contains(b, a), std::ranges::count(toA, b) != 0);
      ASSERT_EQ(tree.commonAncestor(a, b), *std::prev(std::ranges::mismatch(toA, toB).in1));
    }
  }
}

} // namespace
} // namespace weir
