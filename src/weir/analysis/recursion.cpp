#include "weir/analysis/recursion.h"

#include "weir/graph/call.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace weir {
namespace {

/// A function in the graph of calls. One without a function stands for all unknown code.
struct Vertex {
  const llvm::Function *function = nullptr;
  SmallVector<Vertex *, 4> callees = {};
};

} // namespace
} // namespace weir

template <> struct llvm::GraphTraits<weir::Vertex *> {
  using NodeRef = weir::Vertex *;
  using ChildIteratorType = NodeRef *;
  // NOLINTBEGIN(readability-identifier-naming): LLVM names these
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace weir {
namespace {

/// Whether a call may run code that Weir cannot see, and that may call this module in turn.
bool mayCallBack(const Graph &graph, Value id, const llvm::TargetLibraryInfoImpl &library) {
  CallView call(graph, id);
  if (!call.callee())
    return !graph.constant<llvm::InlineAsm>(graph.operands(id).back());
  if (call.intrinsic() || call.has(llvm::Attribute::NoCallback))
    return false;
  llvm::LibFunc known = llvm::NotLibFunc;
  return !call.callee()->isDeclaration() || !library.getLibFunc(*call.callee(), known) || known == llvm::LibFunc_qsort;
}

class CallGraph {
public:
  CallGraph(const Program &program, const llvm::TargetLibraryInfoImpl &library) {
    for (const Symbol &symbol : program.symbols)
      if (symbol.graph)
        root.callees.push_back(vertexOf[symbol.function()] = &vertices.emplace_back(Vertex{symbol.function()}));
    for (const Symbol &symbol : program.symbols)
      if (symbol.graph)
        addCalls(*symbol.graph, library);
    for (Vertex &vertex : vertices)
      if (mayBeCalledUnseen(*program.symbolOf(vertex.function)))
        unknown.callees.push_back(&vertex);
  }

  /// Adds the calls that lead to unknown code.
  void open() {
    for (Vertex *caller : callersOfUnknown)
      caller->callees.push_back(&unknown);
  }

  void forEachCycle(llvm::function_ref<void(ArrayRef<Vertex *>)> visit) {
    for (auto component = llvm::scc_begin(&root); !component.isAtEnd(); ++component)
      if (component.hasCycle())
        visit(*component);
  }

private:
  void addCalls(const Graph &graph, const llvm::TargetLibraryInfoImpl &library) {
    Vertex *caller = vertexOf[&graph.function()];
    bool callsUnknown = false;
    for (Value id : graph.all()) {
      if (!has(graph[id].op, trait::Calls))
        continue;
      Vertex *callee = vertexOf.lookup(CallView(graph, id).callee());
      if (callee) {
        caller->callees.push_back(callee);
        ++directCalls[callee->function];
      }
      callsUnknown = callsUnknown || (callee ? callee->function->isInterposable() : mayCallBack(graph, id, library));
    }
    if (callsUnknown)
      callersOfUnknown.push_back(caller);
  }

  bool mayBeCalledUnseen(const Symbol &lambda) const {
    return lambda.uses > directCalls.lookup(lambda.function()) ||
           (!lambda.global->hasLocalLinkage() && lambda.global->getName() != "main");
  }

  Vertex root, unknown;
  std::deque<Vertex> vertices;
  llvm::DenseMap<const llvm::Function *, Vertex *> vertexOf;
  llvm::DenseMap<const llvm::Function *, uint32_t> directCalls;
  SmallVector<Vertex *, 0> callersOfUnknown;
};

} // namespace

Recursion::Recursion(const Program &program, const llvm::TargetLibraryInfoImpl &library) {
  for (const Symbol &symbol : program.symbols)
    if (symbol.graph)
      entries[symbol.function()];
  CallGraph calls(program, library);
  uint32_t cycles = 0;
  calls.forEachCycle([&](ArrayRef<Vertex *> members) {
    for (const Vertex *member : members)
      entries[member->function] = {Kind::Direct, cycles};
    ++cycles;
  });
  calls.open();
  calls.forEachCycle([&](ArrayRef<Vertex *> members) {
    for (const Vertex *member : members)
      if (member->function)
        entries[member->function].kind = std::max(entries[member->function].kind, Kind::Possible);
  });
}

Recursion::Kind Recursion::of(const llvm::Function &function) const {
  return function.doesNotRecurse() ? Kind::None : entries.lookup_or(&function, Entry{Kind::Direct}).kind;
}

bool Recursion::leadsBack(const Graph &caller, Value call) const {
  const llvm::Function *callee = CallView(caller, call).callee();
  if (of(caller.function()) == Kind::None || !callee)
    return of(caller.function()) != Kind::None;
  if (callee->isDeclaration() || of(*callee) == Kind::None)
    return false;
  uint32_t own = entries.lookup(&caller.function()).cycle, other = entries.lookup(callee).cycle;
  return of(caller.function()) == Kind::Direct && of(*callee) == Kind::Direct &&
         (own == other || own == noIndex || other == noIndex);
}

uint64_t frameBytesOf(const Graph &graph) {
  uint64_t bytes = 0;
  for (Value slot : graph.slots())
    bytes = llvm::SaturatingAdd(bytes, graph.sizeOfObject(slot).value_or(0));
  return bytes;
}

} // namespace weir
