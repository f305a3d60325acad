#include "weir/analysis/alias.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::IRMemLocation;
using llvm::ModRefInfo;

enum class Aliases::Origin : uint8_t {
  Unknown,   ///< A port or select: it may be derived from anything.
  Fetched,   ///< Loaded or returned: derived only from what had escaped.
  Parameter, ///< Derived from nothing that the function allocates.
  Global,    ///< An object of its own...
  Local,     ///< ...that no parameter is derived from.
};

/// Without that, points-to sets tell no more than the origins of the pointers do.
static bool passesPointersThroughMemory(const Graph &graph, const PointerUses &uses) {
  auto isOwn = [&](Value pointer) { return uses.rootOf(pointer) && !graph.is(uses.rootOf(pointer), Op::Parameter); };
  return llvm::any_of(graph.all(), [&](Value id) {
    if (graph.is(id, Op::Load))
      return graph[id].type->isPointerTy() && !(graph[id].effects & effect::Reads);
    return graph.is(id, Op::Store) && isOwn(graph.operand(id, 0)) && isOwn(graph.operand(id, 1)) &&
           (uses.rootOf(graph.operand(id, 0)) == uses.rootOf(graph.operand(id, 1)) ||
            !uses[uses.rootOf(graph.operand(id, 1))].isCaptured());
  });
}

Aliases Aliases::of(const Graph &graph, Analyses &analyses) {
  Aliases aliases(graph, analyses);
  aliases.uses = &graph.analysis<PointerUses>();
  if (analyses.isThorough || passesPointersThroughMemory(graph, *aliases.uses))
    aliases.pointsTo.emplace(graph, analyses.tags);
  return aliases;
}

Access Aliases::accessOf(Value id) const {
  uint32_t &index = accessIndex.cover(id, noIndex);
  if (index == noIndex) {
    index = accesses.size();
    accesses.push_back(Access::of(table, id));
  }
  return accesses[index];
}

Aliases::Origin Aliases::originOf(Value object) const {
  if (auto *global = table.constant<llvm::GlobalVariable>(object))
    return analyses.globals.isPrivate(global) ? Origin::Local : Origin::Global;
  if (object.isConstant())
    return Origin::Parameter;
  if (isOwnObject(table, object))
    return Origin::Local;
  Op op = table[object].op;
  return op == Op::Parameter                                     ? Origin::Parameter
         : op == Op::Load || op == Op::Call || op == Op::Outcome ? Origin::Fetched
                                                                 : Origin::Unknown;
}

/// For an object of local origin.
bool Aliases::hasEscaped(Value object, Value at) const {
  if (object.isConstant() || uncapturedSlots.contains(object))
    return false;
  return !uses || (*uses)[object].isCapturedAt(at);
}

bool Aliases::isPrivate(Value object, Value at) const {
  return object.isNode() && !table.is(object, Op::Parameter) &&
         ((isOwnObject(table, object) && !hasEscaped(object, at)) || (pointsTo && pointsTo->isPrivate(object)));
}

bool Aliases::areDistinct(Value a, Value b) const {
  if (uses) {
    a = uses->rootOf(a) ? uses->rootOf(a) : a;
    b = uses->rootOf(b) ? uses->rootOf(b) : b;
  }
  if (a == b)
    return false;
  Origin low = originOf(a), high = originOf(b);
  if (high < low) {
    std::swap(a, b);
    std::swap(low, high);
  }
  if (low >= Origin::Global || (low == Origin::Parameter && high == Origin::Local))
    return true;
  return (low == Origin::Fetched && high == Origin::Local && !hasEscaped(b, a)) ||
         (pointsTo && pointsTo->areDisjoint(a, b));
}

bool Aliases::mayAlias(const Access &a, const Access &b, Types types) const {
  if (a.base == b.base && (a.hasFormOf(b) || !a.mayOverlap(b)))
    return a.mayOverlap(b);
  if (areDistinct(a.object, b.object))
    return false;
  TagRules::Verdict verdict = analyses.tags.compare(a.tags, b.tags);
  return !(verdict.typesDiffer && types == Types::Trusted) &&
         !(verdict.scopesDiffer && !a.crossesIterations && !b.crossesIterations);
}

bool Aliases::callMayAccess(Value node, const Access &access, ModRefInfo wanted) const {
  CallView call(table, node);
  ArrayRef<Value> arguments = call.arguments();
  if (call.isLifetimeMarker())
    return llvm::isModSet(wanted) && !areDistinct(arguments[0], access.object);
  // A stack restore frees allocations, and after `setjmp` anything may have happened.
  if (table[node].effects & effect::Frame)
    return true;
  llvm::MemoryEffects memory = call.memory();
  ModRefInfo elsewhere =
      wanted & memory.getWithoutLoc(IRMemLocation::ArgMem).getWithoutLoc(IRMemLocation::InaccessibleMem).getModRef();
  if (llvm::isModOrRefSet(elsewhere)) {
    Value object = uses && uses->rootOf(access.object) ? uses->rootOf(access.object) : access.object;
    if (auto *global = table.constant<llvm::GlobalVariable>(object))
      elsewhere &= analyses.globals.accessBy(call, global);
    else if (isPrivate(object, node) || (originOf(object) == Origin::Local && !hasEscaped(object, node)))
      elsewhere = ModRefInfo::NoModRef;
    if (llvm::isModOrRefSet(elsewhere))
      return true;
  }
  wanted &= memory.getModRef(IRMemLocation::ArgMem);
  for (auto [i, argument] : llvm::enumerate(arguments))
    if (table.typeOf(argument)->isPtrOrPtrVectorTy() && llvm::isModOrRefSet(call.accessThrough(i) & wanted) &&
        mayAlias(call.isCopy() || call.isFill() ? Access::ofTransfer(table, node, i) : Access(table, argument), access))
      return true;
  return false;
}

bool Aliases::mayAccess(Value id, const Access &access, ModRefInfo wanted, Types types) const {
  const Node &node = table[id];
  Effects relevant = (llvm::isModSet(wanted) ? effect::Writes : 0) | (llvm::isRefSet(wanted) ? effect::Reads : 0);
  if (!(node.effects & relevant))
    return false;
  if (node.op == Op::Load || node.op == Op::Store)
    return mayAlias(accessOf(id), access, types);
  if (has(node.op, trait::Calls))
    return callMayAccess(id, access, wanted);
  // An atomic or volatile access may order any memory that another thread can see.
  return node.op != Op::FrameJoin && !(node.op == Op::Generic && isPrivate(access.object, id));
}

} // namespace weir
