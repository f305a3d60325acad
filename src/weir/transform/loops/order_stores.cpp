// LLVM's late passes move a loop's stores to fixed addresses behind the loop, and where type tags tell two apart, in
// any order. But a store may change the type of memory, so this takes the tag from the second. It leaves alone a place
// that the loop also reads, whose type that read shows.
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/transform/passes.h"

namespace weir {

static constexpr size_t maxStoresCompared = 16;

/// The stores of a loop to invariant addresses that it does not load from.
static SmallVector<Value, 4> blindStoresOf(const Graph &graph, const Memory &memory, Value theta) {
  SmallVector<Value, 4> stores;
  llvm::SmallDenseSet<Value, 8> loaded;
  for (Value id : memory.accessesIn(graph.region(theta))) {
    if (graph.is(id, Op::Load) && isInvariant(graph.operand(id, 0), theta))
      loaded.insert(graph.operand(id, 0));
    else if (graph.is(id, Op::Store) && isInvariant(graph.operand(id, 1), theta))
      stores.push_back(id);
  }
  llvm::erase_if(stores, [&](Value store) { return loaded.contains(graph.operand(store, 1)); });
  return stores;
}

Progress passes::orderStores(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  const Memory &memory = Memory::of(graph, workspace.analyses);
  Edit edit(graph);
  for (const Loop &loop : graph.analysis<Loops>().all()) {
    SmallVector<Value, 4> stores = blindStoresOf(graph, memory, loop.theta);
    for (auto [i, store] : llvm::enumerate(stores)) {
      auto differsOnlyByType = [&](Value earlier) {
        Access written = memory.aliases().accessOf(store);
        return memory.aliases().mayWrite(earlier, written) && !memory.aliases().mayClobber(earlier, written);
      };
      if (llvm::none_of(ArrayRef(stores).take_front(i).take_back(maxStoresCompared), differsOnlyByType))
        continue;
      Node untagged = graph[store];
      untagged.attachments = graph.context().with(untagged.attachments, llvm::LLVMContext::MD_tbaa, nullptr);
      edit.change(store, untagged);
    }
  }
  return apply(edit, lambda);
}

} // namespace weir
