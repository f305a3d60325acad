#include "weir/analysis/pointers.h"

#include "weir/analysis/allocation.h"
#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"

namespace weir {

PointerUses::PointerUses(const Graph &graph) : roots(graph.size()), summaries(graph.size()) {
  findRoots(graph);
  SmallVector<Value, 8> thetas;
  for (Value user : graph.code()) {
    while (!thetas.empty() && !graph.region(thetas.back()).contains(user))
      thetas.pop_back();
    if (graph.is(user, Op::Theta))
      thetas.push_back(user);
    if (has(graph[user].op, trait::Label))
      continue;
    for (auto [position, operand] : llvm::enumerate(graph.operands(user))) {
      Value root = rootOf(operand);
      if (!root || !visitUse(graph, user, position, root))
        continue;
      Summary &summary = summaries[root];
      const Value *outermost = llvm::upper_bound(thetas, root);
      Value from = outermost == thetas.end() ? user : *outermost;
      if (summary.isCaptured()) {
        summary.spared.last = std::max(summary.spared.first, std::min(summary.spared.last, from));
        continue;
      }
      summary.capturedFrom = from;
      if (Value last = graph.straightRun(graph.runOf(user)).last; from == user && has(graph[last].op, trait::End))
        summary.spared = {last.next(),
                          graph.is(last, Op::Exit) ? std::max(last.next(), graph.targetOf(last)) : graph.all().last};
    }
  }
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
      if (node.op == Op::Parameter || isOwnObject(graph, id)) {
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

/// Returns whether the use captures the address.
bool PointerUses::visitUse(const Graph &graph, Value user, unsigned position, Value root) {
  using enum PointerUse::Kind;
  PointerUse use(graph, user, position);
  summaries[root].access |= use.access;
  switch (use.kind) {
  case Step:
  case Choice:
    return roots[user] != root;
  case Comparison:
    // That gives nobody access to an object. For a parameter, LLVM's `captures` counts it.
    return graph.is(root, Op::Parameter);
  case Release:
    return graph.is(root, Op::Parameter) && CallView(graph, user).captures(position);
  default:
    return use.kind == Escape;
  }
}

} // namespace weir
