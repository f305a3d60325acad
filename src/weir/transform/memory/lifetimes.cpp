// Many temporaries that are alive together leave a long chain of labels that only end lifetimes, and LLVM's back end
// takes quadratic time over it. This drops those ends: a life may always be longer, and slots that are alive
// together could not share their bytes anyway.
#include "weir/graph/call.h"
#include "weir/transform/passes.h"

namespace weir {

static constexpr uint32_t minChain = 32;

/// The label that a run leads to, if it only ends lifetimes.
static Value nextInChain(const Graph &graph, Value label) {
  NodeRange run = graph.straightRun(label);
  auto endsLifetime = [&](Value id) {
    return graph.is(id, Op::Call) && CallView(graph, id).intrinsic() == llvm::Intrinsic::lifetime_end;
  };
  bool isLink = !graph.is(label, Op::Theta) && graph.is(run.last, Op::Exit) &&
                !graph.is(graph.targetOf(run.last), Op::Theta) && llvm::all_of(graph.code(run), endsLifetime);
  return isLink ? graph.targetOf(run.last) : Value();
}

Progress passes::lifetimes(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().size() < minChain || workspace.isChecked(graph.function()))
    return Progress::None;
  Edit edit(graph);
  NodeMap<bool> isSeen(graph.size(), false);
  for (Value first : llvm::drop_begin(graph.all())) {
    if (!has(graph[first].op, trait::Label) || graph.predecessors(first).empty())
      continue;
    SmallVector<Value, 8> ends;
    Value label = first;
    uint32_t links = 0;
    for (Value next; !std::exchange(isSeen[label], true) && (next = nextInChain(graph, label)); label = next, ++links)
      llvm::append_range(ends, graph.code(graph.straightRun(label)));
    if (links < minChain || ends.empty() || !permit({graph, ends[0]}, "removed {0} and the others of its chain"))
      continue;
    for (Value end : ends)
      edit.remove(end);
  }
  return apply(edit, lambda, Progress::Open);
}

} // namespace weir
