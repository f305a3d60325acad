#include "weir/graph/edit.h"

#include "weir/graph/draft.h"
#include "weir/graph/effects.h"
#include "weir/graph/salvage.h"

namespace weir {

/// The first change copies the nodes, so that a pass that finds nothing pays nothing.
Edit::Fate &Edit::fateOf(Value id) {
  if (isEmpty()) {
    nodes = source.nodes;
    operandPool = source.operandPool;
    fates.grow(size());
  }
  return fates.cover(id);
}

Edit::Neighbours &Edit::neighboursOf(Value id) {
  fateOf(id).hasNeighbours = true;
  return neighbours[id];
}

void Edit::remove(Value id) { fateOf(id).isRemoved = true; }

void Edit::replace(Value id, Value with) {
  remove(id);
  fateOf(id).replacement = with;
  hasReplacements = true;
}

void Edit::move(Value id, Point to) {
  Neighbours &there = neighboursOf(to.node);
  (to.isStart ? there.atStart : there.before).push_back(id);
  fateOf(id).isMoved = true;
}

void Edit::change(Value id, const Node &changed) {
  fateOf(id);
  Node &node = nodes[id.index()];
  uint32_t firstOperand = node.firstOperand;
  node = changed;
  node.firstOperand = firstOperand;
  node.effects = effectsOf(*this, node, operands(id));
}

void Edit::setOperand(Value user, unsigned position, Value value) {
  fateOf(user);
  operandPool[(*this)[user].firstOperand + position] = value;
  change(user, Node((*this)[user]));
}

Value Edit::add(Point at, const Node &node, ArrayRef<Value> operands) {
  fateOf(at.node);
  Value id = push(node, operands);
  nodes.back().effects = effectsOf(*this, node, operands);
  move(id, at);
  return id;
}

Value Edit::addPort(Value label, Type *type, ArrayRef<Value> operands) {
  Neighbours &there = neighboursOf(label);
  there.ports.push_back(push({.op = Op::Port, .type = type}, operands));
  fateOf(there.ports.back());
  return there.ports.back();
}

Value Edit::divert(ArrayRef<Value> ends) {
  fateOf(ends[0]);
  Value label = push({.op = Op::Handler}, {});
  neighboursOf(label);
  diversions.push_back({label, {}, SmallVector<Value, 4>(ends)});
  return label;
}

void Edit::endDiverted(Value label, const Node &end, ArrayRef<Value> operands) {
  Diversion &diversion =
      *llvm::find_if(llvm::reverse(diversions), [&](const Diversion &each) { return each.label == label; });
  diversion.end = push(end, operands);
  fateOf(diversion.end);
}

Value Edit::resolve(Value value) const {
  while (value.isNode() && fates[value].replacement)
    value = fates[value].replacement;
  return value;
}

void Edit::resolveOperands() {
  if (!hasReplacements)
    return;
  // A port whose operands have become one value goes too.
  for (Value id : source.all())
    if (is(id, Op::Port) && diversions.empty() && !fates[id].isRemoved) {
      Value first = resolve(operand(id, 0));
      if (first != id && !llvm::all_equal(operands(id)) &&
          llvm::all_of(operands(id), [&](Value each) { return resolve(each) == first; }))
        replace(id, first);
    }
  for (Value &each : operandPool)
    each = resolve(each);
}

/// All nodes in their new order, removed ones included. Diverted labels come last.
SmallVector<Value, 0> Edit::schedule() const {
  SmallVector<Value, 0> order;
  order.reserve(size());
  Value label, afterOutputs;
  for (Value id : source.all()) {
    if (id == afterOutputs) {
      const Neighbours &added = neighbours.find(label)->second;
      llvm::append_range(order, llvm::concat<const Value>(added.ports, added.atStart));
    }
    if (fates[id].hasNeighbours) {
      llvm::append_range(order, neighbours.find(id)->second.before);
      if (has((*this)[id].op, trait::Label)) {
        label = id;
        afterOutputs = source.outputs(id).last;
      }
    }
    if (!fates[id].isMoved)
      order.push_back(id);
  }
  for (const Diversion &diversion : diversions) {
    const Neighbours &added = neighbours.find(diversion.label)->second;
    order.push_back(diversion.label);
    llvm::append_range(order, llvm::concat<const Value>(added.ports, added.atStart));
    order.push_back(diversion.end);
  }
  return order;
}

/// Writes the new graph with the old one's labels.
class Edit::Copier {
public:
  Copier(const Edit &edit, ArrayRef<Value> order)
      : edit(edit), table(edit), order(order), isLive(table.size(), false), copies(table.size()) {}

