#include "weir/analysis/readers.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/effects.h"

namespace weir {

std::optional<Access> ReaderFinder::writtenBy(Value id) const {
  if (graph.is(id, Op::Store))
    return aliases.accessOf(id);
  if (graph.is(id, Op::Call) && CallView(graph, id).isPlainTransfer())
    return Access::ofTransfer(graph, id, 0);
  return std::nullopt;
}

bool ReaderFinder::mayBeRead(Value store, Access written) {
  unit = written.isSized() ? std::max<uint64_t>(1, llvm::PowerOf2Ceil(llvm::divideCeil(written.bytes, 64))) : 0;
  uint64_t all = written.isSized() ? llvm::maskTrailingOnes<uint64_t>(llvm::divideCeil(written.bytes, unit)) : 1;
  fuel = stepsPerSearch;
  // Versions, each with the units that no later write has covered by then.
  SmallVector<std::pair<Value, uint64_t>, 8> work{{store, all}};
  llvm::SmallDenseMap<Value, uint64_t, 8> reached;
  while (!work.empty()) {
    auto [version, remaining] = work.pop_back_val();
    for (Value user : memory.usersOf(version)) {
      if (--fuel < 0)
        return true;
      const Node &node = graph[user];
      if (node.op == Op::Exit || node.op == Op::Theta) {
        Value label = node.op == Op::Exit ? graph.targetOf(user) : user;
        if (graph.is(label, Op::Theta) && !mayEnter(label, user, written))
          return true;
        // Where a label yields no version, what follows it uses this one, and is among the users too.
        if (uint64_t &known = reached[label]; (remaining & ~known) != 0)
          work.emplace_back(label, known |= remaining);
      } else if (node.op != Op::Unreachable && !endsObject(user, written)) {
        if (reads(user, written))
          return true;
        std::optional<Access> later = writtenBy(user);
        uint64_t left = later ? remaining & ~unitsCovered(written, *later) : remaining;
        if (left != 0 && (node.effects & succeeding(State::Memory)))
          work.emplace_back(user, left);
      }
    }
  }
  return false;
}

bool ReaderFinder::mayEnter(Value theta, Value from, Access &access) const {
  access.crossesIterations = true;
  auto varies = [&](Value part) { return part.isNode() && part > theta; };
  if (from != theta && (varies(access.base) || varies(access.index)))
    return false;
  return mustProgress(graph.function(), graph[theta].loop()) ||
         aliases.isPrivate(access.object, graph.region(theta).last);
}

bool ReaderFinder::reads(Value id, const Access &access) const {
  const Node &node = graph[id];
  // A call that never comes back takes the frame with it.
  bool mayLeave =
      (node.effects & effect::MayNotReturn) && !(graph.is(access.object, Op::Slot) && has(node.op, trait::Calls));
  return has(node.op, trait::End) || (mayLeave && !aliases.isPrivate(access.object, id)) ||
         aliases.mayObserve(id, access);
}

bool ReaderFinder::endsObject(Value id, const Access &access) const {
  if (graph.is(id, Op::FrameJoin))
    return graph.is(access.object, Op::Slot);
  if (graph.is(id, Op::Return) || graph.is(id, Op::Resume))
    return graph.is(access.object, Op::Alloca) || aliases.isPrivate(access.object, id);
  if (!graph.is(id, Op::Call))
    return false;
  if (CallView(graph, id).isLifetimeMarker())
    return graph.operand(id, 0) == access.object;
  Allocation allocation(graph, id);
  return allocation.kind == Allocation::Kind::Free && allocation.released == access.object;
}

uint64_t ReaderFinder::unitsCovered(const Access &access, const Access &later) const {
  if (!access.isSized() || !later.isSized() || !later.hasFormOf(access) || !later.mayOverlap(access))
    return 0;
  uint64_t first = llvm::divideCeil(uint64_t(std::max<int64_t>(later.offset - access.offset, 0)), unit);
  uint64_t last = later.end() >= access.end() ? 64 : uint64_t(later.end() - access.offset) / unit;
  return first < last ? llvm::maskTrailingOnes<uint64_t>(last) & ~llvm::maskTrailingOnes<uint64_t>(first) : 0;
}

} // namespace weir
