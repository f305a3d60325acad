#pragma once

#include "weir/graph/node.h"

namespace weir {

/// What a call does to the heap, if it is one that the language lets an optimizer remove:
/// `malloc` and its kin, and the `new` and `delete` of a new- or delete-expression.
struct Allocation {
  enum class Kind : uint8_t { None, Allocate, Reallocate, Free };

  /// `node` may be a call, an invoke or its outcome, or anything else.
  Allocation(const NodeTable &table, Value node);

  Kind kind = Kind::None;
  Value released; ///< The pointer that is freed or reallocated.
  /// The size, if it is constant and this is a plain `malloc`, `calloc` or `new`, which promise nothing else.
  std::optional<uint64_t> plainBytes;
  bool isZeroed = false, isUninitialized = false;
  bool isReplaceable = false; ///< A program may define the function anew.

  /// What those promise on the targets with the strictest rule.
  static constexpr uint64_t maxAlignment = 16;
};

/// Whether a pointer is the start of an object that nothing else points into at first:
/// an allocation on the stack or the heap, or a `noalias` or `byval` parameter.
bool isOwnObject(const NodeTable &table, Value pointer);

} // namespace weir
