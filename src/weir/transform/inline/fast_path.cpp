#include "weir/transform/inline/fast_path.h"

#include "weir/analysis/cost.h"
#include "weir/analysis/frequency.h"
#include "weir/graph/call.h"

namespace weir {

/// The size of the tests, which a slow call repeats, and of a way from them to a return.
static constexpr unsigned maxTestSize = 8, maxWaySize = 12;
static constexpr unsigned maxLabels = 16;

/// The size of all that may run from a label on, or more than `allowed`.
static unsigned sizeFrom(const Graph &graph, Value label, unsigned allowed, unsigned &labelsLeft) {
  if (graph.is(label, Op::Theta) || labelsLeft == 0)
    return allowed + 1;
  --labelsLeft;
  NodeRange run = graph.straightRun(label);
  unsigned size = 0;
  for (Value id = run.first; id <= run.last && size <= allowed; id = id.next())
    size += sizeOf(graph, id);
  for (Value next : graph.successors(run.last))
    size += size > allowed ? 0 : sizeFrom(graph, next, allowed - size, labelsLeft);
  return graph.is(run.last, Op::Unreachable) ? allowed + 1 : size;
}

/// The size of a run that leaves no trace and goes on by an `if` or an exit.
static std::optional<unsigned> sizeOfTest(const Graph &graph, Value label) {
  NodeRange run = graph.straightRun(label);
  if (graph.is(label, Op::Theta) || (!graph.is(run.last, Op::If) && !graph.is(run.last, Op::Exit)))
    return std::nullopt;
  unsigned size = sizeOf(graph, run.last);
  for (Value id : run) {
    size += sizeOf(graph, id);
    bool isSetUp = graph.is(id, Op::FrameSplit) || graph.is(id, Op::Slot) ||
                   (graph.is(id, Op::Call) && CallView(graph, id).isLifetimeMarker());
    if (size > maxTestSize || ((graph[id].effects & effect::Successor) && !isSetUp))
      return std::nullopt;
  }
  return size;
}

std::optional<FastPath> FastPath::of(const Graph &graph) {
  FastPath path;
  SmallVector<Value, 8> work{Graph::entry}, tests, fast;
  unsigned testSize = 0;
  for (size_t i = 0; i < work.size(); ++i) {
    Value label = work[i];
    unsigned labelsLeft = maxLabels, way = sizeFrom(graph, label, maxWaySize, labelsLeft);
    std::optional<unsigned> test = sizeOfTest(graph, label);
    if (way <= maxWaySize) {
      fast.push_back(label);
      path.size += way;
    } else if (test && testSize + *test <= maxTestSize && work.size() < maxLabels) {
      testSize += *test;
      tests.push_back(label);
      for (Value next : graph.successors(graph.straightRun(label).last))
        if (!llvm::is_contained(work, next))
          work.push_back(next);
    } else {
      path.slowLabels.push_back(label);
    }
  }
  // A test from which no way is fast is left to the call.
  llvm::sort(tests, std::greater());
  auto isSlow = [&](Value label) { return llvm::is_contained(path.slowLabels, label); };
  for (Value label : tests)
    if (llvm::all_of(graph.successors(graph.straightRun(label).last), isSlow))
      path.slowLabels.push_back(label);
    else
      path.size += sizeOfTest(graph, label).value_or(0);
  if (isSlow(Graph::entry) || path.slowLabels.empty())
    return std::nullopt;
  Frequencies frequencies(graph);
  for (Value label : fast)
    for (Value from : graph.predecessors(label))
      if (llvm::is_contained(tests, graph.runOf(from)))
        path.share += frequencies.of(graph.is(label, Op::Arm) ? label : from);
  return path;
}

} // namespace weir
