#pragma once

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/iterator.h>
#include <llvm/Support/Casting.h>

#include <compare>
#include <cstdint>

namespace weir {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_if_present;
using llvm::isa;
using llvm::isa_and_present;
using llvm::SmallVector;
using llvm::SmallVectorImpl;

/// The index that stands for "no block", "no edge" and the like.
inline constexpr uint32_t noIndex = ~0U;

/// The origin of an edge: a node of one graph, or a constant of the whole module.
class Value {
public:
  constexpr Value() = default;
  static constexpr Value node(uint32_t index) { return Value(index); }
  static constexpr Value constant(uint32_t index) { return Value(index | constantBit); }

  constexpr explicit operator bool() const { return bits != noIndex; }
  constexpr bool isNode() const { return bits < constantBit; }
  constexpr bool isConstant() const { return bits >= constantBit && bits != noIndex; }
  constexpr uint32_t index() const { return bits & ~constantBit; }
  constexpr uint32_t raw() const { return bits; }

  /// Nodes compare by their kept order, and before all constants.
  constexpr auto operator<=>(const Value &) const = default;
  constexpr Value next() const { return Value(bits + 1); }
  constexpr Value previous() const { return Value(bits - 1); }

private:
  static constexpr uint32_t constantBit = 1U << 31;
  constexpr explicit Value(uint32_t bits) : bits(bits) {}
  uint32_t bits = noIndex;
};

/// The nodes from `first` up to, but without, `last`.
struct NodeRange {
  struct Iterator
      : llvm::iterator_facade_base<Iterator, std::forward_iterator_tag, Value, ptrdiff_t, const Value *, Value> {
    explicit Iterator(Value at) : at(at) {}
    Value operator*() const { return at; }
    Iterator &operator++() {
      at = at.next();
      return *this;
    }
    bool operator==(const Iterator &other) const { return at == other.at; }
    Value at;
  };
  Value first, last;

  Iterator begin() const { return Iterator(first); }
  Iterator end() const { return Iterator(last); }
  uint32_t size() const { return last.index() - first.index(); }
  bool empty() const { return first == last; }
  bool contains(Value value) const { return first <= value && value < last; }
  Value operator[](uint32_t i) const { return Value::node(first.index() + i); }
};

/// A side table with one entry for each node.
template <typename T> class NodeMap {
public:
  NodeMap() = default;
  explicit NodeMap(uint32_t size, const T &initial = T()) : entries(size, initial) {}
  T &operator[](Value node) { return entries[node.index()]; }
  const T &operator[](Value node) const { return entries[node.index()]; }
  uint32_t size() const { return entries.size(); }
  bool covers(Value node) const { return node.raw() < entries.size(); }
  void grow(uint32_t size, const T &initial = T()) {
    if (size > entries.size())
      entries.resize(size, initial);
  }
  /// Makes room for a node, and for more to come.
  T &cover(Value node, const T &initial = T()) {
    if (!covers(node))
      grow(2 * node.index() + 16, initial);
    return (*this)[node];
  }

private:
  // Most functions are small: their tables stay off the heap.
  SmallVector<T, 256 / sizeof(T)> entries;
};

} // namespace weir

template <> struct llvm::DenseMapInfo<weir::Value> {
  static weir::Value getEmptyKey() { return weir::Value::constant(~0U - 1); }
  static weir::Value getTombstoneKey() { return weir::Value::constant(~0U - 2); }
  static unsigned getHashValue(weir::Value value) { return value.raw() * 37U; }
  static bool isEqual(weir::Value a, weir::Value b) { return a == b; }
};
