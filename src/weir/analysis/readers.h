// Whether anything may read what a store, fill or copy writes. It follows the users of the store's version until, on
// every path, the bytes are overwritten or their object ends. A node that may throw or not return reads all that is not
// private.
#pragma once

#include "weir/analysis/memory.h"

namespace weir {

class ReaderFinder {
public:
  ReaderFinder(const Graph &graph, const Memory &memory) : graph(graph), memory(memory), aliases(memory.aliases()) {}

  /// What a plain store, fill or copy writes.
  std::optional<Access> writtenBy(Value id) const;

  bool mayBeRead(Value store, Access written);
  /// Whether the last search ran out of steps.
  bool isSpent() const { return fuel < 0; }

  static constexpr int stepsPerSearch = 128;

private:
  bool mayEnter(Value theta, Value from, Access &access) const;
  bool reads(Value id, const Access &access) const;
  bool endsObject(Value id, const Access &access) const;
  uint64_t unitsCovered(const Access &access, const Access &later) const;

  const Graph &graph;
  const Memory &memory;
  const Aliases &aliases;
  uint64_t unit = 0; ///< The bytes for which one bit of a mask stands.
  int fuel = 0;
};

} // namespace weir
