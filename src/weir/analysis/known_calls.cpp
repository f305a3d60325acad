#include "weir/analysis/known_calls.h"

#include "weir/analysis/conventions.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::Attribute;

static bool hasPlainSignature(const llvm::Function &function) {
  llvm::AttributeList attributes = function.getAttributes();
  return function.hasLocalLinkage() && !function.isVarArg() && hasOnlyKnownAttributes(attributes) &&
         llvm::none_of(ArrayRef({Attribute::InAlloca, Attribute::Preallocated, Attribute::SwiftError}),
                       [&](Attribute::AttrKind kind) { return attributes.hasAttrSomewhere(kind); });
}

KnownCalls::KnownCalls(Program &program) {
  llvm::DenseSet<const Symbol *> pinned;
  for (Symbol &caller : program.symbols) {
    if (!caller.isOptimizable())
      continue;
    const Graph &graph = *caller.graph;
    for (Value id : graph.all()) {
      if (!graph.is(id, Op::Call) && !graph.is(id, Op::Invoke))
        continue;
      CallView call(graph, id);
      // Both ends of a `musttail` call must keep their signatures.
      if (graph[id].isMustTail())
        pinned.insert(&caller);
      else if (call.callee() && call.callee()->hasLocalLinkage() && !call.hasBundles() &&
               graph[id].call().convention == call.callee()->getCallingConv() &&
               hasOnlyKnownAttributes(graph[id].call().attributes))
        sites[program.symbolOf(call.callee())].push_back({&caller, id});
    }
  }
  for (auto &[callee, known] : sites)
    if (!callee->isOptimizable() || known.size() != callee->uses || pinned.contains(callee) ||
        !hasPlainSignature(*callee->function()))
      known.clear();
}

ArrayRef<KnownCalls::Site> KnownCalls::of(const Symbol &callee) const {
  auto found = sites.find(&callee);
  return found == sites.end() ? ArrayRef<Site>() : found->second;
}

} // namespace weir
