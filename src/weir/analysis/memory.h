// The one analysis of memory. It follows a graph's memory edges, and asks `Aliases` only about the nodes that it meets.
//
// A version is named by the node that yields it. From there the edge of that node leads to the version before, and for
// a label, those of its exits do. The other way round, each version has users: its readers, and on each path one
// successor.
//
// `contents.h` builds on it to say what bytes hold, and `readers.h` to say whether anything reads a store.
#pragma once

#include "weir/analysis/alias.h"

namespace weir {

class Memory {
public:
  static const Memory &of(const Graph &graph, Analyses &analyses) { return graph.analysis<Memory>(analyses); }
  Memory(const Graph &graph, Analyses &analyses) : graph(graph), analyses(analyses) {}

  const Aliases &aliases() const;

  /// The version that is current just before a node which takes memory or ends a run.
  Value versionBefore(Value node) const;

  /// The nodes that take a version, in order. A gamma is among them only if it is a call.
  ArrayRef<Value> usersOf(Value version) const;

  /// The version of a state that one is the same as, since only labels with one way in lie between them.
  Value skipLabels(Value version, State state) const;

  /// The latest version that may have changed what a reader reads, or the first for which `stopsAt` holds.
  /// It never looks into an earlier iteration: a loop's start counts as a change.
  Value lastWriterOf(Value reader, llvm::function_ref<bool(Value)> stopsAt) const;

  /// The nodes of a region that succeed memory; and those together with its readers. Both are in order.
  ArrayRef<Value> writersIn(NodeRange region) const;
  ArrayRef<Value> accessesIn(NodeRange region) const;

  /// Whether a loop may change, in any iteration, what a load of an invariant address reads.
  bool mayClobberIn(Value theta, Value load) const;

  /// Whether nothing from a copy on, up to a later node of its run, may write the bytes.
  bool isUnwrittenBetween(Value copy, Value later, const Access &access) const;

  /// An access as it is compared with those of other iterations.
  Access acrossIterations(Value id) const;

private:
  void index() const;

  const Graph &graph;
  Analyses &analyses;
  mutable std::optional<Aliases> knownAliases;
  mutable bool isIndexed = false;
  mutable llvm::DenseMap<std::pair<Value, State>, Value> sameVersions;
  mutable NodeMap<uint32_t> firstUser;
  mutable SmallVector<Value, 0> users, writers, accesses;
  mutable NodeMap<Value> versionAtEnd; ///< By the label of each run.
};

/// Whether storing `value` by a store cannot change what an access finds if that is `value` already.
/// Naturally aligned accesses of one size are the same or disjoint.
bool restoresValue(const NodeTable &table, Value store, Value value, uint64_t bytes, llvm::Align align);

} // namespace weir
