#include "weir/analysis/callees.h"

#include <llvm/ADT/SetVector.h>

namespace weir {

static constexpr size_t maxCallees = 4, maxValues = 32;

/// Adds what a function returns. False if that cannot be known.
static bool addResults(const Symbol *symbol, llvm::function_ref<void(const Graph &, Value)> add) {
  if (!symbol)
    return false;
  const Symbol &callee = *symbol;
  if (!callee.isOptimizable() || !callee.global->hasExactDefinition() ||
      !callee.function()->getReturnType()->isPointerTy() || callee.function()->hasFnAttribute(llvm::Attribute::Naked) ||
      callee.graph->codeSize() > maxValues * maxValues)
    return false;
  for (Value id : callee.graph->all())
    if (callee.graph->is(id, Op::Return))
      add(*callee.graph, callee.graph->operand(id, 0));
  return true;
}

SmallVector<llvm::Function *, 4> findCallees(const Program &program, const Graph &graph, Value pointer) {
  // The pointers that are called for their results join the set, so that any of its functions may give those.
  llvm::SmallSetVector<std::pair<const Graph *, Value>, 8> values;
  llvm::SmallSetVector<llvm::Function *, 4> callees;
  auto add = [&](const Graph &owner, Value value) { values.insert({&owner, value}); };
  add(graph, pointer);
  bool followsResults = false;
  for (size_t next = 0, followed = 0; next < values.size() || (followsResults && followed < callees.size());) {
    if (next == values.size()) {
      if (!addResults(program.symbolOf(callees[followed++]), add))
        return {};
      continue;
    }
    auto [owner, value] = values[next++];
    Value call = owner->is(value, Op::Outcome) ? owner->operand(value, 0) : value;
    if (auto *function = owner->constant<llvm::Function>(value)) {
      callees.insert(function);
    } else if (owner->is(value, Op::Port) || owner->is(value, Op::Select)) {
      for (Value option : owner->operands(value).drop_front(owner->is(value, Op::Select) ? 1 : 0))
        add(*owner, option);
    } else if (owner->is(call, Op::Call) || owner->is(call, Op::Invoke)) {
      Value called = owner->operands(call).back();
      if (auto *function = owner->constant<llvm::Function>(called);
          function && !addResults(program.symbolOf(function), add))
        return {};
      if (!owner->constant<llvm::Function>(called)) {
        add(*owner, called);
        followsResults = true;
      }
    } else if (!owner->constant<llvm::UndefValue>(value) &&
               (!owner->isZero(value) || graph.function().nullPointerIsDefined())) {
      return {};
    }
    if (values.size() > maxValues || callees.size() > maxCallees)
      return {};
  }
  return {callees.begin(), callees.end()};
}

} // namespace weir
