#include "weir/analysis/guards.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"

namespace weir {

using llvm::Attribute;

static constexpr unsigned maxGuardsTried = 16;

Node withoutClaims(Context &context, Node node) {
  node.attachments = context.filter(node.attachments, [](unsigned kind) { return !impliesUndefinedBehaviour(kind); });
  return node;
}

static bool mayRelease(const Graph &graph, Value id) {
  const Node &node = graph[id];
  if (!has(node.op, trait::Calls))
    return node.op == Op::Generic && (node.effects & effect::Writes);
  CallView call(graph, id);
  if (!(node.effects & effect::Writes) || call.isCopy() || call.isFill() || call.isLifetimeMarker())
    return false;
  return (node.effects & effect::Frame) || !call.has(Attribute::NoFree) || !call.has(Attribute::NoSync);
}

bool Guards::anyPassed(Value key, Value point, llvm::function_ref<bool(Value)> covers) {
  if (!std::exchange(isIndexed, true))
    for (Value id : graph.all()) {
      const Node &node = graph[id];
      if (node.op == Op::Load || node.op == Op::Store)
        guardedBy[LinearAddress(graph, graph.operands(id).back()).base].push_back(id);
      else if (has(node.op, trait::Binary) && has(node.op, trait::Traps))
        guardedBy[graph.operand(id, 1)].push_back(id);
      else if (mayRelease(graph, id))
        releases.push_back(id);
      else if (node.op == Op::Call && CallView(graph, id).intrinsic() == llvm::Intrinsic::lifetime_end)
        lifetimeEnds.push_back(id);
    }
  auto found = guardedBy.find(key);
  if (found == guardedBy.end())
    return false;
  ArrayRef<Value> earlier(found->second.begin(), llvm::lower_bound(found->second, point));
  return llvm::any_of(llvm::reverse(earlier.take_back(maxGuardsTried)),
                      [&](Value id) { return graph.isInScope(id, point) && covers(id); });
}

/// Whether one of the nodes can run after `from` and before `point`, in this or an earlier iteration.
bool Guards::hasBarrier(ArrayRef<Value> barriers, Value from, Value point) const {
  Value last = point;
  for (Value region = graph.regionOf(point); region > from; region = graph.regionOf(region))
    if (graph.is(region, Op::Theta))
      last = graph.region(region).last;
  const Value *next = llvm::upper_bound(barriers, from);
  return next != barriers.end() && *next < last;
}

bool Guards::isAccessibleAt(const Access &access, llvm::Align align, bool writes, Value point) {
  if (!access.isSized())
    return false;
  // Writing what is there is harmless only where no other thread can look.
  if (!writes && !access.index && isAlwaysReadable(graph, access.base, access.offset, access.bytes, align))
    return true;
  // A load from a dead slot is only poison, but for a sanitizer.
  bool mayBeInSlot =
      (writes || isSanitized(graph.function())) && access.object.isNode() && !graph.is(access.object, Op::Parameter);
  return anyPassed(access.base, point, [&](Value id) {
    if (!graph.is(id, Op::Store) && (writes || !graph.is(id, Op::Load)))
      return false;
    Access earlier = Access::of(graph, id);
    return earlier.contains(access) &&
           llvm::commonAlignment(graph[id].align(), access.offset - earlier.offset) >= align &&
           !hasBarrier(releases, id, point) && !(mayBeInSlot && hasBarrier(lifetimeEnds, id, point));
  });
}

bool Guards::isDivisionSafeAt(Value node, Value point) {
  Value dividend = graph.operand(node, 0), divisor = graph.operand(node, 1);
  auto isSigned = [&](Value id) { return graph.is(id, Op::SDiv) || graph.is(id, Op::SRem); };
  // Poison could be any value, so only a constant's own definition proves anything.
  const APInt *constant = graph.integer(dividend);
  bool cannotOverflow = !isSigned(node) || (constant && !constant->isMinSignedValue());
  return anyPassed(divisor, point, [&](Value id) {
    return has(graph[id].op, trait::Binary) && (cannotOverflow || (isSigned(id) && graph.operand(id, 0) == dividend));
  });
}

bool Guards::isSafeAt(Value node, Value point) {
  using enum GuardKind::Claim;
  switch (guardKindOf(graph, node).claim) {
  case None:
    return true;
  case Readable:
  case Writable:
    return isAccessibleAt(Access::of(graph, node), graph[node].align(), graph.is(node, Op::Store), point);
  case DivisionDefined:
    return isDivisionSafeAt(node, point);
  case Callable:
    return graph.is(node, Op::Call) && !(graph[node].effects & effect::Observable) &&
           Allocation(graph, node).kind == Allocation::Kind::Allocate;
  default:
    return false;
  }
}

} // namespace weir