  /// Gives nothing if the result needs sealing.
  std::optional<Graph> run() {
    markLive();
    NodeRange slots = edit.source.slots();
    if (!slots.empty() && llvm::none_of(slots, [&](Value slot) { return isLive[slot]; }))
      return std::nullopt;
    Graph graph(table.context(), table.function());
    graph.nodes.reserve(order.size());
    graph.operandPool.reserve(edit.operandPool.size());
    for (Value id : order) {
      if (isLive[id])
        copies[id] = graph.append(table[id], table.operands(id));
      else if (table.is(id, Op::Debug) && !edit.fates[id].isRemoved)
        copyRecord(graph, id);
    }
    for (Value &operand : graph.operandPool)
      if (operand.isNode())
        operand = copies[operand];
    graph.claimsTextbook = edit.source.isTextbook();
    graph.wire();
    return needsSealing(graph) ? std::nullopt : std::optional(std::move(graph));
  }

private:
  bool isRoot(Value id) const {
    const Node &node = table[id];
    return !edit.fates[id].isRemoved &&
           ((node.effects & effect::Observable) || has(node.op, trait::Label | trait::Gamma | trait::End) ||
            node.op == Op::Parameter || node.op == Op::FrameSplit);
  }

  void markLive() {
    SmallVector<Value, 64> work;
    auto mark = [&](Value id) {
      if (id.isNode() && !std::exchange(isLive[id], true))
        work.push_back(id);
    };
    for (Value id : llvm::reverse(order)) {
      if (isRoot(id))
        mark(id);
      while (!work.empty())
        for (Value operand : table.operands(work.pop_back_val()))
          mark(operand);
    }
  }

  void copyRecord(Graph &graph, Value id) {
    Node node = table[id];
    SmallVector<Value, 2> operands(table.operands(id));
    salvage(table, node, operands, [&](Value value) { return bool(copies[value]); });
    graph.append(node, operands);
  }

  static bool isNeedless(const Graph &graph, Value structure) {
    if (!(graph.effectsOfWhole(structure) & effect::Observable))
      return graph.outputs(graph.joinOf(structure)).empty();
    if (!graph.is(structure, Op::If))
      return false;
    SmallVector<Value, 2> arms = graph.arms(structure);
    Value first = graph.immediateExit(arms[0]), second = graph.immediateExit(arms[1]);
    return first && second && graph.targetOf(first) == graph.targetOf(second) &&
           llvm::all_of(graph.outputs(graph.targetOf(first)),
                        [&](Value port) { return graph.passed(first, port) == graph.passed(second, port); });
  }

  static bool needsSealing(const Graph &graph) {
    bool isInScope = true;
    graph.forEachUse([&](Value user, unsigned position, Value operand) {
      isInScope &= graph.isInScope(operand, graph.placeOfUse(user, position));
    });
    return !isInScope || llvm::any_of(graph.all(), [&](Value id) {
      return graph.is(id, Op::Join) && isNeedless(graph, graph.ownerOf(id));
    });
  }

  const Edit &edit;
  const NodeTable &table;
  ArrayRef<Value> order;
  NodeMap<bool> isLive;
  NodeMap<Value> copies;
};

/// Writes a draft with a block for each label, and seals it.
class Edit::Resealer {
public:
  Resealer(const Edit &edit, ArrayRef<Value> order)
      : edit(edit), table(edit), source(edit.source), order(order),
        draft(table.context(), table.function(), order.size()), copies(table.size()), blocks(table.size(), noIndex) {
    for (const Diversion &diversion : edit.diversions) {
      for (auto [column, end] : llvm::enumerate(diversion.ends))
        diverted[end] = {diversion.label, column};
      if (table.is(diversion.end, Op::Exit))
        addedExits[diversion.end] = source.targetOf(diversion.ends[0]);
    }
  }

