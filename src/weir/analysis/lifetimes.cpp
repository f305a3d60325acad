#include "weir/analysis/lifetimes.h"

#include "weir/graph/call.h"

namespace weir {

/// Of further slots, and after further sweeps, nothing is known.
static constexpr unsigned maxSlots = 64, maxSweeps = 4;

static bool isMarker(const Graph &graph, Value id) {
  return graph.is(id, Op::Call) && CallView(graph, id).isLifetimeMarker();
}

static bool starts(const Graph &graph, Value marker) {
  return CallView(graph, marker).intrinsic() == llvm::Intrinsic::lifetime_start;
}

bool Lifetimes::Status::include(const Status &other) {
  bool grows = (other.maybeAlive & ~maybeAlive) != 0 || (other.maybeDead & ~maybeDead) != 0;
  maybeAlive |= other.maybeAlive;
  maybeDead |= other.maybeDead;
  return grows;
}

Lifetimes::Lifetimes(const Graph &graph) {
  uint64_t started = 0;
  for (Value id : graph.all())
    if (isMarker(graph, id) && graph.is(graph.operand(id, 0), Op::Slot)) {
      marked.try_emplace(graph.operand(id, 0), marked.size());
      started |= starts(graph, id) ? bitOf(graph.operand(id, 0)) : 0;
    }
  if (marked.empty())
    return;
  before.grow(graph.size());
  before[Graph::entry] = {~started, started};
  for (unsigned sweep = 1; propagate(graph); ++sweep)
    if (sweep == maxSweeps) {
      before = NodeMap<Status>(graph.size(), {~uint64_t(0), ~uint64_t(0)});
      return;
    }
}

/// Returns whether a loop has brought news to its start.
bool Lifetimes::propagate(const Graph &graph) {
  bool hasNews = false;
  Status current;
  for (Value id : graph.all()) {
    Op op = graph[id].op;
    if (op == Op::Theta || !has(op, trait::Label))
      before[id].include(current);
    current = before[id];
    if (isMarker(graph, id)) {
      uint64_t bit = bitOf(graph.operand(id, 0));
      current = {current.maybeAlive & ~bit, current.maybeDead & ~bit};
      (starts(graph, id) ? current.maybeAlive : current.maybeDead) |= bit;
    } else if (op == Op::Exit || has(op, trait::Gamma)) {
      for (Value next : graph.successors(id))
        hasNews |= before[next].include(current) && next < id;
    }
  }
  return hasNews;
}

uint64_t Lifetimes::bitOf(Value slot) const {
  uint32_t number = marked.lookup_or(slot, maxSlots);
  return number < maxSlots ? uint64_t(1) << number : 0;
}

bool Lifetimes::mayBeAlive(Value slot, Value node) const {
  return bitOf(slot) == 0 || (before[node].maybeAlive & bitOf(slot)) != 0;
}

bool Lifetimes::isAlive(Value slot, Value node) const {
  return !marked.contains(slot) || (bitOf(slot) != 0 && (before[node].maybeDead & bitOf(slot)) == 0);
}

} // namespace weir
