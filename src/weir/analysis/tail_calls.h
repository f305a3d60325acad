// Which calls are the last thing that their function does, but for computing its result from theirs.
#pragma once

#include "weir/analysis/guards.h"
#include "weir/analysis/memory.h"

namespace weir {

/// An operation that associates and commutes, and so may be applied to a result in any order.
struct Accumulation {
  Op op;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic; ///< A minimum or maximum, if `op` is a call.

  bool operator==(const Accumulation &) const = default;
  llvm::Constant *identity(Type *type) const;
};

/// The one way from a call to a return.
struct TailCall {
  enum class Use : uint8_t {
    Returned,    ///< The function returns the call's result, or nothing.
    Reassembled, ///< The same, after taking it apart and putting it together.
    Accumulated, ///< It returns the result combined with other values.
    Ignored,     ///< It returns another value.
  };
  /// A node that the way computes, or a port with what the way passes to it.
  struct Step {
    Value node, passed;
    bool isAccumulation;
  };

  Value call;
  Use use = Use::Returned;
  std::optional<Accumulation> accumulation = {};
  /// All but the accumulations could as well come before the call.
  SmallVector<Step, 4> steps = {};
  Value result = {};
};

class TailCalls {
public:
  TailCalls(const Graph &graph, Analyses &analyses) : graph(graph), analyses(analyses), guards(graph) {}

  /// Whether the function's frame is of the plain kind, which a callee may take over.
  static bool hasPlainFrame(const Graph &graph);

  std::optional<TailCall> trace(Value call);

  /// Whether a callee might reach one of the slots, so that they must outlast the call.
  bool needsSlots(Value call);

private:
  class Tracer;

  bool mayPrecede(Value node, Value call);

  const Graph &graph;
  Analyses &analyses;
  Guards guards;
  std::optional<SmallVector<Value, 8>> capturedSlots;
};

} // namespace weir
