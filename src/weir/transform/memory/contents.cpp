#include "weir/transform/memory/contents.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/builder/bytes.h"

namespace weir {

using Kind = Witness::Kind;

ContentFinder::ContentFinder(const Graph &graph, const Aliases &aliases)
    : graph(graph), aliases(aliases), previousAccess(graph.size()) {
  Value previous;
  for (Value id : graph.all()) {
    const Node &node = graph[id];
    previousAccess[id] = previous;
    if (has(node.op, trait::Label) || node.op == Op::Load || node.op == Op::Outcome ||
        (node.effects & (effect::Writes | effect::Heap)))
      previous = id;
    if (node.op == Op::Load || node.op == Op::Store) {
      LinearAddress address(graph, graph.operands(id).back());
      // Accesses that overlap mostly start in the same eight bytes.
      ++accessCounts[{address.base, address.index ? 0 : address.offset >> 3}];
    } else if (node.op == Op::Call && (CallView(graph, id).isCopy() || CallView(graph, id).isFill())) {
      writtenWide.insert(LinearAddress(graph, graph.operand(id, 0)).base);
    }
  }
}

bool ContentFinder::mayHaveWitness(Value load, const Access &access) const {
  bool isTranslated = graph.is(access.base, Op::Port) && (graph.runOf(access.base) == graph.runOf(load) ||
                                                          graph.runOf(access.base) == graph.regionOf(load));
  return isTranslated || accessCounts.lookup({access.base, access.index ? 0 : access.offset >> 3}) > 1 ||
         writtenWide.contains(access.base) || Allocation(graph, access.base).isZeroed;
}

std::optional<Witness> ContentFinder::witnessAt(Value id, const Access &access, Type *type) const {
  const Node &node = graph[id];
  if (node.op == Op::Load || node.op == Op::Store) {
    Access known = Access::of(graph, id);
    Type *held = node.op == Op::Load ? node.type : graph.typeOf(graph.operand(id, 0));
    // A wrong claim would make a load poison where the one that it is to replace is not.
    bool claims =
        !node.metadata(llvm::LLVMContext::MD_noundef) &&
        llvm::any_of(entriesOf(node.attachments), [](auto entry) { return !impliesUndefinedBehaviour(entry.first); });
    if (!type || claims || !known.contains(access))
      return std::nullopt;
    // A pointer's provenance does not survive being an integer, and a wider load may be poison where this is not.
    bool converts = node.op == Op::Store && !type->isPointerTy() && !held->isPointerTy() &&
                    convertsToInteger(graph.layout(), type) && convertsToInteger(graph.layout(), held);
    if (held == type ? known.offset != access.offset : !converts)
      return std::nullopt;
    return Witness{node.op == Op::Load ? Kind::Load : Kind::Store, id, uint64_t(access.offset - known.offset)};
  }
  if (id == access.object) {
    Allocation allocation(graph, id);
    if (allocation.isZeroed || allocation.isUninitialized)
      return Witness{allocation.isZeroed ? Kind::Zero : Kind::Undefined};
  }
  if (node.op != Op::Call || (node.effects & effect::Io))
    return std::nullopt;
  CallView call(graph, id);
  if (call.intrinsic() == llvm::Intrinsic::lifetime_start && call.arguments()[0] == access.object)
    return Witness{Kind::Undefined};
  if (!call.isCopy() && !call.isFill())
    return std::nullopt;
  Access known = Access::ofTransfer(graph, id, 0);
  if (!known.contains(access))
    return std::nullopt;
  if (call.isFill() && type && !graph.isZero(call.arguments()[1]) &&
      (type->isPointerTy() || !convertsToInteger(graph.layout(), type)))
    return std::nullopt;
  return Witness{call.isFill() ? Kind::Fill : Kind::Copy, id, uint64_t(access.offset - known.offset)};
}

std::optional<Witness> ContentFinder::searchRun(Value point, const Access &access, Type *type, bool &isClear) {
  isClear = false;
  if (graph.isZero(access.base) && !access.index &&
      !llvm::NullPointerIsDefined(&graph.function(), graph.typeOf(access.base)->getPointerAddressSpace()))
    return Witness{Kind::Impossible};
  Value id = previousAccess[point];
  for (; !has(graph[id].op, trait::Label); id = previousAccess[id]) {
    if (std::optional<Witness> witness = witnessAt(id, access, type))
      return witness;
    // Reading what was freed is undefined, so a load cannot tell whether it was.
    auto onlyFrees = [&] {
      return Allocation(graph, id).kind == Allocation::Kind::Free &&
             CallView(graph, id).memory().onlyAccessesInaccessibleOrArgMem() && !isSanitized(graph.function());
    };
    if (--fuel < 0 || (type ? aliases.mayClobber(id, access) && !onlyFrees() : aliases.mayWrite(id, access)))
      return std::nullopt;
  }
  // The address does not exist before its parts do.
  auto isComputedHere = [&](Value part) {
    return part.isNode() && part > id && part < point && !graph.is(part, Op::Port);
  };
  isClear = id != Graph::entry && !isComputedHere(access.base) && !isComputedHere(access.index);
  return type && (isComputedHere(access.base) || isComputedHere(access.index)) ? searchChoices(point, access, type)
                                                                               : std::nullopt;
}

/// For an address that a select chooses: an access in the same run to each of the two.
std::optional<Witness> ContentFinder::searchChoices(Value point, const Access &access, Type *type) {
  Witness choice{Kind::Choice, graph.is(access.index, Op::Select) ? access.index : access.base};
  if (!graph.is(choice.node, Op::Select) || fuel < 0)
    return std::nullopt;
  for (auto [i, option] : llvm::enumerate(choice.options)) {
    Access chosen = access;
    choice.node == access.index ? chosen.setIndex(graph, graph.operand(choice.node, i + 1))
                                : chosen.setBase(graph, graph.operand(choice.node, i + 1));
    chosen.object = graph.addressOf(chosen.base).base;
    bool isClear = false;
    --fuel;
    std::optional<Witness> witness = searchRun(point, chosen, type, isClear);
    if (!witness || witness->kind != Kind::Load)
      return std::nullopt;
    option = witness->node;
  }
  return choice;
}

/// Whether the run that ends here cannot be on the way to a place where the condition holds.
bool ContentFinder::isRuledOut(Value end, const Access &access, const PathCondition &condition) const {
  if (condition.requirements.empty())
    return false;
  // In an earlier iteration, only what no loop computes is the same.
  PathCondition known = condition;
  if (access.crossesIterations)
    llvm::erase_if(known.requirements, [&](const auto &each) { return graph.regionOf(each.value) != Graph::entry; });
  if (graph.is(end, Op::Exit))
    for (const auto &[value, allowed] : known.requirements)
      if (graph.outputs(graph.targetOf(end)).contains(value))
        if (const APInt *passed = graph.integer(graph.passed(end, value)); passed && !allowed.contains(*passed))
          return true;
  return graph.is(graph.runOf(end), Op::Arm) && !known.requireArm(graph, graph.runOf(end));
}

std::optional<Access> ContentFinder::translate(Access access, Value label, unsigned column) const {
  if (graph.is(label, Op::Arm)) {
    Value gamma = graph.ownerOf(label);
    return aliases.mayWrite(gamma, access) ? std::nullopt : std::optional(access);
  }
  NodeRange ports = graph.outputs(label);
  access.crossesIterations |= graph.is(label, Op::Theta) && column > 0;
  Value base = access.base;
  if (ports.contains(access.index))
    access.setIndex(graph, graph.operand(access.index, column));
  if (ports.contains(base)) {
    access.setBase(graph, graph.operand(base, column));
    access.object = graph.addressOf(access.base).base;
  }
  return access;
}

bool ContentFinder::searchPaths(Value last, const Access &start, Type *type, Findings &findings) {
  size_t witnessesBefore = findings.witnesses.size(), visitedBefore = findings.visited.size();
  SmallVector<std::pair<Value, Access>, 8> work{{last, start}};
  auto step = [&](Value end, const Access &access) {
    // One variable carries the value, so each run must be asked about one address.
    for (const auto &[known, asked] : findings.visited)
      if (known == end && (!asked.isAt(access) || asked.crossesIterations || !access.crossesIterations))
        return asked.isAt(access);
    findings.visited.emplace_back(end, access);
    if (isRuledOut(end, access, findings.condition))
      return true;
    bool isClear = false;
    if (std::optional<Witness> witness = searchRun(end, access, type, isClear)) {
      findings.witnesses.emplace_back(end, *witness);
      return witness->kind != Kind::Copy;
    }
    Value label = graph.runOf(end);
    fuel -= int(2 * graph.predecessors(label).size());
    if (!isClear || fuel < 0)
      return false;
    for (auto [column, earlier] : llvm::enumerate(graph.predecessors(label))) {
      std::optional<Access> translated = translate(access, label, column);
      if (!translated)
        return false;
      work.emplace_back(earlier, *translated);
    }
    return true;
  };
  while (!work.empty())
    if (auto [end, access] = work.pop_back_val(); !step(end, access)) {
      findings.witnesses.truncate(witnessesBefore);
      findings.visited.truncate(visitedBefore);
      return false;
    }
  return true;
}

bool ContentFinder::isUnwrittenBetween(Value first, Value second, const Access &access) const {
  // The first may itself be a move between overlapping ranges.
  for (Value id = previousAccess[second]; id >= first; id = previousAccess[id])
    if (aliases.mayWrite(id, access) && (id != first || CallView(graph, id).intrinsic() != llvm::Intrinsic::memcpy))
      return false;
  return true;
}

} // namespace weir
