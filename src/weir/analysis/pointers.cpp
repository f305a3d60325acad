#include "weir/analysis/pointers.h"

#include "weir/graph/call.h"

namespace weir {

using llvm::ModRefInfo;

PointerUses::PointerUses(const Graph &graph) : roots(graph.size()), summaries(graph.slots().last.index()) {
  findRoots(graph);
  for (Value user : graph.all())
    for (auto [position, operand] : llvm::enumerate(graph.operands(user)))
      if (Value root = rootOf(operand))
        visitUse(graph, user, position, root);
}

void PointerUses::findRoots(const Graph &graph) {
  // A loop port is assumed to stay with its input's root. If one does not, the sweep is redone without that.
  for (bool trustsLoops : {true, false}) {
    SmallVector<Value, 8> assumed;
    for (Value id : graph.all()) {
      const Node &node = graph[id];
      if (!node.type || !node.type->isPointerTy())
        continue;
      ArrayRef<Value> sources = graph.operands(id);
      if (node.op == Op::Slot || node.op == Op::Parameter) {
        roots[id] = id;
      } else if (node.op == Op::Gep) {
        roots[id] = rootOf(sources[0]);
      } else if (node.op == Op::Port || node.op == Op::Select) {
        sources = sources.drop_front(node.op == Op::Select ? 1 : 0);
        Value root = rootOf(sources[0]);
        bool looksAhead = llvm::any_of(sources, [&](Value source) { return source.isNode() && source >= id; });
        bool agree = llvm::all_of(sources, [&](Value source) {
          return source.isNode() && source >= id ? trustsLoops : rootOf(source) == root;
        });
        roots[id] = agree ? root : Value();
        if (looksAhead && roots[id])
          assumed.push_back(id);
      }
    }
    auto holds = [&](Value port) {
      return llvm::all_of(graph.operands(port), [&](Value source) { return rootOf(source) == roots[port]; });
    };
    if (llvm::all_of(assumed, holds))
      return;
  }
}

void PointerUses::visitUse(const Graph &graph, Value user, unsigned position, Value root) {
  Summary &summary = summaries[root];
  switch (graph[user].op) {
  case Op::Debug:
    return;
  case Op::Gep:
  case Op::Port:
  case Op::Select:
    summary.isCaptured |= roots[user] != root;
    return;
  case Op::ICmp:
    // A comparison gives nobody access to a slot. For a parameter, LLVM's `captures` counts it.
    summary.isCaptured |= graph.is(root, Op::Parameter);
    return;
  case Op::Load:
    summary.access |= ModRefInfo::Ref;
    return;
  case Op::Store:
    summary.access |= ModRefInfo::Mod;
    summary.isCaptured |= position == 0;
    return;
  case Op::Call:
  case Op::Invoke: {
    CallView call(graph, user);
    if (position >= call.arguments().size() || call.captures(position))
      summary.isCaptured = true;
    else
      summary.access |= call.accessThrough(position) & call.memory().getModRef(llvm::IRMemLocation::ArgMem);
    return;
  }
  default:
    summary.isCaptured = true;
  }
}

} // namespace weir
