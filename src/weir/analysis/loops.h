// The one analysis of loops: how they nest and are left, how values change round them, and how often they repeat.
#pragma once

#include "weir/analysis/access.h"
#include "weir/graph/graph.h"

#include <llvm/IR/ConstantRange.h>

namespace weir {

inline bool isInvariant(Value value, Value theta) { return value.isConstant() || value < theta; }

/// Whether an arm does nothing but leave a theta.
bool leavesLoop(const Graph &graph, Value arm, Value theta);

/// Whether a theta has the form of `do ... while`.
bool isTestedAtEnd(const Graph &graph, Value theta);

/// Whether a label goes straight on to a computed `goto`. The back end copies that into each way to it, so that each is
/// predicted on its own; code that those ways share would prevent it.
bool leadsToDispatch(const Graph &graph, Value label);

/// What is in a theta's body, inner loops included.
struct Loop {
  /// More exits than this are not all listed.
  static constexpr size_t maxExits = 16;

  /// A small innermost loop with one way out and no calls, which LLVM may vectorize or unroll.
  bool isPlain() const;
  /// Whether it may be copied, and is no larger than this.
  bool isCopyableWithin(uint32_t limit) const;

  Value theta, parent;
  SmallVector<Value, 2> exits = {}; ///< Those that leave it.
  uint32_t size = 0, nodes = 0, labels = 0;
  uint32_t mostArms = 0;     ///< Of any one gamma that is in no inner loop.
  Effects effects = 0;       ///< Of its operations; leaving it early is none.
  bool isObservable = false; ///< Hints to the optimizer do not count.
  bool isInnermost = true, isCopyable = true, makesCalls = false, hasSwitch = false;
};

/// A number that is the same in every iteration: a constant plus multiples of what values are in the first.
struct InvariantSum {
  struct Term {
    Value value;
    int64_t factor;
    Op extension = Op::SExt; ///< If it is narrower than the sum.
    bool operator==(const Term &) const = default;
  };

  bool operator==(const InvariantSum &) const = default;
  bool isZero() const { return constant == 0 && terms.empty(); }

  int64_t constant = 0;
  SmallVector<Term, 1> terms = {};
};

/// In iteration n, a value is its first plus `step * n + growth * n * (n - 1) / 2`. A pointer moves by so many bytes.
/// With growth, it sums up a value that has a step.
struct Recurrence {
  InvariantSum step = {}, growth = {};
};

/// A port to which each repeat adds the same expression.
struct Counter {
  InvariantSum addend; ///< Here the terms are the values of the same iteration.
  uint8_t flags;       ///< Whether it cannot wrap, as for a sum.
  bool isDirect;       ///< Each repeat passes one addition to the port itself.
};

/// A test that runs in each iteration, and lets the loop go on while `value predicate limit`. The value has a constant
/// step, and can neither wrap nor jump over the limit.
struct ExitTest {
  Value gamma, exit;
  Value value, limit;
  Predicate predicate;
  int64_t step;
};

class Loops {
public:
  explicit Loops(const Graph &graph);

  /// Outer loops come before their inner ones.
  ArrayRef<Loop> all() const { return loops; }
  const Loop &operator[](Value theta) const;
  /// The theta, or nothing.
  Value innermostAround(Value id) const;

  /// Whether a node runs once before each repeat.
  bool runsEachIteration(Value id, Value theta) const;

  std::optional<Counter> counterOf(Value port) const;
  std::optional<Recurrence> recurrenceOf(Value value, Value theta) const { return recurrenceOf(value, theta, 0, 0); }
  /// The step, if it is constant and there is no growth.
  std::optional<int64_t> strideOf(Value value, Value theta) const;
  /// For a port that is one iteration behind another value, that value.
  Value leaderOf(Value port) const;
  /// Whether a value can be computed for any iteration without running those before.
  bool hasClosedForm(Value value, Value theta, unsigned depth = 0) const;

  /// A test for each exit, in the order in which they run, if the loop is certain to end by one of them. The first
  /// that fails gives the trip count.
  SmallVector<ExitTest, 1> testsOf(Value theta) const;

  /// Whether a loop and those in it come to an end, or else are undefined unless they have an effect.
  bool isFinite(Value theta) const;

  /// All values that an integer port has.
  llvm::ConstantRange rangeOf(Value port, unsigned depth = 0) const;

  /// After how many iterations an access `a` comes to the bytes that `b` touches now, rounded toward zero.
  /// Negative if it has been there already.
  std::optional<int64_t> distanceBetween(Value a, Value b, Value theta) const;

private:
  std::optional<Counter> incrementOf(Value value, Value port, unsigned depth) const;
  std::optional<Recurrence> recurrenceOf(Value value, Value theta, uint8_t noWrap, unsigned depth) const;
  std::optional<Recurrence> recurrenceOfPort(Value port, uint8_t noWrap, unsigned depth) const;
  std::optional<ExitTest> testOf(Value exit, Value theta) const;
  bool reachesLimit(const ExitTest &test, const Loop &loop) const;
  bool innerLoopsEnd(Value theta) const;
  bool endsByItself(const Loop &loop) const;

  const Graph &graph;
  SmallVector<Loop, 2> loops;
  /// From each of these nodes on, the innermost loop is that theta.
  SmallVector<std::pair<Value, Value>, 4> boundaries;
};

} // namespace weir
