#include "weir/graph/seal/seal.h"

#include <llvm/ADT/Hashing.h>

namespace weir {

Flow::Flow(Draft &draft, Substitution &substitution) : draft(draft), substitution(substitution) {
  index();
  if (order.size() == 1)
    return;
  if (!draft.keepsShape && skipEmptyBlocks())
    index();
  if (!findDominators()) {
    makeReducible(draft, *this);
    index();
    findDominators();
  }
  if (giveLoopsOneEntry()) {
    index();
    findDominators();
  }
  findLoops();
}

/// Orders the blocks, lists their incoming edges, and drops the ports of blocks that have only one.
void Flow::index() {
  info.assign(draft.blocks.size(), {});
  order.clear();
  SmallVector<uint32_t, 32> edgeCounts(draft.blocks.size(), 0);
  // The last edge is followed first, so that the first arm comes first in reverse postorder.
  SmallVector<std::pair<BlockId, uint32_t>, 32> stack{{0, draft.blocks[0].edgeCount}};
  while (!stack.empty()) {
    auto &[block, edgesLeft] = stack.back();
    if (edgesLeft == 0) {
      order.push_back(block);
      stack.pop_back();
      continue;
    }
    BlockId next = draft.edges[draft.blocks[block].firstEdge + --edgesLeft].to;
    if (edgeCounts[next]++ == 0 && next != 0)
      stack.emplace_back(next, draft.blocks[next].edgeCount);
  }
  std::ranges::reverse(order);

  incomingEdges.resize_for_overwrite(draft.edges.size());
  EdgeId *unused = incomingEdges.data();
  for (auto [rank, block] : llvm::enumerate(order)) {
    info[block].rank = rank;
    info[block].incoming = {unused, size_t(0)};
    unused += edgeCounts[block];
  }
  for (BlockId block : order)
    for (EdgeId edge : draft.edgesOf(block)) {
      MutableArrayRef<EdgeId> &incoming = info[draft.edges[edge].to].incoming;
      incoming = {incoming.data(), incoming.size() + 1};
      incoming.back() = edge;
    }
  for (BlockId block : order) {
    if (info[block].incoming.size() != 1)
      continue;
    for (Value port : draft.blocks[block].ports)
      substitution.replace(port, draft.operand(port, draft.edges[info[block].incoming[0]].column));
    draft.blocks[block].ports.clear();
  }
}

static bool isEmpty(const Draft &draft, const Draft::Block &block) {
  if (!draft.is(block.body.last, Op::Exit) || !block.ports.empty())
    return false;
  for (Value node : block.body)
    if (!draft.servesDebugger(node) && !has(draft[node].op, trait::Output))
      return false;
  return true;
}

bool Flow::skipEmptyBlocks() {
  bool changed = false;
  // For an empty block, the edge by which its chain of empty blocks enters a merge.
  SmallVector<EdgeId, 16> shortcut(draft.blocks.size(), noIndex);
  for (BlockId block : llvm::reverse(order)) {
    bool isStraight = draft.is(draft.blocks[block].body.last, Op::Exit);
    EdgeId onward = noIndex;
    for (EdgeId id : draft.edgesOf(block)) {
      Draft::Edge &edge = draft.edges[id];
      bool merges = info[edge.to].incoming.size() > 1;
      onward = shortcut[edge.to] == noIndex && merges ? id : shortcut[edge.to];
      // Straight code loses nothing by staying, and keeps its debug records.
      if (shortcut[edge.to] == noIndex || (isStraight && !merges))
        continue;
      edge.column = draft.edges[onward].column;
      edge.to = draft.edges[onward].to;
      changed = true;
    }
    if (!isStraight && mergeEqualArms(block))
      changed = true;
    if (block == 0 || onward == noIndex || !isStraight || !isEmpty(draft, draft.blocks[block]))
      continue;
    // A loop keeps its header, and the one block in which its back edges meet.
    ArrayRef<EdgeId> incoming = info[block].incoming;
    bool isLatch = incoming.size() > 1 && isBackEdge(onward);
    if (!isLatch && llvm::none_of(incoming, [&](EdgeId edge) { return isBackEdge(edge); }))
      shortcut[block] = onward;
  }
  return changed;
}

bool Flow::mergeEqualArms(BlockId id) {
  Draft::Block &block = draft.blocks[id];
  Node &gamma = draft.edit(block.body.last);
  if (gamma.op != Op::If && gamma.op != Op::Switch)
    return false;
  MutableArrayRef<Draft::Edge> arms = MutableArrayRef(draft.edges).slice(block.firstEdge, block.edgeCount);
  auto areEqual = [&](const Draft::Edge &a, const Draft::Edge &b) {
    return a.to == b.to && llvm::all_of(draft.blocks[a.to].ports, [&](Value port) {
             return substitution(draft.operand(port, a.column)) == substitution(draft.operand(port, b.column));
           });
  };
  if (llvm::all_of(arms.drop_front(), [&](const Draft::Edge &arm) { return areEqual(arms[0], arm); })) {
    gamma = {.op = Op::Exit, .location = gamma.location};
    block.edgeCount = 1;
    return true;
  }
  if (gamma.op == Op::If)
    return false;

  SmallVector<uint32_t, 16> renumbered;
  llvm::SmallDenseMap<uint32_t, uint32_t, 16> armWithHash;
  uint32_t kept = 0;
  for (Draft::Edge arm : arms) {
    llvm::hash_code hash = llvm::hash_value(arm.to);
    for (Value port : draft.blocks[arm.to].ports)
      hash = llvm::hash_combine(hash, substitution(draft.operand(port, arm.column)).raw());
    auto [known, isNew] = armWithHash.try_emplace(uint32_t(hash) >> 1, kept);
    bool repeats = !isNew && areEqual(arms[known->second], arm);
    renumbered.push_back(repeats ? known->second : kept);
    if (!repeats)
      arms[kept++] = arm;
  }
  if (kept == arms.size())
    return false;
  SmallVector<Cases::Case, 16> cases(gamma.cases());
  for (Cases::Case &each : cases)
    each.arm = renumbered[each.arm];
  gamma.payload = draft.context().keep(Cases{draft.context().keepAll<Cases::Case>(cases)});
  block.edgeCount = kept;
  return true;
}

/// Returns false if the flow is irreducible; the tree is of no use then.
bool Flow::findDominators() {
  dominators.reset(draft.blocks.size());
  for (BlockId block : llvm::drop_begin(order)) {
    // Edges are listed by the rank of their source, so the first is a forward edge.
    BlockId above = draft.edges[info[block].incoming[0]].from;
    for (EdgeId edge : llvm::drop_begin(info[block].incoming))
      if (!isBackEdge(edge))
        above = dominators.commonAncestor(above, draft.edges[edge].from);
    dominators.add(block, above);
    for (EdgeId edge : draft.edgesOf(block))
      if (isBackEdge(edge) && !dominators.contains(draft.edges[edge].to, block))
        return false;
  }
  return true;
}

bool Flow::giveLoopsOneEntry() {
  bool changed = false;
  for (BlockId header : order) {
    ArrayRef<EdgeId> incoming = info[header].incoming;
    if (incoming.size() < 3 || !isBackEdge(incoming.back()) || isBackEdge(incoming[1]))
      continue;
    ArrayRef<EdgeId> entering = incoming.take_until([&](EdgeId edge) { return isBackEdge(edge); });
    BlockId funnel = draft.addBlock();
    for (Value port : draft.blocks[header].ports) {
      SmallVector<Value, 8> merged, all(draft.operands(port));
      for (EdgeId edge : entering)
        merged.push_back(all[draft.edges[edge].column]);
      all.push_back(draft.addPort(funnel, draft[port].type, merged));
      draft.setOperands(port, all);
    }
    for (EdgeId edge : entering) {
      draft.edges[edge].to = funnel;
      draft.edges[edge].column = draft.blocks[funnel].columns++;
    }
    draft.open(funnel);
    draft.jump(header);
    info.emplace_back().rank = info[header].rank;
    changed = true;
  }
  return changed;
}

/// Walks back from each loop's back edges, inner loops first, stepping over a finished loop at once.
void Flow::findLoops() {
  auto outermost = llvm::to_vector<16>(llvm::seq<BlockId>(draft.blocks.size()));
  SmallVector<BlockId, 16> headers, parents(draft.blocks.size(), 0);
  auto find = [&](BlockId block) {
    while (outermost[block] != block)
      block = outermost[block] = outermost[outermost[block]];
    return block;
  };
  SmallVector<BlockId, 16> work;
  for (BlockId header : llvm::reverse(llvm::drop_begin(order))) {
    if (!isBackEdge(info[header].incoming.back()))
      continue;
    headers.push_back(header);
    info[header].loop = header;
    for (EdgeId edge : llvm::drop_begin(info[header].incoming))
      work.push_back(draft.edges[edge].from);
    while (!work.empty()) {
      BlockId block = find(work.pop_back_val());
      if (block == header)
        continue;
      outermost[block] = header;
      (isHeader(block) ? parents[block] : info[block].loop) = header;
      for (EdgeId edge : info[block].incoming)
        work.push_back(draft.edges[edge].from);
    }
  }
  for (BlockId header : llvm::reverse(headers))
    loops.add(header, parents[header]);
}

} // namespace weir