  Graph run() {
    for (Value id : order)
      visit(id);
    for (auto [port, label] : ports)
      fillPort(port, label);
    for (Value id : draft.all())
      for (Value &operand : draft.editOperands(id))
        if (operand.isNode())
          operand = copies[operand];
    return draft.seal();
  }

private:
  BlockId blockOf(Value target) {
    if (blocks[target] == noIndex)
      blocks[target] = draft.addBlock();
    return blocks[target];
  }

  void jump(Value from, Value target) {
    draft.jump(blockOf(target), table.is(from, Op::Theta) ? nullptr : table[from].location);
    arrivals[target].push_back(from);
  }

  void fillPort(Value port, Value target) {
    SmallVector<Value, 8> passed;
    for (Value from : arrivals[target]) {
      if (addedExits.contains(from))
        passed.push_back(table.operand(from, port.index() - source.outputs(target).first.index()));
      else if (auto found = diverted.find(from); found != diverted.end())
        passed.push_back(table.operand(port, found->second.second));
      else
        passed.push_back(table.operand(port, from == target ? 0 : table[from].detail));
    }
    draft.setOperands(copies[port], passed);
  }

  void visitGamma(Value gamma) {
    BlockId from = draft.current();
    copies[gamma] = draft.close(table[gamma], table.operands(gamma));
    for (Value arm : source.arms(gamma)) {
      Value output;
      for (Value id : source.outputs(arm))
        output = copies[id] = draft.append(table[id], table.operands(id));
      draft.addEdge(from, blockOf(arm), output);
    }
  }

  void visitLabel(Value id) {
    label = id;
    if (table.is(id, Op::Theta)) {
      jump(id, id);
      draft.blocks[blockOf(id)].loop = table[id].loop();
    }
    if (id != Graph::entry)
      draft.open(blockOf(id));
  }

  void visit(Value id) {
    Node node = table[id];
    if (has(node.op, trait::Label)) {
      visitLabel(id);
    } else if (has(node.op, trait::Gamma)) {
      visitGamma(id);
    } else if (auto found = diverted.find(id); found != diverted.end()) {
      jump(id, found->second.first);
    } else if (node.op == Op::Exit) {
      jump(id, addedExits.contains(id) ? addedExits[id] : source.targetOf(id));
    } else if (has(node.op, trait::End)) {
      draft.close(node, table.operands(id));
    } else if (node.op == Op::Parameter) {
      copies[id] = Draft::parameter(node.detail);
    } else if (node.op == Op::Port) {
      copies[id] = draft.addPort(blockOf(label), node.type);
      ports.emplace_back(id, label);
    } else if (!copies[id] && node.op != Op::FrameSplit && node.op != Op::FrameJoin &&
               (node.hasValue() || !edit.fates[id].isRemoved)) {
      // A removed node stays behind as a dead one, from which a debug record may be salvaged.
      node.effects = edit.fates[id].isRemoved ? 0 : node.effects;
      copies[id] = draft.append(node, table.operands(id));
    }
  }

  const Edit &edit;
  const NodeTable &table;
  const Graph &source;
  ArrayRef<Value> order;
  Draft draft;
  NodeMap<Value> copies;
  NodeMap<BlockId> blocks;
  Value label = Graph::entry;
  SmallVector<std::pair<Value, Value>, 16> ports; ///< With their labels.
  llvm::DenseMap<Value, SmallVector<Value, 2>> arrivals;
  llvm::DenseMap<Value, std::pair<Value, uint32_t>> diverted; ///< With the label and the column there.
  llvm::DenseMap<Value, Value> addedExits;                    ///< With their targets.
};

Graph Edit::finish() {
  fateOf(Graph::entry);
  resolveOperands();
  SmallVector<Value, 0> order = schedule();
  if (std::optional<Graph> graph = diversions.empty() ? Copier(*this, order).run() : std::nullopt)
    return std::move(*graph);
  return Resealer(*this, order).run();
}

} // namespace weir
