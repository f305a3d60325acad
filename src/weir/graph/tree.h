// A tree that grows at its leaves and finds ancestors in logarithmic time, by skew-binary jump
// pointers (Myers, "An applicative random-access stack"). It holds dominators and loop nests.
#pragma once

#include "weir/graph/value.h"

namespace weir {

class Tree {
public:
  /// Starts over with only node 0, the root.
  void reset(uint32_t capacity = 1) { entries.assign(capacity, Entry{}); }

  void add(uint32_t node, uint32_t parent) {
    if (node >= entries.size())
      entries.resize(node + 1);
    const Entry &above = entries[parent];
    const Entry &far = entries[above.jump];
    bool doubles = above.depth - far.depth == far.depth - entries[far.jump].depth;
    entries[node] = {parent, doubles ? far.jump : parent, above.depth + 1};
  }

  uint32_t parent(uint32_t node) const { return entries[node].parent; }
  uint32_t depth(uint32_t node) const { return entries[node].depth; }

  /// The nearest of a node and its ancestors that is wanted, or else the root. All above a wanted one must be too.
  template <typename Test> uint32_t nearest(uint32_t node, Test isWanted) const {
    while (node != 0 && !isWanted(node))
      node = isWanted(entries[node].jump) ? parent(node) : entries[node].jump;
    return node;
  }

  uint32_t ancestorAt(uint32_t node, uint32_t wantedDepth) const {
    while (depth(node) > wantedDepth)
      node = depth(entries[node].jump) >= wantedDepth ? entries[node].jump : parent(node);
    return node;
  }

  /// Whether `above` is `node` or one of its ancestors.
  bool contains(uint32_t above, uint32_t node) const { return ancestorAt(node, depth(above)) == above; }

  uint32_t commonAncestor(uint32_t a, uint32_t b) const {
    a = ancestorAt(a, depth(b));
    b = ancestorAt(b, depth(a));
    while (a != b) {
      bool far = entries[a].jump != entries[b].jump;
      a = far ? entries[a].jump : parent(a);
      b = far ? entries[b].jump : parent(b);
    }
    return a;
  }

private:
  struct Entry {
    uint32_t parent = 0, jump = 0, depth = 0;
  };
  SmallVector<Entry, 16> entries{Entry{0, 0, 0}};
};

} // namespace weir
