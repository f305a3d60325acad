// Finds loops from the outside in, as strongly connected components (Steensgaard, "Sequentializing
// Program Dependence Graphs for Irreducible Programs"), and gives each that has several entries a
// header that switches on an entry selector. Lowering erases the selector again.
#include "weir/graph/seal/seal.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

/// Below this many levels, a loop's inner loops are not told apart. It keeps the work linear.
constexpr unsigned maxNesting = 6;

class Reducer {
public:
  Reducer(Draft &draft, const Flow &flow) : draft(draft), flow(flow), group(draft.blocks.size(), 0) {}

  void run() {
    work.push_back({SmallVector<BlockId, 0>(ArrayRef(flow.order)), 0});
    while (!work.empty())
      split(work.pop_back_val());
    for (const Subgraph &entries : entrySets)
      addSelector(entries.blocks, /*mayNest=*/entries.depth == maxNesting);
  }

private:
  struct Subgraph {
    SmallVector<BlockId, 0> blocks; ///< In reverse postorder of the whole draft.
    unsigned depth;
  };

  /// Kosaraju's algorithm: in reverse postorder, what reaches a block and is not yet taken is its component.
  void split(const Subgraph &subgraph) {
    uint32_t untaken = ++groups;
    for (BlockId block : subgraph.blocks)
      group[block] = untaken;
    for (BlockId root : reversePostorder(subgraph.blocks, untaken)) {
      if (group[root] != untaken)
        continue;
      SmallVector<BlockId, 0> component{root};
      group[root] = ++groups;
      for (size_t i = 0; i < component.size(); ++i)
        for (EdgeId edge : flow.info[component[i]].incoming)
          if (BlockId from = draft.edges[edge].from; group[from] == untaken) {
            group[from] = groups;
            component.push_back(from);
          }
      if (component.size() > 1)
        visitLoop(component, subgraph.depth);
    }
  }

  SmallVector<BlockId, 0> reversePostorder(ArrayRef<BlockId> blocks, uint32_t within) {
    SmallVector<BlockId, 0> result;
    llvm::DenseSet<BlockId> seen;
    SmallVector<std::pair<BlockId, uint32_t>, 32> stack;
    for (BlockId root : blocks) {
      if (seen.insert(root).second)
        stack.emplace_back(root, 0);
      while (!stack.empty()) {
        auto &[block, followed] = stack.back();
        if (followed == draft.blocks[block].edgeCount) {
          result.push_back(stack.pop_back_val().first);
          continue;
        }
        BlockId next = draft.edges[draft.blocks[block].firstEdge + followed++].to;
        if (group[next] == within && seen.insert(next).second)
          stack.emplace_back(next, 0);
      }
    }
    std::ranges::reverse(result);
    return result;
  }

  void visitLoop(SmallVector<BlockId, 0> &loop, unsigned depth) {
    llvm::sort(loop, [&](BlockId a, BlockId b) { return flow.info[a].rank < flow.info[b].rank; });
    SmallVector<BlockId, 0> entries, rest;
    for (BlockId block : loop) {
      bool isEntry = llvm::any_of(flow.info[block].incoming, [&](EdgeId edge) {
        return group[draft.edges[edge].from] != group[block] || (depth == maxNesting && flow.isBackEdge(edge));
      });
      (isEntry ? entries : rest).push_back(block);
    }
    if (entries.size() > 1)
      entrySets.push_back({std::move(entries), depth});
    work.push_back({std::move(rest), depth + 1});
  }

  /// If one entry dominates another, its ports are used while the header's already hold the other's values.
  /// Gives the block that takes copies of them, and then goes to the entry.
  BlockId copyPorts(BlockId entry) {
    BlockId copier = draft.addBlock();
    draft.open(copier);
    for (Value port : draft.blocks[entry].ports) {
      Value shared = draft.operand(port, 0);
      draft.setOperands(port, draft.append({.op = Op::Freeze, .type = draft[port].type}, shared));
    }
    draft.jump(entry);
    return copier;
  }

  void addSelector(ArrayRef<BlockId> entries, bool mayNest) {
    Context &context = draft.context();
    Type *selectorType = Type::getInt32Ty(context.llvm());
    BlockId header = draft.addBlock();
    draft.blocks[header].loop.isIrreducible = true;
    Value selector = draft.addPort(header, selectorType);

    uint32_t columns = 0;
    for (BlockId entry : entries)
      columns += flow.info[entry].incoming.size();
    // Entries share ports by type: one set for each would be quadratic.
    llvm::MapVector<std::pair<Type *, unsigned>, std::pair<Value, SmallVector<Value, 0>>> shared;
    SmallVector<Value, 0> selections;
    SmallVector<Cases::Case, 0> cases;
    for (auto [arm, entry] : llvm::enumerate(entries)) {
      ArrayRef<EdgeId> incoming = flow.info[entry].incoming;
      llvm::SmallDenseMap<Type *, unsigned> used;
      for (Value port : draft.blocks[entry].ports) {
        Type *type = draft[port].type;
        auto &[sharedPort, operands] = shared[{type, used[type]++}];
        if (!sharedPort) {
          sharedPort = draft.addPort(header, type);
          operands.assign(columns, context.poison(type));
        }
        for (auto [i, edge] : llvm::enumerate(incoming))
          operands[selections.size() + i] = draft.operand(port, draft.edges[edge].column);
        draft.setOperands(port, sharedPort);
      }
      Value selection = context.integer(selectorType, int64_t(arm));
      for (EdgeId edge : incoming) {
        draft.edges[edge].to = header;
        draft.edges[edge].column = draft.blocks[header].columns++;
        selections.push_back(selection);
      }
      if (arm != 0)
        cases.push_back({draft.constant<llvm::ConstantInt>(selection), uint32_t(arm)});
    }
    draft.setOperands(selector, selections);
    for (auto &[key, port] : shared)
      draft.setOperands(port.first, port.second);

    SmallVector<BlockId, 0> arms;
    for (BlockId entry : entries) {
      draft.blocks[entry].columns = 0;
      arms.push_back(mayNest && !draft.blocks[entry].ports.empty() ? copyPorts(entry) : entry);
    }
    draft.open(header);
    const Cases *payload = context.keep(Cases{context.keepAll<Cases::Case>(cases)});
    draft.close({.op = Op::Switch, .effects = effect::Guarded, .payload = payload}, selector);
    for (BlockId arm : arms)
      draft.addEdge(header, arm);
  }

  Draft &draft;
  const Flow &flow;
  SmallVector<uint32_t, 0> group;
  uint32_t groups = 0;
  SmallVector<Subgraph, 0> work;
  SmallVector<Subgraph, 0> entrySets;
};

} // namespace

void makeReducible(Draft &draft, const Flow &flow) { Reducer(draft, flow).run(); }

} // namespace weir
