// Drops the stores, fills and copies that nothing can read, and those to a slot outside its lifetime.
#include "weir/analysis/lifetimes.h"
#include "weir/analysis/readers.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {

/// Such a store cannot run. Left there, it would let LLVM's late passes write the slot on other paths too.
static bool isToDeadSlot(const Graph &graph, Value store, const Access &written) {
  return graph.is(written.object, Op::Slot) && !isSanitized(graph.function()) &&
         !graph.analysis<Lifetimes>().mayBeAlive(written.object, store);
}

Progress passes::deadStores(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!(graph[Graph::entry].effects & effect::Writes))
    return Progress::None;
  const Memory &memory = Memory::of(graph, workspace.analyses);
  ReaderFinder finder(graph, memory);
  Edit edit(graph);
  for (Value id : memory.writersIn(graph.all())) {
    std::optional<Access> written = finder.writtenBy(id);
    if (!written)
      continue;
    if (!finder.mayBeRead(id, *written) || isToDeadSlot(graph, id, *written)) {
      if (permit({graph, id}, "removed {0}, which nothing reads"))
        edit.remove(id);
    } else if (finder.isSpent()) {
      overBudget({graph, id}, ReaderFinder::stepsPerSearch, "steps for a store");
    }
  }
  return apply(edit, lambda);
}

} // namespace weir
