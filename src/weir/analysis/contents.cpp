#include "weir/analysis/contents.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"

namespace weir {

using Kind = Witness::Kind;

ContentFinder::ContentFinder(const Graph &graph, const Memory &memory)
    : graph(graph), memory(memory), aliases(memory.aliases()) {
  for (Value id : memory.accessesIn(graph.all())) {
    if (graph.is(id, Op::Load) || graph.is(id, Op::Store)) {
      Access access = aliases.accessOf(id);
      // Accesses that overlap mostly start in the same eight bytes.
      ++accessCounts[{access.base, access.index ? 0 : access.offset >> 3}];
    } else if (graph.is(id, Op::Call) && CallView(graph, id).isPlainTransfer()) {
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

std::optional<Witness> ContentFinder::witnessAt(Value id, const Query &query) const {
  const Node &node = graph[id];
  const Access &access = query;
  Type *type = query.type;
  if (node.op == Op::Load || node.op == Op::Store) {
    Access known = aliases.accessOf(id);
    if (!type || !known.contains(access))
      return std::nullopt;
    Value value = node.op == Op::Load ? id : graph.operand(id, 0);
    Type *held = graph.typeOf(value);
    // A wrong claim would make a load poison where the one that it is to replace is not.
    bool claims =
        !node.metadata(llvm::LLVMContext::MD_noundef) &&
        llvm::any_of(entriesOf(node.attachments), [](auto entry) { return !impliesUndefinedBehaviour(entry.first); });
    if (claims || (query.restored && (value != query.restored || held != type)))
      return std::nullopt;
    // A pointer's provenance does not survive being an integer, and a wider load may be poison where this is not.
    bool converts = node.op == Op::Store && !type->isPointerTy() && !held->isPointerTy() &&
                    convertsToInteger(graph.layout(), type) && convertsToInteger(graph.layout(), held);
    if (held == type ? known.offset != access.offset : !converts)
      return std::nullopt;
    return Witness{node.op == Op::Load ? Kind::Load : Kind::Store, id, uint64_t(access.offset - known.offset)};
  }
  if (query.restored)
    return std::nullopt;
  if (id == access.object) {
    Allocation allocation(graph, id);
    if (allocation.isZeroed || allocation.isUninitialized)
      return Witness{allocation.isZeroed ? Kind::Zero : Kind::Undefined};
  }
  if (node.op != Op::Call)
    return std::nullopt;
  CallView call(graph, id);
  if (call.intrinsic() == llvm::Intrinsic::lifetime_start && call.arguments()[0] == access.object)
    return Witness{Kind::Undefined};
  if (!call.isPlainTransfer())
    return std::nullopt;
  Access known = Access::ofTransfer(graph, id, 0);
  if (!known.contains(access))
    return std::nullopt;
  if (call.isFill() && type && !graph.isZero(call.arguments()[1]) &&
      (type->isPointerTy() || !convertsToInteger(graph.layout(), type)))
    return std::nullopt;
  return Witness{call.isFill() ? Kind::Fill : Kind::Copy, id, uint64_t(access.offset - known.offset)};
}

/// Among the loads of a version that are in a range.
std::optional<Witness> ContentFinder::searchReaders(Value version, NodeRange range, const Query &query) {
  ArrayRef<Value> users = query.type ? memory.usersOf(version) : ArrayRef<Value>();
  for (Value user : llvm::reverse(ArrayRef(users.begin(), llvm::lower_bound(users, range.last)))) {
    if (!range.contains(user) || !spend())
      break;
    if (std::optional<Witness> witness = graph.is(user, Op::Load) ? witnessAt(user, query) : std::nullopt)
      return witness;
  }
  return std::nullopt;
}

/// Whether a walk may go on past a writer that is no witness.
bool ContentFinder::passes(Value writer, Query &query) const {
  if (!query.type)
    return !aliases.mayWrite(writer, query);
  if (!aliases.mayClobber(writer, query))
    return true;
  if (graph.is(writer, Op::Store)) {
    Value value = query.restored ? query.restored : graph.operand(writer, 0);
    query.restored = value;
    return graph.typeOf(value) == query.type && restoresValue(graph, writer, value, query.bytes, query.align);
  }
  // Reading what was freed is undefined, so a load cannot tell whether it was.
  return Allocation(graph, writer).kind == Allocation::Kind::Free &&
         CallView(graph, writer).memory().onlyAccessesInaccessibleOrArgMem() && !isSanitized(graph.function());
}

std::optional<Witness> ContentFinder::searchRun(Value point, Query &query, bool &isClear) {
  isClear = false;
  if (graph.isZero(query.base) && !query.index &&
      !llvm::NullPointerIsDefined(&graph.function(), graph.typeOf(query.base)->getPointerAddressSpace()))
    return Witness{Kind::Impossible};
  Value label = graph.runOf(point);
  NodeRange run{label.next(), point};
  const Query atPoint = query;
  for (Value version = memory.versionBefore(point);; version = graph.states(version)[State::Memory]) {
    if (std::optional<Witness> witness = searchReaders(version, run, query))
      return witness;
    // An allocation need not yield a version.
    if (std::optional<Witness> witness =
            run.contains(query.object) && version <= query.object ? witnessAt(query.object, query) : std::nullopt)
      return witness;
    if (!run.contains(version))
      break;
    if (std::optional<Witness> witness = witnessAt(version, query))
      return witness;
    if (!spend() || !passes(version, query))
      return std::nullopt;
  }
  // The address does not exist before its parts do.
  auto isComputedHere = [&](Value part) { return run.contains(part) && !graph.is(part, Op::Port); };
  if (isComputedHere(query.base) || isComputedHere(query.index))
    return query.type ? searchChoices(point, atPoint) : std::nullopt;
  isClear = label != Graph::entry && !isComputedHere(query.restored) && !isSpent();
  return std::nullopt;
}

/// For an address that a select chooses: an access in the same run to each of the two.
std::optional<Witness> ContentFinder::searchChoices(Value point, const Query &query) {
  Witness choice{Kind::Choice, graph.is(query.index, Op::Select) ? query.index : query.base};
  if (!graph.is(choice.node, Op::Select) || !spend())
    return std::nullopt;
  for (auto [i, option] : llvm::enumerate(choice.options)) {
    Query chosen = query;
    if (choice.node == query.index)
      chosen.setIndex(graph, graph.operand(choice.node, i + 1));
    else
      chosen.setBase(graph, graph.operand(choice.node, i + 1));
    chosen.object = graph.addressOf(chosen.base).base;
    bool isClear = false;
    std::optional<Witness> witness = searchRun(point, chosen, isClear);
    if (!witness || witness->kind != Kind::Load)
      return std::nullopt;
    option = witness->node;
  }
  return choice;
}

std::optional<ContentFinder::Query> ContentFinder::translate(Query query, Value label, unsigned column) const {
  if (graph.is(label, Op::Arm))
    return aliases.mayWrite(graph.ownerOf(label), query) ? std::nullopt : std::optional(query);
  NodeRange ports = graph.outputs(label);
  query.crossesIterations |= graph.is(label, Op::Theta) && column > 0;
  Value base = query.base;
  if (ports.contains(query.index))
    query.setIndex(graph, graph.operand(query.index, column));
  if (ports.contains(base)) {
    query.setBase(graph, graph.operand(base, column));
    query.object = graph.addressOf(query.base).base;
  }
  if (ports.contains(query.restored))
    query.restored = graph.operand(query.restored, column);
  return query;
}

bool ContentFinder::searchPaths(Value last, const Query &start, Findings &findings) {
  size_t witnessesBefore = findings.witnesses.size(), visitedBefore = findings.visited.size();
  SmallVector<std::pair<Value, Query>, 8> work{{last, start}};
  auto step = [&](Value end, Query query) {
    // One variable carries the value, so each run must be asked one question.
    for (const auto &[known, asked] : findings.visited) {
      bool isSame = known == end && asked.isAt(query) && asked.restored == query.restored;
      if (known == end && (!isSame || asked.crossesIterations || !query.crossesIterations))
        return isSame;
    }
    findings.visited.emplace_back(end, query);
    if (!findings.condition.canFollow(end, query.crossesIterations))
      return true;
    bool isClear = false;
    if (std::optional<Witness> witness = searchRun(end, query, isClear)) {
      findings.witnesses.emplace_back(end, *witness);
      return witness->kind != Kind::Copy;
    }
    Value label = graph.runOf(end);
    fuel -= int(2 * graph.predecessors(label).size());
    if (!isClear || isSpent())
      return false;
    for (auto [column, earlier] : llvm::enumerate(graph.predecessors(label))) {
      std::optional<Query> translated = translate(query, label, column);
      if (!translated)
        return false;
      work.emplace_back(earlier, *translated);
    }
    return true;
  };
  while (!work.empty())
    if (auto [end, query] = work.pop_back_val(); !step(end, query)) {
      findings.witnesses.truncate(witnessesBefore);
      findings.visited.truncate(visitedBefore);
      return false;
    }
  return true;
}

} // namespace weir
