// Induction variables and trip counts, for innermost thetas with one gamma, which is their only way out.
#pragma once

#include "weir/builder/rewriter.h"

namespace weir {

inline bool isInvariant(Value value, Value theta) { return value.isConstant() || value < theta; }

/// A port that each repeat advances by the same `step`: a number, or for a pointer a number of bytes.
struct Counter {
  Value port, next, step;
};

/// The counter that a value is, or is the next value of.
std::optional<Counter> counterOf(const Graph &graph, Value theta, Value value);

/// By how much an integer or an address changes from one iteration to the next, if that is constant.
std::optional<int64_t> strideOf(const Graph &graph, Value theta, Value value);

/// The theta repeats while `value predicate limit`, and `value` cannot wrap or jump over the limit.
struct TripCount {
  Value theta, gamma, leave;
  Value value, limit;
  Predicate predicate;
  APInt step;
};

/// Gives nothing if a node of the body has one of the `forbidden` effects.
std::optional<TripCount> tripCountOf(const Graph &graph, Value theta, Effects forbidden);

/// Builds expressions about a theta just before it.
class InductionRewriter : public Rewriter {
protected:
  using Rewriter::Rewriter;
  /// What a counter, or a value that has a stride, is in the first iteration.
  Value firstOf(Value theta, Value value);
  /// How often the theta repeats, as an unsigned number.
  Value repeatsOf(const TripCount &count);
  /// An integer or a pointer plus a distance.
  Value advance(Value value, Value distance);
};

} // namespace weir
